# SPDX-License-Identifier: GPL-2.0-only
"""QEMU's command line."""

from pathlib import Path

from .host import find_tool

SPARE_TTY = "ttyS2"
KERNEL_ARGS = (
    # Any crash ends QEMU at once, with its trace on the console.
    "console=ttyS0", "loglevel=5", "panic=-1", "oops=panic",
    # Faster under emulation, and no fallback to a slow clock when the host is busy.
    "mitigations=off", "cryptomgr.notests", "tsc=reliable", "no_timer_check",
    # Nothing that wakes an idle CPU on its own.
    "nowatchdog", "transparent_hugepage=never", "sysctl.vm.compaction_proactiveness=0",
    "sysctl.vm.stat_interval=3600", "sysctl.vm.dirty_writeback_centisecs=0",
    "cpufreq.default_governor=performance",
)


def _escape(path: Path) -> str:
    return str(path).replace(",", ",,")


def machine_args(cpu: str, cpus: int, memory_mib: int, parallel: bool) -> list[str]:
    return [
        # A test run that is killed must not leave its guest behind.
        find_tool("setpriv"), "--pdeathsig", "KILL",
        find_tool("qemu-system-x86_64"), "-nodefaults", "-no-user-config", "-no-reboot",
        "-display", "none", "-nic", "none", "-accel", "tcg" if parallel else "tcg,thread=single",
        "-cpu", f"{cpu},check=off",
        "-smp", f"{cpus},sockets=1,cores={cpus}", "-m", str(memory_mib),
    ]


def serial_args(console: Path, command_fd: int, spare_fd: int, monitor_fd: int) -> list[str]:
    """ttyS0, ttyS1, ttyS2 and the monitor. Serial ports, unlike virtio's, outlive a suspend."""
    return [
        "-chardev", f"file,id=console,path={_escape(console)}",
        "-device", "isa-serial,chardev=console",
        "-chardev", f"socket,id=commands,fd={command_fd}",
        "-device", "isa-serial,chardev=commands",
        "-chardev", f"socket,id=spare,fd={spare_fd}",
        "-device", "isa-serial,chardev=spare,irq=7",
        "-chardev", f"socket,id=monitor,fd={monitor_fd}", "-mon", "chardev=monitor",
    ]


def file_system_args(share: Path) -> list[str]:
    common = "local,security_model=none,multidevs=remap"
    return [
        "-virtfs", f"{common},mount_tag=root,path=/,readonly=on",
        "-fsdev", f"{common},id=share,path={_escape(share)}",
        "-device", "virtio-9p-pci,fsdev=share,mount_tag=share",
    ]
