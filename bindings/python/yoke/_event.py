"""Events, and the options of commands."""

from __future__ import annotations

import contextlib
import operator
from collections.abc import Iterable
from ctypes import byref, c_bool, c_double
from typing import Any

from yoke import _c, _native
from yoke._c import library
from yoke._device import Device, device_at
from yoke._errors import Error, StateError
from yoke._runtime import note_interruption, wait_for


class Event:
    """The completion of a command."""

    __slots__ = ("_handle",)

    def __init__(self) -> None:
        self._handle = _c.handle(library.yoke_event_release)

    def wait(self, timeout: float | None = None) -> None:
        """Waits, for at most `timeout` seconds, and raises the command's failure."""
        wait_for(library.yoke_event_wait_for, self._handle, timeout)

    @property
    def done(self) -> bool:
        """Whether the command has finished. Raises its failure."""
        return bool(_c.fetch(c_bool, library.yoke_event_test, self._handle))

    @property
    def duration(self) -> float:
        """Waits, and gives the seconds that the command took on its device."""
        self.wait()
        try:
            return float(_c.fetch(c_double, library.yoke_event_duration, self._handle))
        except StateError:
            raise StateError("the command was not timed; submit it with timed=True") from None

    @property
    def device(self) -> Device | None:
        """Where the command was placed; None before that, or if it was split."""
        pointer = library.yoke_event_device(self._handle)
        return device_at(pointer) if pointer else None


def command_options(
    event: Event | None,
    after: Event | Iterable[Event] = (),
    timed: bool = False,
    device: Device | None = None,
    priority: int = 0,
    whole: bool = False,
    tune: bool = False,
) -> _c.CommandOptions:
    earlier = list(after) if isinstance(after, Iterable) else [after]
    if not all(isinstance(one, Event) for one in earlier):
        raise TypeError("after= takes events, which kernel[n].submit(...) and queue.mark() return")
    if not isinstance(device, Device | None):
        raise TypeError(f"device= takes one of queue.devices, not {device!r}")
    options = _c.CommandOptions(
        flags=_c.COMMAND_TIMED * bool(timed)
        | _c.COMMAND_WHOLE * bool(whole)
        | _c.COMMAND_TUNE * bool(tune),
        priority=max(-(2**31), min(operator.index(priority), 2**31 - 1)),
        wait=_c.pointers([one._handle.pointer for one in earlier]),
        wait_count=len(earlier),
        event=event._handle.out if event else None,
        device=device._pointer if device else None,
    )
    options.keep = earlier, event
    return options


# Memory that commands still use, though their wait was interrupted.
_in_use: dict[Event, object] = {}


def leave_running(events: Iterable[Event], memory: object) -> None:
    """For Ctrl-C: keeps `memory` until the events end, which neither this nor the exit awaits."""
    _in_use.update(dict.fromkeys(events, memory))
    note_interruption()


def finish(events: Iterable[Event], memory: object, spent: Iterable[_native.Handle] = ()) -> None:
    """Waits for all the events, and raises the first failure.

    `memory` lives until they end. Then the `spent` handles are closed, which a traceback would
    otherwise keep.
    """
    for event in list(_in_use):
        with contextlib.suppress(Error):
            if not event.done:
                continue
        _in_use.pop(event, None)
    waiting = list(events)
    failures = []
    try:
        while waiting:
            try:
                waiting[0].wait()
            except Error as failure:
                failures.append(failure)
            del waiting[0]
    finally:
        _in_use.update(dict.fromkeys(waiting, memory))
    for handle in spent:
        handle.close()
    if failures:
        raise failures.pop(0)


def run(function: Any, *arguments: object, memory: object) -> None:
    """Submits a command that uses `memory`, and waits. Its last parameter is its options."""
    event = Event()
    options = command_options(event)
    try:
        _native.call(function, *arguments, byref(options))
        finish([event], memory)
    except (KeyboardInterrupt, SystemExit):
        leave_running([event], memory)
        raise
