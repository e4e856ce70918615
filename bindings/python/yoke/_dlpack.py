"""Arrays of other libraries: reading where their memory is, and describing ours to them."""

from __future__ import annotations

import array
import ctypes
import dataclasses
import math
from ctypes import c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yoke import _c, _native
from yoke._c import library
from yoke._device import Device, device_at
from yoke._runtime import runtime

HOST = (_c.KIND_CPU, 0)
PINNED_KINDS = (3, 11)
CUDA_MANAGED = 13
# The kinds of device whose memory has addresses that another library can use.
SHARED_KINDS = (_c.KIND_CUDA, _c.KIND_ROCM, _c.KIND_ONEAPI)
HANDLE_KINDS = (_c.KIND_OPENCL, _c.KIND_VULKAN)
READ_ONLY, COPIED = 1, 2
# NumPy's kinds of dtype, by DLPack's code.
KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}
CODES = {kind: code for code, kind in KINDS.items()}


class Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device", _c.DeviceRef),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", ctypes.POINTER(c_int64)),
        ("strides", ctypes.POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class Managed(ctypes.Structure):
    _fields_ = (("tensor", Tensor), ("context", c_void_p), ("deleter", c_void_p))


class Versioned(ctypes.Structure):
    _fields_ = (
        ("major", c_uint32),
        ("minor", c_uint32),
        ("context", c_void_p),
        ("deleter", c_void_p),
        ("flags", c_uint64),
        ("tensor", Tensor),
    )


@dataclasses.dataclass(slots=True)
class Memory:
    """A row-major array without gaps, which is there while `owner` lives."""

    address: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    device: Device | None  # None for the host.
    read_only: bool
    owner: object

    @property
    def end(self) -> int:
        return self.address + math.prod(self.shape) * self.dtype.itemsize


def is_array(value: object) -> bool:
    return hasattr(value, "__dlpack__") or isinstance(value, memoryview | bytearray | array.array)


def is_on_host(value: Any) -> bool:
    return not hasattr(value, "__dlpack_device__") or value.__dlpack_device__()[0] == _c.KIND_CPU


def address_of(items: NDArray[Any]) -> int:
    return int(items.__array_interface__["data"][0])


def check_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    if dtype.hasobject or dtype.kind not in "biufcV" or not dtype.itemsize:
        raise TypeError(f"a buffer holds numbers or structs of numbers, not {dtype}")
    if dtype != dtype.newbyteorder("="):
        raise TypeError(f"the dtype {dtype} has the other byte order; convert it with astype")
    return dtype


def _not_contiguous() -> ValueError:
    return ValueError(
        "the array is not contiguous in row-major order, as after a transpose or a slice with a "
        "step; copy it with np.ascontiguousarray(x), or x.contiguous() in PyTorch"
    )


def _row_major_strides(shape: tuple[int, ...]) -> list[int]:
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def _device_of(place: _c.DeviceRef) -> Device | None:
    if place.kind == _c.KIND_CPU or place.kind in PINNED_KINDS:
        return None
    kind = _c.KIND_CUDA if place.kind == CUDA_MANAGED else place.kind
    if kind not in SHARED_KINDS:
        raise BufferError(f"memory on DLPack's device type {kind} cannot be shared; copy it")
    reference = _c.DeviceRef(kind, place.ordinal)
    return device_at(_c.fetch(c_void_p, library.yoke_device_ref_find, runtime(), reference))


def _dtype_of(tensor: Tensor) -> np.dtype[Any]:
    if tensor.code not in KINDS or tensor.lanes != 1 or tensor.bits % 8:
        raise TypeError(
            f"NumPy has no dtype for the array's items of {tensor.bits * tensor.lanes} bits, such "
            "as bfloat16; view them as integers of that size"
        )
    return np.dtype(f"{KINDS[tensor.code]}{tensor.bits // 8}")


def _consume(capsule: object) -> Memory:
    address, versioned = _native.peek_tensor(capsule)
    managed = (Versioned if versioned else Managed).from_address(address)
    if versioned and managed.major != 1:
        raise BufferError(f"the array speaks DLPack {managed.major}, and Yoke speaks 1")
    tensor = managed.tensor
    shape = tuple(tensor.shape[: tensor.ndim])
    if tensor.strides and 0 not in shape:
        axes = zip(shape, tensor.strides[: tensor.ndim], _row_major_strides(shape), strict=True)
        if any(length > 1 and stride != expected for length, stride, expected in axes):
            raise _not_contiguous()
    return Memory(
        (tensor.data or 0) + tensor.byte_offset,
        shape,
        _dtype_of(tensor),
        _device_of(tensor.device),
        versioned and bool(managed.flags & READ_ONLY),
        _native.take_tensor(capsule, managed.deleter or 0),
    )


def memory_of(given: Any) -> Memory:
    if not is_array(given):
        raise TypeError(
            f"expected a yoke.Buffer or an array of NumPy, PyTorch or CuPy, not "
            f"{type(given).__name__}; make one with yoke.array(data, dtype)"
        )
    if isinstance(given, np.ndarray) or not hasattr(given, "__dlpack__"):
        view = np.asarray(given)
        if not view.flags.c_contiguous:
            raise _not_contiguous()
        layout = (address_of(view), view.shape, check_dtype(view.dtype))
        return Memory(*layout, None, not view.flags.writeable, view)
    try:
        return _consume(given.__dlpack__(max_version=(1, 0)))
    except TypeError as error:
        if "max_version" not in str(error):
            raise
    return _consume(given.__dlpack__())


def place_of(device: Device | None) -> tuple[int, int]:
    reference = library.yoke_device_get_ref(device._pointer) if device else _c.DeviceRef(*HOST)
    return reference.kind, reference.ordinal


def capsule_of(memory: Memory, versioned: bool, copied: bool) -> object:
    if memory.dtype.kind not in CODES:
        raise BufferError(f"DLPack has no type for {memory.dtype}; use .view(dtype) or .numpy()")
    if memory.read_only and not versioned:
        raise BufferError("the buffer is read-only, which this consumer's DLPack cannot express")
    extents = c_int64 * len(memory.shape)
    shape, strides = extents(*memory.shape), extents(*_row_major_strides(memory.shape))
    place = _c.DeviceRef(*place_of(memory.device))
    item = (CODES[memory.dtype.kind], 8 * memory.dtype.itemsize, 1)
    tensor = Tensor(memory.address, place, len(shape), *item, shape, strides)
    flags = READ_ONLY * memory.read_only | COPIED * copied
    managed = (
        Versioned(1, 0, None, _native.TENSOR_DELETER, flags, tensor)
        if versioned
        else Managed(tensor, None, _native.TENSOR_DELETER)
    )
    return _native.export_tensor(bytes(managed), versioned, (memory.owner, shape, strides))
