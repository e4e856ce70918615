from collections.abc import Callable, Iterable
from typing import final

from yoke._device import Device
from yoke._event import Event
from yoke._range import RangeLike

@final
class Handle:
    """A C handle. Its end calls the function at `release`, and only then lets go of `keep`."""

    def __new__(cls, release: int, keep: object = None, pointer: int = 0, /) -> Handle: ...
    @property
    def pointer(self) -> int: ...
    @property
    def out(self) -> int:
        """Where a C function is to store the handle."""

    def close(self) -> None:
        """Releases it now. No other thread may be using it."""

def call(function: Callable[..., int], /, *arguments: object) -> None:
    """Calls a C function, and raises the status that it returns."""

def close_at_exit(runtime: int, /) -> None: ...
def abandon() -> None:
    """From now on nothing is released or closed."""

class Queue:
    _pointer: int
    _serial: int
    _is_recording: bool

class Storage:
    turn: int

class Operand:
    def _describe(self, argument: bytes, kind: str, storage: Storage | None, /) -> None: ...

class Kernel:
    def __getitem__(self, range: RangeLike, /) -> Launch: ...
    def _bind(self, queue: Queue | None, /) -> None: ...
    def _learn(
        self,
        handle: int,
        serial: int,
        kinds: tuple[object, ...],
        types: bytes,
        names: tuple[str, ...],
        /,
    ) -> None: ...

@final
class Launch:
    """A kernel and a range. Call it with the kernel's arguments."""

    def __call__(self, *arguments: object, **named: object) -> None: ...
    def submit(
        self,
        *arguments: object,
        after: Event | Iterable[Event] = (),
        timed: bool = False,
        device: Device | None = None,
        priority: int = 0,
        whole: bool = False,
        tune: bool = False,
    ) -> Event:
        """Launches with options, and returns the launch's Event."""

def set_threads_queue(queue: Queue | None, /) -> None: ...
def set_default_queue(queue: Queue | None, /) -> None: ...

TENSOR_DELETER: int

def export_tensor(managed: bytes, versioned: bool, owner: object, /) -> object:
    """A capsule with a copy of `managed`, whose TENSOR_DELETER lets go of `owner`."""

def peek_tensor(capsule: object, /) -> tuple[int, bool]:
    """The address of a capsule's managed tensor, and whether that is versioned."""

def take_tensor(capsule: object, deleter: int, /) -> object:
    """Marks the capsule as used, and returns an object whose end calls the deleter."""
