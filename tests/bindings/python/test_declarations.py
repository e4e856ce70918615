"""The package's ctypes declarations are those of the headers: the C compiler says so."""

import ctypes
import os
import re
import subprocess

from yoke import _c

INTEGERS = {"z": "size_t", "l": "uint64_t", "u": "uint32_t", "b": "bool", "d": "double"}
STRUCTS = {"D": "device_ref", "R": "range", "A": "argument", "L": "location", "Y": "array"}
CHECKS = """
#include <type_traits>
#include <yoke/yoke.h>
using namespace std;
template <class T> constexpr char letter =
    is_void_v<T> ? 'v' : is_pointer_v<T> ? 'p' : is_enum_v<T> || is_same_v<T, int> ? 'i' : LETTERS;
template <class R, class... A> constexpr bool is(R (*)(A...), const char *text) {
    return *text++ == letter<R> && ((*text++ == letter<A>) && ...) && !*text;
}
"""


def assertions():
    for name, prototype in (word.split(":") for word in _c.PROTOTYPES.split()):
        yield f'is(yoke_{name}, "{prototype.replace("s", "p").replace("l", "z")}")'
    for name, value in vars(_c).items():
        if isinstance(value, int):
            yield f"YOKE_{name} == {value}ull"
        elif isinstance(value, type) and getattr(value, "_fields_", None):
            struct = "yoke" + re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name)
            yield f"sizeof({struct}) >= {ctypes.sizeof(value)}"
            if value in _c.LETTERS.values():
                yield f"sizeof({struct}) == {ctypes.sizeof(value)}"
            for field, kind in value._fields_:
                yield f"offsetof({struct}, {field}) == {getattr(value, field).offset}"
                yield f"sizeof({struct}::{field}) == {ctypes.sizeof(kind)}"
    for prefix, words in _c.WORDS.items():
        for index, word in enumerate(words.split()):
            yield f"YOKE_{prefix}_{word} == {index}".upper()


def test_prototypes_structs_and_constants_match_the_headers():
    types = INTEGERS | {letter: f"yoke_{name}" for letter, name in STRUCTS.items()}
    letters = "".join(f"is_same_v<T, {name}> ? '{letter}' : " for letter, name in types.items())
    text = CHECKS.replace("LETTERS", letters + "'?'")
    text += "".join(f"static_assert({assertion});\n" for assertion in assertions())
    headers = os.environ["YOKE_SOURCE_DIR"] + "/include"
    command = ["c++", "-std=c++17", "-fsyntax-only", "-I", headers, "-xc++", "-"]
    assert text.count("static_assert") > 300
    subprocess.run(command, input=text, text=True, check=True)
