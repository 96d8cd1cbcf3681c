# SPDX-License-Identifier: GPL-2.0-only
"""Unpacks a Debian kernel without installing it, and builds modules for it."""

import functools
import os
import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from .cache import cached, fingerprint
from .host import RigError, extract_packages, run_tool


@dataclass(frozen=True)
class Kernel:
    release: str
    root: Path

    @property
    def image(self) -> Path:
        return self.root / "boot" / f"vmlinuz-{self.release}"

    @property
    def headers(self) -> Path:
        return self.root / "usr/src" / f"linux-headers-{self.release}"

    def clang_flags(self) -> list[str]:
        """Enough for clang-tidy to parse a module's source."""
        trees = [self.headers, next(self.headers.parent.glob("linux-headers-*-common"))]
        folders = [tree / folder / kind for kind in ("", "generated", "uapi", "generated/uapi")
                   for folder in ("arch/x86/include", "include") for tree in trees]
        return [
            "-nostdinc", "-std=gnu11", "-w", "-D__KERNEL__", "-DMODULE", "-DCC_USING_FENTRY",
            '-DKBUILD_MODNAME="module"', *(f"-isystem{path}" for path in folders if path.is_dir()),
            "-include", "linux/kconfig.h", "-include", "linux/compiler_types.h",
        ]

    def module_files(self, names: Iterable[str]) -> list[Path]:
        """Returns the named stock modules and what they depend on, in loading order."""
        plan = run_tool(
            "modprobe", "--config", os.devnull, "--dirname", self.root,
            "--set-version", self.release, "--show-depends", "--all", *names,
        )
        files = re.findall(r"^insmod (.*?) *$", plan, re.MULTILINE)
        return [Path(file) for file in dict.fromkeys(files)]

    def build_module(self, source: Path) -> Path:
        """Builds a copy of the folder `source`, which has a Kbuild file. Returns the .ko."""
        files = sorted(file for file in source.iterdir() if file.is_file())

        def build(folder: Path) -> None:
            for file in files:
                shutil.copy(file, folder)
            run_tool(
                "make", "-s", f"-j{os.cpu_count()}", "-C", self.headers, f"M={folder}",
                "CONFIG_DEBUG_INFO_BTF_MODULES=", "modules",
            )

        folder = cached(f"{self.root.name}/{source.name}-{fingerprint(files)}", build)
        return next(folder.glob("*.ko"))


def _dependencies(package: str, pattern: str, apt: Sequence[str]) -> list[str]:
    listing = run_tool("apt-cache", *apt, "depends", "--important", package)
    names = re.findall(rf"Depends: ({pattern})$", listing, re.MULTILINE)
    if not names:
        raise RigError(f"apt does not know {package}; run apt-get update")
    return names


def newest_release(metapackage: str, apt: Sequence[str] = ()) -> str:
    return _dependencies(metapackage, r"linux-image-\S+", apt)[0].removeprefix("linux-image-")


def unpack(release: str, root: Path, apt: Sequence[str] = ()) -> None:
    """The options in `apt` choose the kernel's architecture. Its build tools are the host's."""
    headers = f"linux-headers-{release}"
    common = _dependencies(headers, r"linux-headers-\S+-common", apt)
    (root / "usr/lib").mkdir(parents=True)
    run_tool("apt-get", *apt, "download", f"linux-image-{release}", headers, *common, cwd=root)
    run_tool("apt-get", "download", *_dependencies(headers, r"linux-kbuild-\S+", apt), cwd=root)
    extract_packages(root)

    if not (root / "lib").exists():
        (root / "lib").symlink_to("usr/lib")
    run_tool("depmod", "-b", root, release)

    makefile = Kernel(release, root).headers / "Makefile"
    makefile.write_text(makefile.read_text().replace("/usr/src/", f"{root}/usr/src/"))


@functools.cache
def debian_kernel(series: str | None = None) -> Kernel:
    """Returns the newest kernel of a series such as "6.12", or of the distribution's own."""
    metapackage = f"linux-image-{series}-amd64" if series else "linux-image-amd64"
    release = newest_release(metapackage)
    return Kernel(release, cached(f"linux-{release}", functools.partial(unpack, release)))
