"""Devices, and choosing them."""

from __future__ import annotations

from collections.abc import Iterable
from ctypes import c_uint64, c_void_p

from yoke import _c, _native
from yoke._c import library
from yoke._errors import natural
from yoke._properties import Described
from yoke._runtime import runtime
from yoke._table import Table
from yoke._target import Target


class Device(Described):
    """A device of this machine, from `yoke.devices` or `yoke.device`."""

    __slots__ = ("_pointer",)
    _pointer: int
    id: str

    def __init__(self, *arguments: object) -> None:
        raise TypeError('get a device with yoke.device("gpu"), or several with yoke.devices')

    @property
    def target(self) -> Target:
        """A copy of its description, which can be changed, saved and entered."""
        return Target(self)

    @property
    def aliases(self) -> Table[Device]:
        """The same hardware as other drivers show it."""
        return table(_c.fetch_list(c_void_p, library.yoke_device_aliases, self._pointer))

    def free_memory(self) -> int:
        """The bytes that are free now. Asking starts the device, which takes some."""
        return int(_c.fetch(c_uint64, library.yoke_device_free_memory, self._pointer))

    def set_memory_limit(self, size: int | None) -> None:
        """The most bytes that Yoke takes there."""
        limit = natural(size or 0, "the limit")
        _native.call(library.yoke_device_set_memory_limit, self._pointer, limit)

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return device, (self.id,)

    def __repr__(self) -> str:
        return f"<yoke.Device {self.id}: {self.name}>"


_devices: dict[int, Device] = {}


def device_at(pointer: int) -> Device:
    """One object stands for each device."""
    if pointer not in _devices:
        made = Device.__new__(Device)
        made._pointer = pointer
        made._target = library.yoke_device_target(pointer)
        _devices.setdefault(pointer, made)
    return _devices[pointer]


def table(pointers: Iterable[int]) -> Table[Device]:
    columns = ("id", "name", "type", "global_mem_size", "max_compute_units", "fp64", "pci_address")
    return Table(map(device_at, pointers), columns)


def encode_selector(selector: str | None) -> bytes | None:
    return _c.encode(selector, 'a selector, such as "gpu" or "cuda:0",')


def devices(selector: str | None = "all") -> Table[Device]:
    """The devices that a selector names, best first. None means those of the default queue.

    If none matches, the NotFoundError lists what exists.
    """
    return table(_c.fetch_list(c_void_p, library.yoke_select, runtime(), encode_selector(selector)))


def device(selector: str | None = None) -> Device:
    """The first device that a selector names; without one, the default device."""
    return devices(selector)[0]


def counters(of: Device | None = None) -> dict[str, int]:
    """What was launched, moved and allocated so far, on one device or on all."""
    pointer = of._pointer if of else None
    return {
        name: _c.fetch(c_uint64, library.yoke_counter_read, runtime(), pointer, index)
        for index, name in enumerate(_c.WORDS["counter"].split())
    }
