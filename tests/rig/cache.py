# SPDX-License-Identifier: GPL-2.0-only
"""Keeps what is downloaded or built, under names that change when the inputs do."""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from .host import extract_packages, run_tool


def cache_root() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "powerprof"


def fingerprint(files: Iterable[Path], *words: str) -> str:
    digest = hashlib.sha256(repr(words).encode())
    for file in files:
        digest.update(file.name.encode() + hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()[:16]


def cached(name: str, build: Callable[[Path], None]) -> Path:
    """Returns the folder `name`, which `build` fills unless an earlier call finished doing so."""
    folder = cache_root() / name
    finished = folder / ".finished"
    if finished.exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not finished.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            finished.touch()
    return folder


def unpacked(package: str) -> Path:
    """A Debian package's files, where installing it would start a service."""
    def fetch(root: Path) -> None:
        run_tool("apt-get", "download", package, cwd=root)
        extract_packages(root)

    return cached(f"package-{package}", fetch)
