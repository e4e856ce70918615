"""The C interface, as ctypes sees it. A test holds all of it against the headers."""

from __future__ import annotations

import ctypes
import os
import pathlib
from ctypes import c_bool, c_char_p, c_double, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

from yoke import _native

# The extension is linked to libyoke, so its handle finds that library's symbols, and libc's.
library = ctypes.CDLL(_native.__file__)
# Where Yoke's programs and other libraries are.
FOLDER = pathlib.Path(__file__).parent

WHOLE = 2**64 - 1
NO_INDEX = 2**64 - 1

ARGUMENT_SCALAR, ARGUMENT_BYTES, ARGUMENT_LOCAL, ARGUMENT_POINTER = 1, 2, 3, 4
ARGUMENT_READS, ARGUMENT_UPDATES, ARGUMENT_OVERWRITES, ARGUMENT_USES = 5, 6, 7, 8
PARAMETER_VALUE, PARAMETER_MEMORY, PARAMETER_LOCAL, PARAMETER_OPAQUE = range(4)
PROPERTY_INTEGER, PROPERTY_BOOLEAN, PROPERTY_STRING, PROPERTY_CHOICE, PROPERTY_LIST = range(1, 6)
COMMAND_TIMED, COMMAND_WHOLE, COMMAND_TUNE = 1, 4, 8
RUNTIME_REPRODUCIBLE, RUNTIME_NO_EVICTION, RUNTIME_REQUIRE_CACHED, RUNTIME_CHECK = 1, 2, 4, 8
BIND_CPUS, BIND_MEMORY, BIND_EXCLUSIVE = 1, 2, 4
PROGRAM_DEFERRED = 1
KIND_CPU, KIND_CUDA, KIND_OPENCL, KIND_VULKAN, KIND_ROCM, KIND_ONEAPI = 1, 2, 4, 7, 10, 14
SUM, MIN, MAX, MIN_AND_INDEX, MAX_AND_INDEX = range(5)
MAX_PATTERN_SIZE = 128

# Enumerations that Python names by words: the position of a word is its value.
WORDS = {
    "tuning": "default on off frozen",
    "math": "default strict fast",
    "language": "opencl_c cuda ptx cubin hip hip_code_object spirv vulkan_spirv glsl",
    "build": "compiled from_cache from_bundle",
    "bind_policy": "default balanced nearest",
    "type": "other char uchar short ushort int uint long ulong float double",
    "counter": "launches items split_parts graph_launches bytes_in bytes_out bytes_peer evictions"
    " driver_allocations memory_in_use memory_pooled memory_peak failed_commands"
    " merged_launches fused_launches early_launches",
}

# A letter for each C type, in the fields and prototypes below.
LETTERS: dict[str, Any] = {
    "p": c_void_p,
    "s": c_char_p,
    "z": c_size_t,
    "i": c_int,
    "u": c_uint32,
    "l": c_uint64,
    "b": c_bool,
    "d": c_double,
    "3": c_size_t * 3,
    "S": ctypes.POINTER(c_char_p),
    "P": ctypes.POINTER(c_void_p),
    "I": ctypes.POINTER(c_int),
    "v": None,
}


def fields(text: str) -> list[tuple[str, Any]]:
    return [(word[:-2], LETTERS[word[-1]]) for word in text.split()]


class Sized(ctypes.Structure):
    """A struct that starts with its own size."""

    def __init__(self, **values: object) -> None:
        super().__init__(size=ctypes.sizeof(type(self)), **values)


class Options(Sized):
    _fields_ = fields(
        "size:z flags:u tuning:i cache_directory:s sim_file:s trace_file:s depth:z local_rank:i"
        " local_size:i on_warning:p warning_data:p remote:s longest_block_seconds:d"
    )


class DeviceRef(ctypes.Structure):
    _fields_ = fields("kind:i ordinal:i")


class Property(ctypes.Structure):
    _fields_ = fields("name:s type:i unit:s meaning:s")


class Range(ctypes.Structure):
    _fields_ = fields("dimensions:z global:3 offset:3 group:3")


class Argument(ctypes.Structure):
    _fields_ = fields("kind:i type:i value:l offset:z size:z stride:z halo:z")


class Location(ctypes.Structure):
    _fields_ = fields("buffer:p pointer:p offset:z row_pitch:z slice_pitch:z")


class Array(ctypes.Structure):
    _fields_ = fields("buffer:p pointer:p first:z count:z item_size:z type:i")


class QueueOptions(Sized):
    _fields_ = fields("size:z devices:P device_count:z native_stream:p")


class CommandOptions(Sized):
    _fields_ = fields("size:z flags:u priority:i wait:P wait_count:z event:p device:p")


class SortOptions(Sized):
    _fields_ = fields("size:z first_bit:u end_bit:u descending:u")


class ProgramOptions(Sized):
    _fields_ = fields(
        "size:z language:i math:i flags:u sub_group_size:u name:s source_size:z defines:S"
        " define_count:z include_directories:S include_directory_count:z devices:s build_options:s"
        " headers:S header_count:z"
    )


class BuildInfo(Sized):
    _fields_ = fields(
        "size:z origin:i log:s compiler:s code_size:z kernel_count:z kernel_names:S kernel_kinds:I"
        " kernel_refusals:S"
    )


class KernelInfo(Sized):
    _fields_ = fields(
        "size:z kind:i language:i splittable:b parameters_known:b parameter_count:z"
        " max_group_size:z group_multiple:z required_group:3 sub_group_size:z local_bytes:z"
        " private_bytes:z registers:z"
    )


class ParameterInfo(Sized):
    _fields_ = fields(
        "size:z kind:i type:i value_size:z read_only:b name:s type_name:s qualifiers:u plain_type:s"
    )


class Explanation(ctypes.Structure):
    _fields_ = fields(
        "known:b against_split:s against_fusion:s parameter_count:z reads:I writes:I text:s"
    )


class BindOptions(Sized):
    _fields_ = fields("size:z flags:u policy:i selector:s devices_per_rank:z")


class Binding(ctypes.Structure):
    _fields_ = fields(
        "size:z local_rank:i local_size:i source:s devices:P device_count:z cpus:s numa_nodes:s"
        " network:s reason:s ranks_per_device:i pinned:b local:b"
    )


LETTERS |= {"D": DeviceRef, "R": Range, "A": Argument, "L": Location, "Y": Array}

# Without "yoke_". The first letter is the result.
PROTOTYPES = """
version:s status_name:si open:ipp trim:ip counter_read:ippip bundle_add_file:ips
select:ipspzp device_id:sp device_target:pp device_aliases:ippzp device_free_memory:ipp
device_get_ref:Dp device_ref_find:ipDp device_wait_native:ip device_set_memory_limit:ipz
property_at:pz target_create:ip target_copy:ipp target_from_json:isp target_load:ipspzp
target_to_json:ipp target_summary:ipp target_release:vp target_equal:bpp target_update:ipp
target_has:bps target_get_integer:ipsp target_get_boolean:ipsp target_get_string:ipsp
target_get_list:ipspzp target_get_text:ipsp target_set_integer:ipsl target_set_boolean:ipsb
target_set_string:ipss target_set_list:ipspz target_unset:ips target_set_null_value:ipsl
target_add_external:ippz target_add_library:ipspz target_supports:bps target_sizeof:ipsp
target_add_library_source:ipsspz target_check_enabled:ippzp target_push:ip target_pop:i
bind:ippp bind_describe:ippp bind_among:ipppzzp
queue_create:ipspp queue_release:vp queue_device_count:zp queue_device:ppz queue_wait_for:ipd
queue_mark:ipp event_wait_for:ipd event_test:ipp event_duration:ipp event_device:pp
event_release:vp
buffer_create:ipzp buffer_wrap:ipppzp buffer_view:ipzzp buffer_release:vp acquire:ipApp
acquire_async:ipAppp hold_pointer:pp hold_release:vp
buffer_set_home:ipp queue_rank:ip queue_rank_count:ip queue_share:vpzpp read_share:ippzpz
write_share:ippzpz write:ippzpz write_async:ippzpzp read_async:ippzpzp copy:ipLLzp fill:ipLpzzp
program_create:ipppp program_create_from_file:ipspp program_save:ippp program_restore:ippzp
program_build:ippp program_release:vp bundle_export_file:ipzs
kernel_create:ipsp kernel_attach:ipp kernel_query:ippp kernel_parameter:ippzp kernel_release:vp
kernel_explain:ippp explanation_release:vp launch:ippRpzp
record_begin:ip record_position:zp record_end:ipp replay:ipp recording_set_argument:ipzzA
recording_set_range:ipzR recording_swap_buffers:ippp recording_release:vp
reduce:ipiLYp dot:ipLYYp scan_inclusive:ipiYYp scan_exclusive:ipiYYp sort:ipYpp
sort_pairs:ipYYpp compact:ipYLYYp gather:ipYYYp
"""
MPI_PROTOTYPES = "mpi_queue_create_f:ipispp mpi_checkpoint_write:ipspz mpi_checkpoint_read:ipspz"


def declare(of: ctypes.CDLL, prototypes: str) -> None:
    for name, letters in (prototype.split(":") for prototype in prototypes.split()):
        function = getattr(of, f"yoke_{name}")
        function.restype, *function.argtypes = (LETTERS[letter] for letter in letters)


declare(library, PROTOTYPES)


def handle(release: Any, keep: object = None, pointer: int = 0) -> _native.Handle:
    """A handle that the C function `release` ends."""
    return _native.Handle(c_void_p.from_buffer(release).value or 0, keep, pointer)


def create(release: Any, function: Any, *arguments: object, keep: object = None) -> _native.Handle:
    """Calls a function whose last parameter receives a handle."""
    made = handle(release, keep)
    _native.call(function, *arguments, made.out)
    return made


def fetch(kind: Any, function: Any, *arguments: object) -> Any:
    """Calls a function whose last parameter receives a plain value."""
    value = kind()
    _native.call(function, *arguments, ctypes.byref(value))
    return value.value


def fetch_list(kind: Any, function: Any, *arguments: object) -> list[int]:
    """Calls a function that ends in an array, its capacity and the count."""
    capacity = 64
    while True:
        values = (kind * capacity)()
        count = fetch(c_size_t, function, *arguments, values, capacity)
        if count <= capacity:
            return list(values[:count])
        capacity = count


def fetch_text(function: Any, *arguments: object) -> str:
    """Calls a function whose last parameter receives text that the caller frees."""
    text = create(library.free, function, *arguments)
    return decode(ctypes.string_at(text.pointer))


def encode(text: str | os.PathLike[str] | None, what: str = "a name") -> bytes | None:
    if text is None:
        return None
    if not isinstance(text, str | os.PathLike):
        raise TypeError(f"{what} must be a str, not {type(text).__name__}")
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError(f"{what} must not contain a NUL character")
    return encoded


def decode(text: bytes | None) -> str:
    return (text or b"").decode(errors="replace")


def strings(texts: list[bytes | None]) -> Any:
    return (c_char_p * len(texts))(*texts)


def pointers(addresses: list[int]) -> Any:
    return (c_void_p * len(addresses))(*addresses)
