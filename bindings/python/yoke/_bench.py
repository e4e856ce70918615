"""The results of `yoke bench`, as plain data."""

from __future__ import annotations

import html
import json
import os
import pathlib
import subprocess
from collections.abc import Iterable
from typing import Any

from yoke._c import FOLDER
from yoke._errors import Error
from yoke._runtime import Path
from yoke._table import Table


class Report(dict[str, Any]):
    """The JSON of a run, with the keys "devices", "results", "verdict" and others."""

    @property
    def results(self) -> Table[dict[str, Any]]:
        columns = ("device", "benchmark", "size", "median", "spread", "unit", "status")
        return Table(self["results"], columns)

    def save(self, path: Path) -> None:
        """Writes a file for `load_bench`, `yoke bench report` and `yoke bench compare`."""
        pathlib.Path(path).write_text(json.dumps(self, indent=2) + "\n")

    def __repr__(self) -> str:
        return f"{self.results!r}\n{self['verdict']['summary']}"

    def _repr_html_(self) -> str:
        return f"{self.results._repr_html_()}<p>{html.escape(self['verdict']['summary'])}</p>"


def _run(*arguments: str) -> Report:
    """A failed benchmark is a result like any other, though the command's status is then 1."""
    command = [str(FOLDER / "yoke"), "bench", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if not done.stdout or done.returncode < 0:
        raise Error(done.stderr.strip() or f"yoke bench ended with status {done.returncode}")
    return Report(json.loads(done.stdout))


def bench(
    selector: str | None = None, *, only: str | Iterable[str] | None = None, **options: str | float
) -> Report:
    """Measures devices, in a process of its own.

    `only` names benchmarks or groups. The options are those of `yoke bench`, such as size="64MiB"
    or max_time=500.
    """
    if only is not None:
        options["only"] = only if isinstance(only, str) else ",".join(only)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    return _run("--json", *flags, *(["--", selector] if selector else []))


def load_bench(path: Path) -> Report:
    """Reads what `yoke bench -o` or `Report.save` wrote."""
    return _run("report", "--json", "--", os.fspath(path))
