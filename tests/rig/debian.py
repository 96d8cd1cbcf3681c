# SPDX-License-Identifier: GPL-2.0-only
"""A fresh Debian of the host's release, with apt and systemd and little else. It needs root."""

from pathlib import Path

from .cache import cached, fingerprint
from .host import RigError, run_tool

PACKAGES = ("systemd-sysv", "kmod")
# How the host reaches its mirror.
APT_SETTINGS = ("Acquire::http", "Acquire::https", "Acquire::Check-Date",
                "Acquire::Check-Valid-Until")


def _sources() -> list[str]:
    lines = run_tool("apt-get", "indextargets", "--format", "deb $(REPO_URI) $(RELEASE) main",
                     "Origin: Debian", "Identifier: Packages", "Component: main").splitlines()
    if not lines:
        raise RigError("apt knows no Debian mirror; run apt-get update")
    return list(dict.fromkeys(lines))


def debian_root() -> Path:
    """Returns the cached tree, which nothing may change. It has no package lists."""
    sources = _sources()

    def build(folder: Path) -> None:
        settings = run_tool("apt-config", "dump", *APT_SETTINGS).splitlines()
        run_tool("mmdebstrap", "--variant=apt", f"--include={','.join(PACKAGES)}",
                 "--dpkgopt=force-unsafe-io", '--aptopt=Acquire::Languages "none"',
                 *(f"--aptopt={setting}" for setting in settings),
                 sources[0].split()[2], folder / "root", *sources)

    return cached(f"debian-{fingerprint([Path(__file__)], *sources)}", build) / "root"


def copy_debian_root(copy: Path) -> Path:
    """Makes the folder `copy`, to install into or to boot. Returns it."""
    run_tool("cp", "--archive", "--reflink=auto", debian_root(), copy)
    return copy
