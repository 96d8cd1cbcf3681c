# SPDX-License-Identifier: GPL-2.0-only
"""A terminal in a tmux server of its own, to press keys in and read the screen from."""

import re
import shlex
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from product import POWERPROF, run

ENVIRONMENT = {"TERM": "tmux-256color", "LC_ALL": "C.UTF-8", "PS1": "shell>"}


class Terminal:
    """Runs an interactive shell, so that job control works as it does for a user."""

    def __init__(self, width: int = 80, height: int = 24) -> None:
        self.folder = tempfile.TemporaryDirectory()
        settings = [f"{name}={value}" for name, value in ENVIRONMENT.items()]
        self.tmux("new-session", "-d", "-x", width, "-y", height, "-c", Path.cwd(),
                  "env", "-u", "NO_COLOR", *settings, "bash", "--norc", "+o", "history")
        self.wait_for("shell>")

    def close(self) -> None:
        self.tmux("kill-server")
        self.folder.cleanup()

    def tmux(self, *arguments: object) -> str:
        return run("tmux", "-u", "-f", "/dev/null", "-S", f"{self.folder.name}/socket",
                   *arguments).stdout

    def type(self, text: str) -> None:
        self.tmux("send-keys", "-l", "--", text)

    def press(self, *keys: str) -> None:
        self.tmux("send-keys", "--", *keys)

    def command(self, line: str) -> None:
        self.type(f"clear; {line}\n")

    def start(self, *arguments: object, before: str = "") -> None:
        """Starts powerprof. The shell prints its exit status when it ends or stops."""
        words = shlex.join(map(str, (POWERPROF, *arguments)))
        self.command(f"{before} {words}; echo status=$?")

    def mouse(self, x: int, y: int, button: int = 0, release: bool = False) -> None:
        """In the X10 encoding, which is the one that tmux's terminal type describes."""
        codes = (0x1B, ord("["), ord("M"), 32 + (3 if release else button), 33 + x, 33 + y)
        self.tmux("send-keys", "-H", *(f"{code:x}" for code in codes))

    def click(self, text: str) -> None:
        y, line = next((y, line) for y, line in enumerate(self.lines()) if text in line)
        self.mouse(line.index(text), y)
        self.mouse(line.index(text), y, release=True)

    def resize(self, width: int, height: int) -> None:
        self.tmux("resize-window", "-x", width, "-y", height)

    def text(self, *options: str) -> str:
        return self.tmux("capture-pane", "-p", *options)

    def lines(self) -> list[str]:
        return self.text().splitlines()

    def variable(self, name: str) -> str:
        return self.tmux("display-message", "-p", f"#{{{name}}}").strip()

    def pid(self) -> int:
        """Of the program that the shell runs."""
        return int(run("pgrep", "-P", self.variable("pane_pid")).stdout.split()[0])

    def wait(self, condition: Callable[[str], object], seconds: float = 30) -> str:
        deadline = time.monotonic() + seconds
        while not condition(text := self.text()):
            assert time.monotonic() < deadline, f"timed out at this screen:\n{text}"
            time.sleep(0.02)
        return text

    def wait_for(self, pattern: str, seconds: float = 30) -> re.Match[str]:
        wanted = re.compile(pattern, re.MULTILINE)
        found = wanted.search(self.wait(wanted.search, seconds))
        assert found
        return found
