# SPDX-License-Identifier: GPL-2.0-only
"""A second build, with ASan, UBSan and libFuzzer's coverage; and its fuzz targets."""

import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from product import BUILD, SOURCE, run

SANITIZED = BUILD / "sanitized"
RESULTS = SOURCE / "tests/results"
INPUTS = SOURCE / "tests/fuzz/inputs"
CFLAGS = ("-O1 -gline-tables-only -fno-omit-frame-pointer -fno-sanitize-recover=all "
          "-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-coverage=pc-table")
OPTIONS = {"UBSAN_OPTIONS": "print_stacktrace=1", "ASAN_OPTIONS": "quarantine_size_mb=64"}


@dataclass
class Target:
    program: str
    seeds: list[Path]
    max_bytes: int


def targets() -> dict[str, Target]:
    return {
        "recording": Target("recording", sorted(RESULTS.glob("*/recording")), 65536),
        "chunk": Target("chunk", [], 20000),
        "options": Target("options", [], 512),
        "control": Target("control", [], 4096),
    }


def build(*goals: str) -> None:
    SANITIZED.mkdir(exist_ok=True)
    if not (SANITIZED / "Makefile").exists():
        # The sanitizers' own functions are in the program, so a plugin lacks them until loaded.
        run(SOURCE / "configure", f"--prefix={SANITIZED}/prefix", "CC=clang", f"CFLAGS={CFLAGS}",
            "LDFLAGS=-Wl,-z,undefs", cwd=SANITIZED, timeout=None)
    run("make", "-C", SANITIZED, f"-j{os.cpu_count()}", *goals, timeout=None)


def build_fuzzers() -> None:
    build("fuzzers", "install-moduleLTLIBRARIES")


def fuzz(name: str, corpus: Path, *options: str) -> "subprocess.CompletedProcess[str]":
    """Runs the seeds and the kept inputs, then mutates them. What it finds goes beside `corpus`."""
    target = targets()[name]
    corpus.mkdir(parents=True, exist_ok=True)
    seeds = [*target.seeds, *sorted((INPUTS / name).glob("*"))]
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(RESULTS / "all", Path(scratch, "result"))
        return run(SANITIZED / "tests/fuzz" / target.program, corpus.resolve(),
                   *([f"-seed_inputs={','.join(map(str, seeds))}"] if seeds else []),
                   f"-artifact_prefix={corpus.resolve()}-", f"-max_len={target.max_bytes}",
                   "-timeout=30", "-rss_limit_mb=2048", *options, check=False, timeout=None,
                   stdin=subprocess.DEVNULL, env={**os.environ, **OPTIONS, "FUZZ_SCRATCH": scratch})
