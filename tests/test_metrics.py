# SPDX-License-Identifier: GPL-2.0-only
"""-metrics-file: right on the simulated board, bounded, and read by a real Prometheus."""

import os
import re
import shutil
import subprocess
import time
from itertools import pairwise
from pathlib import Path

import pytest
from pytest import approx

from machine import Machine, energy, put
from product import PLANT, POWERPROF, PREFIX, SOURCE, powerprof, run, total, wait_until, where
from prometheus import get, parse, servers, value
from rig import KEY_PATH, Guest, Key

GUIDE = (SOURCE / "docs/prometheus.md").read_text()
FILE = Path("powerprof.prom")
UPDATED = "last_update_timestamp_seconds"
# A shell function that returns after the next update.
AWAIT = f"await() {{ while [ {FILE} -ef /proc/self/fd/3 ]; do sleep 0.03; done 3<{FILE}; }};"


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    with servers(tmp_path_factory.mktemp("prometheus")) as started:
        yield started


@pytest.fixture(scope="module")
def board(prometheus):
    """The key's change over a load; and the file at each update of it, and after the end."""
    with Guest(board_args={"pmu": True, "tasks": {"hot": 16000, "cool": 0}}) as guest:
        output = guest.run(
            f"cd /run; cp {PLANT} .; {AWAIT} {POWERPROF} -metrics-file {FILE} -interval 500 &"
            f"collector=$!; until grep -qs ^powerprof_energy {FILE}; do sleep 0.2; done;"
            f"await; cat {KEY_PATH} >key0; cat {FILE} >100;"
            "./plant bursts hot 0 3000 130 170 & ./plant bursts cool 1 3000 210 110 &"
            f"for n in 1 2 3 4 5 6 7 8; do await; cat {KEY_PATH} >key1; cat {FILE} >10$n; done;"
            "kill $collector; wait;"
            f"for file in key0 key1 10? {FILE}; do cat $file; echo ===; done",
            check=True, timeout=120).stdout
    first, last, *files = output.split("===\n")[:-1]
    return Key.parse(last) - Key.parse(first), files


def test_the_boards_figures_are_the_keys(board):
    truth, files = board
    first, last, end = parse(files[0]), parse(files[-2]), parse(files[-1])

    def rise(name, **labels):
        return value(last, name, **labels) - value(first, name, **labels)

    seconds = rise("energy_read_seconds_total", domain="package-0")
    joules = rise("energy_joules_total", in_total="1")
    assert joules / seconds == approx(
        (truth["package.uj"] + truth["dram.uj"]) * 1e3 / truth["time.ns"], rel=0.04)
    for state in ("C1", "C3", "C6"):
        assert rise("cpu_idle_seconds_total", state=state) / seconds == approx(
            sum(truth[f"cpu{cpu}.idle.{state}.ns"] for cpu in (0, 1)) / truth["time.ns"], abs=0.06)
    busy = rise("cpu_busy_seconds_total")
    assert busy + rise("cpu_idle_seconds_total") == approx(2 * seconds, rel=0.03)
    # The key leaves out how the program started, before it took its name.
    hot = value(last, "process_cpu_seconds_total", process="hot")
    assert -0.05 < hot - truth["task.hot.busy.ns"] / 1e9 < 0.25
    # Before the end, a new name's figures may be an update behind.
    assert value(end, "process_wakeups_total") == value(end, "wakeups_total") > 0
    assert value(end, "process_cpu_seconds_total") == approx(
        value(end, "cpu_busy_seconds_total"), rel=0.01)
    assert value(end, "process_estimated_energy_joules_total") == approx(
        value(end, "energy_joules_total", in_total="1"), rel=0.01)
    assert value(last, "lost_records_total") == 0


def test_counters_never_fall_and_promtool_has_no_complaint(board):
    _, files = board
    for before, after in pairwise(map(parse, files)):
        earlier = {str({**row, "value": 0}): row["value"] for row in before}
        assert all(row["value"] >= earlier.get(str({**row, "value": 0}), 0)
                   for row in after if row["name"].endswith("_total"))
    run("promtool", "check", "metrics", input=files[-1])
    assert {row["name"] for row in parse(files[-1])} <= set(re.findall(r"`(\w+)`", GUIDE))


def test_the_guides_queries_answer_from_a_real_prometheus(board, prometheus):
    truth, files = board
    prometheus.wait()
    began = time.time()
    shift = began - value(parse(files[0]), UPDATED)
    for text in files[:-1]:
        time.sleep(max(value(parse(text), UPDATED) + shift - time.time(), 0))
        (prometheus.textfiles / "draft").write_text(
            re.sub(rf"(?m)^(powerprof_{UPDATED}) .*", r"\1 1", text))
        (prometheus.textfiles / "draft").rename(prometheus.textfiles / FILE)
    window = f"[{(time.time() - began) * 1000:.0f}ms] @ {time.time() + 0.2:.3f}"
    time.sleep(0.4)
    queries = re.findall(r"```promql\n(.*?)```", GUIDE, re.S)
    watts, kwh, drawing, waking, states, ghz, stale = (
        prometheus.query(query.replace("[5m]", window)) for query in queries)
    joules = (truth["package.uj"] + truth["dram.uj"]) / 1e6
    assert watts[0]["value"] == approx(joules / (truth["time.ns"] / 1e9), rel=0.3)
    assert kwh[0]["value"] * 3.6e6 == approx(joules, rel=0.3)
    assert len(drawing) == 5 and 0 < total(drawing, "value") < watts[0]["value"]
    assert waking and stale and 0.4 < ghz[0]["value"] < 5
    assert sum(row["value"] for row in states) == approx(1)


def updates(path, count):
    for _ in range(count):
        seen = path.read_text()
        wait_until(lambda: path.read_text() != seen)
    return parse(path.read_text())


def publish(background, path, *options):
    collector = background(subprocess.Popen(
        [POWERPROF, "-q", "-metrics-file", path, "-interval", "100", *options],
        stderr=subprocess.PIPE, text=True))
    wait_until(path.exists)
    return collector


def test_node_exporter_always_reads_a_whole_file_whatever_processes_are_named(
        background, prometheus):
    path, name = prometheus.textfiles / FILE, b'a"b\\c\n\xff} 1'
    path.unlink(missing_ok=True)
    shutil.copy(shutil.which("yes"), name)
    background(subprocess.Popen([b"./" + name], stdout=subprocess.DEVNULL))
    collector = publish(background, path)
    prometheus.wait()
    updates(path, 3)
    for _ in range(60):
        scraped = get(prometheus.exporter, "/metrics")
        assert "node_textfile_scrape_error 0" in scraped and "powerprof_build_info" in scraped
    assert value(parse(scraped), "process_cpu_seconds_total", process=r'a"b\c\x0a\xff} 1') > 0
    collector.terminate()
    assert collector.wait() == 0
    assert os.listdir(path.parent) == [path.name] and path.stat().st_mode & 0o777 == 0o644


@pytest.mark.alone
def test_series_and_memory_stay_bounded_as_processes_come_and_go(background):
    collector = publish(background, FILE, "-metrics-processes", "2")

    def kilobytes_after(rounds):
        run(PLANT, "brief", rounds)
        names = {row["process"] for row in updates(FILE, 3) if "process" in row}
        assert len(names - {"(other)", "(unattributed)", "(baseline)"}) == 2
        status = Path(f"/proc/{collector.pid}/status").read_text()
        return int(re.search(r"RssAnon:\s*(\d+)", status)[1])

    # Keeping each of the 2000 threads would take twice as much.
    assert kilobytes_after(100) + 300 > kilobytes_after(500)


def test_it_wakes_once_an_update():
    powerprof("-metrics-file", FILE, "-d", 3.2, "-metrics-processes", 0, "-collect", "frequency")
    rows = parse(FILE.read_text())
    # The first update is after a second, and the next would be at 16.
    assert value(rows, "self_wakeups_total") <= 6
    assert os.listdir() == [FILE.name]


def test_a_meter_that_fails_has_no_series_and_then_goes_on():
    machine = Machine()
    machine.zone(":0", "package-0")
    steps = [put({energy(":0"): microjoules}) for microjoules in (
        10**9 + 2 * 10**6, "broken", 2 * 10**9, 2 * 10**9 + 3 * 10**6)]
    script = "".join(f"{step} await; await; cat {FILE} >{number};"
                     for number, step in enumerate(steps))
    Path("steps").write_text(
        f"{AWAIT} until [ -f {FILE} ]; do sleep 0.01; done; {script} kill $1")
    machine.powerprof("-metrics-file", FILE, "-interval", 100, before="sh steps $$ &")
    files = [parse(Path(str(number)).read_text()) for number in range(len(steps))]
    assert [[row["value"] for row in where(rows, name="energy_joules_total")]
            for rows in files] == [[2], [], [2], [5]]
    assert not where(files[-1], name="process_cpu_seconds_total")
    assert "no series of processes" in machine.stderr


def test_a_folder_that_goes_away_is_said_once_and_outlived(background):
    path = "folder" / FILE
    path.parent.mkdir()
    collector = publish(background, path)
    path.parent.rename("gone")
    assert "cannot write" in collector.stderr.readline()
    time.sleep(0.3)
    path.parent.mkdir()
    wait_until(path.exists)
    collector.terminate()
    assert (collector.wait(), collector.stderr.read()) == (0, "")


@pytest.mark.parametrize("arguments, status, words", [
    (["missing/m.prom"], 1, "cannot write missing/m.prom"),
    (["pipe"], 1, "no plain file"),
    (["m.prom", "-collect", "hotspots"], 2, "only for"),
    (["m.prom", "-interval", 5], 2, "100 ms"),
    (["m.prom", "-metrics-processes", 5000], 2, "0 to 1000"),
    (["m.prom", "-r", "result"], 2, "does not go with")])
def test_what_cannot_work_is_refused(arguments, status, words):
    os.mkfifo("pipe")
    refused = powerprof("-metrics-file", *arguments, check=False)
    assert refused.returncode == status and words in refused.stderr
    assert os.listdir() == ["pipe"] and Path("pipe").is_fifo()


def test_systemd_accepts_the_unit():
    verified = run("systemd-analyze", "verify", "--man=no",
                   PREFIX / "lib/systemd/system/powerprof-metrics.service")
    assert "powerprof" not in verified.stderr
