# SPDX-License-Identifier: GPL-2.0-only
"""Traces that are written here, so that every figure of theirs is known; and round trips."""

import gzip
import random
import signal
import subprocess
import zlib
from pathlib import Path

import pytest
from pytest import approx

from peers import mount_tracefs_privately
from planted_run import PlantedRun
from product import POWERPROF, only, powerprof, report, run, summary, total, wait_until, where
from traces import (EXIT, Recording, android_packets, deflated, idle, idle_page, line, perf_pipe,
                    proto, switch)

IDLE, APP, OTHER = ("swapper/0", 0), ("app", 100), ("other", 200)


def imported(*content, result="result"):
    """Returns the summary's text, in one line."""
    Path("trace").write_bytes(b"".join(
        part.encode() if isinstance(part, str) else part for part in content))
    return " ".join(powerprof("-import", "trace", "-r", result).stdout.split())


def refusal(content):
    Path("trace").write_bytes(content.encode() if isinstance(content, str) else content)
    done = powerprof("-import", "trace", "-r", "result", check=False)
    assert (done.returncode, done.stdout) == (1, "") and not Path("result").exists()
    return done.stderr


def seconds_by_state(cpu=0, result="result"):
    return {row["state"]: round(row["seconds"], 6)
            for row in where(report("cstates", result), cpu=cpu) if row["seconds"] > 1e-7}


def waking(seconds, cpu, woken, *task_and_flags):
    return line(seconds, cpu, "sched_waking: comm=%s pid=%d prio=120 target_cpu=000" % woken,
                *task_and_flags)


def causes(result="result"):
    return {(row["kind"], row["cause"], row["thread"]): row["count"]
            for row in report("wakeups", result, "-group-by", "kind,cause,thread")}


def atrace_z(text):
    """The comments are there so that the packed bytes have line ends of every kind."""
    chance = random.Random(1)
    noise = "".join(f"# {chance.randbytes(500).hex()}\n" for _ in range(400))
    packed = zlib.compress(("# tracer: nop\n" + noise + text).encode())
    assert b"\r\n" in packed
    return b"capturing trace... done\nTRACE:\n" + packed


NAP = idle(1, 0, 1) + idle(1.25, 0) + idle(1.5, 0, 2) + idle(2, 0)


@pytest.mark.parametrize("change", [
    lambda text: text.replace("\n", "\r\r\n"),
    lambda text: "\ufeffcapturing trace... done\nTRACE:\n# tracer: nop\n" + text + "\n\n",
    lambda text: text.replace(str(EXIT), "-1"),
    lambda text: text.replace(" d..2", ""),
    lambda text: text.replace(" [", " (-------) ["),
    lambda text: text.replace("<idle>", "a [9] (1)-2 x"),
    lambda text: "".join(reversed(text.splitlines(keepends=True))),
    lambda text: text.replace("   1.", "   0.").replace("   2.", "   1."),
    lambda text: text.replace("000: ", ": "),
    lambda text: text.replace("cpu_id=0\n", "cpu_id=0\n => do_idle\n"),
    lambda text: gzip.compress(text.encode()),
    lambda text: atrace_z(text), lambda text: gzip.compress(atrace_z(text)),
    lambda text: atrace_z(text).replace(b"\n", b"\r\n"),
    lambda text: atrace_z(text).replace(b"\n", b"\r\r\n"),
    lambda text: "<!DOCTYPE html>\n<script>" + "x" * 3_000_000 + "</script>\n"
                 + idle(9, 0, 1) + f'<script class="trace-data" type="text">\n{text}  </script>\n',
], ids=["CRLF", "adb", "-1", "no flags", "tgid", "odd name", "unsorted", "from 0", "ms", "stacks",
        "gzip", "atrace -z", "that in gzip", "that from a terminal", "and on Windows", "page"])
def test_every_form_of_text_gives_the_same(change):
    assert "Note The file has no sched:sched_switch" in imported(change(NAP))
    assert seconds_by_state() == {"(busy)": 0.25, "state1": 0.25, "state2": 0.5}
    assert summary("result").items() >= {"wakeups": 2, "complete": 1}.items()


def test_standard_input_is_read():
    powerprof("-import", "-", "-r", "result", input=NAP)
    assert summary("result")["wakeups"] == 2


@pytest.mark.parametrize("words, count", [("[LOST 12 EVENTS]", 12), ("[12 EVENTS DROPPED]", 12),
                                          ("[EVENTS DROPPED]", 1)])
def test_time_across_a_loss_is_unknown(words, count):
    assert f"At least {count} events were lost" in imported(
        idle(1, 0, 1), idle(1, 1, 1), idle(2, 0), idle(2.5, 0, 1), f"CPU:0 {words}\n", idle(4, 0),
        idle(4.5, 0, 1), idle(5, 1))
    assert seconds_by_state(0) == {"state1": 1.5, "(busy)": 1, "(unknown)": 1.5}
    assert seconds_by_state(1) == {"state1": 4}
    assert summary("result").items() >= {"wakeups": 2, "lost_records": count}.items()


def test_unpaired_events_are_counted_and_add_no_time():
    said = imported(idle(1, 0), idle(2, 0, 1), idle(3, 0, 2), idle(4, 0), idle(5, 0))
    assert "1 unpaired idle exit is left out" in said and "2 idle or switch events are" in said
    assert seconds_by_state() == {"(busy)": 2, "state2": 1, "(unknown)": 1}
    assert summary("result")["wakeups"] == 1


def test_sleeps_within_one_microsecond_all_count():
    imported(idle(1, 0, 1), idle(1, 0), idle(1, 0, 2), idle(2, 0))
    assert total(report("cstates", "result"), "entries") == summary("result")["wakeups"] == 2
    assert seconds_by_state() == {"state2": 1}


def test_a_driver_that_falls_back_on_the_default_idle_sleeps_once():
    assert "unpaired" not in imported(idle(1, 0, 3), idle(1.000002, 0, 1), idle(2, 0), idle(2, 0))
    assert seconds_by_state() == {"state3": 1}


def test_state_0_is_polling_only_on_x86():
    sleep = idle(1, 0, 0) + idle(2, 0)
    imported(sleep, result="arm")
    imported(sleep, line(2, 0, "local_timer_entry: vector=236"), result="x86")
    assert (seconds_by_state(0, "arm"), summary("arm")["wakeups"]) == ({"state0": 1}, 1)
    assert (seconds_by_state(0, "x86"), summary("x86")["wakeups"]) == ({"POLL": 1}, 0)


def test_without_idle_events_there_is_task_time_and_no_wakeups():
    imported(switch(1, 0, IDLE, APP), switch(2, 0, APP, IDLE), switch(5, 0, IDLE, APP))
    assert seconds_by_state() == {"(busy)": 1, "(idle)": 3}
    assert summary("result").items() >= {"wakeups": None, "wakeups_per_s": None}.items()
    app = only(report("processes", "result"), process="app")
    assert [app[name] for name in ("cpu_s", "wakeups", "thread_wakeups", "pid")] == [
        approx(1), None, None, None]
    assert "no power:cpu_idle events" in powerprof("-report", "wakeups", "-r", "result").stderr


def test_without_switches_there_is_no_task_time():
    imported(idle(1, 0, 1), waking(1.1, 0, APP, "<idle>-0", "d.h2"), NAP.split("\n", 1)[1])
    app = only(report("processes", "result"), process="app")
    assert [app[name] for name in ("cpu_s", "wakeups", "thread_wakeups")] == [None, 1, 1]


def test_frequencies_alone_tell_nothing_of_idleness():
    imported(*(line(time, 1, f"cpu_frequency: state={khz} cpu_id=0")
               for time, khz in ((1, 500000), (4, 900000), (5, 500000))))
    assert summary("result").items() >= {"busy_percent": None, "wakeups": None}.items()
    assert summary("result")["requested_mhz"] == approx(600)


@pytest.mark.parametrize("flags, kind, cause", [
    ("d..2", "task", "woken by other"), ("d.h2", "unknown", "(interrupts were not traced)"),
    ("d.L.2..", "task", "woken by other"), ("d..h2..", "unknown", "(interrupts were not traced)"),
    ("", "task", "woken while other ran")])
def test_a_thread_that_was_only_interrupted_is_no_waker(flags, kind, cause):
    imported(idle(1, 0, 1), switch(1, 1, IDLE, OTHER), waking(2, 1, APP, "other-200", flags),
             idle(2.1, 0), switch(2.2, 0, IDLE, APP))
    assert causes() == {(kind, cause, "app"): 1}


@pytest.mark.parametrize("words", ["", " success=1", "<CANT FIND FIELD success>"])
def test_wakeups_are_read_as_any_trace_cmd_prints_them(words):
    imported(NAP, line(2, 0, f"sched_wakeup:  a:1:100 [120]{words} CPU:000"))
    assert only(report("processes", "result"), process="a:1")["thread_wakeups"] == 1


def test_a_power_log_with_two_times_in_a_row_is_no_trace():
    day = "2024-03-01 10:00"
    imported("start,end,power_w\n", *(f"{day}:0{at},{day}:0{at + 1},5\n" for at in range(3)))
    assert summary("result")["energy_j"] == approx(10)


def test_a_loss_in_an_instance_leaves_its_own_time_unknown():
    mount_tracefs_privately()
    other = bytearray(idle_page((1.5, 0)))
    other[20:22] = b"\xff\xff"  # the type of an event that is not used
    Recording({}, [bytes(other)]).write_dat("trace.dat", lean=True, named=Recording({}, [
        idle_page((1, 1), (1.1, EXIT), (1.2, 1)) + idle_page((1.4, EXIT), follows_loss=True)]))
    powerprof("-import", "trace.dat", "-r", "result")
    assert seconds_by_state() == {"state1": 0.1, "(busy)": 0.2, "(unknown)": 0.2}


def test_millions_of_distinct_stacks_take_little_memory():
    kernel, hypervisor = 2**64 - 128, 2**64 - 32
    Path("trace").write_bytes(perf_pipe(
        [[kernel if outermost <= 2090 else hypervisor, 1, kernel, *range(2, 1000), outermost]
         for outermost in range(1, 2101)]))
    run("time", "-f", "%M", "-o", "peak", POWERPROF, "-q", "-import", "trace", "-r", "result")
    assert [row["samples"] for row in report("hotspots", "result")] == [2090, 10]
    assert int(Path("peak").read_text()) < 100_000


def test_the_summary_keeps_no_row_for_each_stack_of_one_function():
    kernel, callers = 2**64 - 128, range(2, 402)
    Path("trace").write_bytes(perf_pipe([[kernel, 1, a, b] for a in callers for b in callers]))
    run("time", "-f", "%M", "-o", "peak", POWERPROF, "-import", "trace", "-r", "result")
    for options in (), ("-group-by", "caller"):
        assert only(report("hotspots", "result", *options))["samples"] == len(callers)**2
    assert int(Path("peak").read_text()) < 40_000


def test_the_number_of_a_deferred_user_stack_is_no_frame():
    kernel, deferred = 2**64 - 128, 2**64 - 640
    imported(perf_pipe([[kernel, 1, deferred, 7]]))
    assert report("callstacks", "result")[0]["callstack"] == "(no symbol in [kernel])"


def test_a_name_that_looks_like_fields_stays_a_name():
    odd = ("x pid=1 prio=2 ", 100)
    imported(idle(1, 0, 1), waking(2, 0, odd), idle(2, 0), switch(2, 0, IDLE, odd),
             switch(3, 0, odd, (" prev_pid=7", 200)), switch(5, 0, (" prev_pid=7", 200), IDLE))
    assert {row["tid"]: (row["thread"], round(row["cpu_s"], 6), row["thread_wakeups"])
            for row in report("processes", "result", "-group-by", "thread,tid") if row["tid"]} == {
        100: (odd[0], 1, 1), 200: (" prev_pid=7", 2, 0)}


def test_a_process_is_named_after_its_exec_and_has_the_threads_that_it_makes():
    imported(switch(1, 0, IDLE, ("sh", 100)),
             line(2, 0, "task_rename: pid=100 oldcomm=sh newcomm=app oom_score_adj=0", "app-100"),
             line(2, 0, "task_newtask: pid=101 comm=app clone_flags=3d0f00 oom_score_adj=0",
                  "app-100"),
             line(2, 0, "task_newtask: pid=200 comm=app clone_flags=1200000 oom_score_adj=0",
                  "app-100"),
             switch(3, 0, APP, ("worker", 101)), switch(4, 0, ("worker", 101), OTHER),
             switch(8, 0, OTHER, IDLE))
    assert {(row["process"], row["pid"]): round(row["cpu_s"], 6)
            for row in report("processes", "result") if row["cpu_s"] > 1e-6} == {
        ("app", None): 3, ("other", 200): 4}


def test_a_suspend_is_not_measured():
    imported(NAP, line(2, 0, "suspend_resume: machine_suspend[3] begin"),
             line(62, 0, "suspend_resume: machine_suspend[3] end"), idle(62, 0, 1), idle(63, 0))
    assert [summary("result")[name] for name in ("duration_s", "elapsed_s")] == approx([2, 62])


def test_more_events_than_fit_in_memory_are_put_in_order():
    chance = random.Random(1)
    sleeps = [idle(10 + step / 1e3, cpu, 1) + idle(10.00025 + step / 1e3, cpu)
              for cpu in range(2) for step in range(40_000)]
    chance.shuffle(sleeps)
    imported(*sleeps)
    assert summary("result")["wakeups"] == 80_000
    assert seconds_by_state(1)["state1"] == 10
    assert summary("result", "-time-filter", "20:21")["wakeups"] == 2000


@pytest.mark.parametrize("end", ["cpu_idle: state=42949", "cpu_idle: state=1 cpu_id=1", "cpu_i"])
def test_a_cut_off_last_line_is_reported(end):
    assert "cut off in line 5" in imported(NAP, line(2, 12, end).rstrip("\n"))
    assert summary("result").items() >= {"wakeups": 2, "complete": 0}.items()
    assert seconds_by_state(1) == {"(unknown)": 1}


@pytest.mark.parametrize("content, words", [
    ("", "empty"), ("just words\n" * 3, "format"), ("# tracer: nop\n", "has no cpu_idle"),
    (NAP + line(3, 0, "cpu_idle: state=x cpu_id=0") + NAP, "line 5: cpu_idle is not followed by"),
    (NAP + "\0" * 4096 + NAP, "line 5: this is no text"),
    (NAP.replace("\n", "\r"), "carriage returns alone"),
    (NAP + "x" * 2_000_000 + "\n", "line 5: it is over the limit of 1048576 bytes"),
    (idle(1, 9000, 1), "line 1: there is a CPU 9000"), (idle(1, 0, 16), "idle state 16"),
    (NAP.replace(".", ""), "line 1: the time is in ticks"), (idle(1e12, 0), "out of range"),
    (gzip.compress(NAP.encode())[:-20], "unexpected end of file"),
    (atrace_z(NAP)[:-20], "unexpected end of file"), (atrace_z(NAP)[:-1] + b"?", "data check"),
    (proto({1: android_packets()[:2]}) + b"\x0b" * 40, "byte 64: no packet starts here"),
    (proto({1: [android_packets()[0], {1: {2: b"\x08"}}]}), "byte 28: the packet that starts"),
    (b"\x0a\xff\xff\xff\x7f" + bytes(99), "over the limit of 33554432"),
    (proto({1: {50: zlib.compress(bytes(40 << 20)), 8: 1}}), "unpack to over the limit"),
    (proto({1: {50: zlib.compress(deflated([])), 8: 1}}), "inside compressed ones"),
    (b"PERFILE2\x10" + bytes(7) + b"\x09" + bytes(7), "byte 16: a record has the size 0"),
    (b"2ELIFREP" + bytes(200), "little-endian"), (b"\x17\x08\x44tracing6\0", "cut off"),
], ids=lambda value: value if isinstance(value, str) and len(value) < 30 and " " in value else "")
def test_a_bad_file_is_refused_with_its_cause_and_place(content, words):
    assert words in refusal(content)


def test_an_existing_result_is_left_alone():
    imported(NAP)
    before = Path("result/recording").read_bytes()
    assert "never overwritten" in powerprof("-import", "trace", "-r", "result", check=False).stderr
    assert Path("result/recording").read_bytes() == before


def test_an_import_that_is_ended_leaves_nothing(background):
    Path("trace").write_text(NAP * 300_000)
    importer = background(subprocess.Popen([POWERPROF, "-import", "trace", "-r", "result"]))
    wait_until(lambda: Path("result/recording").exists())
    importer.terminate()
    assert importer.wait() == -signal.SIGTERM and not Path("result").exists()


@pytest.mark.parametrize("pack", [
    lambda packets: proto({1: packets}), deflated,
    lambda packets: proto({1: {133: subprocess.check_output(["zstd"], input=proto({1: packets}))}}),
], ids=["plain", "deflate", "zstd"])
def test_an_android_trace_gives_causes_processes_and_energy(pack):
    imported(pack(android_packets()))
    assert seconds_by_state(0) == {"(busy)": 0.5, "state1": 1.5}
    assert seconds_by_state(1) == {"(busy)": 0.25, "state0": 1.75}
    assert causes() == {("user-timer", "sleep or timeout", "RenderThread"): 1,
                        ("task", "woken by RenderThread", "Binder:700_1"): 1,
                        ("unknown", "(unknown)", None): 2}
    assert {row["process"]: (row["pid"], round(row["cpu_s"], 6), row["thread_wakeups"])
            for row in report("processes", "result") if row["pid"]} == {
        "com.example.application": (500, 0.5, 1), "surfaceflinger": (700, 0.25, 1)}
    assert {row["domain"]: (row["joules"], row["in_total"])
            for row in report("energy", "result")} == {
        "S2M_VDD_CPUCL2": (approx(1), 0), "S2S_VDD_G3D": (approx(0.5), 0),
        "battery": (approx(4), 1)}
    assert summary("result")["start_epoch_s"] == approx(1_700_000_000.5, abs=1e-3)


def test_perfetto_counts_its_losses_once():
    lossy = {1: {1: 0, 3: 1, 2: {1: 4 * 10**9, 2: 0, 13: {1: 1, 2: 0}}}}
    imported(proto({1: [*android_packets(), {34: {1: 1, 2: {1: 0, 3: 5}}}, lossy,
                        {34: {1: 2, 2: {1: 0, 3: 25}}}]}))
    assert summary("result")["lost_records"] == 20
    assert seconds_by_state(0)["(unknown)"] == 1


def test_packets_that_perfetto_dropped_leave_their_time_unknown():
    def idles(dropped, *changes):
        return {10: 2, 42: dropped, 1: {1: 0, 2: [{1: time * 10**9, 2: 0, 13: {1: state, 2: 0}}
                                                  for time, state in changes]}}

    imported(proto({1: [idles(1, (1, 1), (2, EXIT), (3, 1)), {10: 3, 42: 1},
                        idles(1, (7, EXIT), (8, 1))]}))
    assert seconds_by_state() == {"state1": 1, "(busy)": 2, "(unknown)": 4}
    assert summary("result")["lost_records"] == 1


def test_two_readings_of_a_rail_at_one_time_lose_no_energy():
    readings = (1000, 5), (2000, 6), (2000, 7), (3000, 9)
    imported(proto({1: {40: {2: [{1: 0, 2: ms, 3: joules * 10**6} for ms, joules in readings]}}}))
    assert summary("result")["energy_j"] == approx(4)


def comparable(name, result, group, *columns):
    return {tuple(row[key] for key in group.split(",")): [row[column] for column in columns]
            for row in report(name, result, "-group-by", group) if any(map(row.get, columns))}


def assert_round_trip(result):
    powerprof("-export", "perfetto", "-r", result, "-o", "exported")
    powerprof("-import", "exported", "-r", "again")
    for table in (("cstates", "cpu,state", "seconds", "entries", "exits"),
                  ("pstates", "cpu,mhz", "seconds"), ("wakeups", "cpu,kind,cause,thread", "count"),
                  ("processes", "process,pid,thread", "cpu_s", "wakeups", "thread_wakeups"),
                  ("energy", "domain", "joules", "in_total"), ("phases", "phase", "seconds")):
        first, second = (comparable(table[0], name, *table[1:]) for name in (result, "again"))
        assert second == {key: approx(values, abs=1e-4 if "joules" in table else 1e-6)
                          for key, values in first.items()}
    for metric in ("duration_s", "elapsed_s", "wakeups", "lost_records", "complete"):
        assert summary("again")[metric] == approx(summary(result)[metric])


def test_an_export_comes_back_whole():
    PlantedRun("result")
    assert_round_trip("result")
    assert summary("again")["energy_j"] > 0 and len(report("phases", "again")) == 4


@pytest.mark.alone
def test_an_export_of_a_collection_comes_back_whole():
    powerprof("-collect", "sleep", "-interval", 20, "-r", "result", "--", "sh", "-c",
              "sleep 0.1; sleep 0.1")
    assert report("wakeups", "result", "-filter", "cause=powerprof")
    assert_round_trip("result")


@pytest.mark.parametrize("name", ["android-systrace.txt", "galaxy-s20.perfetto-trace"])
def test_an_export_of_an_import_comes_back_whole(shared_data, name):
    powerprof("-import", shared_data / "traces" / name, "-r", "result")
    assert_round_trip("result")
