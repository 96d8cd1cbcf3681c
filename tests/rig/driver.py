# SPDX-License-Identifier: GPL-2.0-only
"""Builds the apwr driver as a user does, with its own script."""

from pathlib import Path

from .cache import cached, fingerprint
from .host import run_tool
from .kernel import Kernel


def build_driver(source: Path, kernel: Kernel, *options: str) -> Path:
    """`source` is the installed folder. A warning is an error. Returns the .ko."""
    files = sorted(file for file in source.rglob("*") if file.is_file())

    def build(folder: Path) -> None:
        run_tool(str(source / "build-driver"), f"--kernel-src-dir={kernel.headers}",
                 f"--kernel-version={kernel.release}", f"--output-dir={folder}", *options,
                 "KCFLAGS=-Werror")

    return cached(f"{kernel.root.name}/apwr-{fingerprint(files, *options)}", build) / "apwr.ko"
