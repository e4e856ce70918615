"""Runs kernels in OpenCL C on any GPU or CPU. docs/python.md is the manual.

`yoke.Program(source).saxpy[len(x)](2.0, x, y)` builds a kernel and launches it.
"""

from yoke import _c
from yoke._access import Access, Local, overwrites, reads, updates
from yoke._algorithms import argmax, argmin, compact, dot, gather, scan, sort
from yoke._algorithms import max as max
from yoke._algorithms import min as min
from yoke._algorithms import sum as sum
from yoke._bench import Report, bench, load_bench
from yoke._binding import Binding, bind
from yoke._buffer import Buffer, array, from_dlpack, zeros
from yoke._device import Device, counters, device, devices
from yoke._errors import (
    ArgumentError,
    BuildError,
    DeviceError,
    Error,
    NotFoundError,
    OutOfMemoryError,
    StateError,
    TimedOutError,
    UnsupportedError,
)
from yoke._event import Event
from yoke._job import JobQueue
from yoke._kernel import Kernel, KernelInfo
from yoke._native import Launch
from yoke._parameter import Parameter
from yoke._program import Build, Program, save_bundle
from yoke._queue import Queue, current_queue, use, wait
from yoke._range import Range
from yoke._recording import Recording, record
from yoke._runtime import add_bundle, configure, trim
from yoke._table import Table
from yoke._target import Target

__version__ = _c.decode(_c.library.yoke_version())

# Without sum, min and max, so that `from yoke import *` leaves Python's own alone.
__all__ = [
    "Access", "ArgumentError", "Binding", "Buffer", "Build", "BuildError", "Device", "DeviceError",
    "Error", "Event", "JobQueue", "Kernel", "KernelInfo", "Launch", "Local", "NotFoundError",
    "OutOfMemoryError", "Parameter", "Program", "Queue", "Range", "Recording", "Report",
    "StateError", "Table", "Target", "TimedOutError", "UnsupportedError", "add_bundle", "argmax",
    "argmin", "array", "bench", "bind", "compact", "configure", "counters", "current_queue",
    "device", "devices", "dot", "from_dlpack", "gather", "load_bench", "overwrites", "reads",
    "record", "save_bundle", "scan", "sort", "trim", "updates", "use", "wait", "zeros",
]  # fmt: skip
