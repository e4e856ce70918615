"""Recording commands once, and replaying them many times."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterator

from yoke import _c, _dlpack, _native, _range
from yoke._access import Access
from yoke._buffer import Buffer
from yoke._c import library
from yoke._errors import StateError
from yoke._kernel import Kernel, argument_of
from yoke._parameter import Parameter
from yoke._queue import Queue, given_or_current
from yoke._storage import Storage


@dataclasses.dataclass
class _Contents:
    """What the queue tells a recording while it is made."""

    storages: dict[Storage, None] = dataclasses.field(default_factory=dict)
    launches: list[tuple[int, Kernel, list[Parameter]]] = dataclasses.field(default_factory=list)

    def add_storage(self, storage: Storage) -> None:
        self.storages[storage] = None

    def add_launch(self, step: int, kernel: Kernel, parameters: list[Parameter]) -> None:
        self.launches.append((step, kernel, parameters))


class Recording:
    """The commands of a `with yoke.record()` block. It keeps every buffer that it was given."""

    def __init__(self, queue: Queue) -> None:
        self.queue = queue
        self._contents = _Contents()
        self._handle = _c.handle(library.yoke_recording_release, self._contents)
        self._complete = False

    def _ready(self) -> _native.Handle:
        if not self._complete:
            raise StateError("the recording is not complete; use it after its `with` block")
        return self._handle

    def replay(self, times: int = 1) -> None:
        """Submits the commands again, and does not wait."""
        handle = self._ready()
        for storage in self._contents.storages:
            if storage.turn:
                storage.take_turn(self.queue)
        for _ in range(times):
            _native.call(library.yoke_replay, handle, None)

    def _launch(self, launch: int) -> tuple[int, Kernel, list[Parameter]]:
        count = len(self._contents.launches)
        if not -count <= launch < count:
            raise IndexError(f"there is no launch {launch} among the recording's {count}")
        return self._contents.launches[launch]

    def set_argument(self, launch: int, parameter: int | str, value: object) -> None:
        """Changes later replays. Launches count from 0; a parameter is a name or a position."""
        step, kernel, parameters = self._launch(launch)
        index = kernel._index_of(parameter, parameters) if isinstance(parameter, str) else parameter
        if not 0 <= index < len(parameters):
            raise IndexError(f"kernel {kernel.name} has no parameter {index}")
        converted = kernel._convert(index, parameters[index], value)
        if isinstance(converted, _dlpack.Memory):
            raise TypeError("a recording takes a yoke.Buffer; make one with yoke.from_dlpack")
        buffer = converted.buffer if isinstance(converted, Access) else converted
        if isinstance(buffer, Buffer):
            buffer._check_start(self.queue)
            self._contents.add_storage(buffer._storage)
        function = library.yoke_recording_set_argument
        _native.call(function, self._ready(), step, index, argument_of(converted))

    def set_range(self, launch: int, range: _range.RangeLike) -> None:
        packed = _c.Range.from_buffer_copy(_range.pack(range))
        step, _, _ = self._launch(launch)
        _native.call(library.yoke_recording_set_range, self._ready(), step, packed)

    def swap(self, first: Buffer, second: Buffer) -> None:
        """Every command that used one of the two buffers now uses the other."""
        if not isinstance(first, Buffer) or not isinstance(second, Buffer):
            raise TypeError("a recording swaps two of yoke.Buffer")
        alignment = min(first._alignment, second._alignment)
        if first.dtype != second.dtype or alignment < first.dtype.alignment:
            raise TypeError(f"{first!r} and {second!r} must have the same dtype, and be aligned")
        for buffer in (first, second):
            buffer._check_writable()
            buffer._check_start(self.queue)
            self._contents.add_storage(buffer._storage)
        function = library.yoke_recording_swap_buffers
        _native.call(function, self._ready(), first._handle, second._handle)


@contextlib.contextmanager
def record(queue: Queue | None = None) -> Iterator[Recording]:
    """Inside `with yoke.record() as step:`, the queue's commands are kept instead of run."""
    on = given_or_current(queue)
    recording = Recording(on)
    _native.call(library.yoke_record_begin, on._handle)
    on._recording, on._is_recording = recording._contents, True
    on._enter()
    try:
        yield recording
    finally:
        on._leave()
        on._recording, on._is_recording = None, False
        _native.call(library.yoke_record_end, on._handle, recording._handle.out)
    recording._complete = True
