"""The process's one runtime. It opens at its first use, and closes after Python has ended."""

from __future__ import annotations

import atexit
import os
import sys
import threading
import time
from ctypes import byref, c_void_p
from typing import Any, Literal

from yoke import _c, _native
from yoke._c import library
from yoke._errors import StateError, TimedOutError, choice, natural

Path = str | os.PathLike[str]

# How long a wait stays in C before Python looks for signals.
SLICE_SECONDS = 0.05

_lock = threading.Lock()
_options = _c.Options(longest_block_seconds=SLICE_SECONDS)
_runtime = 0
_interrupted = False


def configure(
    *,
    check: bool = False,
    reproducible: bool = False,
    eviction: bool = True,
    require_cached: bool = False,
    tuning: Literal["default", "on", "off", "frozen"] = "default",
    cache_directory: Path | None = None,
    sim_file: Path | None = None,
    trace_file: Path | None = None,
    remote: str | None = None,
    depth: int = 0,
) -> None:
    """Sets the runtime's options, before anything else uses it.

    An option that keeps its default is taken from its environment variable; see `yoke env`.
    """
    global _options
    options = _c.Options(
        flags=_c.RUNTIME_CHECK * bool(check)
        | _c.RUNTIME_REPRODUCIBLE * bool(reproducible)
        | _c.RUNTIME_NO_EVICTION * (not eviction)
        | _c.RUNTIME_REQUIRE_CACHED * bool(require_cached),
        tuning=choice(tuning, _c.WORDS["tuning"], "tuning"),
        cache_directory=_c.encode(cache_directory, "cache_directory"),
        sim_file=_c.encode(sim_file, "sim_file"),
        trace_file=_c.encode(trace_file, "trace_file"),
        remote=_c.encode(remote, "remote"),
        depth=natural(depth, "depth"),
        longest_block_seconds=SLICE_SECONDS,
    )
    with _lock:
        if _runtime:
            raise StateError("Yoke is in use already; call yoke.configure before anything else")
        _options = options


def runtime() -> int:
    global _runtime
    if not _runtime:
        with _lock:
            if not _runtime:
                _runtime = _c.fetch(c_void_p, library.yoke_open, byref(_options))
                _native.close_at_exit(_runtime)
    return _runtime


def wait_for(function: Any, handle: _native.Handle, timeout: float | None) -> None:
    """Waits in slices, so that Ctrl-C is heard."""
    global _interrupted
    deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
    _interrupted = False
    try:
        while True:
            left = max(deadline - time.monotonic(), 0)
            try:
                return _native.call(function, handle, min(SLICE_SECONDS, left))
            except TimedOutError as error:
                if time.monotonic() >= deadline:
                    error.args = (f"the work has not finished after {timeout:g} s",)
                    raise
    except (KeyboardInterrupt, SystemExit):
        note_interruption()
        raise


def note_interruption() -> None:
    global _interrupted
    _interrupted = True


@atexit.register
def _leave_at_once_after_ctrl_c() -> None:
    """Closing waits for all work, which is not what Ctrl-C asked for."""
    uncaught = getattr(sys, "last_type", None) is KeyboardInterrupt and not hasattr(sys, "ps1")
    if _interrupted or uncaught:
        _native.abandon()


def trim() -> None:
    """Returns the memory that Yoke keeps for reuse to the drivers."""
    _native.call(library.yoke_trim, runtime())


def add_bundle(path: Path) -> None:
    """Lets programs find their built code in a file that `yoke build` or `save_bundle` wrote."""
    _native.call(library.yoke_bundle_add_file, runtime(), _c.encode(path, "the path"))
