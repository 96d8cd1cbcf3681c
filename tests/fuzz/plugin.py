# SPDX-License-Identifier: GPL-2.0-only
"""A pytest plugin for ./dev sanitize: a finding fails its test, and some tests are left out."""

import contextlib
import inspect
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from product import run, wait_until
from rig import Guest
from terminal import Terminal

from .sanitized import OPTIONS

MEMORY = "it measures memory, and ASan holds on to what is freed"
LEFT_OUT = {
    "test_a_detached_collection_has_no_traffic_and_little_memory": MEMORY,
    "test_a_long_trace_dat_is_read_whole_in_little_memory": MEMORY,
    "test_memory_does_not_grow_with_the_run": MEMORY,
    "test_memory_is_constant_in_a_fork_storm": MEMORY,
    "test_millions_of_distinct_stacks_take_little_memory": MEMORY,
    "test_series_and_memory_stay_bounded_as_processes_come_and_go": MEMORY,
    "test_the_summary_keeps_no_row_for_each_stack_of_one_function": MEMORY,
    "test_the_bundle_is_small": "the sanitizers are in the bundle",
    "test_code_is_named_from_the_search_dir_or_the_targets_own_files":
        "the leak checker does not know the bundle's loader, and takes its blocks for leaks",
    "test_a_file_that_ends_before_it_can_be_read_is_refused[traces/juno-sched-load.dat-":
        "libtracecmd cannot close a file whose events it did not find",
    "test_it_ends_with_its_terminal": "a hang-up can stall the leak checker",
}

# Findings go to files: a test may expect the program to fail, and would hide one.
FINDINGS = tempfile.TemporaryDirectory()
SETTINGS = {name: f"{value}:log_path={FINDINGS.name}/finding" for name, value in OPTIONS.items()}

plain_start, plain_close = subprocess.Popen.__init__, Terminal.close


def start_with_settings(*arguments: Any, **options: Any) -> None:
    if options.get("env") is not None:
        options["env"] = {**SETTINGS, **options["env"]}
    plain_start(*arguments, **options)


def end_programs_and_close(terminal: Terminal) -> None:
    """A hang-up's SIGCONT can cancel the SIGSTOP that the leak checker then waits for, for ever."""
    shell = terminal.variable("pane_pid")
    run("pkill", "-P", shell, check=False)
    with contextlib.suppress(AssertionError):
        wait_until(lambda: run("pgrep", "-P", shell, check=False).returncode)
    plain_close(terminal)


def pytest_configure() -> None:
    os.chmod(FINDINGS.name, 0o1777)
    os.environ.update(SETTINGS)
    setattr(subprocess.Popen, "__init__", start_with_settings)
    setattr(Terminal, "close", end_programs_and_close)
    setattr(Guest, "__enter__", lambda _: pytest.skip("it needs a guest"))


def pytest_unconfigure() -> None:
    FINDINGS.cleanup()


def pytest_runtest_setup(item: pytest.Function) -> None:
    for name, reason in LEFT_OUT.items():
        if item.name.startswith(name):
            pytest.skip(reason)
    if "valgrind" in inspect.getsource(item.function):
        pytest.skip("it needs valgrind")


@pytest.fixture(autouse=True)
def no_findings() -> Iterator[None]:
    yield
    text = ""
    for finding in sorted(Path(FINDINGS.name).iterdir()):
        text += finding.read_text(errors="replace")
        finding.unlink()
    # The leak checker says this of a program that is killed under it.
    if re.sub(r"==\d+==Unable to get registers from thread \d+\.\n", "", text):
        pytest.fail(text, pytrace=False)
