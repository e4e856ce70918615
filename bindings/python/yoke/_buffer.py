"""Buffers: arrays that Yoke moves to the device that needs them."""

from __future__ import annotations

import contextlib
import math
import numbers
import operator
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike, NDArray

from yoke import _c, _dlpack, _foreign, _native
from yoke._c import library
from yoke._device import Device
from yoke._dlpack import Memory
from yoke._errors import natural, naturals, suggest
from yoke._event import Event, finish, leave_running, run
from yoke._queue import Queue, given_or_current, recording_or
from yoke._storage import Storage

Shape = int | Sequence[int]

# Yoke's own allocations are aligned for the widest vector, double16.
ALIGNMENT = 128
# yoke_write copies this much aside and does not wait.
SMALL_WRITE = 64 << 10


def _convert(data: Any, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Rounds reals, but changes no number in any other way."""
    if dtype.kind == "V":
        return np.asarray(data, dtype)
    given = np.asarray(data)
    integers = given.dtype.kind in "iu" and dtype.kind in "iu"
    if not integers and not np.can_cast(given.dtype, dtype, "same_kind"):
        raise TypeError(f"the buffer holds {dtype}, not {given.dtype}; convert with astype")
    converted = given.astype(dtype, copy=False)
    if integers and converted is not given and not np.array_equal(converted, given):
        raise OverflowError(f"the data have numbers that do not fit the buffer's {dtype}")
    return converted


class Buffer(_native.Operand):
    """A row-major array with a shape and a dtype, whose bytes Yoke moves to where kernels run.

    Make one with `yoke.array`, `yoke.zeros` or `yoke.from_dlpack`. Its own reads and writes are
    commands of its `queue`; kernels on any queue may use it.
    """

    __slots__ = (
        "__weakref__",
        "_alignment",
        "_dtype",
        "_handle",
        "_kind",
        "_offset",
        "_owner",
        "_queue",
        "_read_only",
        "_shape",
        "_storage",
    )
    _alignment: int
    _dtype: np.dtype[Any]
    _handle: _native.Handle
    _kind: str
    _offset: int
    _owner: object
    _queue: Queue
    _read_only: bool
    _shape: tuple[int, ...]
    _storage: Storage

    def __init__(self, *arguments: object, **named: object) -> None:
        raise TypeError("make a buffer with yoke.array(data) or yoke.zeros(shape, dtype)")

    @staticmethod
    def _over(
        storage: Storage,
        offset: int,
        shape: tuple[int, ...],
        dtype: np.dtype[Any],
        queue: Queue,
        read_only: bool = False,
        owner: object = None,
    ) -> Buffer:
        made = Buffer.__new__(Buffer)
        made._storage, made._offset, made._shape, made._dtype = storage, offset, shape, dtype
        made._queue, made._read_only, made._owner = queue, read_only, owner
        made._handle = storage.handle
        if made.nbytes != storage.size:
            view = (library.yoke_buffer_view, storage.handle, offset, made.nbytes)
            made._handle = _c.create(library.yoke_buffer_release, *view, keep=storage.handle)
        sharing = storage.sharing
        start = (sharing.address if sharing else 0) + offset
        made._alignment = math.gcd(start, ALIGNMENT) if made.nbytes else ALIGNMENT
        # All that decides whether a kernel's parameter takes it.
        item = dtype.descr if dtype.names else dtype.str
        alignments = (made._alignment, offset & -offset)
        made._kind = sys.intern(f"{item} {alignments} {read_only} {shape[-1:] == (3,)}")
        made._describe(bytes(made._argument), made._kind, storage)
        return made

    def _view(self, offset: int, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Buffer:
        traits = (self._queue, self._read_only, self._owner)
        return Buffer._over(self._storage, self._offset + offset, shape, dtype, *traits)

    @property
    def _argument(self) -> _c.Argument:
        return _c.Argument(_c.ARGUMENT_USES, value=self._handle.pointer, size=_c.WHOLE)

    @property
    def _location(self) -> _c.Location:
        return _c.Location(self._handle.pointer)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def queue(self) -> Queue:
        return self._queue

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> int:
        return math.prod(self._shape)

    @property
    def nbytes(self) -> int:
        return self.size * self._dtype.itemsize

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("a buffer without axes has no length; .item() gives its value")
        return self._shape[0]

    def reshape(self, *shape: Any) -> Buffer:
        """The same memory with another shape, as in NumPy."""
        like = np.broadcast_to(np.int8(0), self.size).reshape(*shape)
        return self._view(0, like.shape, self._dtype)

    def view(self, dtype: DTypeLike) -> Buffer:
        """The same bytes as items of another type. The last axis changes its length to fit."""
        new = _dlpack.check_dtype(np.dtype(dtype))
        *outer, last = self._shape or (1,)
        length, rest = divmod(last * self._dtype.itemsize, new.itemsize)
        if rest:
            raise ValueError(f"{last} items of {self._dtype} are no whole number of {new}")
        return self._view(0, (*outer, length), new)

    def _part(self, key: Any) -> Buffer:
        if key is Ellipsis:
            return self
        row = math.prod(self._shape[1:]) * self._dtype.itemsize
        if isinstance(key, slice) and key.step in (None, 1):
            rows = range(len(self))[key]
            return self._view(rows.start * row, (len(rows), *self._shape[1:]), self._dtype)
        if isinstance(key, tuple) and key and all(np.ndim(k) == 0 for k in key):
            if len(key) == 1:
                return self._part(key[0])
            if isinstance(key[0], int | np.integer):
                return self._part(key[0])._part(key[1:])
        if not isinstance(key, int | np.integer) or isinstance(key, bool):
            raise IndexError(
                "a part of a buffer must be contiguous, such as b[2], b[2:5] or b[2, 1:]; "
                "index b.numpy() for any other"
            )
        index = operator.index(key)
        if not -len(self) <= index < len(self):
            raise IndexError(f"index {index} is outside an axis of length {len(self)}")
        return self._view(index % len(self) * row, self._shape[1:], self._dtype)

    def __getitem__(self, key: Any) -> Any:
        """A contiguous part, which shares the memory; or one item, which waits for its value."""
        part = self._part(key)
        return part if part.ndim or key is Ellipsis else part.numpy()[()]

    def __setitem__(self, key: Any, data: Any) -> None:
        self._part(key).write(data)

    def _check_writable(self) -> None:
        if self._read_only:
            raise ValueError("the array is read-only; copy it with yoke.array(x)")

    def _check_start(self, queue: Queue) -> None:
        """Kernels of OpenCL and Vulkan get no address, but a handle, which must be aligned."""
        for device in queue.devices if self._offset else ():
            step = device.mem_base_addr_align or 1
            if _dlpack.place_of(device)[0] in _dlpack.HANDLE_KINDS and self._offset % step:
                raise ValueError(
                    f"it starts at byte {self._offset} of its memory, and {device.id} needs a "
                    f"multiple of {step}; pass the whole and an index, or a copy"
                )

    def _shares_with(self, items: NDArray[Any]) -> bool:
        sharing = self._storage.sharing
        if not sharing or sharing.home:
            return False
        distance = _dlpack.address_of(items) - sharing.address - self._offset
        return -items.nbytes < distance < self.nbytes

    def _note_use(self, queue: Queue) -> None:
        """For a copy or a fill, so that a recording can swap the buffer."""
        if queue._is_recording:
            queue._recording.add_use(self)

    def numpy(self, out: NDArray[Any] | None = None) -> NDArray[Any]:
        """Waits for the commands that write the buffer, and returns a copy of its contents."""
        recording_or(self._queue)._refuse_while_recording("reading a buffer")
        result = np.empty(self._shape, self._dtype) if out is None else out
        fits = isinstance(result, np.ndarray) and result.flags.c_contiguous
        if not fits or result.shape != self._shape or result.dtype != self._dtype:
            raise ValueError(f"out= must be a contiguous {self._dtype} array of {self._shape}")
        if not result.flags.writeable:
            raise ValueError("out= is read-only")
        if out is not None and self._shares_with(out):
            out[...] = self.numpy()
            return out
        self._storage.take_turn(self._queue)
        if self.nbytes:
            where = (self._queue._handle, self._handle, 0, _dlpack.address_of(result), self.nbytes)
            run(library.yoke_read_async, *where, memory=(result, self))
        finish(self._storage.hand_back(self._queue), self)
        return result

    def item(self) -> Any:
        """The value of a buffer of one item, as a Python number."""
        return self.numpy().item()

    def write(self, data: Any) -> None:
        """Replaces the contents by a buffer's or an array's, or fills them with one value.

        `data` may be changed as soon as this returns.
        """
        self._check_writable()
        if isinstance(data, Buffer) or not _dlpack.is_on_host(data):
            return self._copy_from(data)
        items = _convert(data, self._dtype)
        size = self._dtype.itemsize
        queue = recording_or(self._queue)
        self._storage.take_turn(queue)
        if items.ndim == 0 and _c.MAX_PATTERN_SIZE % size == 0 and self._offset % size == 0:
            where = (queue._handle, self._location, items.tobytes(), size, self.nbytes)
            _native.call(library.yoke_fill, *where, None)
            return self._note_use(queue)
        queue._refuse_while_recording("writing an array to a buffer")
        try:
            items = np.ascontiguousarray(np.broadcast_to(items, self._shape))
        except ValueError:
            raise ValueError(f"data of shape {items.shape} do not fit {self!r}") from None
        items = items.copy() if self._shares_with(items) else items
        source = (queue._handle, self._handle, 0, _dlpack.address_of(items), self.nbytes)
        if self.nbytes <= SMALL_WRITE:
            return _native.call(library.yoke_write, *source)
        return run(library.yoke_write_async, *source, memory=(items, self))

    def _copy_from(self, data: object) -> None:
        queue = recording_or(self._queue)
        with lend(queue, [self, data]) as ((_, source), _):
            if (source.shape, source.dtype) != (self._shape, self._dtype):
                raise ValueError(f"{source!r} cannot be copied to {self!r}; they must be alike")
            if (
                source._storage is self._storage
                and abs(source._offset - self._offset) < self.nbytes
            ):
                source = source.copy()
            ends = (self._location, source._location, self.nbytes)
            _native.call(library.yoke_copy, queue._handle, *ends, None)
            self._note_use(queue)
            source._note_use(queue)

    def _move_share(self, function: Any, first: int, rows: NDArray[Any]) -> None:
        recording_or(self._queue)._refuse_while_recording("reading or writing a share")
        self._storage.take_turn(self._queue)
        offset = first * math.prod(self._shape[1:]) * self._dtype.itemsize
        where = (self._queue._handle, self._handle, offset, _dlpack.address_of(rows), rows.nbytes)
        _native.call(function, *where)

    def read_share(self, rows: slice) -> NDArray[Any]:
        """As `b[rows].numpy()`, but on a `JobQueue` each rank names rows of its own, or none."""
        chosen = range(len(self))[rows]
        if not isinstance(chosen, range) or chosen.step != 1:
            raise IndexError("a share is a slice of rows without a step, as queue.share gives")
        result = np.empty((len(chosen), *self._shape[1:]), self._dtype)
        self._move_share(library.yoke_read_share, chosen.start, result)
        return result

    def write_share(self, first: int, rows: Any) -> None:
        """Writes rows from `first` on. On a `JobQueue` each rank gives rows of its own, or none."""
        self._check_writable()
        items = np.ascontiguousarray(_convert(rows, self._dtype))
        if items.shape[1:] != self._shape[1:] or natural(first, "first") + len(items) > len(self):
            raise ValueError(f"data of shape {items.shape} do not fit {self!r} from row {first}")
        items = items.copy() if self._shares_with(items) else items
        self._move_share(library.yoke_write_share, first, items)

    def set_home(self, device: Device | None) -> None:
        """Has a queue over several devices run what writes the buffer there. None undoes it."""
        if not isinstance(device, Device | None):
            raise TypeError(f"a home is one of queue.devices, not {device!r}")
        _native.call(library.yoke_buffer_set_home, self._handle, device and device._pointer)

    def copy(self) -> Buffer:
        """A new buffer with the same contents. It does not wait."""
        made = allocate(self._shape, self._dtype, queue=self._queue)
        made._copy_from(self)
        return made

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a buffer becomes an array by a copy; np.from_dlpack(b) shares it")
        return np.asarray(self.numpy(), dtype)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.numpy())

    def __bool__(self) -> bool:
        return bool(self.numpy())

    def __float__(self) -> float:
        return float(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def _refuse_arithmetic(self, other: object) -> NoReturn:
        raise TypeError("a buffer has no arithmetic; use a kernel, or get an array with .numpy()")

    __add__ = __sub__ = __mul__ = __truediv__ = __matmul__ = _refuse_arithmetic

    def __eq__(self, other: object) -> bool:
        """Buffers are equal only to themselves. Saying False to a number would mislead."""
        if isinstance(other, numbers.Number):
            self._refuse_arithmetic(other)
        return self is other if isinstance(other, Buffer) else NotImplemented

    __hash__ = object.__hash__

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> NoReturn:
            advice = suggest(name, dir(Buffer), "; get a NumPy array with .numpy()")
            raise AttributeError(f'a buffer has no attribute "{name}"{advice}')

    def _sharing_place(self) -> Device | None:
        if sharing := self._storage.sharing:
            return sharing.home
        first = self._queue.devices[0]
        return first if _dlpack.place_of(first)[0] in _dlpack.SHARED_KINDS else None

    def __dlpack_device__(self) -> tuple[int, int]:
        return _dlpack.place_of(self._sharing_place())

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Shares the memory. It waits for Yoke's work on it, so any stream may follow."""
        recording_or(self._queue)._refuse_while_recording("sharing a buffer")
        own = self.__dlpack_device__()
        versioned = max_version is not None and max_version[0] >= 1
        if dl_device is not None and tuple(dl_device) != own:
            if tuple(dl_device) != _dlpack.HOST or copy is False:
                raise BufferError(f"the buffer is on DLPack's device {own}, not on {dl_device}")
            return _dlpack.capsule_of(_dlpack.memory_of(self.numpy()), versioned, True)
        given = self.copy() if copy else self
        sharing = given._storage.share(self._queue, self._sharing_place())
        where = (sharing.address + given._offset, self._shape, self._dtype, sharing.home)
        memory = Memory(*where, given._read_only, (given, sharing))
        return _dlpack.capsule_of(memory, versioned, bool(copy))

    def __reduce__(self) -> tuple[object, tuple[object]]:
        return array, (self.numpy(),)

    def __repr__(self) -> str:
        return f"yoke.Buffer(shape={self._shape}, dtype={self._dtype})"


def allocate(shape: Shape, dtype: DTypeLike, *, queue: Queue | None) -> Buffer:
    """A new buffer for a command to overwrite. Unlike `zeros`, it adds nothing to a recording."""
    item = np.dtype(dtype)
    lengths = (*naturals(shape, "a length of the shape"), *item.shape)
    size = natural(math.prod(lengths) * item.base.itemsize, "the buffer's size in bytes")
    item = _dlpack.check_dtype(item.base)
    return Buffer._over(Storage.allocate(size), 0, lengths, item, given_or_current(queue))


def zeros(shape: Shape, dtype: DTypeLike = float, *, queue: Queue | None = None) -> Buffer:
    """A new buffer of zeros. It takes memory only where it is used, and is cleared only if read.

    One that is made inside a recording is cleared at that place in each replay.
    """
    made = allocate(shape, dtype, queue=queue)
    if recording_or(made._queue)._is_recording:
        made._view(0, (made.nbytes,), np.dtype(np.uint8)).write(0)
    return made


def array(data: Any, dtype: DTypeLike | None = None, *, queue: Queue | None = None) -> Buffer:
    """A new buffer with a copy of `data`, which may have any strides if it is on the host."""
    on = given_or_current(queue)
    if isinstance(data, Buffer) or not _dlpack.is_on_host(data):
        with lend(on, [data]) as ((source,), _):
            if dtype is not None and np.dtype(dtype) != source.dtype:
                return array(source.numpy(), dtype, queue=on)
            made = allocate(source.shape, source.dtype, queue=on)
            made.write(source)
            return made
    items = np.asarray(data, dtype)
    made = allocate(items.shape, items.dtype.newbyteorder("="), queue=on)
    made.write(items)
    return made


def _view_of(memory: Memory, place: _foreign.Place, queue: Queue) -> Buffer:
    return Buffer._over(*place, memory.shape, memory.dtype, queue, memory.read_only, memory.owner)


def from_dlpack(data: Any, *, queue: Queue | None = None) -> Buffer:
    """A buffer over the memory of an array of NumPy, PyTorch, CuPy or the like, without a copy.

    From a launch that uses the buffer until the queue's next `wait`, leave the array alone.
    """
    if isinstance(data, Buffer):
        return data
    memory = _dlpack.memory_of(data)
    return _view_of(memory, _foreign.adopt(memory), given_or_current(queue))


@contextlib.contextmanager
def lend(queue: Queue, arrays: Sequence[object]) -> Iterator[tuple[list[Buffer], list[Event]]]:
    """Buffers for one call's arrays, ready for the queue, and a list for the call's events.

    If any array is another library's, the block's end waits for the events and for that array's
    results.
    """
    memories = {
        index: given if isinstance(given, Memory) else _dlpack.memory_of(given)
        for index, given in enumerate(arrays)
        if not isinstance(given, Buffer)
    }
    if memories:
        queue._refuse_while_recording("a call with an array that is no yoke.Buffer")
    places, wrapped = _foreign.borrow(memories)
    borrowed = {index: _view_of(memories[index], place, queue) for index, place in places.items()}
    buffers = [a if isinstance(a, Buffer) else borrowed[i] for i, a in enumerate(arrays)]
    for buffer in buffers:
        buffer._storage.take_turn(queue)
    events: list[Event] = []
    if not borrowed:
        yield buffers, events
        return

    def hand_back() -> list[Event]:
        for buffer in borrowed.values():
            events.extend(buffer._storage.hand_back(queue))
        return events

    views = [one._handle for one in borrowed.values() if one._handle is not one._storage.handle]
    try:
        try:
            yield buffers, events
        except Exception:
            finish(hand_back(), borrowed, [*views, *wrapped])
            raise
        finish(hand_back(), borrowed, [*views, *wrapped])
    except (KeyboardInterrupt, SystemExit, GeneratorExit):
        leave_running([*hand_back(), queue.mark()], borrowed)
        raise
