# SPDX-License-Identifier: GPL-2.0-only
"""A distributed copy builds, installs and works alone; and the manual covers what there is."""

import os
import re
import shutil
from pathlib import Path

import pytest

from product import BUILD, PREFIX, SOURCE, SYNTHESIZE, powerprof, report_names, run, summary

JOBS = f"-j{os.cpu_count()}"
SLOW = {"timeout": 600}


def test_distcheck_passes_and_its_tarball_works_with_the_source_gone():
    run("make", "-C", BUILD, JOBS, "distcheck", "DISTCHECK_CONFIGURE_FLAGS=CFLAGS=-O0", **SLOW)
    run("tar", "-xf", *BUILD.glob("powerprof-*.tar.gz"))
    source, prefix = next(Path().glob("powerprof-*")), Path("prefix").resolve()
    run("sh", "-ec", f"./configure --prefix={prefix} CFLAGS=-O0; make {JOBS}; make install",
        cwd=source, **SLOW)
    shutil.rmtree(source)
    run(prefix / "bin/powerprof", "-collect", "sleep", "-plugin", "wake-bpf", "--", "sleep", 0.1)
    assert summary("r000")["app_thread_wakeups"] >= 1


def test_the_help_fits_a_screen():
    lines = powerprof("-help").stdout.splitlines()
    assert len(lines) < 24 and max(map(len, lines)) <= 80


@pytest.fixture(scope="module")
def manual():
    pages = {}
    for page in PREFIX.glob("share/man/man?/*"):
        done = run("man", "--warnings", "--no-hyphenation", "-l", page,
                   env={**os.environ, "MANWIDTH": "100", "LC_ALL": "C"})
        assert done.stderr == ""
        pages[page.name] = set(re.findall(r"[\w-]+", done.stdout))
    return pages


def test_every_option_and_plugin_is_in_the_manual(manual):
    sources = "".join(file.read_text() for file in SOURCE.glob("src/cli/*.c"))
    tables = "".join(re.findall(r"struct option_spec \w+\[\] = (.*?)^};", sources, re.M | re.S))
    options = re.findall(r'^\t\{ "([a-z-]+)",', tables, re.M)
    plugins = [file.stem for file in PREFIX.glob("lib/powerprof/*.so")]
    assert len(options) > 25
    assert {*(f"-{name}" for name in options), *plugins} - manual["powerprof.1"] == set()


def test_every_report_column_and_metric_is_in_the_manual(manual):
    run(SYNTHESIZE, "result", 1, 1, 10)
    names = {line.split(",")[0] for line in
             powerprof("-report", "summary", "-format", "csv").stdout.splitlines()}
    for name in report_names():
        complaint = powerprof("-report", name, "-filter", "?=", check=False).stderr
        names |= {name, *complaint.rsplit(": ", 1)[1].strip().split(", ")}
    named_by_the_machine = {name for name in names if re.match(r"C\d|package-\d", name)}
    assert names - named_by_the_machine - manual["powerprof.1"] == set()


def test_every_record_kind_is_in_the_format_page(manual):
    header = (PREFIX / "include/powerprof/record.h").read_text()
    assert (
        set(re.findall(r"^\tPP_RECORD_(\w+)", header, re.M)) - manual["powerprof-result.5"] == set()
    )
