"""Arguments that say more than a buffer does."""

from __future__ import annotations

import math
import sys

import numpy as np
from numpy.typing import DTypeLike

from yoke import _c, _native
from yoke._buffer import Buffer, Shape
from yoke._errors import natural, naturals


class Access(_native.Operand):
    """A buffer, and a promise of how the kernel uses it."""

    __slots__ = ("_argument", "_kind", "buffer")

    def __init__(self, kind: int, buffer: Buffer, halo: int | None) -> None:
        if not isinstance(buffer, Buffer):
            raise TypeError(
                f"an access is to a yoke.Buffer, not {type(buffer).__name__}; make one with "
                "yoke.array or yoke.from_dlpack"
            )
        if kind != _c.ARGUMENT_READS:
            buffer._check_writable()
        self.buffer = buffer
        self._argument = buffer._argument
        self._argument.kind = kind
        if halo is not None:
            self._argument.stride = math.prod(buffer.shape[1:]) * buffer.dtype.itemsize
            self._argument.halo = natural(halo, "halo")
        self._kind = buffer._kind
        self._describe(bytes(self._argument), self._kind, buffer._storage)


def reads(buffer: Buffer, *, halo: int | None = None) -> Access:
    """The kernel writes none of the buffer.

    With `halo`, index i of the range's last dimension touches only rows i - halo to i + halo.
    """
    return Access(_c.ARGUMENT_READS, buffer, halo)


def updates(buffer: Buffer, *, halo: int | None = None) -> Access:
    """The kernel may read and write the buffer."""
    return Access(_c.ARGUMENT_UPDATES, buffer, halo)


def overwrites(buffer: Buffer, *, halo: int | None = None) -> Access:
    """The kernel writes every item before it reads it, so the old contents need not move."""
    return Access(_c.ARGUMENT_OVERWRITES, buffer, halo)


class Local(_native.Operand):
    """Local memory for each work-group: the argument of a `local` pointer."""

    __slots__ = ("_argument", "_kind", "dtype")

    def __init__(self, shape: Shape, dtype: DTypeLike) -> None:
        self.dtype = np.dtype(dtype)
        size = math.prod(naturals(shape, "a length of the shape")) * self.dtype.itemsize
        self._argument = _c.Argument(_c.ARGUMENT_LOCAL, size=natural(size, "the size in bytes"))
        self._kind = sys.intern(f"local {self.dtype}")
        self._describe(bytes(self._argument), self._kind, None)
