# SPDX-License-Identifier: GPL-2.0-only
"""Bash completion offers every option, and only what powerprof takes."""

import re
from pathlib import Path

import pytest

from product import POWERPROF, PREFIX, SOURCE, powerprof, report_names, run

SCRIPT = PREFIX / "share/bash-completion/completions/powerprof"
# What one powerprof says to another.
INTERNAL = {"agent"}


def offers(line):
    """Splits the line as readline does, also at = and :."""
    line = f"{POWERPROF} {line}"
    words = re.findall(r"[=:]|[^ =:]+", line) + [""] * line.endswith(" ")
    return set(run(
        "bash", "-c", f'. /usr/share/bash-completion/bash_completion; . {SCRIPT}; COMP_LINE=$0;'
        'COMP_POINT=${#0}; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _powerprof "$1";'
        'printf "%s\\n" "${COMPREPLY[@]}"', line, *words).stdout.split())


def specs():
    sources = "".join(file.read_text() for file in SOURCE.glob("src/cli/*.c"))
    tables = "".join(re.findall(r"struct option_spec \w+\[\] = (.*?)^};", sources, re.M | re.S))
    return {name: ".is_flag" in rest for name, rest in
            re.findall(r'^\t\{ "([a-z-]+)",(.*?)\},$', tables, re.M | re.S) if name not in INTERNAL}


def test_it_is_in_step_with_the_options():
    """Change the two lists in packaging/completion/powerprof to match."""
    assert offers("-") == {f"-{name}" for name in specs()}
    flags = re.search(r'_powerprof_flags="(.*?)"', SCRIPT.read_text(), re.S)[1].split()
    assert set(flags) == {name for name, is_flag in specs().items() if is_flag}


def test_every_value_that_it_offers_is_taken():
    fixed = re.search(r"_powerprof_words\(\) \{(.*?)^\}", SCRIPT.read_text(), re.M | re.S)[1]
    names = re.findall(r"^\t(?:\w \| )?([a-z-]+)\)", fixed, re.M)
    assert len(names) > 10
    for name in names:
        values = offers(f"-{name} ")
        assert values, name
        for value in (value for value in values if value[-1] not in ":="):
            powerprof(f"-{name}", value, "-version")
    assert offers("-report ") == set(report_names())


@pytest.mark.parametrize("line, expected", [
    ("--metrics-f", {"--metrics-file"}),
    ("-c sleep,fr", {"sleep,frequency"}),
    ("--format=j", {"json"}),
    ("-knob sampling-mode=h", {"hw"}),
    ("-live -dur", {"-duration"}),
    ("-format=csv -lim", {"-limit"}),
    ("-r r0", {"r000"}),
    ("-import r0", {"r000", "r0.csv"}),
    ("-d ", set()),
    ("-c sleep -- sha256s", {"sha256sum"})])
def test_what_follows_depends_on_what_came_before(line, expected):
    Path("r000").mkdir()
    Path("r0.csv").touch()
    assert offers(line) == expected
