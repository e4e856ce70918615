"""Finding or making the storage of another library's array."""

from __future__ import annotations

from yoke import _native
from yoke._device import Device
from yoke._dlpack import Memory
from yoke._storage import Storage, shared

# A storage, and the array's offset in it.
Place = tuple[Storage, int]


def _containing(home: Device | None, begin: int, end: int) -> tuple[Storage, int] | None:
    """The shared storage that has these bytes, and its address."""
    for storage, sharing in shared.find(home, begin, end) if begin < end else ():
        if begin < sharing.address or sharing.address + storage.size < end:
            raise ValueError(
                "a part of the array's memory is shared with a buffer; share the whole array "
                "once, and slice that buffer"
            )
        return storage, sharing.address
    return None


def adopt(memory: Memory) -> Place:
    """For a buffer that lasts."""
    found = _containing(memory.device, memory.address, memory.end)
    if found:
        return found[0], memory.address - found[1]
    storage = Storage.wrap(memory.device, memory.address, memory.end - memory.address, memory.owner)
    shared.add(storage)
    return storage, 0


def overlapping(memories: dict[int, Memory]) -> list[dict[int, Memory]]:
    """Groups of arrays that overlap, each sorted by address.

    The groups are in the order of the arguments, which unlike addresses is the same on all ranks.
    """
    groups: list[dict[int, Memory]] = []
    device, end = None, 0
    for index, memory in sorted(memories.items(), key=lambda m: (id(m[1].device), m[1].address)):
        if memory.device is not device or memory.address >= end:
            groups.append({})
            device, end = memory.device, 0
        groups[-1][index] = memory
        end = max(end, memory.end)
    return sorted(groups, key=min)


def borrow(memories: dict[int, Memory]) -> tuple[dict[int, Place], list[_native.Handle]]:
    """For one call. Arrays that overlap get one storage. Also returns the handles to close."""
    places: dict[int, Place] = {}
    handles = []
    for group in overlapping(memories):
        first = next(iter(group.values()))
        begin, end = first.address, max(memory.end for memory in group.values())
        found = _containing(first.device, begin, end)
        if not found:
            found = Storage.wrap(first.device, begin, end - begin, list(group.values())), begin
            handles.append(found[0].handle)
        places |= {index: (found[0], one.address - found[1]) for index, one in group.items()}
    return places, handles
