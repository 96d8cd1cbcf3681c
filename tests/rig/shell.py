# SPDX-License-Identifier: GPL-2.0-only
"""An interactive shell in a guest, on its spare serial port."""

import contextlib
import os
import select
import shlex
import shutil
import signal
import socket
import termios
import tty
from collections.abc import Iterator, Sequence
from pathlib import Path

from .guest import Guest
from .qemu import SPARE_TTY

PORT = f"/dev/{SPARE_TTY}"
STDIN, STDOUT = 0, 1
END_OF_FILE = b"\x04"


@contextlib.contextmanager
def _raw_terminal() -> Iterator[None]:
    """Leaves Ctrl-C, Ctrl-Z and echo to the guest."""
    if not os.isatty(STDIN):
        yield
        return
    saved = termios.tcgetattr(STDIN)
    tty.setraw(STDIN, termios.TCSADRAIN)
    try:
        yield
    finally:
        termios.tcsetattr(STDIN, termios.TCSADRAIN, saved)


@contextlib.contextmanager
def _resize_events() -> Iterator[socket.socket]:
    """Yields a socket that turns readable when the terminal changes size."""
    reader, writer = socket.socketpair()
    with reader, writer:
        previous = signal.signal(signal.SIGWINCH, lambda *_: writer.send(b"\0"))
        try:
            yield reader
        finally:
            signal.signal(signal.SIGWINCH, previous)


def _resize_command() -> str:
    columns, rows = shutil.get_terminal_size()
    return f"stty -F {PORT} 115200 rows {rows} columns {columns}"


def _start_bash(guest: Guest, path: Sequence[Path], folder: Path) -> None:
    prefix = "".join(f"{folder.resolve()}:" for folder in path)
    term = os.environ.get("TERM", "vt100")
    session = (
        f"exec <>{PORT} >&0 2>&0;"  # becomes the new session's controlling terminal
        f"{_resize_command()};"
        "bash --norc -i;"
        f"stty -F {PORT} sane;"  # returns once the port has drained
        "echo o >/proc/sysrq-trigger"
    )
    # A background job ignores SIGINT and would pass that on, so setsid forks instead.
    guest.run(
        # The guides say sudo. The host's would refuse, or lose this PATH.
        "mkdir /run/bin; ln -s /usr/bin/env /run/bin/sudo\n"
        f"cd {shlex.quote(str(folder))}\n"
        f"export PATH={shlex.quote(prefix)}/run/bin:$PATH TERM={shlex.quote(term)}\n"
        "export PS1='board# '\n"
        f"setsid --fork sh -c {shlex.quote(session)}",
        check=True,
    )


def _relay(guest: Guest, resized: socket.socket) -> None:
    """Copies between the terminal and the port until the guest powers off."""
    port = guest.spare_port
    select.select([port], [], [])  # what is typed before the first prompt would be lost
    watched = [port.fileno(), resized.fileno(), STDIN]
    with open(STDOUT, "wb", closefd=False) as screen:
        while True:
            ready = select.select(watched, [], [])[0]
            if port.fileno() in ready:
                output = port.recv(1 << 16)
                if not output:
                    return
                screen.write(output)
                screen.flush()
            if resized.fileno() in ready:
                resized.recv(1 << 16)
                guest.run(f"setsid --fork {_resize_command()}")
            if STDIN in ready:
                typed = os.read(STDIN, 1024)
                port.sendall(typed or END_OF_FILE)
                if not typed:
                    watched.remove(STDIN)


def interact(guest: Guest, path: Sequence[Path], folder: Path) -> None:
    """Runs bash with the folders of `path` first on PATH. Leaving it powers the guest off."""
    with _resize_events() as resized:
        _start_bash(guest, path, folder)
        with _raw_terminal(), contextlib.suppress(ConnectionError):
            _relay(guest, resized)
