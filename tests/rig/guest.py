# SPDX-License-Identifier: GPL-2.0-only
"""Boots a guest and runs commands in it."""

import contextlib
import math
import re
import select
import shlex
import socket
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from . import qemu
from .host import RigError, run_tool
from .initramfs import base_archive, write_initramfs
from .kernel import debian_kernel
from .key import KEY_PATH, Key

BOARD_PARAMETERS = "/sys/module/simboard/parameters"
BOOT_TIMEOUT_S = 120

BoardValue = int | str | Sequence[int] | Mapping[str, int]


class GuestError(RigError):
    """The guest crashed or timed out, and is gone. The message ends with its console."""


def _format_value(value: BoardValue) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, int):
        return str(int(value))
    if isinstance(value, Mapping):
        return ",".join(f"{name}:{number}" for name, number in value.items())
    return ",".join(map(str, value))


def _with_wakeup_port(command: str) -> str:
    """The port wakes only while it is open, and must be opened anew after a suspend to RAM."""
    return (
        f"exec 9<>/dev/{qemu.SPARE_TTY}\n"
        "stty -echo <&9\n"  # on Linux 6.12 an echo made during resume never drains
        f"echo enabled >/sys/class/tty/{qemu.SPARE_TTY}/power/wakeup\n"
        f"{{ {command}\n}} 9>&-"
    )


class Guest:
    """A context manager that boots on entry and pulls the plug on exit."""

    def __init__(
        self,
        *,
        board: bool = True,
        board_args: Mapping[str, BoardValue] | None = None,
        cpu: str = "Skylake-Client",
        cpus: int = 2,
        parallel: bool = True,
        share: str | Path | None = None,
        series: str | None = None,
        ram_files: Sequence[str | Path] | None = None,
        memory_mib: int = 1024,
        modules: Sequence[str] = (),
        kernel_args: Sequence[str] = (),
        qemu_args: Sequence[str] = (),
    ) -> None:
        self.kernel = debian_kernel(series)
        self._base_archive = base_archive(self.kernel, board, modules)
        self._board_args = dict(board_args or {})
        self._wanted_share = share
        self._ram_files = ram_files
        # Linux 6.12 crashes on resume under emulation if the CPU has CMPXCHG16B.
        model = cpu if ram_files is None else f"{cpu},-cx16"
        self._command_line = [
            *qemu.machine_args(model, cpus, memory_mib, parallel), *qemu_args,
            "-kernel", str(self.kernel.image),
            "-append", " ".join([*qemu.KERNEL_ARGS, *kernel_args]),
        ]
        self._cleanup = contextlib.ExitStack()

    def __enter__(self) -> "Guest":
        try:
            self._folder = self._temporary_folder()
            self.share = Path(self._wanted_share or self._temporary_folder()).resolve(strict=True)
            self._start_qemu(self._write_initramfs())
            self._await_boot()
        except BaseException:
            self._cleanup.close()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def run(
        self,
        command: str,
        timeout: float = 60,
        *,
        check: bool = False,
        wake_every: float = math.inf,
    ) -> subprocess.CompletedProcess[str]:
        """Runs `command` with /bin/sh, as root, in the share.

        Every `wake_every` seconds the guest gets an interrupt that ends a suspend-to-idle.
        """
        script = command if math.isinf(wake_every) else _with_wakeup_port(command)
        status, stdout, stderr = self._execute(script, timeout, wake_every)
        result = subprocess.CompletedProcess(
            command, status, stdout.decode(errors="replace"), stderr.decode(errors="replace")
        )
        if check and status != 0:
            raise RigError(f"{command!r} exited with {status}:\n{result.stdout}{result.stderr}")
        return result

    def key(self) -> Key:
        return Key.parse(self.run(f"cat {KEY_PATH}", check=True).stdout)

    def set_board(self, **parameters: BoardValue) -> None:
        """Changes the board's run-time parameters, in the order given."""
        writes = (
            f"echo {shlex.quote(_format_value(value))} >{BOARD_PARAMETERS}/{name}"
            for name, value in parameters.items()
        )
        self.run(" && ".join(writes), check=True)

    def fetch_share(self) -> None:
        """With `ram_files` the guest's share is only a copy. This brings its files back."""
        status, archive, stderr = self._execute("tar -c .", timeout=120)
        if status != 0:
            raise RigError(f"cannot pack the share: {stderr.decode(errors='replace')}")
        (self._folder / "share.tar").write_bytes(archive)
        run_tool("tar", "-xmf", self._folder / "share.tar", "--no-same-owner", cwd=self.share)

    def console(self) -> str:
        """Returns the kernel's warnings and QEMU's own messages so far."""
        logs = (self._folder / "console.log", self._folder / "qemu.log")
        return "".join(log.read_text(errors="replace") for log in logs if log.exists())

    def _temporary_folder(self) -> Path:
        return Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="powerprof-")))

    def _write_initramfs(self) -> Path:
        initramfs = self._folder / "initramfs"
        board_args = " ".join(
            f'{name}="{_format_value(value)}"' for name, value in self._board_args.items()
        )
        ram_files = None
        if self._ram_files is not None:
            ram_files = [self.share, *(Path(file).absolute() for file in self._ram_files)]
        settings = {"board_args": board_args, "share": str(self.share)}
        write_initramfs(initramfs, self._base_archive, settings, ram_files)
        return initramfs

    def _start_qemu(self, initramfs: Path) -> None:
        self._commands, qemu_commands = socket.socketpair()
        self.spare_port, qemu_spare = socket.socketpair()
        self._monitor, qemu_monitor = socket.socketpair()
        for port in self._commands, self.spare_port, self._monitor:
            self._cleanup.enter_context(port)
        self._received = bytearray()
        ports = (qemu_commands.fileno(), qemu_spare.fileno(), qemu_monitor.fileno())
        command_line = [
            *self._command_line, "-initrd", str(initramfs),
            *qemu.serial_args(self._folder / "console.log", *ports),
            *(qemu.file_system_args(self.share) if self._ram_files is None else ()),
        ]
        with qemu_commands, qemu_spare, qemu_monitor, open(self._folder / "qemu.log", "w") as log:
            self._qemu = subprocess.Popen(
                command_line, stdin=subprocess.DEVNULL, stdout=log, stderr=log, pass_fds=ports
            )
        self._cleanup.callback(self._stop_qemu)

    def _stop_qemu(self) -> None:
        self._qemu.kill()
        self._qemu.wait()

    def _await_boot(self) -> None:
        self._begin("booting", BOOT_TIMEOUT_S, math.inf)
        self._read_line()
        # The kernel only warns of these, and a test would go on with the wrong board.
        if "simboard: unknown parameter" in self.console():
            raise self._failure("unknown board parameter")

    def _execute(
        self, command: str, timeout: float, wake_every: float = math.inf
    ) -> tuple[int, bytes, bytes]:
        self._begin(f"running {command!r}", timeout, wake_every)
        script = f"cd {shlex.quote(str(self.share))} || exit\n{command}\n".encode()
        try:
            self._commands.sendall(b"%d\n%b" % (len(script), script))
            status, stdout_length, stderr_length = map(int, self._read_line().split())
            return status, self._read(stdout_length), self._read(stderr_length)
        except ConnectionError:
            raise self._failure("the guest stopped") from None

    def _begin(self, activity: str, timeout: float, wake_every: float) -> None:
        self._activity = activity
        self._deadline = time.monotonic() + timeout
        self._wake_every = wake_every

    def _read_line(self) -> bytes:
        while b"\n" not in self._received:
            self._receive()
        return self._read(self._received.index(b"\n") + 1)

    def _read(self, length: int) -> bytes:
        while len(self._received) < length:
            self._receive()
        data = bytes(self._received[:length])
        del self._received[:length]
        return data

    def _receive(self) -> None:
        time_left = self._deadline - time.monotonic()
        if time_left <= 0:
            raise self._failure(f"timed out ({self._cpu_states()})")
        if not select.select([self._commands], [], [], min(time_left, self._wake_every))[0]:
            if self._wake_every < time_left:
                self.spare_port.sendall(b"\0")
            return
        data = self._commands.recv(1 << 16)
        if not data:
            raise self._failure("the guest stopped")
        self._received += data

    def _cpu_states(self) -> str:
        """Halted CPUs mean that a program waits; others, that the kernel or QEMU is stuck."""
        self._monitor.settimeout(1)
        answer = b""
        with contextlib.suppress(OSError):
            self._monitor.sendall(b"info registers -a\n")
            while part := self._monitor.recv(1 << 16):
                answer += part
        states = re.findall(r"(RIP=\w+).*(CPL=\d).*(HLT=\d)", answer.decode(errors="replace"))
        return "; ".join(map(" ".join, states))

    def _failure(self, problem: str) -> GuestError:
        self._stop_qemu()
        return GuestError(f"{problem} while {self._activity}. Console:\n{self.console()}")
