"""Properties as attributes: what a device and a target have in common."""

from __future__ import annotations

import functools
import itertools
import json
from ctypes import c_bool, c_char_p, c_size_t, c_uint64
from typing import Any

from yoke import _c, _native
from yoke._c import library
from yoke._errors import NotFoundError
from yoke._table import Table


@functools.cache
def known() -> dict[str, _c.Property]:
    addresses = itertools.takewhile(bool, map(library.yoke_property_at, itertools.count()))
    return {_c.decode(row.name): row for row in map(_c.Property.from_address, addresses)}


def type_of(name: str) -> int:
    if name not in known():
        empty = _c.create(library.yoke_target_release, library.yoke_target_create)
        _native.call(library.yoke_target_unset, empty, _c.encode(name))  # Names the nearest.
    return int(known()[name].type)


class Described:
    """Each property is an attribute, and an item by its name. One that is not known is None."""

    __slots__ = ("_target",)
    _target: _native.Handle | int

    # The most used, for type checkers and editors.
    name: str
    backend: str
    type: str
    vendor: str
    fp64: bool
    global_mem_size: int
    max_compute_units: int
    max_work_group_size: int
    pci_address: str | None

    def __getitem__(self, name: str) -> Any:
        kind = type_of(name)
        where = (self._target, name.encode())
        if not library.yoke_target_has(*where):
            return None
        match kind:
            case _c.PROPERTY_INTEGER:
                return _c.fetch(c_uint64, library.yoke_target_get_integer, *where)
            case _c.PROPERTY_BOOLEAN:
                return _c.fetch(c_bool, library.yoke_target_get_boolean, *where)
            case _c.PROPERTY_STRING | _c.PROPERTY_CHOICE:
                return _c.decode(_c.fetch(c_char_p, library.yoke_target_get_string, *where))
            case _c.PROPERTY_LIST:
                return _c.fetch_list(c_uint64, library.yoke_target_get_list, *where)
        return json.loads(self.to_json())[name]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            return self[name]
        except NotFoundError as error:
            raise AttributeError(str(error)) from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *filter(str.isidentifier, known())]

    def to_dict(self) -> dict[str, Any]:
        """The properties that have a value."""
        return {name: value for name in known() if (value := self[name]) is not None}

    def to_json(self) -> str:
        """Text that `Target.from_json` and `yoke build --target` read."""
        return _c.fetch_text(library.yoke_target_to_json, self._target)

    @property
    def properties(self) -> Table[dict[str, Any]]:
        """Every property, with its value, unit and meaning."""
        columns = ("name", "value", "unit", "meaning")
        rows = (
            (name, self[name], _c.decode(row.unit), _c.decode(row.meaning))
            for name, row in known().items()
        )
        return Table((dict(zip(columns, row, strict=True)) for row in rows), columns)

    @property
    def warnings(self) -> list[dict[str, str]]:
        """What was assumed or corrected in the description; each has a code and a message."""
        return list(json.loads(self.to_json()).get("warnings") or [])

    def sizeof(self, type_name: str) -> int:
        """The bytes of a type of the kernel language, such as "float3"."""
        name = _c.encode(type_name)
        return int(_c.fetch(c_size_t, library.yoke_target_sizeof, self._target, name))

    def supports(self, symbol: str) -> bool:
        """Whether a function is built in, or was declared with `add_external` or `add_library`."""
        return bool(library.yoke_target_supports(self._target, _c.encode(symbol)))

    def is_any(self, *kinds: str) -> bool:
        """Whether it is any of "cpu", "gpu", "accelerator", or a backend such as "cuda"."""
        names = _c.strings([_c.encode(kind) for kind in kinds])
        function = library.yoke_target_check_enabled
        return bool(_c.fetch(c_bool, function, self._target, names, len(kinds)))

    def _repr_html_(self) -> str:
        rows = (row for row in self.properties if row["value"] is not None)
        shown = (row for row in rows if row["name"].isidentifier())
        return Table(shown, ("name", "value", "unit"))._repr_html_()
