"""A queue over all ranks of an MPI job."""

from __future__ import annotations

import ctypes
import functools
from typing import Any

from yoke import _c, _native
from yoke._binding import check_communicator
from yoke._buffer import Buffer
from yoke._device import encode_selector
from yoke._errors import UnsupportedError
from yoke._queue import Queue
from yoke._runtime import Path, runtime


@functools.cache
def _library() -> ctypes.CDLL:
    """libyoke-mpi is loaded only when it is needed, since it brings MPI with it."""
    path = next(_c.FOLDER.glob("libyoke-mpi.so.*"), None)
    if not path:
        raise UnsupportedError("this package was built without MPI; install MPI, then Yoke again")
    library = ctypes.CDLL(str(path))
    if not _c.fetch(ctypes.c_int, library.MPI_Initialized):
        raise UnsupportedError(
            "mpi4py uses another MPI than the one that Yoke was built with; rebuild it: "
            "pip install --force-reinstall --no-binary mpi4py mpi4py"
        )
    _c.declare(library, _c.MPI_PROTOTYPES)
    return library


class JobQueue(Queue):
    """A queue over the ranks of an mpi4py communicator, which share out the selector's devices.

    Every rank makes it, and then gives it the same commands in the same order, from that thread.
    Each rank runs its share, and Yoke sends the bytes that others need.
    """

    def __init__(self, communicator: Any, selector: str | None = None) -> None:
        check_communicator(communicator)
        where = (communicator.py2f(), encode_selector(selector))
        self._open(_library().yoke_mpi_queue_create_f, runtime(), *where, None)

    def _checkpoint(self, function: Any, path: Path, buffers: tuple[Buffer, ...]) -> None:
        if not all(isinstance(buffer, Buffer) and buffer.nbytes for buffer in buffers):
            raise TypeError("a checkpoint takes a path, and then buffers that are not empty")
        self.wait()
        for buffer in buffers:
            buffer._storage.take_turn(self)
        handles = _c.pointers([buffer._handle.pointer for buffer in buffers])
        _native.call(function, self._handle, _c.encode(path, "the path"), handles, len(buffers))
        self.wait()

    def save(self, path: Path, *buffers: Buffer) -> None:
        """Has each rank write its share of the buffers into one file."""
        self._checkpoint(_library().yoke_mpi_checkpoint_write, path, buffers)

    def load(self, path: Path, *buffers: Buffer) -> None:
        """Fills buffers of the saved sizes from such a file, whatever number of ranks wrote it."""
        for buffer in buffers:
            if isinstance(buffer, Buffer):
                buffer._check_writable()
        self._checkpoint(_library().yoke_mpi_checkpoint_read, path, buffers)
