# SPDX-License-Identifier: GPL-2.0-only
"""Machines with powerprof on their disk, which tests boot again and again."""

import contextlib
import shlex
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from subprocess import CompletedProcess

from product import PLANT, POWERPROF, PREFIX
from rig.cache import unpacked
from rig.debian import copy_debian_root
from rig.disk import DiskGuest, copy_out, make_disk
from rig.host import find_tool, run_tool
from rig.initramfs import copy_with_libraries
from rig.kernel import debian_kernel
from rig.ssh import Login, install_dropbear

USER = 1000
HOME = "/home/user"
# Of the thread "planted", in every boot.
SLEEPS = 40
PLANTED = f"{PLANT} sleeps planted {SLEEPS} 15000"

# The root stays read-only until the planted service has run, which waits for the collector.
RCS = f"""#!/bin/sh -e
mount -t proc proc /proc
[ -d /sys/kernel ] || mount -t sysfs sysfs /sys
mount -t tmpfs -o mode=755 tmpfs /run
mount -t tmpfs tmpfs /tmp
for try in $(seq 300); do
    [ -e /etc/powerprof-boot/armed -a -x {POWERPROF} ] || break
    [ -S /proc/$(pidof powerprof)/fd/*/result/control ] 2>/dev/null && break
    sleep 0.2
done
sleep 0.2
time -v -o /run/planted {PLANTED}
[ "$read_only" ] || mount -o remount,rw /
[ ! "$hang" ] || sleep 1000
touch /run/booted
"""
BUSYBOX_INITTAB = "# A comment\n::sysinit:/etc/init.d/rcS\n::shutdown:/bin/umount -a -r\n"
SYSV_INITTAB = "id:2:initdefault:\nsi::sysinit:/bin/true\nl2:2:wait:/etc/init.d/rcS\n"
SYSV_INIT = "/sbin/sysvinit"

PLANTED_UNIT = f"""[Service]
Type=oneshot
ExecCondition=/bin/sh -c '[ -e /etc/powerprof-boot/hook ]'
ExecStartPre=/bin/sh -c 'until [ -s {HOME}/r000/recording ]; do sleep 0.2; done'
ExecStart={PLANTED}
ExecStart=/bin/sh -c '{PLANT} sleeps its-child 10 1000; true'
ExecStart=/sbin/modprobe intel_rapl_msr
"""


def _fill(tree: Path, files: Mapping[str, str]) -> None:
    copy_with_libraries([POWERPROF, PREFIX / "lib/powerprof", PLANT], tree)
    for name, text in files.items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_text(text)
    with (tree / "etc/passwd").open("a") as accounts:
        accounts.write(f"user:*:{USER}:{USER}::{HOME}:/bin/sh\n")
    (tree / HOME[1:]).mkdir(parents=True)
    shutil.chown(tree / HOME[1:], USER, USER)


def systemd_tree(tree: Path) -> Path:
    copy_debian_root(tree)
    _fill(tree, {"etc/systemd/system/planted.service": PLANTED_UNIT,
                 "etc/fstab": "/dev/vda / ext4 defaults 0 0\n",
                 "etc/machine-id": f"{1:032}\n"})
    run_tool("chroot", tree, "systemctl", "add-wants", "multi-user.target", "planted.service")
    run_tool("chroot", tree, "systemctl", "mask", "getty.target", "timers.target")
    kernel = debian_kernel()
    modules = tree / "lib/modules" / kernel.release
    modules.mkdir(parents=True)
    for module in kernel.module_files(["intel_rapl_msr"]):
        shutil.copy(module, modules)
    run_tool("depmod", "-b", tree, kernel.release)
    return tree


def busybox_tree(tree: Path, login: Login) -> Path:
    """It has SysV's init too, for which its inittab is, and an ssh server that is not started."""
    for folder in ("bin", "sbin", "dev", "proc", "sys", "run", "tmp", "var/lib", "root"):
        (tree / folder).mkdir(parents=True)
    _fill(tree, {"etc/init.d/rcS": RCS, "etc/inittab": SYSV_INITTAB,
                 "etc/passwd": "root:x:0:0::/root:/bin/sh\n"})
    (tree / "etc/init.d/rcS").chmod(0o755)
    shutil.copy(find_tool("busybox"), tree / "bin")
    for applet in set(run_tool("busybox", "--list").split()) - {"busybox"}:
        (tree / ("sbin" if applet == "init" else "bin") / applet).symlink_to("/bin/busybox")
    install_dropbear(tree, login)
    sysv = unpacked("sysvinit-core") / "sbin/init"
    copy_with_libraries([sysv], tree)
    (tree / sysv.relative_to("/")).rename(tree / SYSV_INIT[1:])
    return tree


class Rebooted:
    """A context manager that pulls the plug on exit."""

    def __init__(self, tree: Path, login: Login | None = None) -> None:
        self.login = login
        self.disk = make_disk(tree, tree.with_suffix(".img"))
        shutil.rmtree(tree)
        self._running = contextlib.ExitStack()

    def __enter__(self) -> "Rebooted":
        return self

    def __exit__(self, *exception: object) -> None:
        self._running.close()
        self.disk.unlink()

    def boot(self, *kernel_args: str, init: str = "/sbin/init") -> None:
        """Cuts the power first, if it is on."""
        self._running.close()
        self.guest = self._running.enter_context(
            DiskGuest(self.disk, init, kernel_args=kernel_args, modules=["virtio_net"],
                      qemu_args=self.login.qemu_args if self.login else ()))

    def sh(self, command: str) -> str:
        return self.guest.run(command, check=True).stdout

    def sudo(self, *arguments: object, check: bool = True) -> CompletedProcess[str]:
        """Runs powerprof as sudo would for the user, at home."""
        words = shlex.join(map(str, (POWERPROF, *arguments)))
        return self.guest.run(f"cd {HOME}; umask 077; SUDO_UID={USER} SUDO_GID={USER} {words}",
                              check=check)

    def as_user(self, command: str) -> CompletedProcess[str]:
        return self.guest.run(f"su user -c {shlex.quote(command)}")

    def await_end(self) -> str:
        """Of the boot and of everything that powerprof runs. Returns the status."""
        self.guest.wait_for("[ -e /run/booted ] && "
                            "! grep -aqs 'powerprof.-boo[t]\\|boot/hoo[k]' /proc/[0-9]*/cmdline")
        return self.sh(f"{POWERPROF} -boot status")

    def fetch(self, result: str) -> Path:
        """Returns a copy of the result."""
        copy = Path(tempfile.mkdtemp(dir="."))
        text = self.sh(f"tar -c -C {shlex.quote(result)} . | base64")
        run_tool("sh", "-c", "base64 -d | tar -x", cwd=copy, stdin=text)
        return copy

    def fetch_after_shutdown(self, folder: str) -> Path:
        return copy_out(self.disk, folder, Path.cwd())
