# SPDX-License-Identifier: GPL-2.0-only
"""The manual describes all that there is, each in its place, and the guides name nothing else."""

import os
import re

import pytest

from product import PREFIX, SOURCE, SYNTHESIZE, powerprof, report_names, run

PAGES = {page.name: page for page in PREFIX.glob("share/man/man?/*")}
GUIDES = [SOURCE / "README.md", *SOURCE.glob("docs/*.md")]
# Their entries say "The same".
LIKE_HOTSPOTS = ("top-down", "callstacks", "source", "assembly")


def roff(page, section=None):
    text = PAGES[page].read_text().replace("\\-", "-")
    return re.search(rf"^\.SH {section}\n(.*?)^\.SH", text, re.M | re.S)[1] if section else text


def bold(text):
    """In prose, "count" or "name" may be about anything."""
    lines = re.findall(r"^\.(?:B|BI|BR|IB|RB) (.*)", text, re.M)
    return set(re.findall(r"[\w-]+", " ".join(lines + re.findall(r"\\fB(.*?)\\f", text))))


def tags(text):
    return bold("\n".join(re.findall(r"^\.T[PQ].*\n(.*)", text, re.M)))


def found_in_source(pattern, *files):
    return re.findall(pattern, "".join(file.read_text() for glob in files
                                       for file in SOURCE.glob(glob)), re.M | re.S)


@pytest.fixture(scope="module")
def options():
    tables = "".join(found_in_source(r"struct option_spec \w+\[\] = (.*?)^};", "src/cli/*.c"))
    names = re.findall(r'^\t\{ "([a-z-]+)", (?:"(\w+)")?', tables, re.M)
    assert len(names) == tables.count("\n\t{") > 25
    return {f"-{name}" for both in names for name in both if name}


def test_the_help_fits_a_screen():
    lines = powerprof("-help").stdout.splitlines()
    assert len(lines) < 24 and max(map(len, lines)) <= 80


def test_every_page_is_installed_and_formats_without_a_warning():
    assert set(PAGES) == {page.name for page in SOURCE.glob("man/*")}
    for page in PAGES.values():
        assert run("man", "--warnings", "-l", page,
                   env={**os.environ, "MANWIDTH": "100", "LC_ALL": "C"}).stderr == ""


def test_every_option_is_on_the_main_page_and_has_an_entry_on_some(options):
    assert options - bold(roff("powerprof.1")) == set()
    assert options - tags("".join(map(roff, PAGES))) == set()


def test_every_plugin_and_knob_is_in_the_manual():
    plugins = {file.stem for file in PREFIX.glob("lib/powerprof/*.so")}
    assert plugins - tags(roff("powerprof.1", "PLUGINS")) == set()
    knobs = set(found_in_source(r'knob\w*\(\w+, "([\w-]+)"\)', "plugins/*/*.c", "src/*/*.c"))
    assert len(knobs) > 5 and knobs - bold(roff("powerprof.1")) == set()


def test_every_column_and_metric_is_in_the_entry_of_its_report():
    run(SYNTHESIZE, "result", 1, 1, 10)
    # A list within an entry belongs to that entry.
    section = re.sub(r"^\.RS$.*?^\.RE$", lambda inner: inner[0].replace(".TP", ".IP"),
                     roff("powerprof.1", "REPORTS"), flags=re.M | re.S)
    for_all, *entries = re.split(r"^\.TP.*\n", section, flags=re.M)
    described = {name: bold(for_all + entry) for entry in entries
                 for name in bold(entry.partition("\n")[0])}
    assert set(described) == set(report_names())
    for name, words in described.items():
        complaint = powerprof("-report", name, "-filter", "?=", check=False).stderr
        columns = {column for column in complaint.rsplit(": ", 1)[1].strip().split(", ")
                   if not re.match(r"C\d|package-\d", column)}
        inherited = described["hotspots"] if name in LIKE_HOTSPOTS else set()
        assert columns - words - inherited == set(), name
    rows = powerprof("-report", "summary", "-format", "csv").stdout.splitlines()
    assert {row.split(",")[0] for row in rows} - described["summary"] == set()


def test_every_record_kind_is_in_the_format_page():
    kinds = set(found_in_source(r"^\tPP_RECORD_(\w+)", "src/include/powerprof/record.h"))
    assert len(kinds) > 20 and kinds - bold(roff("powerprof-result.5")) == set()


def test_the_guides_use_only_options_that_exist(options):
    for guide in set(GUIDES) - {SOURCE / "docs/performance.md"}:  # which has the peers' options
        text = guide.read_text().replace("\\\n", "")
        commands = re.findall(r"(?:\bpowerprof |`)(-[a-z].*?)(?: -- |[`|#]|$)", text, re.M)
        assert set(re.findall(r"(?<!\S)-[a-z][\w-]*", " ".join(commands))) - options == set(), guide


def test_the_guides_links_lead_somewhere():
    for guide in GUIDES:
        for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", guide.read_text()):
            target = guide.parent / file if file else guide
            assert target.exists(), guide
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-")
                                  for heading in headings], guide
