"""Prints each case as TAP, so that it is counted, and gives the fixtures that files share."""

import os
import pathlib
import subprocess
import sys
import textwrap

import pytest

import yoke

HERE = pathlib.Path(__file__).parent
yoke.configure(sim_file=HERE / "devices.json")
outcomes = {}


def pytest_runtest_logreport(report):
    if report.nodeid not in outcomes or outcomes[report.nodeid].passed:
        outcomes[report.nodeid] = report


def pytest_terminal_summary(terminalreporter):
    write = terminalreporter.write_line
    for number, (name, report) in enumerate(outcomes.items(), start=1):
        name = name.rpartition("/")[2]
        if report.skipped:
            write(f"# skipped: {report.longrepr[2].removeprefix('Skipped: ')}")
            write(f"ok {number} # SKIP {name}")
        else:
            write(f"{'ok' if report.passed else 'not ok'} {number} - {name}")
    write(f"1..{len(outcomes)}")


@pytest.fixture(scope="session")
def kernels():
    return yoke.Program(HERE / "kernels.cl", deferred=True)


@pytest.fixture(params=["host", "sim:0"])
def queue(request):
    """The current queue: on the host, and on a device with memory of its own."""
    with yoke.Queue(request.param) as made:
        yield made


@pytest.fixture
def host():
    with yoke.Queue("host") as made:
        yield made


@pytest.fixture
def script():
    """Runs Python text in a new process, in which `kernels` is the program."""

    def run(text, launcher=(), **variables):
        start = (
            "import numpy as np, yoke\n"
            f"kernels = yoke.Program.from_file({str(HERE / 'kernels.cl')!r}, deferred=True)\n"
        )
        return subprocess.run(
            [*launcher, sys.executable, "-X", "dev", "-c", start + textwrap.dedent(text)],
            env=os.environ | {"YOKE_DEVICES": "host"} | variables,
            capture_output=True,
            text=True,
            timeout=100,
            check=False,
        )

    return run
