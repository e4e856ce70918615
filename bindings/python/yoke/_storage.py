"""The memory behind buffers, and sharing it with other libraries' arrays.

Yoke and the arrays take turns at shared memory, which lies on its home: the host or one device.
A queue's turn begins when it uses the memory, after the work that others gave the home device. It
ends with a hold that brings the newest bytes home and drops all other copies, so that whatever the
arrays write in their turn is seen.
"""

from __future__ import annotations

import bisect
import dataclasses
import functools
import threading
import weakref
from ctypes import byref

from yoke import _c, _native
from yoke._c import library
from yoke._device import Device
from yoke._event import Event, command_options, finish
from yoke._queue import Queue
from yoke._runtime import runtime

# Storage.turn is one of these, or the serial of the queue whose turn it is.
NOT_SHARED, ARRAYS_TURN = 0, -1


@dataclasses.dataclass
class Sharing:
    """Lives as long as an array can see the memory."""

    home: Device | None
    address: int
    pin: _native.Handle | None = None


@functools.cache
def _queue_on(device: Device) -> Queue:
    return Queue(device)


def _reaching(queue: Queue, home: Device | None) -> tuple[_native.Handle, int | None]:
    """The queue and device of a hold on the home."""
    if home is None:
        return queue._handle, None
    return (queue if home in queue.devices else _queue_on(home))._handle, home._pointer


class Storage(_native.Storage):
    """One allocation. Buffers are views of it."""

    __slots__ = ("__weakref__", "_own_sharing", "_sharing", "handle", "size")

    def __init__(self, handle: _native.Handle, size: int, sharing: Sharing | None = None) -> None:
        self.handle = handle
        self.size = size
        self._own_sharing = sharing
        self._sharing = weakref.ref(sharing) if sharing else None
        self.turn = ARRAYS_TURN if sharing else NOT_SHARED

    @staticmethod
    def allocate(size: int) -> Storage:
        release = library.yoke_buffer_release
        return Storage(_c.create(release, library.yoke_buffer_create, runtime(), size), size)

    @staticmethod
    def wrap(home: Device | None, address: int, size: int, owner: object) -> Storage:
        where = (runtime(), home._pointer if home else None, address, size)
        release = library.yoke_buffer_release
        handle = _c.create(release, library.yoke_buffer_wrap, *where, keep=owner)
        return Storage(handle, size, Sharing(home, address))

    @property
    def sharing(self) -> Sharing | None:
        return self._sharing() if self._sharing else None

    def take_turn(self, queue: Queue) -> None:
        """Comes before every command that uses the memory."""
        if queue._is_recording:
            queue._recording.add_storage(self)
        elif self.turn not in (NOT_SHARED, queue._serial):
            sharing = self.sharing
            if sharing and sharing.home and self.turn == ARRAYS_TURN:
                _native.call(library.yoke_device_wait_native, sharing.home._pointer)
            if sharing:
                queue._borrow(self)
            self.turn = queue._serial if sharing else NOT_SHARED

    def hand_back(self, queue: Queue) -> list[Event]:
        """The arrays' turn begins once the events have completed."""
        sharing = self.sharing
        if not sharing or self.turn == ARRAYS_TURN:
            return []
        on, device = _reaching(queue, sharing.home)
        event = Event()
        access = _c.Argument(_c.ARGUMENT_UPDATES, value=self.handle.pointer, size=_c.WHOLE)
        options = byref(command_options(event))
        _c.create(
            library.yoke_hold_release, library.yoke_acquire_async, on, access, device, options
        )
        self.turn = ARRAYS_TURN
        return [event]

    def share(self, queue: Queue, home: Device | None) -> Sharing:
        """Starts the arrays' turn, on `home` unless the memory is shared already."""
        sharing = self.sharing or self._pin(queue, home)
        self.turn = queue._serial
        finish(self.hand_back(queue), self)
        return sharing

    def _pin(self, queue: Queue, home: Device | None) -> Sharing:
        """A hold of no bytes keeps the memory in place, and is in no command's way."""
        on, device = _reaching(queue, home)
        nothing = _c.Argument(_c.ARGUMENT_READS, value=self.handle.pointer)
        release = library.yoke_hold_release
        pin = _c.create(release, library.yoke_acquire, on, nothing, device, keep=self.handle)
        address = library.yoke_hold_pointer(pin) or 0
        if device:  # The last array may end while its library's work is still running.
            pin = _c.handle(library.yoke_device_wait_native, pin, device)
        sharing = Sharing(home, address, pin)
        self._sharing = weakref.ref(sharing)
        shared.add(self)
        return sharing


@dataclasses.dataclass(slots=True)
class _Span:
    begin: int
    end: int
    storage: weakref.ref[Storage]
    sharing: weakref.ref[Sharing]


class _Shared:
    """The shared storages by address, so that two buffers over the same bytes are ordered."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._spans: dict[Device | None, list[_Span]] = {}  # Sorted and disjoint; some are dead.
        self._additions = 0

    def _overlap(self, home: Device | None, begin: int, end: int) -> tuple[list[_Span], slice]:
        spans = self._spans.setdefault(home, [])
        first = bisect.bisect_right(spans, begin, key=lambda span: span.end)
        return spans, slice(first, bisect.bisect_left(spans, end, key=lambda span: span.begin))

    def find(self, home: Device | None, begin: int, end: int) -> list[tuple[Storage, Sharing]]:
        with self._lock:
            spans, overlap = self._overlap(home, begin, end)
            found = [(span.storage(), span.sharing()) for span in spans[overlap]]
        return [(storage, sharing) for storage, sharing in found if storage and sharing]

    def add(self, storage: Storage) -> None:
        sharing = storage.sharing
        if not sharing or not storage.size:
            return
        begin, end = sharing.address, sharing.address + storage.size
        with self._lock:
            spans, overlap = self._overlap(sharing.home, begin, end)
            spans[overlap] = [_Span(begin, end, weakref.ref(storage), weakref.ref(sharing))]
            self._additions += 1
            if self._additions > len(spans) // 2:
                spans[:] = [span for span in spans if span.storage() and span.sharing()]
                self._additions = 0


shared = _Shared()
