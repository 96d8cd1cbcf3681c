# SPDX-License-Identifier: GPL-2.0-only
"""A board to reach over ssh: BusyBox and dropbear, with no C library in any usual place."""

import contextlib
import shlex
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import qemu
from .arm64 import NETWORK_MODULES, arm64_kernel, arm64_sysroot
from .host import RigError, find_tool, run_tool
from .initramfs import BOARD_USERS, HERE, _install_modules, pack
from .kernel import Kernel, debian_kernel

BOOT_TIMEOUT_S = 180
DROPBEAR_LIBRARIES = ("ld-linux*", "libc.so.6", "libcrypt.so.1", "libz.so.1", "libgmp.so.10",
                      "libtomcrypt.so.1", "libtommath.so.1")
# For a guest's init, once install_dropbear() has filled its root and virtio_net is loaded.
START_DROPBEAR = ("ip address add 10.0.2.15/24 dev eth0 && ip link set eth0 up && "
                  "/opt/ssh/ld-linux* --library-path /opt/ssh /opt/ssh/dropbear -s -r /opt/ssh/key")
INIT = f"""#!/bin/busybox sh
/bin/busybox mkdir -p /dev /proc /sys /tmp
/bin/busybox --install -s /bin
mount -t devtmpfs none /dev; mount -t proc none /proc; mount -t sysfs none /sys
mkdir /dev/pts; mount -t devpts none /dev/pts; mount -t tmpfs none /tmp
for module in /modules/*; do insmod $module; done
hostname board
{START_DROPBEAR}
exec init
"""


@dataclass(frozen=True)
class Login:
    """A key for each side, and an ssh configuration that has only them and a port."""

    folder: Path
    port: int

    @property
    def command(self) -> str:
        """For POWERPROF_SSH. The guest is then ssh:board."""
        return shlex.join([find_tool("ssh"), "-F", str(self.folder / "config")])

    @property
    def qemu_args(self) -> list[str]:
        return ["-netdev", f"user,id=net,restrict=on,hostfwd=tcp:127.0.0.1:{self.port}-:22",
                "-device", "virtio-net-pci,netdev=net,romfile="]

    def run(self, script: str, check: bool = True) -> str:
        done = subprocess.run([*shlex.split(self.command), "board", script], text=True,
                              stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
        if check and done.returncode:
            raise RigError(f"{script!r} exited with {done.returncode}:\n{done.stderr}")
        return done.stdout

    def await_server(self, guest: "subprocess.Popen[bytes] | None" = None) -> None:
        """QEMU accepts a connection at once, so the banner is what counts."""
        deadline = time.monotonic() + BOOT_TIMEOUT_S
        while time.monotonic() < deadline and not (guest and guest.poll() is not None):
            with contextlib.suppress(OSError), socket.create_connection(
                    ("127.0.0.1", self.port), timeout=0.5) as connection:
                if connection.recv(4) == b"SSH-":
                    return
            time.sleep(0.1)
        raise RigError("the guest's ssh server did not start")


def make_login(folder: Path) -> Login:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    run_tool("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "identity")
    told = run_tool("dropbearkey", "-t", "ed25519", "-f", folder / "host_key")
    public = next(line for line in told.splitlines() if line.startswith("ssh-"))
    (folder / "known_hosts").write_text(f"board {public}\n")
    (folder / "config").write_text(
        f"HostName 127.0.0.1\nPort {port}\nUser root\nHostKeyAlias board\nBatchMode yes\n"
        f"IdentityFile {folder}/identity\nIdentitiesOnly yes\nIdentityAgent none\n"
        f"UserKnownHostsFile {folder}/known_hosts\nGlobalKnownHostsFile /dev/null\n"
        "StrictHostKeyChecking yes\n")
    return Login(folder, port)


def install_dropbear(tree: Path, login: Login, root: Path = Path("/"),
                     triplet: str = "x86_64-linux-gnu") -> None:
    """Copies the server from the system at `root`, and lets root in."""
    server = tree / "opt/ssh"
    server.mkdir(parents=True)
    shutil.copy(root / "usr/sbin/dropbear", server)
    shutil.copy(login.folder / "host_key", server / "key")
    for pattern in DROPBEAR_LIBRARIES:
        shutil.copy(next(file for folder in ("lib", "usr/lib")
                         for file in (root / folder / triplet).glob(pattern)), server)
    (tree / "root/.ssh").mkdir(mode=0o700, parents=True)
    shutil.copy(login.folder / "identity.pub", tree / "root/.ssh/authorized_keys")


@dataclass(frozen=True)
class Machine:
    kernel: Kernel
    modules: Sequence[Path]
    busybox: Path
    root: Path
    triplet: str
    qemu_args: Sequence[str]


def x86_64() -> Machine:
    """With the simulated board."""
    kernel = debian_kernel()
    return Machine(
        kernel, [kernel.build_module(HERE / "board"),
                 *kernel.module_files([*NETWORK_MODULES, *BOARD_USERS])],
        Path(find_tool("busybox")), Path("/"), "x86_64-linux-gnu",
        [*qemu.machine_args("Skylake-Client", 2, 512, False),
         "-append", " ".join(qemu.KERNEL_ARGS)])


def arm64() -> Machine:
    kernel = arm64_kernel()
    return Machine(
        kernel, kernel.module_files(NETWORK_MODULES), kernel.root / "bin/busybox",
        arm64_sysroot("dropbear-bin"), "aarch64-linux-gnu",
        [find_tool("setpriv"), "--pdeathsig", "KILL", find_tool("qemu-system-aarch64"),
         "-nodefaults", "-no-reboot", "-display", "none", "-M", "virt", "-cpu", "cortex-a72",
         "-smp", "2", "-m", "512",
         "-append", "console=ttyAMA0 loglevel=5 panic=-1 oops=panic cryptomgr.notests"])


@contextlib.contextmanager
def ssh_board(machine: Machine, files: Sequence[Path] = ()) -> Iterator[Login]:
    """Boots with `files` in /bin."""
    with tempfile.TemporaryDirectory(prefix="powerprof-") as name:
        folder = Path(name)
        login, tree = make_login(folder), folder / "tree"
        install_dropbear(tree, login, machine.root, machine.triplet)
        _install_modules(machine.modules, tree / "modules")
        for part in ("bin", "etc"):
            (tree / part).mkdir()
        for file in (machine.busybox, *files):
            shutil.copy(file, tree / "bin")
        (tree / "etc/passwd").write_text("root::0:0::/root:/bin/sh\nuser::1000:1000::/:/bin/sh\n")
        (tree / "etc/inittab").touch()
        (tree / "init").write_text(INIT)
        (tree / "init").chmod(0o755)
        pack(tree, folder / "initramfs")
        guest = subprocess.Popen(
            [*machine.qemu_args, *login.qemu_args, "-serial", f"file:{folder}/console",
             "-kernel", machine.kernel.image, "-initrd", folder / "initramfs"],
            stdin=subprocess.DEVNULL)
        try:
            try:
                login.await_server(guest)
            except RigError as error:
                raise RigError(f"{error}:\n{(folder / 'console').read_text()}") from None
            yield login
        finally:
            guest.kill()
            guest.wait()
