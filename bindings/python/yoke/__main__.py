"""The commands that are inside the package. `python -m yoke` is `yoke`."""

from __future__ import annotations

import os
import signal
import sys

from yoke._c import FOLDER


def main(command: str = "yoke") -> None:
    if not (FOLDER / command).exists():
        sys.exit(f"{command}: this package was built where no MPI was installed")
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(FOLDER / command, [command, *sys.argv[1:]])


def main_mpi() -> None:
    main("yoke-mpi")


if __name__ == "__main__":
    main()
