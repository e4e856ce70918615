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


@dataclasses.dataclass(frozen=True)
class _Use:
    """Bytes that a command uses, and the handle that it names them by."""

    storage: Storage
    offset: int
    size: int
    handle: _native.Handle

    @staticmethod
    def of(buffer: Buffer, handle: _native.Handle | None = None) -> _Use:
        named = buffer._handle if handle is None else handle
        return _Use(buffer._storage, buffer._offset, buffer.nbytes, named)

    def meets(self, buffer: Buffer) -> bool:
        distance = self.offset - buffer._offset
        return self.storage is buffer._storage and -self.size < distance < buffer.nbytes

    def moved(self, old: Buffer, new: Buffer) -> _Use:
        """The same part of `new`. Its handle is `new`'s own, or one that no command has yet."""
        if self.handle is old._handle:
            return _Use.of(new)
        start = self.offset - old._offset
        if self.handle is self.storage.handle or start < 0 or start + self.size > old.nbytes:
            raise ValueError(
                f"{old!r} is a part of a larger buffer, which a command uses beyond it or in an "
                "algorithm; swap buffers of their own, as yoke.zeros makes them"
            )
        if start + self.size > new.nbytes:
            raise ValueError(f"a command uses a part of {old!r} that {new!r} does not have")
        view = (library.yoke_buffer_view, new._handle, start, self.size)
        handle = _c.create(library.yoke_buffer_release, *view, keep=new._storage.handle)
        return _Use(new._storage, new._offset + start, self.size, handle)


@dataclasses.dataclass
class _Contents:
    """What the queue tells a recording while it is made."""

    storages: dict[Storage, None] = dataclasses.field(default_factory=dict)
    launches: list[tuple[int, Kernel, list[Parameter]]] = dataclasses.field(default_factory=list)
    # Those of a launch are under its step and the argument's index, since they can be replaced.
    uses: dict[object, _Use] = dataclasses.field(default_factory=dict)

    def add_storage(self, storage: Storage) -> None:
        self.storages[storage] = None

    def add_use(self, buffer: Buffer, handle: _native.Handle | None = None) -> None:
        self.uses[object()] = _Use.of(buffer, handle)

    def add_launch(
        self, step: int, kernel: Kernel, parameters: list[Parameter], buffers: dict[int, Buffer]
    ) -> None:
        self.launches.append((step, kernel, parameters))
        self.uses |= {(step, index): _Use.of(buffer) for index, buffer in buffers.items()}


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
        if self.queue._is_recording:
            self.queue._recording.uses |= {object(): use for use in self._contents.uses.values()}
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
        self._contents.uses.pop((step, index), None)
        if isinstance(buffer, Buffer):
            self._contents.uses[step, index] = _Use.of(buffer)

    def set_range(self, launch: int, range: _range.RangeLike) -> None:
        packed = _c.Range.from_buffer_copy(_range.pack(range))
        step, _, _ = self._launch(launch)
        _native.call(library.yoke_recording_set_range, self._ready(), step, packed)

    def swap(self, first: Buffer, second: Buffer) -> None:
        """Every command that used one of the two buffers, or a view of it, now uses the other."""
        if not isinstance(first, Buffer) or not isinstance(second, Buffer):
            raise TypeError("a recording swaps two of yoke.Buffer")
        alignment = min(first._alignment, second._alignment)
        if first.dtype != second.dtype or alignment < first.dtype.alignment:
            raise TypeError(f"{first!r} and {second!r} must have the same dtype, and be aligned")
        for buffer in (first, second):
            buffer._check_writable()
            buffer._check_start(self.queue)
            self._contents.add_storage(buffer._storage)
        handle, uses = self._ready(), self._contents.uses
        if _Use.of(first).meets(second):
            if (first._offset, first.nbytes) == (second._offset, second.nbytes):
                return
            raise ValueError(f"{first!r} and {second!r} overlap")
        moves = {
            use: use.moved(old, new)
            for use in dict.fromkeys(uses.values())
            for old, new in ((first, second), (second, first))
            if use.handle is old._handle or use.meets(old)
        }
        # The library swaps handles, and every view has one of its own.
        function = library.yoke_recording_swap_buffers
        _native.call(function, handle, first._handle, second._handle)
        for use, moved in moves.items():
            if use.handle is not first._handle and use.handle is not second._handle:
                _native.call(function, handle, use.handle, moved.handle)
        self._contents.uses = {key: moves.get(use, use) for key, use in uses.items()}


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
