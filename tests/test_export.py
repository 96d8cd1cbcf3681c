# SPDX-License-Identifier: GPL-2.0-only
"""-export csv and folded against a planted run, and what every export does with its file."""

import csv
import io
import os
import re
import resource
import shutil
import signal
import subprocess
import xml.etree.ElementTree as ElementTree
from collections import Counter
from pathlib import Path

import pytest

from composed import APP, COUNTER, EDGE, SAMPLE, Composed, ns
from planted_run import (FORMULAS, FUNCTIONS, NAMES, RESUME, STATES, Count, PlantedRun, Recording,
                         bits)
from product import POWERPROF, SYNTHESIZE, only, powerprof, report, report_names, run, wait_until

FORMATS = ("csv", "perfetto", "folded", "html")
RANGES = ((0, 6), (0.3217, 4.25), (2.6, 3.4))
FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return PlantedRun(tmp_path_factory.mktemp("planted") / "result")


@pytest.fixture(scope="module")
def long_result(tmp_path_factory):
    result = tmp_path_factory.mktemp("long") / "result"
    run(SYNTHESIZE, result, 2, 3000, 600000)
    return result


def exported(kind, *options, **settings):
    return powerprof("-export", kind, "-o", "-", *options, **settings).stdout


def rows_of(text, delimiter=","):
    return list(csv.DictReader(io.StringIO(text), delimiter=delimiter))


def printed(name, *options):
    return powerprof("-report", name, "-format", "csv", *options).stdout


@pytest.mark.parametrize("low, high", RANGES)
def test_the_timeline_adds_up_to_what_was_planted(planted, low, high):
    count = Count(planted, low, high)
    rows = rows_of(exported("csv", *count.options))
    assert float(rows[0]["time_s"]) == low and len(rows) == round((high - low) * 10 + 0.49)
    assert sum(float(row["joules"] or 0) for row in rows) == pytest.approx(count.joules(), 1e-5)
    assert sum(int(row["wakeups"] or 0) for row in rows) == len(list(count.wakeups()))


def test_a_timeline_longer_than_the_memory_for_it_equals_the_report(planted):
    options = ("-r", planted.result, "-interval", 1)
    assert exported("csv", *options) == printed("timeline", *options)
    refused = powerprof("-export", "csv", "-o", "out", *options, check=False,
                        env={"TMPDIR": "/nowhere"})
    assert "temporary file in /nowhere" in refused.stderr and not os.listdir()


def test_a_counter_that_is_read_only_at_the_end_is_in_every_row():
    recording = Recording()
    recording.add(COUNTER, [0, 1, 16, bits(1), 0, 1], ("package-0", "composed"))
    recording.add(EDGE, [RESUME])
    recording.add(SAMPLE, [0, 70000], start=0, end=ns(10000))
    recording.write("result", ns(10000), ns(100))
    rows = rows_of(exported("csv"))
    assert len(rows) == 10000 and {row["power_w"] for row in rows} == {"7"}


@pytest.mark.parametrize("low, high", RANGES)
def test_each_sleep_is_one_row_in_order(planted, low, high):
    count = Count(planted, low, high)
    rows = rows_of(exported("csv", "-table", "sleeps", *count.options))
    woken = set(count.wakeups())
    assert [ns(float(row["end_s"])) for row in rows] == sorted(
        min(nap.end, ns(high)) for nap in planted.naps if count.measured(nap.start, nap.end))
    found = Counter((int(row["cpu"]), ns(float(row["start_s"])), ns(float(row["seconds"])),
                     row["state"], row["kind"], row["cause"], row["tid"]) for row in rows)
    assert found == Counter(
        (nap.cpu, max(nap.start, ns(low)), count.measured(nap.start, nap.end), STATES[nap.state],
         *((*nap.cause, str(nap.tid)) if nap in woken else ("", "", "")))
        for nap in planted.naps if count.measured(nap.start, nap.end))
    assert sum(row["function"] == FUNCTIONS[3] for row in rows) == sum(
        nap.tid == APP for nap in woken)


def test_a_folder_gets_every_table_as_its_report_prints_it(planted):
    options = Count(planted, 0.5, 5).options
    powerprof("-export", "csv", "-o", "tables/", *options)
    names = set(report_names()) - {"source", "assembly"}
    assert set(os.listdir("tables")) == {f"{name}.csv" for name in names}
    for name in names:
        assert Path(f"tables/{name}.csv").read_text() == printed(name, *options), name
    assert exported("csv", "-table", "phases", *options) == printed("phases", *options)
    assert "no rows" in powerprof("-export", "csv", "-table", "devices", "-o", "-", *options).stderr


def cells_in_calc(folder, delimiter, language):
    """By file, the rows of each cell's kind and value. Calc is told to run formulas."""
    settings = f"CSV:{ord(delimiter)},34,76,1,,{language},false,true,false,false,false,0,true"
    run("soffice", f"-env:UserInstallation=file://{Path('profile').resolve()}", "--headless",
        f"--infilter={settings}", "--convert-to", "fods", "--outdir", folder,
        *Path(folder).glob("*.csv"))

    def repeated(parent, tag, counter):
        for child in parent.iter(TABLE + tag):
            yield from [child] * min(int(child.get(TABLE + counter, 1)), 50)

    return {sheet.stem: [[("formula" if cell.get(TABLE + "formula")
                           else cell.get(OFFICE + "value-type"), cell.get(OFFICE + "value"))
                          for cell in repeated(row, "table-cell", "number-columns-repeated")]
                         for row in repeated(ElementTree.parse(sheet), "table-row",
                                             "number-rows-repeated")]
            for sheet in Path(folder).glob("*.fods")}


@pytest.mark.parametrize("locale, delimiter, language", [("C", ",", 1033), ("de_DE", ";", 1031)])
def test_calc_reads_numbers_as_numbers_and_runs_nothing(planted, locale, delimiter, language):
    if locale != "C":
        run("localedef", "-i", locale, "-f", "ISO-8859-1", f"./{locale}")
    tables = ("timeline", "sleeps", "processes", "phases")
    options = Count(planted, 3.5, 5.5).options
    for name in tables:
        powerprof("-export", "csv", "-table", name, "-o", "out/", *options,
                  env={"LOCPATH": os.getcwd(), "LC_NUMERIC": locale})
    Path("out/control.csv").write_text("=1+1\n")
    # As when a colleague in another country opens it.
    machine = Composed()
    machine.thread(APP, 'a;=1;b,=2,;"=3&",')
    machine.rhythm(0, 1, [APP])
    powerprof("-export", "csv", "-table", "processes", "-r", machine.write(), "-o", "out/other.csv",
              "-csv-delimiter", ";" if delimiter == "," else ",")
    sheets = cells_in_calc("out", delimiter, language)
    assert sheets["control"][0][0][0] == "formula"
    assert {kind for row in sheets["other"] for kind, _ in row} - {None} == {"string"}
    for name in tables:
        rows = list(csv.reader(io.StringIO(exported("csv", "-table", name, *options))))
        assert any(text.lstrip("'").startswith(FORMULAS) for row in rows for text in row)
        for row, cells in zip(rows, sheets[name], strict=True):
            for text, (kind, value) in zip(row, cells, strict=True):
                if re.fullmatch(r"-?[\d.]+", text):
                    assert (kind, float(value)) == ("float", pytest.approx(float(text), 1e-12))
                else:
                    assert kind == ("string" if text else None), text


def test_a_decimal_comma_among_commas_is_quoted(planted):
    options = ("-table", "sleeps", "-r", planted.result)
    plain = rows_of(exported("csv", *options))
    odd = rows_of(exported("csv", *options, "-decimal-comma", "-csv-delimiter", "comma"))
    assert [row["seconds"].replace(".", ",") for row in plain] == [row["seconds"] for row in odd]


def flame_graph(count, weight):
    """What flamegraph.pl makes of the export: each frame's name and weight."""
    drawn = run("perl", FLAMEGRAPH, "--minwidth", 0,
                input=exported("folded", "-weight", weight, *count.options))
    assert not drawn.stderr
    frames = Counter()
    for title in ElementTree.fromstring(drawn.stdout).iter("{http://www.w3.org/2000/svg}title"):
        name, amount = re.fullmatch(r"(.*) \(([\d,]+) samples, [\d.]+%\)", title.text).groups()
        frames[name] += int(amount.replace(",", ""))
    return frames


@pytest.mark.parametrize("low, high", RANGES[:2])
def test_a_flame_graph_tool_draws_the_planted_weights(planted, low, high):
    count = Count(planted, low, high)
    samples = [(tid, stack) for time, tid, stack in planted.samples if count.holds(time)]
    time = flame_graph(count, "time")
    assert time["all"] == time["app"] == time["main"] == 1000 * len(samples)
    assert time["worker_7"] == 1000 * sum(tid == APP + 1 for tid, _ in samples)
    assert time["java/lang/Foo:::bar"] == 1000 * sum(stack == 3 for _, stack in samples)

    wakeups, woken = flame_graph(count, "wakeups"), list(count.wakeups())
    assert wakeups["all"] == len(woken)
    assert wakeups["[irq: eth0 (irq 30)]"] == sum(nap.by_irq for nap in woken)
    assert wakeups["(/script)wait"] == sum(nap.tid == APP for nap in woken)
    assert wakeups["a:b,c"] == sum(NAMES[nap.tid - APP] == "a;b,c" for nap in woken)

    joules = flame_graph(count, "joules")
    assert joules["all"] == pytest.approx(1e6 * count.joules(), abs=50)
    processes = report("processes", *count.options[1:])
    for name in ("(baseline)", "app", "grüße"):
        assert joules[name] == pytest.approx(1e6 * only(processes, process=name)["joules"], abs=5)


def test_samples_of_unknown_length_keep_their_shares(shared_data):
    powerprof("-import", shared_data / "perf/callgraph-3.8.perf.data", "-r", "result")
    weights = Counter()
    for line in exported("folded").splitlines():
        weights[line.split(";")[0]] += int(line.split()[-1])
    busiest = report("hotspots", "result", "-group-by", "process")[0]
    assert 100 * weights[busiest["process"]] / weights.total() == pytest.approx(
        busiest["percent"], abs=0.01)


def test_without_samples_the_stacks_are_threads_and_joules_are_refused():
    machine = Composed()
    machine.thread(APP, "render 2")
    machine.rhythm(0, 10, [APP], busy=0.25)
    machine.write()
    assert exported("folded") == "render_2 500000\n"
    refused = powerprof("-export", "folded", "-weight", "joules", "-o", "out", check=False)
    assert refused.returncode == 1 and "no joules" in refused.stderr
    assert os.listdir() == ["result"]


@pytest.mark.parametrize("arguments, status, message", [
    ("-export xml -o out", 2, "csv, perfetto, folded or html"),
    ("-export html", 2, "-o report.html"),
    ("-export csv -weight joules -o out", 2, "-weight goes with -export folded"),
    ("-export html -table sleeps -o out", 2, "-table goes with -export csv"),
    ("-export csv -table nothing -o out", 2, "sleeps, or the name of a report"),
    ("-export csv -time-filter 7: -o out/", 1, "after the end of this result, at 6.000 s"),
    ("-export html -o .", 1, "is a folder"),
    ("-export csv -o missing/out", 1, "No such file or directory"),
    ("-export perfetto -o /dev/full", 1, "No space left on device"),
])
def test_what_cannot_be_done_is_said_and_leaves_nothing(planted, arguments, status, message):
    done = powerprof(*arguments.split(), "-r", planted.result, check=False)
    assert (done.returncode, os.listdir()) == (status, []) and message in done.stderr


@pytest.mark.parametrize("kind", FORMATS)
def test_a_cut_off_result_is_exported_as_far_as_it_goes(planted, kind):
    shutil.copytree(planted.result, "result")
    os.truncate("result/recording", os.path.getsize("result/recording") // 2)
    done = powerprof("-export", kind, "-o", "out")
    assert "cut off" in done.stderr and os.path.getsize("out")
    assert (b"cut off" in Path("out").read_bytes()) == (kind == "html")


def test_no_part_of_a_result_is_overwritten(planted):
    shutil.copytree(planted.result, "result")
    os.mkdir("result/binaries")
    os.mkdir("tables")
    os.symlink("../result/recording", "tables/energy.csv")
    os.link("result/recording", "linked")
    for path in ("result/recording", "result/symbols", "result/binaries/a", "linked", "tables"):
        done = powerprof("-export", "csv", "-o", path, check=False)
        assert done.returncode == 1 and "never overwritten" in done.stderr, path
    assert os.listdir("tables") == ["energy.csv"]
    assert Path("linked").read_bytes() == (planted.result / "recording").read_bytes()
    powerprof("-export", "csv", "-o", "result/timeline.csv")


def test_a_file_is_replaced_through_its_link_and_keeps_its_mode(planted):
    Path("file").touch(0o600)
    os.symlink("file", "link")
    powerprof("-export", "csv", "-r", planted.result, "-o", "link")
    assert Path("link").is_symlink() and Path("file").stat().st_mode & 0o777 == 0o600
    assert Path("file").read_text().startswith("time_s,")


@pytest.mark.parametrize("kind, path", [*((kind, "out") for kind in FORMATS), ("csv", "new/")])
def test_a_full_disk_leaves_what_was_there(planted, kind, path):
    Path("out").write_text("before")
    done = powerprof("-export", kind, "-r", planted.result, "-o", path, check=False,
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50)))
    assert done.returncode == 1 and "File too large" in done.stderr
    assert os.listdir() == ["out"] and Path("out").read_text() == "before"


def test_an_interrupted_export_leaves_nothing(long_result, background):
    export = background(subprocess.Popen([POWERPROF, "-export", "csv", "-interval", "1", "-r",
                                          long_result, "-o", "tables/"], env={"TMPDIR": "."}))
    wait_until(lambda: os.path.isdir("tables") and os.listdir("tables"))
    export.terminate()
    assert export.wait() == -signal.SIGTERM and not os.path.exists("tables")


@pytest.mark.parametrize("arguments", ["csv", "csv -table sleeps", "perfetto", "folded"])
def test_memory_does_not_grow_with_the_run(long_result, arguments):
    def peak_kb(seconds):
        return int(run("time", "-f", "%M", POWERPROF, "-export", *arguments.split(), "-r",
                       long_result, "-time-filter", f":{seconds}", "-o", "/dev/null").stderr)

    assert peak_kb(3000) < peak_kb(300) + 1500


def test_no_export_misuses_memory(planted):
    for arguments in ("csv -interval 2 -o out", "csv -table sleeps -o out", "perfetto -o out",
                      "html -o out"):
        run("valgrind", "-q", "--error-exitcode=9", "--leak-check=full", POWERPROF, "-export",
            *arguments.split(), "-r", planted.result)
