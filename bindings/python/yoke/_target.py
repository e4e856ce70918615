"""Targets: descriptions of devices that need not be present."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Mapping
from ctypes import c_size_t, c_uint64, c_void_p
from typing import Any

from yoke import _c, _native
from yoke._c import library
from yoke._errors import NotFoundError, StateError, natural, naturals
from yoke._properties import Described, type_of
from yoke._runtime import Path, runtime
from yoke._table import Table


class _Entered(threading.local):
    def __init__(self) -> None:
        self.targets: list[Target] = []


_entered = _Entered()


def _load(name: Path) -> list[_native.Handle]:
    where = (library.yoke_target_load, runtime(), _c.encode(name, "a target's name"))
    capacity = _c.fetch(c_size_t, *where, None, 0)
    found = (c_void_p * capacity)()
    count = _c.fetch(c_size_t, *where, found, capacity)
    return [_c.handle(library.yoke_target_release, None, pointer) for pointer in found[:count]]


def _symbols(symbols: Iterable[str]) -> tuple[Any, int]:
    names = [_c.encode(name) for name in ([symbols] if isinstance(symbols, str) else symbols)]
    return _c.strings(names), len(names)


class Target(Described):
    """The properties of a device, without the device. They can be set, and None unsets one.

    `source` is a device or target to copy, "host", an architecture such as "cuda:sm_90", or a JSON
    file, of which the first device is taken. Inside `with target:` it is `Target.current()`.
    """

    __slots__ = ()

    def __init__(self, source: Described | Path | None = None, /, **properties: object) -> None:
        release = library.yoke_target_release
        if source is None:
            self._target = _c.create(release, library.yoke_target_create)
        elif isinstance(source, Described):
            self._target = _c.create(release, library.yoke_target_copy, source._target)
        else:
            self._target = _load(source)[0]
        for name, value in properties.items():
            self[name] = value

    @staticmethod
    def _of(handle: _native.Handle) -> Target:
        target = Target.__new__(Target)
        target._target = handle
        return target

    @staticmethod
    def from_json(text: str) -> Target:
        encoded = _c.encode(text, "the JSON")
        release = library.yoke_target_release
        return Target._of(_c.create(release, library.yoke_target_from_json, encoded))

    @staticmethod
    def load(name: Path) -> Table[Target]:
        """All the devices in a file that `yoke info --json` wrote."""
        return Table(map(Target._of, _load(name)), ("id", "name", "backend", "device_name"))

    @staticmethod
    def current() -> Target:
        """The target of this thread's innermost `with`."""
        if not _entered.targets:
            raise StateError("no target is current; enter one, as in `with yoke.Target('host'):`")
        return _entered.targets[-1]

    def __enter__(self) -> Target:
        _native.call(library.yoke_target_push, self._target)
        _entered.targets.append(self)
        return self

    def __exit__(self, *exception: object) -> None:
        _native.call(library.yoke_target_pop)
        _entered.targets.pop()

    def __setitem__(self, name: str, value: Any) -> None:
        kind = type_of(name)
        where = (self._target, name.encode())
        if value is None:
            _native.call(library.yoke_target_unset, *where)
        elif kind == _c.PROPERTY_INTEGER:
            _native.call(library.yoke_target_set_integer, *where, natural(value, name, 2**64))
        elif kind == _c.PROPERTY_BOOLEAN:
            if value not in (True, False):
                raise TypeError(f"{name} must be True or False, not {value!r}")
            _native.call(library.yoke_target_set_boolean, *where, bool(value))
        elif kind == _c.PROPERTY_LIST:
            numbers = naturals(value, name)
            values = (c_uint64 * len(numbers))(*numbers)
            _native.call(library.yoke_target_set_list, *where, values, len(numbers))
        elif kind in (_c.PROPERTY_STRING, _c.PROPERTY_CHOICE):
            _native.call(library.yoke_target_set_string, *where, _c.encode(value, name))
        else:
            raise TypeError(f"{name} is set with add_external, add_library or set_null_values")

    def __setattr__(self, name: str, value: object) -> None:
        if name == "_target":
            return super().__setattr__(name, value)
        try:
            self[name] = value
        except NotFoundError as error:
            raise AttributeError(str(error)) from None

    def update(self, other: Described) -> None:
        """Takes every property that the other has."""
        _native.call(library.yoke_target_update, self._target, other._target)

    def add_external(self, *symbols: str) -> None:
        """Declares functions that the user provides, for `supports`."""
        _native.call(library.yoke_target_add_external, self._target, *_symbols(symbols))

    def add_library(self, name: str, symbols: Iterable[str], source: str | None = None) -> None:
        """The same for a named set. With its OpenCL C, or a name that is a .cl file's, kernels of
        programs that are made inside `with target:`, or built for it, may call them."""
        texts = [_c.encode(text) for text in (name, source) if text is not None]
        function = library.yoke_target_add_library
        if source is not None:
            function = library.yoke_target_add_library_source
        _native.call(function, self._target, *texts, *_symbols(symbols))

    def set_null_values(self, values: Mapping[str, int]) -> None:
        """The bit patterns that stand for "no value" in the user's types."""
        for name, bits in values.items():
            function = library.yoke_target_set_null_value
            _native.call(function, self._target, _c.encode(name), natural(bits, name, 2**64))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Target) and library.yoke_target_equal(self._target, other._target)

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return Target.from_json, (self.to_json(),)

    def __repr__(self) -> str:
        words = filter(None, (self.backend, self.device_name, self.name))
        return f"<{' '.join(('yoke.Target', *words))}>"

    def __str__(self) -> str:
        return _c.fetch_text(library.yoke_target_summary, self._target).rstrip()
