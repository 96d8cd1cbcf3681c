# SPDX-License-Identifier: GPL-2.0-only
"""As an ordinary user, under sudo and with file capabilities; and which plugins root trusts."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from machine import Machine, energy
from product import (PLANT, POWERPROF, PREFIX, SOURCE, on_a_quiet_machine, only, powerprof, report,
                     run, summary, wait_until)

NOBODY = 65534
AS_NOBODY = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
UNDER_SUDO = {"env": {**os.environ, "SUDO_UID": str(NOBODY), "SUDO_GID": str(NOBODY)}}


@pytest.fixture
def home(monkeypatch):
    """A folder of nobody's, with a copy of the programs: the checkout may be closed to them."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(PREFIX / "lib/powerprof", folder / "plugins")
        for program in (POWERPROF, PLANT):
            shutil.copy(program, folder)
        run("chmod", "-R", "a+rX", folder)
        os.chown(folder, NOBODY, NOBODY)
        monkeypatch.chdir(folder)
        yield folder


@pytest.mark.alone
@on_a_quiet_machine
def test_an_ordinary_user_gets_what_can_be_had_and_the_way_to_the_rest(home):
    os.chmod(".", 0o777)
    done = run(home / "powerprof", "-collect", "sleep", "--", "sh", "-c",
               f"{home}/plant sleeps app 100 1000; {home}/plant spin app 0 500",
               env={"POWERPROF_PLUGIN_PATH": str(home / "plugins")}, **AS_NOBODY)
    assert re.search(r"unavailable: .*run it with\s+sudo", done.stderr, re.DOTALL)
    figures = summary("r000")
    assert figures["app_cpu_s"] == pytest.approx(0.5, abs=0.05)
    assert 100 <= figures["app_thread_wakeups"] <= 115
    assert only(report("cpus", "r000"), cpu=0)["busy_s"] == pytest.approx(0.5, abs=0.1)
    assert figures["app_wakeups"] is None
    assert "sudo" in powerprof("-report", "wakeups").stderr


def test_under_sudo_the_app_and_the_result_are_the_users(home):
    done = powerprof("-collect", "sleep", "--", "sh", "-c",
                     "id -u; id -G; grep CapEff /proc/self/status; ./powerprof -command mark=mine",
                     extra_groups=[0], **UNDER_SUDO)
    assert done.stdout.split() == [str(NOBODY), str(NOBODY), "CapEff:", "0" * 16]
    assert [Path(name).stat().st_uid for name in ("r000", "r000/recording")] == [NOBODY, NOBODY]
    assert "mine" in run("./powerprof", "-report", "phases", **AS_NOBODY).stdout
    as_root = powerprof("-collect", "sleep", "-run-as", "root", "--", "id", "-u", **UNDER_SUDO)
    assert as_root.stdout == "0\n"


def test_a_link_where_the_result_goes_is_not_followed(home):
    os.mkdir("roots")
    os.symlink("roots", "result")
    done = powerprof("-collect", "sleep", "-r", "result/", "--", "true", check=False, **UNDER_SUDO)
    assert done.returncode == 125 and os.listdir("roots") == [] and Path("roots").stat().st_uid == 0


def test_file_capabilities_neither_load_the_users_plugins_nor_read_others_results(home):
    powerprof("-collect", "sleep", "-r", "roots", "--", "true")
    shutil.copy("plugins/procstat.so", "plugins/smuggled.so")
    run("setcap", "cap_bpf,cap_perfmon,cap_dac_read_search=ep", "powerprof")
    environment = {"POWERPROF_PLUGIN_PATH": str(home / "plugins")}
    sources = run("./powerprof", "-check", env=environment, **AS_NOBODY).stdout
    assert re.search("wake-bpf +usable", sources) and "smuggled" not in sources
    done = run(
        "./powerprof", "-collect", "sleep", "--", "grep", "CapEff", "/proc/self/status", **AS_NOBODY
    )
    assert done.stdout.split()[1] == "0" * 16 and summary("r000")["app_wakeups"] is not None
    denied = run("./powerprof", "-report", "summary", "-r", "roots", check=False, **AS_NOBODY)
    assert "Permission denied" in denied.stderr


@pytest.mark.parametrize("name", ["recording", "control", "binaries", "symbols", "symbols.$PPID"])
def test_links_that_the_app_plants_in_its_result_lead_nowhere(home, name):
    os.mkdir("roots")
    Path("roots/file").write_text("root's")
    aim = "roots" if name == "binaries" else "roots/file"
    done = powerprof("-collect", "hotspots", "-r", "result", "--", "sh", "-ec",
                     f"cp plant gone; ./gone spin app -1 50; rm gone; ln -sfn ../{aim} "
                     f"result/{name}; echo planted", check=False, **UNDER_SUDO)
    assert done.stdout.endswith("planted\n")
    assert os.listdir("roots") == ["file"] and Path("roots/file").read_text() == "root's"
    assert {Path(path).stat().st_uid for path in ("roots", "roots/file")} == {0}


@pytest.mark.parametrize("options", [("-collect", "hotspots"), ("-collect", "sleep", "-repeat", 2)])
def test_an_app_that_swaps_its_result_for_a_link_has_root_write_nothing_there(home, options):
    os.mkdir("roots")
    powerprof(*options, "-r", "result", "--", "sh", "-ec",
              "./plant spin app -1 20; [ -e moved ] || { mv result moved; ln -s roots result; }; "
              "ls roots >>seen", check=False, **UNDER_SUDO)
    assert os.listdir("roots") == [] and Path("seen").read_text() == ""


def test_a_result_that_the_app_deletes_is_put_back_with_the_users_rights(home):
    powerprof("-collect", "hotspots", "-r", "result", "--", "sh", "-c",
              "./plant spin app -1 1100; rm -r result", **UNDER_SUDO)
    figures = summary("result")
    assert figures["complete"] == 1 and 1 < figures["app_cpu_s"] < 1.3
    assert Path("result/recording").stat().st_uid == NOBODY

    run("sh", "-ec", "mkdir roots out; chown nobody out")
    done = powerprof("-q", "-collect", "sleep", "-r", "out/result", "--", "sh", "-c",
                     "rm -r out; ln -s roots out", check=False, **UNDER_SUDO)
    assert done.returncode == 125 and "is lost" in done.stderr and os.listdir("roots") == []


def test_a_result_that_the_app_closes_to_all_is_not_taken_for_deleted(home):
    done = run(home / "powerprof", "-q", "-collect", "sleep", "-r", "result", "--", "chmod", 0,
               "result", env={"POWERPROF_PLUGIN_PATH": str(home / "plugins")}, **AS_NOBODY)
    assert "is lost" not in done.stderr and summary("result")["complete"] == 1


@pytest.mark.parametrize("command", [
    "-collect sleep -repeat 2 -warmup 1 -- true", "-compare true true -repeat 2",
    "-import log.csv", "-collect hotspots -- ./plant spin app -1 20"])
def test_under_sudo_all_of_any_result_is_the_users_alone(home, command):
    Path("log.csv").write_text("time,W\n0,1\n1,1\n")
    powerprof("-r", "result", *command.split(), **UNDER_SUDO)
    if Path("result/recording").exists():
        powerprof("-import", "log.csv", "-r", "result", "-domain", "wall", "-time-offset", 0,
                  **UNDER_SUDO)
    for path in (Path("result"), *Path("result").rglob("*")):
        assert (path.stat().st_uid, path.stat().st_mode & 0o77) == (NOBODY, 0), path


@pytest.mark.parametrize("link, command", [
    ("out.prom", "-metrics-file out.prom -d 0.1"),
    ("result/symbols", "-finalize -r result"),
    ("result/recording.new", "-import log.csv -r result -time-offset 0"),
    ("new", "-import log.csv -r new"),
    ("new", "-collect sleep -repeat 2 -r new -- true")])
def test_root_writes_through_no_link_that_waits_for_a_file_of_its_own(home, link, command):
    shutil.copytree(SOURCE / "tests/results/all", "result", ignore=lambda *_: ["symbols"])
    Path("log.csv").write_text("time,W\n0,1\n1,1\n")
    os.mkdir("roots")
    os.symlink(home / ("roots" if link == "new" else "roots/file"), link)
    assert powerprof(*command.split(), check=False, **UNDER_SUDO).returncode in (0, 1, 125)
    assert os.listdir("roots") == []


def test_a_folder_that_another_user_planted_is_refused_and_a_shared_one_stays_shared():
    run("sh", "-ec", "mkdir -m 1777 shared empty; mkdir shared/result; chown nobody shared/result")
    done = powerprof("-collect", "sleep", "-r", "shared/result", "--", "true", check=False)
    assert done.returncode == 125 and "another user's" in done.stderr
    powerprof("-collect", "sleep", "-r", "shared/result", "--", "true", **UNDER_SUDO)
    assert Path("shared/result").stat().st_mode & 0o7777 == 0o700
    powerprof("-collect", "hotspots", "-r", "empty", "--", PLANT, "spin", "app", -1, 20)
    assert Path("empty").stat().st_mode & 0o7777 == 0o1777
    assert not any(path.stat().st_mode & 0o77 for path in Path("empty").rglob("*"))


def test_a_setuid_copy_refuses_to_run(home):
    os.chmod("powerprof", 0o4755)
    done = run("./powerprof", "-collect", "sleep", "--", "id", check=False, **AS_NOBODY)
    assert (done.returncode, done.stdout) == (125, "") and "setuid" in done.stderr


@pytest.fixture
def capable(home):
    """Runs a copy that has the manual's capabilities, as nobody; "closed" is root's alone."""
    os.mkdir("closed", 0o700)
    run("setcap", "cap_bpf,cap_perfmon,cap_dac_read_search=ep", "powerprof")
    return lambda *arguments, **options: run("./powerprof", *arguments, check=False, **options,
                                             **AS_NOBODY)


@pytest.mark.parametrize("command", [
    "-collect sleep -- closed/plant spin app -1 1",
    "-collect sleep -r closed/open/result -- true",
    "-collect sleep -r closed/result -- true",
    "-check -report-output closed/open/file",
    "-report summary -r closed/result",
    "-finalize -r closed/result",
    "-command status -r closed/result",
    "-report summary -r open -r closed/result",
    "-export csv -r closed/result -o out",
    "-export csv -r open -o closed/open/file",
    "-import closed/log.csv",
    "-import log.csv -r closed/open/result",
    "-budget wakeups<=+5% -r open -baseline closed/result",
    "-collect sleep -budget wakeups<=+5% -baseline closed/result -q -- true",
    "-collect sleep -repeat 2 -r closed/open/set -- true",
    "-collect sleep -repeat 2 -- closed/plant spin app -1 1",
    "-compare closed/plant true",
    "-metrics-file closed/open/file -d 0.1",
])
def test_file_capabilities_open_no_closed_folder(capable, command):
    shutil.copy("plant", "closed")
    shutil.copytree(SOURCE / "tests/results/all", "closed/result")
    shutil.copytree(SOURCE / "tests/results/all", "open")
    for log in ("log.csv", "closed/log.csv"):
        Path(log).write_text("time,W\n0,1\n1,1\n")
    run("mkdir", "-m", "777", "closed/open")
    done = capable(*command.split())
    assert done.returncode and not done.stdout
    assert re.search("Permission denied|that you can read", done.stderr)
    assert os.listdir("closed/open") == []


@pytest.mark.parametrize("verb", ["enable", "disable", "start", "complete"])
def test_file_capabilities_do_not_arm_a_boot(capable, verb):
    done = capable("-boot", verb)
    assert done.returncode == 1 and "needs root" in done.stderr


def test_file_capabilities_last_through_repeats_and_reach_no_app(capable):
    done = capable("-q", "-collect", "sleep", "-require", "wakeups", "-repeat", 2, "--",
                   "sh", "-ec", "grep ^Cap[PEA] /proc/self/status; ./powerprof -command mark")
    assert done.returncode == 0 and done.stdout.split()[1::2] == ["0" * 16] * 6, done.stderr
    assert summary("r000/run-002")["app_wakeups"] is not None


@pytest.mark.parametrize("action", ["-check", "-fetch", "-collect sleep -- true"])
def test_file_capabilities_ignore_the_users_ssh_and_lend_nothing_to_any(capable, home, action):
    Path("ssh").write_text("#!/bin/sh\n/bin/grep ^CapPrm /proc/$$/status /proc/$PPID/status >seen")
    os.chmod("ssh", 0o755)
    capable("-target-system", "ssh:stand-in", *action.split(),
            env={"PATH": str(home), "POWERPROF_SSH": ": >smuggled; false"})
    assert not Path("smuggled").exists()
    assert Path("seen").read_text().split()[1::2] == ["0" * 16] * 2


def test_file_capabilities_copy_no_binary_that_the_user_cannot_read(capable, background):
    run("install", "-m", "700", "plant", "secret")
    secret = background(subprocess.Popen(["./secret", "spin", "secret", "-1", "60000"]))
    collector = background(subprocess.Popen(
        ["./powerprof", "-q", "-collect", "hotspots", "-r", "result", "-target-pid",
         str(secret.pid)], **AS_NOBODY))
    wait_until(lambda: "secret" in powerprof("-report", "hotspots", check=False).stdout)
    os.remove("secret")
    secret.kill()
    assert collector.wait(20) == 0
    assert PLANT.read_bytes() not in [copy.read_bytes() for copy in Path().glob("result/*/*")]


def test_file_capabilities_read_a_meter_that_is_roots_also_when_it_comes_back(capable):
    machine = Machine()
    machine.zone(":0", "package-0")
    meter = energy(":0")
    script = (f"mount --bind sys /sys; chmod 400 {meter}; mkfifo -m 666 go;"
              "setpriv --reuid nobody --regid nogroup --clear-groups ./powerprof "
              "-collect frequency -r result -- cat go & exec 3>go;"
              f"rm {meter}; (umask 277; echo {10**9 + 5000} >{meter}); exec 3>&-; wait")
    run("unshare", "-m", "sh", "-ec", script)
    assert machine.joules() == {"package-0": 0.005}


def build_plugin(*flags):
    """Outside the tree, with nothing but the installed files."""
    os.makedirs("plugins", exist_ok=True)
    shutil.copy(SOURCE / "docs/example-plugin.c", "forks.c")
    cflags = run("pkg-config", "--cflags", "powerprof",
                 env={"PKG_CONFIG_PATH": str(PREFIX / "lib/pkgconfig")}).stdout.split()
    run("cc", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", *cflags, *flags, "forks.c",
        "-o", "plugins/forks.so")
    run("chmod", "-R", "go-w", "plugins")
    return {"env": {**os.environ, "POWERPROF_PLUGIN_PATH": f"/nowhere:{Path.cwd()}/plugins"}}


def source_named(name, with_plugin):
    return only(
        json.loads(powerprof("-check", "-format", "json", **with_plugin).stdout), source=name
    )


@pytest.mark.alone
@on_a_quiet_machine
def test_a_plugin_built_outside_the_tree_shows_its_counter():
    powerprof("-collect", "sleep", "-require", "forks", "--", PLANT, "brief", 50, **build_plugin())
    # Each round makes a thread, a child, and a child with a thread.
    assert 200 <= only(report("counters", "r000"), name="forks", source="forks")["total"] <= 210
    assert report("timeline", "r000")[0]["forks_tasks_per_s"] > 0


def test_a_plugin_of_another_abi_is_refused_and_the_rest_go_on():
    header = (PREFIX / "include/powerprof/plugin.h").read_text()
    Path("other.h").write_text(
        re.sub(r"define PP_PLUGIN_ABI \d+", "define PP_PLUGIN_ABI 99", header)
    )
    with_plugin = build_plugin("-include", "other.h")
    Path("plugins/junk.so").write_text("not a library")
    assert "ABI 99" in source_named("forks", with_plugin)["reason"]
    assert source_named("junk", with_plugin)["state"] == "unavailable"
    powerprof("-collect", "sleep", "-require", "wakeups", "--", "true", **with_plugin)
    done = powerprof(
        "-collect", "sleep", "-plugin", "forks", "--", "true", check=False, **with_plugin
    )
    assert done.returncode == 125 and "ABI 99" in done.stderr


@pytest.mark.parametrize("opening", ["chmod 1777 plugins", "chmod o+w plugins/forks.so",
                                     "chown nobody plugins", "chmod 777 ."])
def test_root_loads_no_plugin_that_another_user_could_replace(opening):
    with_plugin = build_plugin()
    assert source_named("forks", with_plugin)["state"] == "usable"
    run(*opening.split())
    assert "another user can write" in source_named("forks", with_plugin)["reason"]
