# SPDX-License-Identifier: GPL-2.0-only
"""Debian's arm64 kernel, to cross-build for and to boot. The host's apt state is left alone."""

import contextlib
import functools
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from .cache import cached, fingerprint
from .host import extract_packages, find_tool, run_tool
from .initramfs import pack
from .kernel import Kernel, newest_release, unpack

CROSS_COMPILE = "aarch64-linux-gnu-"
BOOT_TIMEOUT_S = 150
NETWORK_MODULES = ("virtio_pci", "virtio_net")
MARK = "--- output ---"


@contextlib.contextmanager
def _arm64_apt() -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as state:
        settings = {"APT::Architecture": "arm64", "APT::Architectures": "arm64",
                    "Dir::State::Lists": state, "Dir::State::status": os.devnull,
                    "Dir::Cache": state, "Acquire::Languages": "none"}
        apt = [f"--option={name}={value}" for name, value in settings.items()]
        run_tool("apt-get", *apt, "update")
        yield apt


def _fetch(root: Path) -> None:
    with _arm64_apt() as apt:
        run_tool("apt-get", *apt, "download", "busybox-static", cwd=root)
        release = newest_release("linux-image-arm64", apt)
        unpack(release, root, apt)
    needed = Kernel(release, root).module_files(NETWORK_MODULES)
    for module in set(root.glob("lib/modules/*/kernel/**/*.ko*")) - set(needed):
        module.unlink()


def arm64_sysroot(*packages: str) -> Path:
    """Unpacks the packages and what they depend on, to cross-compile against."""
    def fetch(root: Path) -> None:
        with _arm64_apt() as apt:
            plan = run_tool("apt-get", *apt, "install", "--simulate", "--no-install-recommends",
                            *packages)
            run_tool("apt-get", *apt, "download", *re.findall(r"^Inst (\S+)", plan, re.M), cwd=root)
        extract_packages(root)
        for link in [file for file in root.rglob("*.so*") if file.is_symlink()]:
            if link.readlink().is_absolute():
                target = root / link.readlink().relative_to("/")
                link.unlink()
                link.symlink_to(os.path.relpath(target, link.parent))

    return cached(f"sysroot-arm64-{fingerprint([], *packages)}", fetch)


@functools.cache
def arm64_kernel() -> Kernel:
    root = cached(f"linux-arm64-{fingerprint([], *NETWORK_MODULES)}", _fetch)
    return Kernel(next(root.glob("boot/vmlinuz-*")).name.removeprefix("vmlinuz-"), root)


def run_on_arm64(files: Sequence[Path], script: str) -> str:
    """Boots with `files` and trees in /. Returns the script's output and the kernel's warnings."""
    kernel = arm64_kernel()
    with tempfile.TemporaryDirectory() as name:
        tree = Path(name, "tree")
        tree.mkdir()
        for file in (kernel.root / "bin/busybox", *files):
            if file.is_dir():
                shutil.copytree(file, tree / file.name, symlinks=True)
            else:
                shutil.copy(file, tree)
        (tree / "init").write_text(
            "#!/busybox sh\n/busybox mkdir -p /bin /dev /proc /sys\n/busybox --install -s /bin\n"
            "mount -t devtmpfs none /dev\nmount -t proc none /proc\nmount -t sysfs none /sys\n"
            f"echo {MARK}\n{script}\necho {MARK}\npoweroff -f\n")
        (tree / "init").chmod(0o755)
        pack(tree, Path(name, "initramfs"))
        console = run_tool(
            "timeout", str(BOOT_TIMEOUT_S), find_tool("qemu-system-aarch64"), "-nodefaults",
            "-no-reboot", "-display", "none", "-serial", "stdio", "-M", "virt",
            "-cpu", "cortex-a72", "-smp", "2", "-m", "512", "-kernel", kernel.image,
            "-initrd", Path(name, "initramfs"),
            "-append", "console=ttyAMA0 loglevel=5 panic=-1 oops=panic cryptomgr.notests")
    return console.split(MARK)[1].strip() if console.count(MARK) == 2 else console
