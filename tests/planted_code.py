# SPDX-License-Identifier: GPL-2.0-only
"""Builds programs/lines.c, and finds its lines."""

from pathlib import Path

from product import SOURCE, run

LINES = SOURCE / "tests/programs/lines.c"
SPLIT = {"sixty": 60, "inlined_thirty": 30, "ten": 10}


def build(name="lines", *flags, compiler="gcc", source=LINES):
    run(compiler, "-D_GNU_SOURCE", "-O2", "-g", "-fomit-frame-pointer", *flags, source, "-o", name,
        "-pthread")
    return Path(name).resolve()


def line(word):
    """The line of the statement whose comment is this word."""
    numbers = [
        n for n, text in enumerate(LINES.read_text().splitlines(), 1) if f"/* {word} */" in text
    ]
    assert len(numbers) == 1
    return f"lines.c:{numbers[0]}"
