# SPDX-License-Identifier: GPL-2.0-only
"""Input past the limits of docs/limits.md, under a cap on memory and CPU time."""

import gzip
import json
import os
import re
import resource
import struct
import zlib
from pathlib import Path

import pytest

from crafted import (BORN, COUNTER, EDGE, FREQUENCY, INFO, LEADER, MARK, NOTE, ONE, RUN, SAMPLE,
                     SECOND, SLEEP, STACK_USE, SUSPEND, TASK, Record, header, pack, payload, varint,
                     write_result)
from product import SOURCE, powerprof, report, summary

CAPS = {resource.RLIMIT_AS: 600 << 20, resource.RLIMIT_CPU: 5, resource.RLIMIT_FSIZE: 50 << 20}
# Only a report that shows code keeps each thread's stacks.
WITH_STACKS = ("-report", "wakeups", "-group-by", "source-line")


def capped(*arguments):
    def cap():
        for what, most in CAPS.items():
            resource.setrlimit(what, (most, most))

    done = powerprof(*arguments, check=False, preexec_fn=cap)
    assert done.returncode in (0, 1, 2), done.stderr
    assert "out of memory" not in done.stderr and "File too large" not in done.stderr
    return done


def test_a_result_that_is_written_from_the_manual_alone_opens():
    write_result("result", [payload([Record(SAMPLE, (0, 50), end=11 * SECOND),
                                     Record(EDGE, (MARK,), ("late",), 9 * SECOND, 9 * SECOND)])])
    assert (summary("result")["average_w"], summary("result")["complete"]) == (5, 1)
    assert [row["phase"] for row in report("phases", "result")] == ["(start)", "late"]


@pytest.mark.parametrize("record, count", [
    (Record(SUSPEND, (1,)), 100_000), (Record(INFO, texts=("key", "x" * 16000)), 60),
    (Record(SLEEP, (0, 1, 2, 5), end=2 * SECOND), 50_000)], ids=["records", "texts", "sleeps"])
def test_a_small_file_that_unpacks_to_gigabytes_counts_as_damaged(record, count):
    write_result("result", [payload([record] * count)] * 1500)
    assert Path("result/recording").stat().st_size < 400_000
    done = capped("-report", "summary")
    assert "damaged" in done.stderr and "complete" in done.stdout


# A zstd frame's magic, then a header that claims an exabyte.
HUGE_FRAME = b"\x28\xb5\x2f\xfd\xe0" + struct.pack("<Q", 10**18) + b"\x01\0\0"


@pytest.mark.parametrize("chunk", [
    lambda: HUGE_FRAME * 3,
    lambda: pack(bytes(2**20 + 1), b"", b""),
    lambda: bytes(2**22 + 1),
    lambda: payload([Record(NOTE, texts=("x" * 16385,))]),
    lambda: payload([Record(SLEEP, cpu=8192)]),
    lambda: pack(bytes([NOTE]) + b"\xff" * 100_000, b"", b""),
], ids=["claimed size", "frame", "payload", "text", "cpu", "endless number"])
def test_a_chunk_past_a_limit_costs_only_itself(chunk):
    write_result("result", [chunk(), payload([Record(SAMPLE, (0, 50), end=11 * SECOND)])])
    assert "damaged" in capped("-report", "summary").stderr
    assert summary("result")["energy_j"] == 50


def test_200_mb_of_nothing_after_a_header_that_claims_more_is_no_result():
    os.mkdir("result")
    Path("result/recording").write_bytes(header(0, 2**32 - 1))
    os.truncate("result/recording", 2 * 10**8)
    assert "no readable data" in capped("-report", "summary").stderr


@pytest.mark.parametrize("seconds, command", [
    (86400, "-report timeline"), (3e9, "-report timeline"), (3e9, "-export csv -o out")])
def test_too_many_rows_are_refused_before_any_is_made(seconds, command):
    end = int(seconds) * SECOND
    write_result("result", [payload([Record(SLEEP, end=end), Record(SAMPLE, (0, 1), end=end)])],
                 seconds)
    done = capped(*command.split())
    assert done.returncode == 1 and "longer -interval" in done.stderr
    assert os.listdir() == ["result"]


def test_many_threads_and_many_losses_cost_their_sum_and_not_their_product():
    write_result("result", [payload(Record(STACK_USE, (tid, 0, 1)) for tid in range(1, 30_000)),
                            payload([Record(STACK_USE)] * 100_000)])
    assert capped("-report", "wakeups").returncode == 0
    assert capped(*WITH_STACKS).returncode == 0


def test_many_threads_and_many_flushes_cost_their_sum_and_not_their_product():
    stacks = [payload(Record(STACK_USE, (tid, 0, 1)) for tid in range(first, first + 50_000))
              for first in (1, 50_001)]
    write_result("result", stacks + [payload([Record(NOTE, texts=("",))])] * 30_000, 30_000, True)
    assert capped("-report", "wakeups").returncode == 0
    assert capped(*WITH_STACKS).returncode == 0


def test_a_thread_number_that_is_used_again_and_again_keeps_each_holder_apart():
    times = range(SECOND + 1000, SECOND + 1000 * 100_000, 1000)
    births = [Record(TASK, (7, BORN | LEADER, 0, 7, 7), (f"p{time // 1000 % 3}",), time, time)
              for time in times]
    runs = [Record(RUN, (0, 7), start=time, end=time + 100 * (1 + time // 1000 % 3))
            for time in times]
    write_result("result", [payload(records[at:at + 25_000]) for records in (births, runs)
                            for at in range(0, len(records), 25_000)])
    rows = json.loads(capped("-report", "processes", "-group-by", "process", "-format",
                             "json").stdout)
    assert {row["process"]: row["cpu_s"] for row in rows[1:]} == pytest.approx(
        {f"p{n}": len(times) / 3 * (1 + n) * 1e-7 for n in range(3)}, 1e-3)


@pytest.mark.parametrize("reading", [
    lambda end: Record(SAMPLE, (0, 50), end=end), lambda end: Record(FREQUENCY, (1000,), end=end),
    lambda end: Record(SAMPLE, (1, 40), start=end - 1, end=end)], ids=["joules", "kHz", "idle"])
def test_readings_that_all_cover_the_same_time_cost_it_once(reading):
    idle_time = Record(COUNTER, (1, 3, 2, ONE), ("C1",))
    readings = map(reading, range(40 * SECOND - 50_000, 40 * SECOND))
    write_result("result", [payload([idle_time]), payload(readings)], 40)
    assert capped("-report", "timeline", "-limit", 1).returncode == 0


def test_a_reading_that_comes_again_is_damage_and_counts_once():
    write_result("result", [payload([Record(SAMPLE, (0, 50), end=11 * SECOND)] * 2)])
    assert (summary("result")["energy_j"], summary("result")["complete"]) == (50, 0)


EVENT = b" <idle>-0 [000] d..1 5.000000: cpu_idle: state=1 cpu_id=0\n"
LONG = 20 << 20


def field(number, data):
    return varint(number << 3 | 2) + varint(len(data)) + data


# A packet with a time, so that what follows is taken for a Perfetto trace.
PACKET = field(1, b"\x40\x01\x50\x01")
PERF_PIPE = b"PERFILE2" + struct.pack("<Q", 16)


def perf_record(kind, body):
    return struct.pack("<IHH", kind, 0, 8 + len(body)) + body


HOSTILE = {
    "endless line of a trace": (lambda: b"# tracer: nop\n" + EVENT + b"x" * LONG, "line"),
    "endless row": (lambda: b"time,W\n0,1\n1," + b"1" * LONG, "256"),
    "endless quote": (lambda: b'time,W\n0,1\n1,"' + b"1\n" * LONG, "256"),
    "endless cells": (lambda: b"time,W\n0,1\n" + b"," * LONG, "16384"),
    "a log of decades": (lambda: b"time (s),W\n0,1\n1,1\n9e8,1\n", "years"),
    "a packet of an exabyte": (lambda: PACKET * 9 + b"\x0a" + varint(10**18) + PACKET, "limit"),
    "packed packets": (lambda: PACKET * 9 + field(1, field(50, zlib.compress(bytes(2 * LONG)))),
                       "limit"),
    "perf.data of an exabyte": (
        lambda: b"PERFILE2" + struct.pack("<8Q", 104, 144, 104, *[10**18] * 5) + bytes(4096),
        "damaged|cut off"),
    "formats of 4 GB": (lambda: PERF_PIPE + perf_record(66, b"\xff" * 8) + bytes(4096), "limit"),
    "too many events": (lambda: PERF_PIPE + perf_record(64, bytes(64)) * 65537, "over 65536"),
    "a window of 256 MiB": (
        lambda: PERF_PIPE + perf_record(81, b"\x28\xb5\x2f\xfd\0\x90" + bytes(10)), "too much"),
    "a thread past any kernel's": (lambda: EVENT + EVENT.replace(
        b"cpu_idle: state=1 cpu_id=0", b"sched_waking: comm=a pid=4194305 prio=1 target_cpu=0"),
        "numbered 4194305"),
    "endless titles": (lambda: b"a title\n" * 10**6 + b"time,W\n0,1\n1,1\n", "no known format"),
    "a gigabyte of zeros": (lambda: gzip.compress(bytes(LONG)) * 50, "compressed"),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_a_file_past_an_importers_limit_is_refused_and_leaves_nothing(name):
    content, message = HOSTILE[name]
    Path("file").write_bytes(content())
    done = capped("-import", "file")
    assert done.returncode == 1 and re.search(message, done.stderr), done.stderr
    assert os.listdir() == ["file"]


@pytest.mark.parametrize("options, status", [
    (("-limit", "9" * 30), 2), (("-interval", "1e400"), 2), (("-time-filter", "1e30:"), 2),
    (("-group-by", "cpu," * 30_000 + "cpu"), 0), (("-filter", "cause=" + "x" * 100_000), 0),
    (("-sort-asc", "count," * 20_000 + "count"), 0), (("-r", "@@" * 60_000), 1),
    (("-r", "{at}" * 30_000), 1), (("-filter", "cpu=1") * 100, 0)], ids=lambda x: str(x)[:30])
def test_an_option_of_any_size_works_or_is_refused(options, status):
    result = () if "-r" in options else ("-r", SOURCE / "tests/results/all")
    assert capped("-report", "wakeups", *result, *options).returncode == status


def test_a_label_past_its_limit_is_refused():
    done = capped("-command", "mark=" + "x" * 1020)
    assert done.returncode == 2 and "1019" in done.stderr
