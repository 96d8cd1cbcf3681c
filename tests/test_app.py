# SPDX-License-Identifier: GPL-2.0-only
"""The app behaves as if powerprof were not there."""

import os
import pty
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from product import POWERPROF, powerprof, run, start, summary, wait_until

COLLECT = ("-collect", "sleep")


def test_streams_are_the_apps_and_the_summary_goes_to_standard_error():
    done = powerprof(*COLLECT, "--", "sh", "-c", "cat; echo oops >&2", input="typed\n")
    assert done.stdout == "typed\n"
    assert done.stderr.startswith("oops\n")
    for answer in ("Duration", "Energy", "Idle", "Wake-ups", "App", "Profiler", "-report wakeups"):
        assert answer in done.stderr


@pytest.mark.parametrize("script, status", [("exit 0", 0), ("exit 42", 42), ("kill -USR1 $$", 138)])
def test_the_exit_status_is_the_apps(script, status):
    assert powerprof(*COLLECT, "--", "sh", "-c", script, check=False).returncode == status
    assert summary("r000")["app_exit"] == status


@pytest.mark.parametrize("arguments, status, message", [
    (("--", "no-such-program"), 127, "No such file"),
    (("--", "/etc/passwd"), 126, "Permission denied"),
    (("-r", "no/such/folder", "--", "touch", "ran"), 125, "cannot create"),
    (("-plugin", "nonsense", "--", "touch", "ran"), 125, "wake-bpf"),
    (("-require", "energy", "--", "touch", "ran"), 125, "no energy source"),
    (("-run-as", "no-such-user", "--", "touch", "ran"), 125, "no user"),
    (("-require", "energy", "-d", 1), 1, "required"),
    (("-target-pid", 2**22 + 1), 1, "no process"),
    (("-target-cgroup", "/etc"), 1, "not a cgroup"),
    (("-d", "1,5"), 2, "point for decimals"),
    (("-interval", "0.5"), 2, "1 or more"),
    (("-target-pid", 1, "--", "true"), 2, "one of"),
    (("-limit", 3), 2, "does not go with"),
    (("-frobnicate",), 2, "unknown option"),
])
def test_a_run_that_cannot_begin_says_why_and_leaves_nothing(arguments, status, message):
    if (
        "energy" in arguments
        and powerprof("-check", "-require", "energy", check=False).returncode == 0
    ):
        pytest.skip("this machine has a meter")
    done = powerprof(*COLLECT, *arguments, check=False)
    assert (done.returncode, os.listdir()) == (status, [])
    assert message in done.stderr


@pytest.mark.parametrize(
    "setting", ["", "trap '' HUP INT CHLD PIPE; ulimit -Sn 200; exec 0<&- 7<.;"]
)
def test_the_app_inherits_nothing_of_powerprofs(setting):
    Path("show").write_text("ls /proc/$$/fd; grep Cpus_allowed: /proc/$$/status; ulimit -n; umask;"
                            "env | grep -v ^_= | sort")
    for app in ("sh show", "grep -E 'Sig(Blk|Ign)' /proc/self/status"):
        outputs = [run("bash", "-c", f"{setting} exec {wrapper} {app}").stdout
                   for wrapper in ("", f"{POWERPROF} -q -collect sleep --")]
        assert outputs[0] == outputs[1] != ""


def test_a_reader_sees_the_end_as_soon_as_the_app_closes_its_output(background):
    collector = background(
        start("result", *COLLECT, "--", "sh", "-c", "echo hi; exec >&- sleep 60")
    )
    assert collector.stdout.read() == "hi\n"
    assert collector.poll() is None
    collector.terminate()


@pytest.mark.parametrize("name", ["TERM", "INT", "HUP", "USR1"])
def test_a_signal_sent_to_powerprof_reaches_the_app(name, background):
    script = f"trap 'exit 7' {name}; touch ready; while :; do sleep 0.05; done"
    collector = background(start("result", *COLLECT, "--", "sh", "-c", script))
    wait_until(Path("ready").exists)
    collector.send_signal(signal.Signals[f"SIG{name}"])
    assert collector.wait(20) == 7
    assert summary("result")["complete"] == 1


def test_the_duration_ends_the_app_with_sigterm_and_exits_0():
    script = "trap 'echo ended; exit 9' TERM; while :; do sleep 0.05; done"
    assert powerprof(*COLLECT, "-d", 0.5, "--", "sh", "-c", script).stdout == "ended\n"
    figures = summary("r000")
    assert 0.5 <= figures["duration_s"] < 1 and figures["app_exit"] is None


class Terminal:
    def __init__(self, *command):
        self.fd, other = pty.openpty()
        self.process = subprocess.Popen(["setsid", "--ctty", *command], stdin=other, stdout=other,
                                        stderr=other, env={**os.environ, "PS1": "ready> "})
        os.close(other)
        self.seen = ""

    def type(self, text, until):
        os.write(self.fd, text.encode())
        deadline = time.monotonic() + 20
        while until not in self.seen:
            assert select.select([self.fd], [], [], deadline - time.monotonic())[0], self.seen
            self.seen += os.read(self.fd, 4096).decode()
        self.seen = self.seen.split(until, 1)[1]


COUNTS_INTERRUPTS = """
import os, signal, sys
caught = []
signal.signal(signal.SIGINT, lambda *_: (caught.append(1), os.write(1, b"caught\\n")))
print("tty", sys.stdin.isatty(), os.tcgetpgrp(0) == os.getpgrp())
for line in sys.stdin:
    print("interrupts", len(caught))
sys.exit(5)
"""


def test_ctrl_c_and_ctrl_z_work_as_in_any_job(background):
    Path("app.py").write_text(COUNTS_INTERRUPTS)
    terminal = Terminal("bash", "--norc", "-i")
    background(terminal.process)
    terminal.type("", until="ready> ")
    terminal.type(f"{POWERPROF} -collect sleep -- {sys.executable} app.py\n", until="tty True True")
    terminal.type("\x03", until="caught")
    terminal.type("\x1a", until="Stopped")
    terminal.type("fg\n", until="app.py")
    terminal.type("line\n", until="interrupts 1")
    terminal.type("\x04", until="Wake-ups")
    terminal.type("echo status $?\n", until="status 5")


def test_ctrl_c_ends_a_whole_system_run(background):
    terminal = Terminal(str(POWERPROF), *COLLECT)
    background(terminal.process)
    terminal.type("", until="Ctrl-C")
    terminal.type("\x03", until="the whole system")
    assert terminal.process.wait(20) == 0
    figures = summary("r000")
    assert figures["complete"] == 1 and figures["app_wakeups"] is None
