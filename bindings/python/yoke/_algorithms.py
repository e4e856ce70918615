"""Reductions, scans, sorting, compaction and gathering.

Each takes buffers or other libraries' arrays, as flat sequences. It runs on `queue`, else on the
one that this thread records, else on that of its first buffer, else on the current one.
"""

from __future__ import annotations

from ctypes import byref
from typing import Any, Literal

import numpy as np

from yoke import _c, _native
from yoke._buffer import Buffer, allocate, lend
from yoke._c import library
from yoke._errors import choice
from yoke._parameter import TYPES
from yoke._queue import Queue, given_or_current, recording_or

EXTREMUM = np.dtype([("value", "u8"), ("index", "u8")])


def _queue_for(queue: Queue | None, *arrays: object) -> Queue:
    own = (recording_or(given.queue) for given in arrays if isinstance(given, Buffer))
    return given_or_current(next(own, None) if queue is None else queue)


def _array(on: Queue, buffer: Buffer, dtype: np.dtype[Any] | None = None) -> _c.Array:
    if buffer._alignment < buffer.dtype.alignment:
        raise ValueError("the array is not aligned to its items; copy it with yoke.array(x)")
    code = TYPES.get(buffer.dtype if dtype is None else dtype, 0)
    # Not every device takes a view that starts anywhere, but all take a first item.
    first, rest = divmod(buffer._offset, buffer.dtype.itemsize)
    handle, first = (buffer._handle, 0) if rest else (buffer._storage.handle, first)
    if on._is_recording:
        on._recording.add_use(buffer, handle)
    return _c.Array(handle.pointer, None, first, buffer.size, buffer.dtype.itemsize, code)


def _place(on: Queue, result: Buffer) -> _c.Location:
    if on._is_recording:
        on._recording.add_use(result, result._storage.handle)
    return _c.Location(result._storage.handle.pointer, None, result._offset)


def _numbers(on: Queue, buffer: Buffer) -> _c.Array:
    if buffer.dtype not in TYPES or buffer.dtype.itemsize < 4:
        raise TypeError(
            f"the items must be integers or floats of 32 or 64 bits, not {buffer.dtype}; convert "
            "them with astype"
        )
    return _array(on, buffer)


def _output(out: Buffer | None, shape: tuple[int, ...], dtype: np.dtype[Any], on: Queue) -> Buffer:
    """A new buffer, or the caller's if it fits."""
    if out is None:
        return allocate(shape, dtype, queue=on)
    if not isinstance(out, Buffer) or (out.size, out.dtype) != (int(np.prod(shape)), dtype):
        raise TypeError(f"out= must be a yoke.Buffer of shape {shape} and dtype {dtype}")
    out._check_writable()
    out._storage.take_turn(on)
    return out


def _reduce(operation: int, items: object, out: Buffer | None, queue: Queue | None) -> Any:
    on = _queue_for(queue, items)
    with lend(on, [items]) as ((source,), _):
        indexed = operation >= _c.MIN_AND_INDEX
        if indexed and not source.size:
            raise ValueError("an empty array has no smallest or largest item")
        result = _output(out, (), EXTREMUM if indexed else source.dtype, on)
        where = (on._handle, operation, _place(on, result), _numbers(on, source))
        _native.call(library.yoke_reduce, *where, None)
    return result.numpy()[()] if out is None else out


def sum(items: object, *, out: Buffer | None = None, queue: Queue | None = None) -> Any:
    """Waits for the sum. With `out`, a buffer of one item, it puts it there and does not wait."""
    return _reduce(_c.SUM, items, out, queue)


def min(items: object, *, out: Buffer | None = None, queue: Queue | None = None) -> Any:
    """The smallest item, or NaN if there is one. `out` is as for `sum`."""
    return _reduce(_c.MIN, items, out, queue)


def max(items: object, *, out: Buffer | None = None, queue: Queue | None = None) -> Any:
    """The largest item, or NaN if there is one. `out` is as for `sum`."""
    return _reduce(_c.MAX, items, out, queue)


def argmin(items: object, *, queue: Queue | None = None) -> int:
    """The flat index of the first smallest item."""
    return int(_reduce(_c.MIN_AND_INDEX, items, None, queue)["index"])


def argmax(items: object, *, queue: Queue | None = None) -> int:
    """The flat index of the first largest item."""
    return int(_reduce(_c.MAX_AND_INDEX, items, None, queue)["index"])


def dot(x: object, y: object, *, out: Buffer | None = None, queue: Queue | None = None) -> Any:
    """The sum of x[i] * y[i]. `out` is as for `sum`."""
    on = _queue_for(queue, x, y)
    with lend(on, [x, y]) as (factors, _):
        result = _output(out, (), factors[0].dtype, on)
        arrays = [_numbers(on, factor) for factor in factors]
        _native.call(library.yoke_dot, on._handle, _place(on, result), *arrays, None)
    return result.numpy()[()] if out is None else out


def scan(
    items: object,
    operation: Literal["sum", "min", "max"] = "sum",
    *,
    exclusive: bool = False,
    out: Buffer | None = None,
    queue: Queue | None = None,
) -> Buffer:
    """Item i of the result combines the items up to i, or if `exclusive` those before i."""
    on = _queue_for(queue, items)
    function = library.yoke_scan_exclusive if exclusive else library.yoke_scan_inclusive
    code = choice(operation, "sum min max", "operation")
    with lend(on, [items]) as ((source,), _):
        result = _output(out, source.shape, source.dtype, on)
        _native.call(function, on._handle, code, _numbers(on, result), _numbers(on, source), None)
    return result


def sort(
    keys: object, values: object = None, *, descending: bool = False, queue: Queue | None = None
) -> None:
    """Sorts in place, and moves `values`, of 4 or 8 bytes each, along. Equal keys keep order."""
    on = _queue_for(queue, keys, values)
    order = byref(_c.SortOptions(descending=bool(descending)))
    with lend(on, [keys] if values is None else [keys, values]) as (buffers, _):
        for buffer in buffers:
            buffer._check_writable()
        function = library.yoke_sort if values is None else library.yoke_sort_pairs
        arrays = (_numbers(on, buffers[0]), *(_array(on, buffer) for buffer in buffers[1:]))
        _native.call(function, on._handle, *arrays, order, None)


def compact(items: object, flags: object, *, queue: Queue | None = None) -> Buffer:
    """The items whose flag is not 0, in order. It waits for their number."""
    on = _queue_for(queue, items, flags)
    with lend(on, [items, flags]) as ((source, marks), _):
        result = allocate(source.size, source.dtype, queue=on)
        kept = allocate((), np.uint64, queue=on)
        chosen = _array(on, marks, np.dtype("u1") if marks.dtype == bool else None)
        where = (on._handle, _array(on, result), _place(on, kept), _array(on, source), chosen)
        _native.call(library.yoke_compact, *where, None)
    return result._part(slice(int(kept)))


def gather(
    items: object, indices: object, *, out: Buffer | None = None, queue: Queue | None = None
) -> Buffer:
    """items[indices]. An index outside the items, also a negative one, gives 0."""
    on = _queue_for(queue, items, indices)
    with lend(on, [items, indices]) as ((source, places), _):
        result = _output(out, places.shape, source.dtype, on)
        arrays = (_array(on, result), _array(on, source), _numbers(on, places))
        _native.call(library.yoke_gather, on._handle, *arrays, None)
    return result
