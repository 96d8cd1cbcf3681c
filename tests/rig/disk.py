# SPDX-License-Identifier: GPL-2.0-only
"""A guest that boots a disk with a real init system. The disk outlives the guest."""

import time
from collections.abc import Sequence
from pathlib import Path

from .guest import Guest, GuestError
from .host import run_tool
from .initramfs import write_initramfs

BOOT_TIMEOUT_S = 300


def make_disk(tree: Path, image: Path) -> Path:
    run_tool("mke2fs", "-q", "-t", "ext4", "-E", "lazy_itable_init=0", "-d", tree, image, "512M")
    return image


def copy_out(image: Path, folder: str, into: Path) -> Path:
    """Takes a folder from a disk that no guest has mounted. Returns the copy."""
    run_tool("debugfs", "-R", f'rdump "{folder}" "{into}"', image)
    return into / Path(folder).name


class DiskGuest(Guest):
    """Commands run in the disk's root, beside its init, from the moment that starts."""

    def __init__(self, disk: Path, init: str = "/sbin/init", *,
                 modules: Sequence[str] = (), kernel_args: Sequence[str] = (),
                 qemu_args: Sequence[str] = ()) -> None:
        self._init = init
        super().__init__(
            share="/", ram_files=[], memory_mib=512,
            modules=["virtio_blk", "crc32c_generic", "ext4", *modules],
            kernel_args=kernel_args,
            qemu_args=["-drive", f"file={disk},format=raw,if=virtio,cache=unsafe", *qemu_args])

    def _write_initramfs(self) -> Path:
        initramfs = self._folder / "initramfs"
        write_initramfs(initramfs, self._base_archive, {"disk_init": self._init}, None)
        return initramfs

    def wait_for(self, condition: str) -> None:
        """Asks from the host, so that the guest is quiet in between."""
        deadline = time.monotonic() + BOOT_TIMEOUT_S
        while (answer := self.run(condition, BOOT_TIMEOUT_S)).returncode != 0:
            if time.monotonic() > deadline:
                raise GuestError(f"timed out waiting for {condition!r}: {answer.stdout}"
                                 f"{answer.stderr}\nConsole:\n{self.console()}")
            time.sleep(0.5)

    def shut_down(self, command: str) -> None:
        """Runs `command`, and waits for the machine to go off."""
        self._commands.sendall(b"%d\n%b" % (len(command), command.encode()))
        self._qemu.wait(BOOT_TIMEOUT_S)
