# SPDX-License-Identifier: GPL-2.0-only
"""Runs the host's tools, and explains their failures."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path


class RigError(Exception):
    """The rig could not build or run something."""


def find_tool(name: str) -> str:
    """Looks in the sbin folders too, which an ordinary user's PATH leaves out."""
    path = shutil.which(name, path=f"{os.environ.get('PATH', os.defpath)}:/usr/sbin:/sbin")
    if path is None:
        raise RigError(f"{name} is not installed; ./dev prepare installs what the tests need")
    return path


def run_tool(name: str, *args: str | Path, cwd: Path | None = None, stdin: str = "") -> str:
    """Returns the tool's standard output."""
    command = [find_tool(name), *map(str, args)]
    # A caller's MAKEFLAGS or CFLAGS must not leak into the kernel's build system.
    environment = {
        key: value
        for key, value in os.environ.items()
        if key in ("PATH", "HOME", "TMPDIR", "APT_CONFIG") or key.lower().endswith("_proxy")
    }
    result = subprocess.run(
        command, cwd=cwd, env=environment, input=stdin, capture_output=True, text=True
    )
    if result.returncode != 0:
        raise RigError(f"{shlex.join(command)} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def extract_packages(root: Path) -> None:
    """Replaces the Debian packages in `root` with their files."""
    for package in root.glob("*.deb"):
        run_tool("dpkg", "-x", package, root)
        package.unlink()
