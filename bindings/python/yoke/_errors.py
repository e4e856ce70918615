"""Exceptions, and the checks of plain arguments that many modules share."""

from __future__ import annotations

import difflib
import operator
from collections.abc import Iterable
from typing import Any

from yoke import _c


class Error(Exception):
    """A failure that Yoke reports. `status` names its kind, such as "out of memory"."""

    status = ""


class ArgumentError(Error, ValueError):
    """An argument, option, selector or environment variable is wrong."""


class NotFoundError(Error, LookupError):
    """There is no such device, kernel or property."""


class UnsupportedError(Error):
    """The device cannot do this, or its driver or compiler is missing."""


class BuildError(Error):
    """A kernel's source was rejected. The message is the compiler's log."""


class OutOfMemoryError(Error, MemoryError):
    """The host or a device is out of memory."""


class DeviceError(Error):
    """A driver or a command failed, or the data were to come from a command that did."""


class TimedOutError(Error, TimeoutError):
    """The wait ended first. The work goes on."""


class StateError(Error, RuntimeError):
    """The call is not allowed now: while recording, or in a forked child."""


CLASSES: dict[int, type[Error]] = {
    1: ArgumentError,
    2: NotFoundError,
    4: UnsupportedError,
    5: UnsupportedError,
    6: BuildError,
    7: OutOfMemoryError,
    8: ArgumentError,
    9: DeviceError,
    10: DeviceError,
    11: DeviceError,
    12: TimedOutError,
    13: StateError,
    14: StateError,
}
FORKED = 14

for _class in (Error, *CLASSES.values()):
    _class.__module__ = "yoke"


def from_status(status: int, message: bytes) -> Error:
    text = _c.decode(message)
    if status == FORKED:
        text += '; with multiprocessing, use get_context("spawn")'
    error = CLASSES.get(status, Error)(text)
    error.status = _c.decode(_c.library.yoke_status_name(status))
    return error


def suggest(name: str, names: Iterable[str], otherwise: str = "") -> str:
    """The end of a message about a name that is none of `names`."""
    nearest = difflib.get_close_matches(name.lower(), list(names), n=1, cutoff=0.7)
    return f'; did you mean "{nearest[0]}"?' if nearest else otherwise


def choice(word: str, words: str, what: str) -> int:
    """The position of a word among those that `words` separates by spaces."""
    choices = words.split()
    if word not in choices:
        advice = suggest(str(word), choices, f"; choose one of {', '.join(choices)}")
        raise ValueError(f'there is no {what} "{word}"{advice}')
    return choices.index(word)


def natural(value: Any, what: str, limit: int = 2**63) -> int:
    """ctypes would silently wrap a number that does not fit."""
    if not hasattr(value, "__index__"):
        advice = "; use int() or //" if isinstance(value, float) else ""
        raise TypeError(f"{what} must be an integer, not {type(value).__name__}{advice}")
    number = operator.index(value)
    if not 0 <= number < limit:
        raise ValueError(f"{what} must be from 0 to {limit - 1}, not {number}")
    return number


def naturals(value: Any, what: str) -> tuple[int, ...]:
    """One number, or a tuple or list of them."""
    several = value if isinstance(value, tuple | list) else (value,)
    return tuple(natural(number, what) for number in several)
