# SPDX-License-Identifier: GPL-2.0-only
"""python3 -m bench [NAME...]: runs the named bench_NAME.py, or all."""

import contextlib
import importlib
import os
import sys
import tempfile
from pathlib import Path

from .figures import HEADING


def main() -> None:
    here = Path(__file__).resolve().parent
    known = sorted(file.stem.removeprefix("bench_") for file in here.glob("bench_*.py"))
    if set(sys.argv[1:]) - set(known):
        sys.exit(f"usage: ./dev bench [{'|'.join(known)}]...")
    for variable in ("SUDO_UID", "SUDO_GID"):
        os.environ.pop(variable, None)
    modules = [importlib.import_module(f"bench.bench_{name}") for name in sys.argv[1:] or known]

    print(f"Linux {os.uname().release}, {os.cpu_count()} CPUs; medians [95% interval]\n{HEADING}")
    for module in modules:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            for row in module.measure():
                print(row, flush=True)


main()
