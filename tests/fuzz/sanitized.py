# SPDX-License-Identifier: GPL-2.0-only
"""A second build, with ASan, UBSan and libFuzzer's coverage; and its fuzz targets."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from product import BUILD, SOURCE, run
from test_power_log import SPELLINGS

from . import seeds

SANITIZED = BUILD / "sanitized"
INPUTS = SOURCE / "tests/fuzz/inputs"
# Adding 0 to the null pointer of an empty array is harmless, and ASan sees the overflows that hurt.
CFLAGS = ("-O1 -gline-tables-only -fno-omit-frame-pointer -fno-sanitize-recover=all "
          "-Werror=implicit-function-declaration "
          "-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=pointer-overflow")
# The leak checker crashes on the thread-local storage of libraries that are loaded late.
# The tests' stand-ins for hardware are preloaded.
OPTIONS = {"UBSAN_OPTIONS": "print_stacktrace=1",
           "LSAN_OPTIONS": f"print_suppressions=0:suppressions={SOURCE}/tests/fuzz/leaks.txt",
           "ASAN_OPTIONS": "quarantine_size_mb=64:intercept_tls_get_addr=0:"
                           "verify_asan_link_order=0"}


@dataclass
class Target:
    program: str
    max_bytes: int
    quick_runs: int  # about a second's worth
    sources: str  # patterns for the files below src/ whose strings make its dictionary
    seeds: Callable[[], list[bytes]] = list  # beside those in inputs/

    def files(self) -> list[Path]:
        return [path for pattern in self.sources.split() for path in SOURCE.glob(f"src/{pattern}")]


def importer(max_bytes: int, quick_runs: int, sources: str, names: str) -> Target:
    return Target("import", max_bytes, quick_runs, sources, lambda: [
        seeds.trace_files(SANITIZED / "prefix/bin/powerprof")[name] for name in names.split()])


TARGETS = {
    "recording": Target("recording", 65536, 200, "record/reader.c", seeds.recordings),
    "chunk": Target("chunk", 20000, 5000, "record/decode.c"),
    "options": Target("options", 512, 2000, "cli/*.c report/query.c", seeds.documented_commands),
    "control": Target("control", 4096, 200, "collect/control.c collect/session.c"),
    "remote": Target("remote", 8192, 5000, "remote/client.c remote/install.c", seeds.login),
    "ftrace": importer(16384, 600, "import/ftrace_*.c import/hits.c sdk/tracepoints.c",
                       "text page atrace each.text"),
    "trace-dat": importer(65536, 200, "import/trace_dat.c import/layouts.c", "dat each.dat"),
    "perfetto": importer(8192, 1000, "import/perfetto*.c", "perfetto deflated exported"),
    "perf-data": importer(65536, 600, "import/perf_*.c", "perf pipe each.perf"),
    "power-log": Target("import", 2048, 1000, "import/power_log/*.c",
                        lambda: list(map(str.encode, SPELLINGS.values()))),
}


def build(*extras: str) -> None:
    SANITIZED.mkdir(exist_ok=True)
    if not (SANITIZED / "Makefile").exists():
        # The sanitizers' own functions are in the program, so a plugin lacks them until loaded.
        run(SOURCE / "configure", f"--prefix={SANITIZED}/prefix", "CC=clang", f"CFLAGS={CFLAGS}",
            "LDFLAGS=-Wl,-z,undefs", cwd=SANITIZED, timeout=None)
    for goals in (["all"], ["install", *extras]):
        run("make", "-C", SANITIZED, f"-j{os.cpu_count()}", *goals, timeout=None)


def dictionary(target: Target) -> str:
    """The short strings in the parser's code."""
    code = re.sub("#include.*", "", "".join(path.read_text() for path in target.files()))
    words = {text[1:-1] for text in re.findall(r"""'(?:\\.|.)'|"(?:\\.|[^"\n])*\"""", code)}
    if target.program == "options":
        words |= {f"\n-{word}\n" for word in re.findall(r'{ "([a-z-]+)",', code)}
    return "".join('"%s"\n' % "".join(f"\\x{byte:02x}" for byte in word.encode())
                   for word in sorted(words) if 1 < len(word) < 40)


def fuzz(name: str, corpus: Path, *options: str) -> "subprocess.CompletedProcess[str]":
    """Runs the seeds and the kept inputs, then mutates them. What it finds goes beside `corpus`."""
    target = TARGETS[name]
    corpus.mkdir(parents=True, exist_ok=True)
    kept = [path.read_bytes() for path in sorted((INPUTS / name).glob("*"))]
    for number, seed in enumerate(target.seeds() + kept):
        (corpus / f"seed-{number}").write_bytes(seed)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        shutil.copytree(seeds.RESULTS / "all", Path(scratch, "result"))
        Path(scratch, "words").write_text(dictionary(target))
        # All of the kernel's symbols would take a hundred times as long as the rest of a run.
        few_symbols = 'head -99 /proc/kallsyms >few; mount --bind few /proc/kallsyms; exec "$@"'
        # Leaks are looked for once, at the end.
        return run("unshare", "-mn", "sh", "-ec", few_symbols, "-",
                   SANITIZED / "tests/fuzz" / target.program, corpus.resolve(),
                   f"-artifact_prefix={corpus.resolve()}-", f"-max_len={target.max_bytes}",
                   "-dict=words", "-detect_leaks=0", "-print_funcs=0", "-timeout=30",
                   "-rss_limit_mb=2048", *options,
                   check=False, timeout=None, stdin=subprocess.DEVNULL, cwd=scratch,
                   env={**os.environ, **OPTIONS, "FUZZ_SCRATCH": scratch, "TMPDIR": scratch})
