# SPDX-License-Identifier: GPL-2.0-only
"""The installed program, as the tests and the benchmark drive it."""

import contextlib
import functools
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("POWERPROF_BUILD", SOURCE / "build"))
PREFIX = Path(os.environ.get("POWERPROF_PREFIX", BUILD / "prefix"))
POWERPROF = PREFIX / "bin/powerprof"
PLANT = BUILD / "tests/plant"
SYNTHESIZE = BUILD / "tests/synthesize"
SHARED_DATA = SOURCE.parent / "shared/data"

Row = dict[str, Any]

# Why the test that is running has had to try again.
failed_tries: list[str] = []


def run(*command: object, check: bool = True, **options: Any) -> subprocess.CompletedProcess[str]:
    options.setdefault("timeout", 120)
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True,
                          errors="surrogateescape", **options)
    assert not check or done.returncode == 0, f"{command}: {done.returncode}\n{done.stderr}"
    return done


def powerprof(*arguments: object, **options: Any) -> subprocess.CompletedProcess[str]:
    return run(POWERPROF, *arguments, **options)


def report(name: str, result: object, *options: object) -> list[Row]:
    rows: list[Row] = json.loads(
        powerprof("-report", name, "-r", result, "-format", "json", *options).stdout)
    return rows


def summary(result: object, *options: object) -> Row:
    return {row["metric"]: row["value"] for row in report("summary", result, *options)}


def where(rows: list[Row], **values: object) -> list[Row]:
    return [row for row in rows if all(row[name] == value for name, value in values.items())]


def only(rows: list[Row], **values: object) -> Row:
    found = where(rows, **values)
    assert len(found) == 1, f"{values} matches {len(found)} of {rows}"
    return found[0]


def total(rows: list[Row], column: str, **values: object) -> float:
    return float(sum(row[column] or 0 for row in where(rows, **values)))


def planted(output: str) -> dict[str, int]:
    """Parses what the plant program printed."""
    return {name: int(count) for name, count in map(str.split, output.splitlines())}


def wait_until(condition: Callable[[], object], seconds: float = 20) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)


def on_a_quiet_machine(test: Callable[..., None]) -> Callable[..., None]:
    """For figures that a busy host can disturb: the test has three tries, each in a new folder."""
    @functools.wraps(test)
    def tried(*arguments: object, **fixtures: object) -> None:
        for left in (2, 1, 0):
            try:
                with contextlib.chdir(tempfile.mkdtemp(dir=".")):
                    return test(*arguments, **fixtures)
            except AssertionError as error:
                if not left:
                    raise
                failed_tries.append(str(error).partition("\n")[0][:200])
    return tried


def start(result: object, *arguments: object, **options: Any) -> "subprocess.Popen[str]":
    """Starts a collection, and returns once it answers commands."""
    command = [str(word) for word in (POWERPROF, "-r", result, *arguments)]
    options.setdefault("stdout", subprocess.PIPE)
    collector = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)
    wait_until(lambda: collector.poll() is not None or "collector pid" in powerprof(
        "-command", "status", "-r", result, check=False).stdout)
    return collector


def report_names() -> list[str]:
    listing = powerprof("-report", "?", check=False).stderr
    return [line.split()[0] for line in listing.splitlines() if line.startswith("  ")]
