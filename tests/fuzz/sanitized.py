# SPDX-License-Identifier: GPL-2.0-only
"""A second build, with ASan, UBSan and libFuzzer's coverage; and its fuzz targets."""

import contextlib
import functools
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import traces
from product import BUILD, SOURCE, run
from test_power_log import SPELLINGS

SANITIZED = BUILD / "sanitized"
RESULTS = SOURCE / "tests/results"
INPUTS = SOURCE / "tests/fuzz/inputs"
# Adding 0 to the null pointer of an empty array is harmless, and ASan sees the overflows that hurt.
CFLAGS = ("-O1 -gline-tables-only -fno-omit-frame-pointer -fno-sanitize-recover=all "
          "-Werror=implicit-function-declaration "
          "-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=pointer-overflow")
# The leak checker crashes on the thread-local storage of libraries that are loaded late.
OPTIONS = {"UBSAN_OPTIONS": "print_stacktrace=1", "LSAN_OPTIONS": "print_suppressions=0",
           "ASAN_OPTIONS": "quarantine_size_mb=64:intercept_tls_get_addr=0"}


@dataclass
class Target:
    program: str
    max_bytes: int
    quick_runs: int  # about a second's worth
    seeds: Callable[[], list[bytes]] = list  # beside those in inputs/


@functools.cache
def recorded_traces() -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        return traces.seeds()


def importer(max_bytes: int, *seeds: str) -> Target:
    return Target("import", max_bytes, 200, lambda: [recorded_traces()[name] for name in seeds])


TARGETS = {
    "recording": Target("recording", 65536, 200, lambda: [
        path.read_bytes() for path in sorted(RESULTS.glob("*/recording"))]),
    "chunk": Target("chunk", 20000, 5000),
    "options": Target("options", 512, 1000),
    "control": Target("control", 4096, 100),
    "remote": Target("remote", 8192, 1000),
    "ftrace": importer(16384, "text", "page"),
    "trace-dat": importer(65536, "dat"),
    "perfetto": importer(4096, "perfetto", "deflated"),
    "perf-data": importer(131072, "perf", "pipe", "all"),
    "power-log": Target("import", 2048, 600, lambda: list(map(str.encode, SPELLINGS.values()))),
}


def build(goal: str) -> None:
    SANITIZED.mkdir(exist_ok=True)
    if not (SANITIZED / "Makefile").exists():
        # The sanitizers' own functions are in the program, so a plugin lacks them until loaded.
        run(SOURCE / "configure", f"--prefix={SANITIZED}/prefix", "CC=clang", f"CFLAGS={CFLAGS}",
            "LDFLAGS=-Wl,-z,undefs", cwd=SANITIZED, timeout=None)
    for goals in (["all"], ["install", goal]):
        run("make", "-C", SANITIZED, f"-j{os.cpu_count()}", *goals, timeout=None)


def fuzz(name: str, corpus: Path, *options: str) -> "subprocess.CompletedProcess[str]":
    """Runs the seeds and the kept inputs, then mutates them. What it finds goes beside `corpus`."""
    target = TARGETS[name]
    corpus.mkdir(parents=True, exist_ok=True)
    kept = [path.read_bytes() for path in sorted((INPUTS / name).glob("*"))]
    for number, seed in enumerate(target.seeds() + kept):
        (corpus / f"seed-{number}").write_bytes(seed)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        shutil.copytree(RESULTS / "all", Path(scratch, "result"))
        return run(SANITIZED / "tests/fuzz" / target.program, corpus.resolve(),
                   f"-artifact_prefix={corpus.resolve()}-", f"-max_len={target.max_bytes}",
                   "-timeout=30", "-rss_limit_mb=2048", *options, check=False, timeout=None,
                   stdin=subprocess.DEVNULL,
                   env={**os.environ, **OPTIONS, "FUZZ_SCRATCH": scratch,
                        "TMPDIR": scratch})
