# SPDX-License-Identifier: GPL-2.0-only
"""What the fuzzers start from. Each importer's are small, and have every event that it knows."""

import contextlib
import functools
import re
import struct
import tempfile
import zlib
from pathlib import Path

import traces
from peers import TRACEFS
from product import SOURCE, run

RESULTS = SOURCE / "tests/results"
TRACEPOINT, TRACING_DATA, ATTR, SAMPLE = 2, 66, 64, 9
TID_TIME_CALLCHAIN_CPU_RAW = 2 | 4 | 32 | 128 | 1024


def recordings() -> list[bytes]:
    return [path.read_bytes() for path in sorted(RESULTS.glob("*/recording"))]


def documented_commands() -> list[bytes]:
    pages = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md")), *sorted(SOURCE.glob("man/*"))]
    text = b"".join(page.read_bytes() for page in pages).replace(b"\\-", b"-").replace(b"'", b"")
    return [b"\n".join(line.split()) for line in re.findall(rb"powerprof (-[^#`|\n]*)", text)]


def login() -> list[bytes]:
    answers = (b"Linux", b"x86_64", b"", b"absent", b"ready", b"protocol 1, version 0")
    return [b"Welcome\n" + b"".join(b"@powerprof %s\n" % answer for answer in answers)]


def raw_event(name: str, **values: int) -> bytes:
    """As this kernel lays it out. Any other field is 1, or a name."""
    layout = Path(TRACEFS, "events", name, "format").read_text()
    values |= {"common_type": int(layout.split()[3])}
    raw = b""
    for kind, field, offset, size in re.findall(
            r"field:(.*) (\w+).*;\toffset:(\d+);\tsize:(\d+)", layout):
        value = int.from_bytes(b"app", "little") if kind == "char" else values.get(field, 1)
        raw = raw.ljust(int(offset), b"\0") + value.to_bytes(int(size), "little")
    return raw + bytes(-len(raw) % 4)


def one_of_each_event() -> list[bytes]:
    """A sleep that each event falls into, as a busy machine's recording would have none."""
    return [raw for name in traces.EVENTS for raw in (
        raw_event("sched/sched_switch", next_pid=0), raw_event("power/cpu_idle", cpu_id=0),
        raw_event(name), raw_event("power/cpu_idle", state=traces.EXIT, cpu_id=0),
        raw_event("sched/sched_switch", prev_pid=0, common_pid=0))]


def ring_page(events: list[bytes]) -> bytes:
    body = b"".join(struct.pack("<I", 1000 << 5 | len(raw) // 4) + raw for raw in events)
    return (struct.pack("<QQ", 10**9, len(body)) + body).ljust(traces.PAGE, b"\0")


def perf_tracepoints(events: list[bytes]) -> bytes:
    def entry(kind: int, body: bytes) -> bytes:
        return struct.pack("<IHH", kind, 0, 8 + len(body)) + body

    head = traces.dat_head(lean=True)
    attr = struct.pack("<II3Q32x", TRACEPOINT, 64, 0, 1, TID_TIME_CALLCHAIN_CPU_RAW)
    return b"".join([
        b"PERFILE2", struct.pack("<Q", 16), entry(ATTR, attr),
        entry(TRACING_DATA, struct.pack("<Q", len(head))), head,
        *(entry(SAMPLE, struct.pack("<II4Q", 1, 1, 10**9 + 1000 * number, 0, 1, 4096)
                + traces.sized("I", raw)) for number, raw in enumerate(events))])


@functools.cache
def trace_files(powerprof: Path) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        files, events = traces.seeds(), one_of_each_event()
        half = len(events) // 2
        traces.Recording({}, [ring_page(events[:half]), ring_page(events[half:])]).write_dat(
            "each.dat", lean=True)
        run(powerprof, "-export", "perfetto", "-r", RESULTS / "all", "-time-filter", "0.1:0.13",
            "-o", "exported")
        return files | {
            "each.dat": Path("each.dat").read_bytes(), "each.perf": perf_tracepoints(events),
            "each.text": run("trace-cmd", "report", "each.dat").stdout.encode(),
            "exported": Path("exported").read_bytes(),
            "atrace": b"TRACE:\n" + zlib.compress(files["text"])}
