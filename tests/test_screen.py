# SPDX-License-Identifier: GPL-2.0-only
"""The screen, by pressing keys in tmux and comparing what it shows with -report."""

import os
import re
import shutil
import signal
import sys
import tempfile
import unicodedata
from pathlib import Path

import pytest

from planted_code import build, line as line_of
from product import (PLANT, POWERPROF, PREFIX, SOURCE, SYNTHESIZE, only, powerprof, report, run,
                     start, summary, wait_until)
from rig import Key
from terminal import Terminal


@pytest.fixture
def terminal(in_own_folder):
    opened = Terminal()
    yield opened
    opened.close()


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    path = tmp_path_factory.mktemp("screen") / "r"
    # With this length no rate ends in a 5, which the order of a sum could round either way.
    run(SYNTHESIZE, path, 8, 57, 100_000)
    return path


@pytest.fixture
def viewer(terminal, result):
    terminal.start("-view", result)
    terminal.wait_for("all 57 s")
    return terminal


def shows_report(terminal, name, result, *options, rows=5):
    """Waits until the report's heading and first rows are on the screen, in order."""
    lines = powerprof("-report", name, "-r", result, *options).stdout.splitlines()[:rows + 1]
    assert len(lines) > 1
    terminal.wait_for(
        r".*\n.".join(
            r"[ ▾▴]+".join(map(re.escape, line.split())).join((" *", "")) for line in lines
        )
    )


def exported(terminal):
    terminal.press("e")
    return Path(terminal.wait_for(r"Wrote \d+ rows to (\S+)")[1]).read_text()


def csv_report(name, result, *options):
    return powerprof("-report", name, "-r", result, "-format", "csv", *options).stdout


def assert_restored(terminal):
    terminal.type("stty -a | grep -o -e ' icanon' -e ' echo ' | tr -d '\\n'; echo done\n")
    terminal.wait_for("^ icanon echo done")
    flags = ("alternate_on", "cursor_flag", "mouse_any_flag")
    assert [terminal.variable(flag) for flag in flags] == ["0", "1", "0"]


def test_overview_has_the_summarys_figures(viewer, result):
    figures = summary(result)
    viewer.wait_for(rf"Power  {figures['average_w']:.2f} W  {figures['energy_j']:.1f} J")
    viewer.wait_for(rf"Wake-ups  {figures['wakeups_per_s']:.1f} a second")
    viewer.wait_for(rf"Idle  {100 - figures['busy_percent']:.1f}%")
    top = report("wakeups", result, "-group-by", "thread,cause")[0]
    viewer.wait_for(rf"{top['thread']} +sleep.* {top['per_second']:.1f}$")
    assert exported(viewer) == csv_report("summary", result)


def test_enter_drills_from_cause_to_process_to_thread(viewer, result):
    cause = ("-filter", "kind=irq")
    viewer.press("2")
    shows_report(viewer, "wakeups", result, "-group-by", "kind,cause")
    viewer.press("Down", "Enter")
    shows_report(viewer, "wakeups", result, *cause, "-group-by", "process,pid")
    viewer.type("/service-15\n")
    viewer.wait_for(r"\b3 rows")
    viewer.press("Enter")
    shows_report(viewer, "wakeups", result, *cause, "-filter", "process=service-15",
                 "-group-by", "thread,tid")
    viewer.wait_for(r"wakeups › irq eth0 \(irq 30\) › service-15 1015")
    viewer.press("BSpace", "BSpace")
    shows_report(viewer, "wakeups", result, "-group-by", "kind,cause")


def test_sorting_by_key_and_by_mouse(viewer, result):
    viewer.resize(120, 30)
    viewer.wait_for(r"^.{100,}q Quit")
    viewer.click("Processes")
    shows_report(viewer, "processes", result)
    viewer.click("thread_wakeups")
    shows_report(viewer, "processes", result, "-sort-desc", "thread_wakeups")
    viewer.press("r")
    shows_report(viewer, "processes", result, "-sort-asc", "thread_wakeups")
    viewer.press("<", "<")
    shows_report(viewer, "processes", result, "-sort-desc", "cpu_s")
    assert exported(viewer) == csv_report("processes", result, "-sort-desc", "cpu_s")
    viewer.click("Quit")
    viewer.wait_for("status=0")


def test_every_report_opens_as_a_table(viewer, result):
    listing = powerprof("-report", "?", "-r", result, check=False).stderr
    names = re.findall(r"^  (\S+)", listing, re.MULTILINE)
    assert "phases" in names
    viewer.resize(200, 60)
    viewer.press("6")
    for name in names:
        viewer.press("Enter", "g")
        viewer.wait_for(rf"^ {name}  .* \d+ rows?$")
        options = ("-interval", 50) if name == "timeline" else ()
        if name == "advice":
            # Its paragraphs are cut short here, and whole in their own view.
            viewer.wait_for(f" {len(report(name, result))} rows$")
        elif report(name, result):
            shows_report(viewer, name, result, *options)
        else:
            viewer.wait_for("No rows")
        viewer.press("BSpace", "Down")


@pytest.mark.parametrize("zooms", [0, 9])
def test_a_selection_filters_the_other_views(viewer, result, zooms):
    viewer.resize(120, 30)
    viewer.press("5", *["+"] * zooms, "Enter", *["Right"] * 20, "Enter")
    selected = viewer.wait_for(r"selected (\S+) s")[1]
    viewer.press("2")
    shows_report(viewer, "wakeups", result, "-group-by", "kind,cause", "-time-filter", selected)
    viewer.press("4")
    shows_report(viewer, "processes", result, "-time-filter", selected)
    viewer.press("Escape")
    viewer.wait_for("all 57 s")
    shows_report(viewer, "processes", result)


def test_marks_phases_and_dragging(viewer, result):
    phase = only(report("phases", result), phase="mark 1")
    viewer.press("5")
    viewer.wait_for("▼mark 1 .*▼mark 2 .*▼mark 3")
    viewer.press("Home", "]", "p", "1")
    viewer.wait_for(rf"selected {phase['time_s']:g}:{phase['time_s'] + phase['seconds']:g} s")
    viewer.wait_for(rf" {phase['joules']:.1f} J")
    viewer.press("5")
    viewer.mouse(8, 5)
    viewer.mouse(78, 5, release=True)
    viewer.wait_for("selected 0:57 s")


def test_zooming_in_reads_finer_detail(viewer):
    viewer.press("5", *["+"] * 12)
    viewer.wait_for(r"0\.000196 s a column")
    # At this scale, one CPU is busy in some columns and deep asleep in others.
    viewer.wait(lambda _: any(";167m" in line and ";25m" in line and "deepest" not in line
                              for line in viewer.text("-e").splitlines()))


def test_256_cpus(terminal):
    run(SYNTHESIZE, "wide", 256, 2, 50_000)
    terminal.start("-view", "wide")
    terminal.wait_for("all 2 s")
    terminal.press("3")
    terminal.wait_for(r"package 0(?s:.*)package 1(?s:.*) 240( ▆+){16}$")
    terminal.press("g", "End", "Up")
    last = only(report("cpus", "wide"), cpu=254)
    terminal.wait_for(rf"package 1  cluster 15(?s:.*) 254 +{last['busy_percent']:.2f} ")


def test_sizes(viewer):
    for width, height in ((200, 60), (60, 15), (80, 24)):
        viewer.resize(width, height)
        for key in "123456":
            viewer.press(key)
        viewer.wait(lambda text: len(text.splitlines()[-1]) == width - 1 and "summary" in text)
        viewer.resize(30, 8)
        viewer.wait_for("Too small: 30x8")


def test_serial_console(terminal, result):
    terminal.tmux("pipe-pane", f"cat >{Path.cwd()}/bytes")
    terminal.start("-view", result, before="TERM=vt100 LC_ALL=C")
    terminal.wait_for(r"all 57 s(?s:.*)####")
    terminal.press("3")
    terminal.wait_for(r" 7 .* #+\*+-+\.+$")
    terminal.press("5")
    terminal.wait_for(r"\|mark 1")
    terminal.press("q")
    wait_until(lambda: b"status=0" in Path("bytes").read_bytes())
    assert Path("bytes").read_bytes().isascii()


def test_no_color(terminal, result):
    terminal.start("-view", result, before="NO_COLOR=1")
    terminal.wait_for("all 57 s")
    codes = {code for codes in re.findall(r"\x1b\[([\d;]*)m", terminal.text("-e"))
             for code in codes.split(";")}
    assert codes <= {"0", "1", "4", "7", "39", "49"}


def test_names_stay_text_and_align(terminal):
    names = ["日本語", "\x1b]0;x\x07\x1b[2J", "plain"]
    powerprof("-q", "-collect", "sleep", "-r", "r", "--", "sh", "-c",
              'for name; do "$0" sleeps "$name" 20 1000; done', PLANT, *names)
    terminal.resize(120, 60)
    terminal.start("-view", "r")
    terminal.wait_for("all ")
    terminal.press("4")
    pids = [only(report("processes", "r"), process=name)["pid"] for name in names]
    shown = ["日本語", r"\x1b]0;x\x07\x1b[2J", "plain"]
    starts = [terminal.wait_for(rf"^ {re.escape(name)} +{pid}")[0]
              for name, pid in zip(shown, pids)]
    assert len({sum(1 + (unicodedata.east_asian_width(letter) == "W") for letter in text)
                for text in starts}) == 1
    assert terminal.variable("pane_title") != "x"


@pytest.mark.parametrize("ending, status", [("q", 0), ("C-c", 0), (signal.SIGSEGV, 139)])
@pytest.mark.parametrize("live", [False, True])
def test_terminal_is_restored(terminal, result, live, ending, status):
    terminal.start(*(["-live"] if live else ["-view", result]), before="ulimit -c 0;")
    terminal.wait_for("Top wake-ups")
    if isinstance(ending, str):
        terminal.press(ending)
    else:
        os.kill(terminal.pid(), ending)
    terminal.wait_for(f"status={status}")
    assert_restored(terminal)
    assert not list(Path().iterdir())


@pytest.mark.parametrize("collection", [[], ["-collect", "sleep", "--", "sleep", "600"]])
def test_ctrl_z_and_fg(terminal, collection):
    terminal.start("-live", *collection)
    terminal.wait_for("Top wake-ups")
    terminal.press("C-z")
    terminal.wait_for("Stopped")
    assert_restored(terminal)
    terminal.command("fg")
    terminal.wait_for("Top wake-ups")
    terminal.press("?")
    terminal.wait_for("choose a view")
    terminal.press("C-c")
    terminal.wait(lambda text: "Quit" not in text)
    assert_restored(terminal)


def test_a_paused_collection(terminal):
    terminal.start("-collect", "sleep", "-live", "-start-paused", "-r", "r")
    terminal.wait_for("PAUSED(?s:.*)Nothing is measured while paused")
    powerprof("-command", "resume", "-r", "r")
    terminal.wait_for(r"RECORDING(?s:.*)Wake-ups  \d")


@pytest.mark.parametrize("live", [False, True])
def test_it_ends_with_its_terminal(result, live):
    terminal = Terminal()
    terminal.start(*(["-live"] if live else ["-view", result]), before="trap '' HUP;")
    terminal.wait_for("Top wake-ups")
    status = Path(f"/proc/{terminal.pid()}/cmdline")
    terminal.close()
    wait_until(lambda: not run("cat", status, check=False).stdout)


def test_without_a_terminal(result):
    for arguments, instead in ((["-live"], "-collect"), (["-view", result], "-report"),
                               (["-collect", "sleep", "-live", "--", "touch", "ran"], "-collect")):
        done = powerprof(*arguments, check=False)
        assert done.returncode == (125 if "--" in arguments else 1)
        assert f"needs a terminal; use {instead}" in done.stderr
    assert not list(Path().iterdir())


def test_bad_terminal_type_or_result(terminal, result):
    terminal.start("-view", result, before="TERM=dumb")
    terminal.wait_for("cannot move its cursor(?s:.*)status=1")
    terminal.start("-view", ".")
    terminal.wait_for("not a result(?s:.*)status=1")


def test_a_cut_off_result_says_so(terminal, result):
    shutil.copytree(result, "cut")
    os.truncate("cut/recording", Path("cut/recording").stat().st_size // 2)
    terminal.start("-view", "cut")
    terminal.wait_for(rf"all {summary('cut')['duration_s']:g} s(?s:.*)This result was cut off")
    assert exported(terminal) == csv_report("summary", "cut")


def test_collecting_live(terminal):
    terminal.resize(120, 30)
    terminal.start("-collect", "sleep", "-live", "-r", "r", "--", "sh", "-c",
                   f"echo from the app; exec {PLANT} sleeps ticker 100000 2000")
    terminal.wait_for("RECORDING")
    terminal.press("m", "4")
    terminal.wait_for(r"all [2-5] s|last 5 s")
    terminal.press("Space")
    frozen = terminal.wait_for(r"(\S+:\S+) s +FROZEN")[1]
    terminal.type("/ticker\n")
    row = terminal.wait_for(r"\b1 row\n.*\n(.*)")[1].split()
    wait_until(lambda: summary("r")["duration_s"] > float(frozen.split(":")[1]) + 1)
    assert frozen in terminal.text()
    terminal.press("q")
    terminal.wait_for("status=0")
    stored = only(report("processes", "r", "-time-filter", frozen), process="ticker")
    assert row[:5] == ["ticker", str(stored["pid"]), f"{stored['cpu_s']:.4f}",
                       str(stored["wakeups"]), str(stored["thread_wakeups"])]
    assert [phase["phase"] for phase in report("phases", "r")] == ["(start)", "mark 1"]
    assert Path("r/app-output.txt").read_text() == "from the app\n"


def test_the_apps_end_closes_the_screen(terminal):
    terminal.start("-collect", "sleep", "-live", "--", "sh", "-c", "sleep 0.5; exit 7")
    terminal.wait_for("powerprof -report(?s:.*)status=7")


def test_following_a_result(terminal, background):
    collector = background(start("r", "-collect", "sleep"))
    terminal.start("-view", "r")
    first = terminal.wait_for(r"(all \S+ s) +FOLLOWING")[1]
    terminal.press("m")
    terminal.wait(lambda text: first not in text and "Set a mark" in text)
    powerprof("-command", "stop", "-r", "r")
    collector.wait()
    terminal.wait(lambda text: "FOLLOWING" not in text)
    terminal.press("2")
    assert sorted(exported(terminal).splitlines()) == sorted(
        csv_report("wakeups", "r", "-group-by", "kind,cause").splitlines())
    assert len(report("phases", "r")) == 2


def test_live_without_privilege(terminal):
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        terminal.start("-live", before=f"cd {folder}; setpriv --reuid 65534 --clear-groups")
        terminal.wait_for(r"Idle  \d+\.\d%(?s:.*)sudo")
        terminal.press("2")
        terminal.wait_for("No rows(?s:.*)sudo")


def test_memory_is_constant_in_a_fork_storm(terminal):
    terminal.start("-live")
    terminal.wait_for("Top wake-ups")
    status = Path(f"/proc/{terminal.pid()}/status")

    def peak_after_storm():
        # At a set pace, as each of the last seconds is kept however crowded it is.
        run(sys.executable, "-S", "-c", "import _thread, os, time\nfor _ in range(200):\n"
            "  end = time.monotonic() + 0.1\n"
            "  for _ in range(30): os.fork() or os._exit(0); os.wait()\n"
            "  for _ in range(300): _thread.start_new_thread(int, ())\n"
            "  time.sleep(max(end - time.monotonic(), 0))\n"
            # Python can crash if it tidies up while a thread starts.
            "os._exit(0)")
        return int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0])

    first_kib, second_kib = peak_after_storm(), peak_after_storm()
    # A thread that was never freed would take over 150 bytes.
    assert (second_kib - first_kib) * 1024 < 100 * 200 * 330, (first_kib, second_kib)
    terminal.press("4")
    terminal.wait_for("python")


def test_live_on_the_board(terminal):
    terminal.command(f"(cd {SOURCE}/tests; {sys.executable} -B -m rig shell --path {PREFIX}/bin "
                     f"--share {Path.cwd()} --board fabric_mw=50000); echo off=$?")
    terminal.wait_for("# $|#$", 180)
    terminal.command(f"(sleep 4; cat /proc/simboard >a; sleep 2; cat /proc/simboard >b; >saved) &"
                     f" {POWERPROF} -live")
    wait_until(Path("saved").exists, 60)
    key = Key.parse(Path("b").read_text()) - Key.parse(Path("a").read_text())
    assert min(key["cpu0.reads"], key["cpu1.reads"]) == 0
    watts = float(terminal.wait_for(r"package-0 +(\S+) W")[1])
    assert watts == pytest.approx(key["package.uj"] / key["time.ns"] * 1000, rel=0.25)
    terminal.press("3")
    terminal.wait_for(r"achieved .* C6 \d(?s:.*)requested +MHz +achieved +MHz"
                      r"(?s:.*) 1 .*▆ +3200 .*▆ +3\d\d\d ")
    terminal.press("q")
    terminal.wait(lambda text: "Quit" not in text)
    terminal.type("exit\n")
    terminal.wait_for("off=0")


def test_code_view_opens_source_assembly_callers_and_the_tree(terminal):
    powerprof("-collect", "hotspots", "-r", "result", "--", build(), "split", 300)
    # Wide enough for the tree under a sample in the kernel.
    terminal.resize(200, 40)
    terminal.start("-view", "result")
    terminal.wait_for("Code")
    terminal.press("7")
    shows_report(terminal, "hotspots", "result", rows=3)
    terminal.press("Enter")
    shows_report(terminal, "source", "result", "-source-object", "function=sixty", rows=2)
    terminal.press("a")
    shows_report(terminal, "assembly", "result", "-source-object", "function=sixty")
    terminal.press("BSpace", "c")
    terminal.wait_for(r"caller.*\n.*split")
    terminal.press("t")
    shows_report(terminal, "top-down", "result", rows=3)


@pytest.mark.alone
def test_wakeups_view_drills_down_to_the_line(terminal):
    powerprof("-collect", "sleep", "-knob", "enable-stack-collection=true", "-r", "result", "--",
              build(), "sleeps", 30)
    terminal.resize(140, 40)
    terminal.start("-view", "result")
    terminal.wait_for("Code")
    terminal.press("2")
    for text in ("sleep or timeout", "lines", "lines"):
        terminal.type(f"/{text}\n")
        terminal.press("Enter")
    terminal.wait_for(line_of("naps"))
