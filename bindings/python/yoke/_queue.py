"""Queues, and the current one."""

from __future__ import annotations

import contextlib
import itertools
import threading
import weakref
from collections.abc import Iterable
from ctypes import byref, c_size_t, py_object, pythonapi
from typing import Any, Protocol

from yoke import _c, _native
from yoke._c import library
from yoke._device import Device, encode_selector, table
from yoke._errors import Error, StateError, TimedOutError, natural
from yoke._event import Event, finish
from yoke._runtime import runtime, wait_for


class Lent(Protocol):
    """Memory that a queue shares with an array of another library."""

    def hand_back(self, queue: Queue) -> list[Event]: ...


class _Entered(threading.local):
    def __init__(self) -> None:
        self.queues: list[Queue] = []


# To Yoke 0 is no stream. CUDA and HIP also know their default stream by this handle.
DEFAULT_STREAM = 1

_entered = _Entered()
_serials = itertools.count(1)
_default_lock = threading.Lock()
_default: Queue | None = None


def _native_stream(stream: Any) -> int:
    address = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    number = natural(address, "stream= (a PyTorch or CuPy stream, or its address)", 2**64)
    # The stream must outlive the runtime, and so every Python object.
    pythonapi.Py_IncRef(py_object(stream))
    return number or DEFAULT_STREAM


class Queue(_native.Queue):
    """Runs commands on some devices: those of a selector, those given, or the default ones.

    Inside `with queue:` it is this thread's current queue, and the block's end waits for it. With
    `stream`, a stream of PyTorch or CuPy, its commands run in that stream.
    """

    def __init__(
        self, devices: str | Device | Iterable[Device] | None = None, *, stream: Any = None
    ) -> None:
        options = _c.QueueOptions(native_stream=None if stream is None else _native_stream(stream))
        selector = None
        if isinstance(devices, str | None):
            selector = encode_selector(devices)
        else:
            chosen = list(devices) if isinstance(devices, Iterable) else [devices]
            if not chosen or not all(isinstance(one, Device) for one in chosen):
                raise TypeError(
                    f'a queue takes a selector, such as "gpu" or "cuda:0;cuda:1", or devices from '
                    f"yoke.devices, not {devices!r}"
                )
            options.devices = _c.pointers([one._pointer for one in chosen])
            options.device_count = len(chosen)
        self._open(library.yoke_queue_create, runtime(), selector, byref(options))

    def _open(self, function: Any, *arguments: object) -> None:
        self._handle = _c.create(library.yoke_queue_release, function, *arguments)
        self._pointer = self._handle.pointer
        self._serial = next(_serials)
        self._lent: dict[weakref.ref[Lent], None] = {}
        self._returning: list[Event] = []
        self._recording: Any = None
        count = library.yoke_queue_device_count(self._handle)
        self.devices = table(library.yoke_queue_device(self._handle, i) for i in range(count))

    def _borrow(self, memory: Lent) -> None:
        lent = self._lent
        lent[weakref.ref(memory, lambda dead: lent.pop(dead, None))] = None

    def _refuse_while_recording(self, what: str) -> None:
        if self._is_recording:
            raise StateError(
                f"{what} cannot be recorded; do it before or after `with yoke.record()`"
            )

    def wait(self, timeout: float | None = None) -> None:
        """Waits for the commands so far, and raises the first failure that nothing has reported.

        Arrays that share memory with the buffers that it used then show the results.
        """
        self._refuse_while_recording("waiting")
        for reference in list(self._lent):
            self._lent.pop(reference, None)
            if memory := reference():
                self._returning += memory.hand_back(self)
        returning = list(self._returning)
        try:
            wait_for(library.yoke_queue_wait_for, self._handle, timeout)
        except TimedOutError:
            raise
        except Error:
            with contextlib.suppress(Error):
                self._await_return(returning)
            raise
        self._await_return(returning)

    def _await_return(self, events: list[Event]) -> None:
        if events:
            awaited = set(events)
            self._returning[:] = [event for event in self._returning if event not in awaited]
            finish(events, None)

    def mark(self) -> Event:
        """An event that completes when the commands so far have."""
        event = Event()
        _native.call(library.yoke_queue_mark, self._handle, event._handle.out)
        return event

    @property
    def rank(self) -> int:
        """This process's rank on a `JobQueue`. Any other queue is a job of one rank."""
        return int(library.yoke_queue_rank(self._handle))

    @property
    def rank_count(self) -> int:
        return int(library.yoke_queue_rank_count(self._handle))

    def share(self, count: int) -> slice:
        """This rank's even share of `count` things, such as a buffer's rows."""
        first, own = c_size_t(), c_size_t()
        library.yoke_queue_share(self._handle, natural(count, "count"), byref(first), byref(own))
        return slice(first.value, first.value + own.value)

    def _enter(self) -> None:
        _entered.queues.append(self)
        _native.set_threads_queue(self)

    def _leave(self) -> None:
        _entered.queues.pop()
        _native.set_threads_queue(_entered.queues[-1] if _entered.queues else None)

    def __enter__(self) -> Queue:
        self._enter()
        return self

    def __exit__(self, kind: object, *exception: object) -> None:
        self._leave()
        if kind is None:
            self.wait()

    def __reduce__(self) -> str:
        raise TypeError("a queue belongs to its process; pass its selector instead")

    def __repr__(self) -> str:
        return f"<yoke.Queue on {', '.join(device.id for device in self.devices)}>"

    def _repr_html_(self) -> str:
        return self.devices._repr_html_()


def use(queue: Queue | str | Device | Iterable[Device] | None) -> Queue:
    """Makes a queue, or a new one on these devices, the default of all threads."""
    global _default
    _default = chosen = queue if isinstance(queue, Queue) else Queue(queue)
    _native.set_default_queue(chosen)
    return chosen


def current_queue() -> Queue:
    """The queue of this thread's innermost `with`, else the default."""
    if _entered.queues:
        return _entered.queues[-1]
    with _default_lock:
        return _default or use(None)


def recording_or(own: Queue) -> Queue:
    """The queue for a buffer's own command, which must not slip past this thread's recording."""
    return next((queue for queue in reversed(_entered.queues) if queue._is_recording), own)


def given_or_current(queue: Queue | None) -> Queue:
    if not isinstance(queue, Queue | None):
        raise TypeError(f"expected a queue, such as yoke.Queue('gpu'), not {queue!r}")
    return queue or current_queue()


def wait(timeout: float | None = None) -> None:
    """Waits for the current queue."""
    current_queue().wait(timeout)
