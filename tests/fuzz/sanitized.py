# SPDX-License-Identifier: GPL-2.0-only
"""A second build, with ASan, UBSan and libFuzzer's coverage; and its fuzz targets."""

import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from product import BUILD, SOURCE, run
from test_power_log import SPELLINGS

SANITIZED = BUILD / "sanitized"
RESULTS = SOURCE / "tests/results"
INPUTS = SOURCE / "tests/fuzz/inputs"
# Adding 0 to the null pointer of an empty array is harmless, and ASan sees the overflows that hurt.
CFLAGS = ("-O1 -gline-tables-only -fno-omit-frame-pointer -fno-sanitize-recover=all "
          "-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=pointer-overflow")
OPTIONS = {"UBSAN_OPTIONS": "print_stacktrace=1", "ASAN_OPTIONS": "quarantine_size_mb=64"}


@dataclass
class Target:
    program: str
    seeds: list[bytes]  # beside those in inputs/
    max_bytes: int
    quick_runs: int  # a second or two's worth


def targets() -> dict[str, Target]:
    recordings = [path.read_bytes() for path in sorted(RESULTS.glob("*/recording"))]
    logs = [text.encode() for text in SPELLINGS.values()]
    return {
        "recording": Target("recording", recordings, 65536, 400),
        "chunk": Target("chunk", [], 20000, 5000),
        "options": Target("options", [], 512, 5000),
        "control": Target("control", [], 4096, 200),
        "remote": Target("remote", [], 8192, 3000),
        "ftrace": Target("import", [], 8192, 300),
        "perfetto": Target("import", [], 20000, 300),
        "perf-data": Target("import", [], 30000, 300),
        "power-log": Target("import", logs, 2048, 600),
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
    target = targets()[name]
    corpus.mkdir(parents=True, exist_ok=True)
    kept = [path.read_bytes() for path in sorted((INPUTS / name).glob("*"))]
    for number, seed in enumerate(target.seeds + kept):
        (corpus / f"seed-{number}").write_bytes(seed)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        shutil.copytree(RESULTS / "all", Path(scratch, "result"))
        return run(SANITIZED / "tests/fuzz" / target.program, corpus.resolve(),
                   f"-artifact_prefix={corpus.resolve()}-", f"-max_len={target.max_bytes}",
                   "-timeout=30", "-rss_limit_mb=2048", *options, check=False, timeout=None,
                   stdin=subprocess.DEVNULL,
                   env={**os.environ, **OPTIONS, "FUZZ_SCRATCH": scratch,
                        "TMPDIR": scratch})
