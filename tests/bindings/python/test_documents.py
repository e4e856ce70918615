"""Runs each Python program in README.md and docs/: a block that imports yoke.

If the next block opens with "```text output", it is what the program must print.
"""

import importlib.util
import os
import pathlib
import re
import subprocess
import sys

import pytest

ROOT = pathlib.Path(__file__).parents[3]
BLOCK = re.compile(r"^```(.*)\n((?s:.*?))^```$", re.MULTILINE)


def programs():
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]:
        text = page.read_text()
        blocks = list(BLOCK.finditer(text))
        for block, after in zip(blocks, [*blocks[1:], None], strict=False):
            if block[1] == "python" and re.search(r"^(import|from) yoke", block[2], re.MULTILINE):
                output = after[2] if after and after[1] == "text output" else None
                line = text.count("\n", 0, block.start()) + 1
                yield pytest.param(block[2], output, id=f"{page.name}:{line}")


@pytest.mark.parametrize(("program", "output"), list(programs()))
def test_the_program_at(program, output, tmp_path):
    for module in re.findall(r"^(?:import|from) (torch|cupy|mpi4py)", program, re.MULTILINE):
        if not importlib.util.find_spec(module):
            pytest.skip(f"{module} is not installed")
    launcher = []
    if "mpi4py" in program:
        if not os.environ.get("MPIRUN"):
            pytest.skip("Yoke was built without MPI")
        launcher = [os.environ["MPIRUN"], "-n", "2"]
    (tmp_path / "program.py").write_text(program)
    command = [*launcher, sys.executable, "program.py"]
    done = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, timeout=100, check=False
    )
    assert done.returncode == 0, done.stderr
    assert output in (None, done.stdout)
