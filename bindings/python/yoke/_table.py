"""Lists that show as tables, in a terminal and in a notebook."""

from __future__ import annotations

import html
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

Item = TypeVar("Item")


def _cell(value: object) -> str:
    if value is None:
        return ""
    return f"{value:.4g}" if isinstance(value, float) else str(value)


class Table(list[Item]):
    """A list of dicts or objects. `columns` are the keys or attributes that it shows."""

    def __init__(self, items: Iterable[Item] = (), columns: Iterable[str] = ()) -> None:
        super().__init__(items)
        self.columns = tuple(columns)

    def rows(self) -> list[dict[str, Any]]:
        """What the table shows, as plain data: for `pandas.DataFrame` or `csv.DictWriter`."""
        return [
            {
                name: item.get(name) if isinstance(item, Mapping) else getattr(item, name)
                for name in self.columns
            }
            for item in self
        ]

    def _cells(self) -> list[list[str]]:
        return [list(self.columns), *([_cell(v) for v in row.values()] for row in self.rows())]

    def __repr__(self) -> str:
        lines = self._cells()
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)

    def _repr_html_(self) -> str:
        def row(tag: str, cells: list[str]) -> str:
            start = f'<{tag} style="text-align: left">'
            return f"<tr>{''.join(f'{start}{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"

        head, *lines = self._cells()
        body = "".join(row("td", line) for line in lines)
        return f"<table><thead>{row('th', head)}</thead><tbody>{body}</tbody></table>"
