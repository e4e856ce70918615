"""A kernel's parameters, and what each accepts from Python."""

from __future__ import annotations

import ctypes
import dataclasses
import numbers
import re
import struct
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from yoke import _c, _dlpack
from yoke._access import Access, Local
from yoke._buffer import Buffer

DTYPES: dict[str, np.dtype[Any]] = {
    "char": np.dtype("i1"),
    "uchar": np.dtype("u1"),
    "short": np.dtype("i2"),
    "ushort": np.dtype("u2"),
    "int": np.dtype("i4"),
    "uint": np.dtype("u4"),
    "long": np.dtype("i8"),
    "ulong": np.dtype("u8"),
    "float": np.dtype("f4"),
    "double": np.dtype("f8"),
}
TYPES = {dtype: _c.WORDS["type"].split().index(name) for name, dtype in DTYPES.items()}
DTYPES |= {"half": np.dtype("f2"), "bool": np.dtype("?"), "_Bool": np.dtype("?")}
ITEM = re.compile(rf"(?:_Atomic\()?({'|'.join(DTYPES)})(\d*)\)?(?:\[\d+\])*\*?")


def _is_laid_out_as_in_c(dtype: np.dtype[Any]) -> bool:
    def alignment(part: np.dtype[Any]) -> int:
        members = (part.base.fields or {}).values()
        return max((alignment(member[0]) for member in members), default=part.base.alignment)

    return dtype.itemsize % alignment(dtype) == 0 and all(
        member[1] % alignment(member[0]) == 0 and _is_laid_out_as_in_c(member[0].base)
        for member in (dtype.fields or {}).values()
    )


def _check_struct(dtype: np.dtype[Any]) -> None:
    if not _is_laid_out_as_in_c(dtype):
        raise TypeError("its dtype lacks the padding of a C struct; use np.dtype(..., align=True)")


def _letter(dtype: np.dtype[Any]) -> str:
    """In a format of the module struct, where "l" has 4 bytes."""
    return {"l": "q", "L": "Q"}.get(dtype.char, dtype.char)


def _pack_number(value: Any, dtype: np.dtype[Any]) -> bytes:
    if not isinstance(value, numbers.Real):
        advice = "; is an argument missing or out of order?" if _dlpack.is_array(value) else ""
        raise TypeError(f"it takes a number, not {type(value).__name__}{advice}")
    if dtype.kind != "f" and not isinstance(value, numbers.Integral):
        raise TypeError(f"it takes an integer, not {float(value)}; use int() or //")
    try:
        return struct.pack(f"={_letter(dtype)}", value)
    except (OverflowError, struct.error):
        raise OverflowError(f"{value} does not fit in {dtype}") from None


@dataclasses.dataclass
class Value:
    """An argument that is passed by value. `argument` points into it."""

    data: bytes
    type: int = 0

    def __post_init__(self) -> None:
        kind = _c.ARGUMENT_SCALAR if self.type else _c.ARGUMENT_BYTES
        self._copy = ctypes.create_string_buffer(self.data)
        number = int.from_bytes(self.data.ljust(8, b"\0"), sys.byteorder)
        value = number if self.type else ctypes.addressof(self._copy)
        self._argument = _c.Argument(kind, self.type, value, size=len(self.data))


@dataclasses.dataclass(frozen=True)
class Parameter:
    """What a kernel declares. A native kernel may tell only sizes, and then the texts are empty."""

    name: str = ""
    type_name: str = ""
    _kind: int = _c.PARAMETER_OPAQUE
    _size: int = 0
    _plain_type: str = ""  # Without typedefs.
    _dtype: np.dtype[Any] | None = None  # Of its numbers; None for a struct, or if not known.
    _lanes: int = 1
    _written: bool = True

    @staticmethod
    def read(info: _c.ParameterInfo, written: bool) -> Parameter:
        plain = _c.decode(info.plain_type)
        item = ITEM.fullmatch(plain or _c.WORDS["type"].split()[info.type])
        dtype, lanes = (DTYPES[item[1]], int(item[2] or 1)) if item else (None, 1)
        if plain.startswith("enum "):
            dtype = DTYPES["int"]
        texts = (_c.decode(info.name), _c.decode(info.type_name))
        return Parameter(*texts, info.kind, info.value_size, plain, dtype, lanes, written)

    def __repr__(self) -> str:
        local = "local " if self._kind == _c.PARAMETER_LOCAL else ""
        return f"{local}{self.type_name} {self.name}".strip().replace("* ", " *") or "?"

    @property
    def _stored_lanes(self) -> int:
        return 4 if self._lanes == 3 else self._lanes

    @property
    def _alignment(self) -> int:
        return self._dtype.itemsize * self._stored_lanes if self._dtype is not None else 0

    def _takes_memory(self, given: object) -> bool:
        if self._kind == _c.PARAMETER_OPAQUE:
            return given is None or isinstance(given, Access) or _dlpack.is_array(given)
        return self._kind == _c.PARAMETER_MEMORY

    def _check_items(self, dtype: np.dtype[Any]) -> None:
        wanted = self._dtype
        if wanted is None:
            if dtype.names:
                _check_struct(dtype)
            elif self._plain_type not in ("", "void*") and dtype != np.uint8:
                raise TypeError(
                    f"it takes structs, not {dtype}; use a structured dtype, or .view(np.uint8) if "
                    "the bytes are laid out right"
                )
            return
        pairs = self._lanes == 2 and dtype.kind == "c" and np.finfo(dtype).dtype == wanted
        single_bytes = wanted.itemsize == 1 and (
            dtype.kind == "b" or (self._plain_type == "char*" and dtype == np.uint8)
        )
        if dtype != wanted and not pairs and not single_bytes:
            raise TypeError(
                f"it takes {wanted} items, but was given {dtype}; make the array with "
                f"dtype=np.{wanted}, or convert it with astype(np.{wanted})"
            )

    def _check_array(self, given: Buffer | _dlpack.Memory, read_only: bool) -> None:
        self._check_items(given.dtype)
        if self._lanes == 3 and given.shape[-1:] == (3,):
            raise ValueError(
                "a vector of 3 takes the room of 4, so the array's last axis must have length 4; "
                "or declare a pointer to single numbers, and use vload3"
            )
        if read_only and self._written:
            raise ValueError("the kernel writes it, but the array is read-only; pass a copy")

    def _check_buffer(self, buffer: Buffer) -> None:
        self._check_array(buffer, buffer._read_only)
        needed = self._alignment or buffer.dtype.alignment
        if buffer._alignment < needed:
            raise ValueError(
                f"the array starts at an address that is no multiple of {needed} bytes; copy it "
                "with yoke.array(x)"
            )

    def _local(self, given: object) -> Local:
        if not isinstance(given, Local):
            raise TypeError(
                f"it takes local memory, not {type(given).__name__}; pass yoke.Local(count, dtype)"
            )
        self._check_items(given.dtype.base)
        return given

    def _value(self, given: Any) -> Value:
        dtype = self._dtype
        if dtype is None:
            return self._raw_value(given)
        if self._lanes == 1:
            return Value(_pack_number(given, dtype), TYPES.get(dtype, 0))
        lanes = (given.real, given.imag) if np.iscomplexobj(given) and not np.ndim(given) else given
        if np.ndim(lanes) != 1 or len(lanes) != self._lanes:
            raise TypeError(f"it takes {self._lanes} numbers, as a tuple or an array")
        packed = b"".join(_pack_number(lane, dtype) for lane in lanes)
        return Value(packed.ljust(self._alignment, b"\0"))

    def _packer(self, accepted: Any) -> Callable[[Any], bytes | None]:
        """A quicker `_value` for values like one that it accepted. For others it gives None."""
        kind = type(accepted)
        if self._dtype is not None and self._lanes > 1 and kind in (tuple, list):
            padding = (self._stored_lanes - self._lanes) * self._dtype.itemsize
            pack = struct.Struct(f"={self._lanes}{_letter(self._dtype)}{padding}x").pack
            plain = {int, float, *map(type, accepted)}.issuperset
            return lambda new: pack(*new) if type(new) is kind and plain(map(type, new)) else None
        if self._dtype is None and kind is np.void:
            dtype = accepted.dtype
            return lambda new: new.tobytes() if type(new) is kind and new.dtype == dtype else None
        return lambda new: self._value(new).data if type(new) is kind else None

    def _raw_value(self, given: object) -> Value:
        if isinstance(given, np.generic | np.ndarray):
            if self._plain_type and given.dtype.names:
                _check_struct(given.dtype)
            scalar = isinstance(given, np.generic) and not self._plain_type
            value = Value(given.tobytes(), TYPES.get(given.dtype, 0) if scalar else 0)
        elif isinstance(given, bytes | ctypes.Structure | ctypes.Union):
            value = Value(bytes(given))
        elif self._plain_type:
            raise TypeError("it takes a struct: an item of a structured array, or its bytes")
        else:
            raise TypeError(
                "the kernel's code does not tell this parameter's type, so a number needs one, "
                "as in np.float32(2) or np.int32(n)"
            )
        if self._size not in (0, len(value.data)):
            raise TypeError(f"it takes {self._size} bytes, but was given {len(value.data)}")
        return value
