# SPDX-License-Identifier: GPL-2.0-only
"""-repeat, -warmup and -compare."""

import csv
import json
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from pytest import approx

from machine import Machine, energy
from product import (PLANT, POWERPROF, on_a_quiet_machine, only, powerprof, report, run,
                     summary, wait_until)

NOBODY = 65534
# Nothing is traced, which starts sooner.
QUICK = ("-collect", "frequency")


def naps(count):
    return f"{PLANT} sleeps napper {count} 200"


def compare(*arguments, **options):
    return json.loads(powerprof("-compare", *arguments, "-format", "json", **options).stdout)


def test_repeats_are_a_set_without_the_warm_up():
    script = f"echo >>count; {PLANT} sleeps napper $((100 * $(wc -l <count))) 100; echo ran"
    done = powerprof("-collect", "sleep", "-repeat", 3, "-warmup", 1, "--", "sh", "-c",
                     f"{script}; {POWERPROF} -command mark=late")
    assert done.stdout == "ran\n" * 4 and "3 runs" in done.stderr
    assert sorted(os.listdir("r000")) == ["run-001", "run-002", "run-003", "runs", "warmup-001"]
    assert only(report("processes", "r000"), process="napper")["thread_wakeups"] == approx(
        300, abs=10)
    assert only(report("summary", "r000"), metric="app_thread_wakeups")["stddev"] == approx(
        100, abs=10)
    assert report("phases", "r000")[-1]["phase"] == "late"


def test_a_comparison_interleaves_at_random_and_finds_the_planted_change():
    rows = compare(f"echo A >>order; echo noise; {naps(50)}", f"echo B >>order; {naps(10)}",
                   "-repeat", 24, *QUICK)
    order = Path("order").read_text().split()
    assert {tuple(order[i:i + 2]) for i in range(0, 48, 2)} == {("A", "B"), ("B", "A")}
    change = only(rows, metric="app_thread_wakeups")
    assert (change["verdict"], change["runs"]) == ("better", 24)
    assert change["diff_low"] < change["diff"] == approx(-40, abs=2)
    joules = only(rows, metric="energy_j")
    assert joules["diff"] is joules["verdict"] is None and "not measured" in joules["note"]
    assert only(report("summary", "r000"), metric="app_thread_wakeups")["value_diff"] == approx(
        change["diff"])


def test_text_csv_and_a_budget_on_b():
    done = powerprof("-compare", naps(10), naps(100), "-repeat", 3, "-budget",
                     "app_thread_wakeups<=+50%", check=False)
    assert done.returncode == 3 and "napper" in done.stderr and "95% confidence" in done.stdout
    assert [text.split()[-1] for text in done.stdout.splitlines() if "Thread" in text][2] == "worse"
    powerprof("-compare", naps(10), naps(100), "-repeat", 1, *QUICK, "-format", "csv", "-o", "out")
    rows = csv.DictReader(Path("out").read_text().splitlines())
    assert only(list(rows), metric="app_thread_wakeups")["verdict"] == "inconclusive"


@on_a_quiet_machine
def test_runs_too_short_for_the_meter_are_called_so():
    machine = Machine()
    machine.zone(":0", "package-0")
    spend = f"read now <{energy(':0')}; echo $((now + 5000)) 1<>{energy(':0')}"

    def note(*commands):
        done = machine.powerprof("-compare", *commands, "-repeat", 2, "-format", "json")
        return only(json.loads(done.stdout), metric="energy_j")["note"]

    assert "too short for the meter" in note(spend, f"{spend}; sleep 0.1")
    assert note(f"{spend}; sleep 0.1", f"{spend}; sleep 0.1") is None


def test_a_failure_stops_it_and_is_named():
    done = powerprof("-compare", "true", "echo >>count; test $(wc -l <count) -lt 3 || exit 9",
                     *QUICK, check=False)
    assert done.returncode == 9 and "run 3 of 10, B" in done.stderr
    assert "2 runs of each" in done.stdout
    missing = powerprof("-collect", "sleep", "-repeat", 2, "--", "./absent", check=False)
    no_meter = powerprof("-compare", "touch ran", "touch ran", "-subtract-idle", check=False)
    assert missing.returncode == 127 and no_meter.returncode and "energy" in no_meter.stderr
    assert sorted(os.listdir()) == ["count", "r000"]
    assert "in quotes" in powerprof("-compare", "sleep", 1, "sleep", 2, check=False).stderr
    assert "needs ./" in powerprof("-compare", "absent", "absent", check=False).stderr


@pytest.mark.parametrize("send, number", [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_an_interruption_keeps_the_finished_rounds(background, send, number):
    slow = "echo >>count; test $(wc -l <count) -lt 3 || sh -c 'echo $$ >pid; exec sleep 60'; true"
    process = background(subprocess.Popen(
        [POWERPROF, "-compare", "true", slow, *QUICK, "-format", "json"], text=True,
        stdout=subprocess.PIPE, start_new_session=True))
    wait_until(lambda: Path("pid").exists() and Path("pid").read_text())
    send(process.pid, number)
    rows = json.loads(process.communicate(timeout=20)[0])
    assert process.returncode == 128 + number and rows[0]["runs"] == 2
    assert summary("r000/B")["complete"] == 0
    assert not Path("/proc", Path("pid").read_text().strip()).exists()


def test_a_duration_ends_what_the_commands_started_and_nothing_else():
    daemon = "sh -c 'echo $$ >>pids; exec sleep 60'"
    run("sh", "-c", 'sleep 60 >/dev/null 2>&1 & echo $! >bystander; exec "$@"', "sh", POWERPROF,
        "-compare", daemon, f"cd .; {daemon}; true", "-d", 0.3, "-repeat", 2, *QUICK, timeout=30)
    bystander = int(Path("bystander").read_text())
    state = Path(f"/proc/{bystander}/stat").read_text().split()[2]
    os.kill(bystander, signal.SIGKILL)
    pids = Path("pids").read_text().split()
    assert state == "S" and pids and not any(Path("/proc", pid).exists() for pid in pids)


@pytest.mark.parametrize("arguments", [
    "-compare true", "-compare true -repeat 3", "-compare true true -repeat 10001",
    "-collect sleep -repeat 0 -- true", "-collect sleep -repeat 2", "-report summary -repeat 2"])
def test_usage(arguments):
    assert powerprof(*arguments.split(), check=False).returncode == 2 and os.listdir() == []


def test_every_run_has_the_privilege_and_the_user_has_the_set():
    as_nobody = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
    sudo = {**os.environ, "SUDO_UID": str(NOBODY), "SUDO_GID": str(NOBODY)}
    with tempfile.TemporaryDirectory() as home:
        os.chown(home, NOBODY, NOBODY)
        program = shutil.copy(POWERPROF, home)
        run("setcap", "cap_bpf,cap_perfmon,cap_dac_read_search=ep", program)
        run(program, "-collect", "sleep", "-repeat", 2, "-budget", "app_wakeups<=1e6", "--", "true",
            cwd=home, **as_nobody)
        powerprof("-compare", "id -u >>ids", "id -u >>ids", "-repeat", 1, cwd=home, env=sudo)
        assert Path(home, "ids").read_text().split() == [str(NOBODY)] * 2
        assert {path.stat().st_uid for path in Path(home).glob("r*/**/*")} == {NOBODY}
        assert {path.stat().st_mode & 0o777 for path in Path(home).glob("r*/**")} == {0o700}

        powerprof("-collect", "sleep", "-r", "roots", "--", "true", cwd=home)
        os.chmod(f"{home}/roots", 0o755)
        done = run(program, "-collect", "sleep", "-repeat", 1, "-baseline", "roots", "-budget",
                   "wakeups<=+1e6", "--", "true", cwd=home, check=False, **as_nobody)
        assert done.returncode == 3 and "Permission denied" in done.stderr
