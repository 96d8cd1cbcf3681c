# SPDX-License-Identifier: GPL-2.0-only
"""Packs the guest's first file system: a cached base, followed by one boot's own files."""

import lzma
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from .cache import cached, fingerprint
from .host import RigError, find_tool, run_tool
from .kernel import Kernel

HERE = Path(__file__).resolve().parent
FILE_SYSTEM_MODULES = ("virtio_pci", "9pnet_virtio", "9p")
BOARD_USERS = ("msr", "intel_rapl_msr", "cpufreq_userspace", "cpufreq_powersave",
               "cpufreq_ondemand")


def pack(tree: Path, archive: Path) -> None:
    names = sorted(str(path.relative_to(tree)) for path in tree.rglob("*"))
    run_tool("cpio", "--create", "--null", "--format=newc", "--owner=0:0", "-O", archive,
             cwd=tree, stdin="\0".join(names))


def _install_modules(modules: Sequence[Path], folder: Path) -> None:
    """Numbers the files, so that a glob gives their loading order."""
    folder.mkdir()
    for position, module in enumerate(modules):
        content = module.read_bytes()
        if module.suffix == ".xz":
            content = lzma.decompress(content)
        (folder / f"{position:03}-{module.name.removesuffix('.xz')}").write_bytes(content)


def base_archive(kernel: Kernel, board: bool, extra_modules: Sequence[str]) -> Path:
    """Returns an archive of BusyBox, the init script and the modules."""
    modules = kernel.module_files(
        [*FILE_SYSTEM_MODULES, *(BOARD_USERS if board else ()), *extra_modules]
    )
    if board:
        # First, because intel_rapl_msr looks for its registers only once.
        modules.insert(0, kernel.build_module(HERE / "board"))
    busybox = Path(find_tool("busybox"))
    init = HERE / "init.sh"

    def build(folder: Path) -> None:
        if _shared_libraries(busybox):
            raise RigError(f"{busybox} is not static; install busybox-static")
        with tempfile.TemporaryDirectory() as name:
            tree = Path(name)
            (tree / "bin").mkdir()
            shutil.copy(busybox, tree / "bin")
            shutil.copy(init, tree / "init")
            (tree / "init").chmod(0o755)
            _install_modules(modules, tree / "modules")
            pack(tree, folder / "base.cpio")

    digest = fingerprint([busybox, init, Path(__file__)], *map(str, modules))
    return cached(f"{kernel.root.name}/initramfs-{digest}", build) / "base.cpio"


def _shared_libraries(file: Path) -> list[Path]:
    with file.open("rb") as stream:
        if stream.read(4) != b"\x7fELF":
            return []
    # ldd fails on static programs and object files, which need nothing.
    listing = subprocess.run([find_tool("ldd"), file], capture_output=True, text=True).stdout
    return [Path(path) for path in re.findall(r"(?:\t|=> )(/.*) \(0x", listing)]


def copy_with_libraries(paths: Iterable[Path], root: Path) -> None:
    """Copies files and trees to the same paths under `root`. Links become what they point to."""
    files: set[Path] = set()
    for path in paths:
        if path.is_dir():
            (root / path.relative_to("/")).mkdir(parents=True, exist_ok=True)
            files.update(file for file in path.rglob("*") if file.is_file())
        else:
            files.add(path)
    for file in files.union(*map(_shared_libraries, files)):
        copy = root / os.path.relpath(file, "/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        # What is there may be a link that leads out of the tree.
        if not os.path.lexists(copy):
            shutil.copy2(file, copy)


def write_initramfs(
    output: Path, base: Path, settings: Mapping[str, str], ram_files: Sequence[Path] | None
) -> None:
    """`settings` become variables of the init script; `ram_files` replace the host's root."""
    with tempfile.TemporaryDirectory() as name:
        tree = Path(name)
        (tree / "settings").write_text(
            "".join(f"{key}={shlex.quote(value)}\n" for key, value in settings.items())
        )
        if ram_files is not None:
            copy_with_libraries([Path("/bin/sh"), *ram_files], tree / "ram_root")
        pack(tree, output)
    # The kernel unpacks one archive after another.
    with output.open("ab") as stream:
        stream.write(base.read_bytes())
