"""The indices that a launch runs."""

from __future__ import annotations

from typing import Any, SupportsIndex

from yoke import _c
from yoke._errors import naturals

Lengths = SupportsIndex | tuple[SupportsIndex, ...] | list[int]


class Range:
    """A range with a work-group size or a first index: `kernel[Range(n, group=64)]`.

    Each is a number, or two or three with dimension 0, the fastest, first.
    """

    __slots__ = ("_packed", "_text")

    def __init__(
        self, size: Lengths, *, group: Lengths | None = None, offset: Lengths | None = None
    ) -> None:
        if isinstance(size, tuple) and any(isinstance(part, tuple) for part in size):
            raise TypeError(
                "the brackets take the number of work-items, not a grid and a block; "
                "give a group size as kernel[yoke.Range((nx, ny), group=(8, 8))]"
            )
        lengths = naturals(size, "a length of the range")
        if not 1 <= len(lengths) <= 3:
            raise ValueError(f"a range has 1 to 3 dimensions, not {len(lengths)}")
        packed = _c.Range(len(lengths), (*lengths, 1, 1)[:3])
        self._text = str(lengths)
        for name, given in (("group", group), ("offset", offset)):
            if given is not None:
                numbers = naturals(given, f"the range's {name}")
                if len(numbers) != len(lengths):
                    raise ValueError(f"{name}={given} needs a number for each of {lengths}")
                setattr(packed, name, numbers)
                self._text += f", {name}={numbers}"
        self._packed = bytes(packed)

    def __repr__(self) -> str:
        return f"yoke.Range({self._text})"


RangeLike = Range | Lengths


def pack(given: Any) -> bytes:
    return (given if isinstance(given, Range) else Range(given))._packed
