# SPDX-License-Identifier: GPL-2.0-only
"""Other tools' traces: recorded in a tracefs instance of our own, or written by their specs."""

import contextlib
import os
import struct
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from peers import TRACEFS, mount_tracefs_privately
from product import run

PAGE = 4096
EXIT = 4294967295
# The second says that the clock's name follows the places of the CPUs' pages.
BUFFER_OPTION, CLOCK_OPTION = 3, 4
EVENTS = """power/cpu_idle sched/sched_switch sched/sched_waking sched/sched_wakeup_new
    sched/sched_wake_idle_without_ipi irq/irq_handler_entry irq/irq_handler_exit irq/softirq_entry
    irq/softirq_exit timer/hrtimer_expire_entry timer/hrtimer_expire_exit timer/timer_expire_entry
    timer/timer_expire_exit workqueue/workqueue_execute_start task/task_newtask task/task_rename
    irq_vectors/local_timer_entry irq_vectors/reschedule_entry irq_vectors/call_function_entry
    irq_vectors/call_function_single_entry""".split()
PERF_EVENTS = ",".join(event.replace("/", ":") for event in EVENTS)


def sized(code: str, content: bytes) -> bytes:
    return struct.pack(f"<{code}", len(content)) + content


@dataclass
class Recording:
    """`texts` has the "trace" file under each option, and `pages` each CPU's ring buffer."""

    texts: dict[str, str]
    pages: list[bytes]

    def write_dat(self, path: str, copies: int = 1, step_ns: int = 0, lean: bool = False,
                  named: "Recording | None" = None) -> None:
        """As trace-cmd.dat.v6(5) has it: trace-cmd itself resets global settings as it records.

        A lean one has no symbols, and only the formats that it needs. `named` is an instance.
        """
        with open(path, "wb") as file:
            file.write(dat_head(lean) + struct.pack("<I", len(self.pages)) + b"options  \0")
            option = file.tell()
            file.write(struct.pack("<HIQ2s", BUFFER_OPTION, 10, 0, b"b") if named else b"")
            file.write(struct.pack("<HIH", CLOCK_OPTION, 0, 0))
            self.write_buffer(file, copies, step_ns)
            if named:
                start = file.tell()
                named.write_buffer(file, 1, 0)
                file.seek(option + 6)
                file.write(struct.pack("<Q", start))

    def write_buffer(self, file: BinaryIO, copies: int, step_ns: int) -> None:
        head = b"flyrecord\0"
        offset = start = -(-(file.tell() + 16 * len(self.pages) + 42) // PAGE) * PAGE
        for pages in self.pages:
            head += struct.pack("<QQ", offset, copies * len(pages))
            offset += copies * len(pages)
        file.write((head + sized("Q", b"[local]")).ljust(start - file.tell(), b"\0"))
        for pages in self.pages:
            copy = bytearray(pages)
            for _ in range(copies):
                file.write(copy)
                for at in range(0, len(copy), PAGE):
                    time, = struct.unpack_from("<Q", copy, at)
                    struct.pack_into("<Q", copy, at, time + step_ns)


def dat_head(lean: bool) -> bytes:
    events = Path(TRACEFS, "events")
    systems: dict[str, list[bytes]] = {"ftrace": []}
    needed = [events / name / "format" for name in EVENTS]
    for event in needed if lean else events.glob("*/*/format"):
        systems.setdefault(event.parts[-3], []).append(sized("Q", event.read_bytes()))
    listed = {name: struct.pack("<I", len(formats)) + b"".join(formats)
              for name, formats in systems.items()}
    return b"".join([
        b"\x17\x08\x44tracing6\0\0\x08", struct.pack("<I", PAGE),
        *(name.encode() + b"\0" + sized("Q", (events / name).read_bytes())
          for name in ("header_page", "header_event")),
        listed.pop("ftrace"), struct.pack("<I", len(listed)),
        *(name.encode() + b"\0" + formats for name, formats in listed.items()),
        sized("I", b"" if lean else Path("/proc/kallsyms").read_bytes()), sized("I", b""),
        sized("Q", b"" if lean else Path(TRACEFS, "saved_cmdlines").read_bytes())])


def raw_pages(cpu: Path) -> bytes:
    pages = []
    with open(cpu / "trace_pipe_raw", "rb", buffering=0) as pipe:
        os.set_blocking(pipe.fileno(), False)
        while page := pipe.read(PAGE):
            pages.append(page)
    return b"".join(pages)


@contextlib.contextmanager
def instance() -> Iterator[Path]:
    mount_tracefs_privately()
    folder = Path(TRACEFS, "instances", f"powerprof-test-{os.getpid()}")
    folder.mkdir()
    try:
        yield folder
    finally:
        folder.rmdir()


def record(*command: object, kilobytes: int = 16384,
           options: Sequence[str] = ()) -> tuple[Recording, str]:
    """Also returns what the command printed."""
    with instance() as folder:
        (folder / "tracing_on").write_text("0")
        (folder / "buffer_size_kb").write_text(str(kilobytes))
        for event in EVENTS:
            (folder / "events" / event / "enable").write_text("1")
        (folder / "tracing_on").write_text("1")
        output = run(*command).stdout
        (folder / "tracing_on").write_text("0")
        texts = {"plain": (folder / "trace").read_text(errors="replace")}
        for option in options:
            (folder / "trace_options").write_text(option)
            texts[option] = (folder / "trace").read_text(errors="replace")
        return Recording(texts, [raw_pages(folder / f"per_cpu/cpu{cpu}")
                                 for cpu in range(os.cpu_count() or 1)]), output


def line(seconds: float, cpu: int, event: str, task: str = "<idle>-0", flags: str = "d..2") -> str:
    return f"{task:>22} [{cpu:03}] {flags} {seconds:12.6f}: {event}\n"


def idle(seconds: float, cpu: int, state: int = EXIT) -> str:
    return line(seconds, cpu, f"cpu_idle: state={state} cpu_id={cpu}")


def switch(seconds: float, cpu: int, previous: tuple[str, int], following: tuple[str, int]) -> str:
    return line(seconds, cpu, "sched_switch: prev_comm=%s prev_pid=%d prev_prio=120 prev_state=S"
                " ==> next_comm=%s next_pid=%d next_prio=120" % (*previous, *following),
                "%s-%d" % previous)


def idle_page(*changes: tuple[float, int], follows_loss: bool = False) -> bytes:
    """Of CPU 0's ring buffer, as events/header_page has it. An event's time is a 27-bit step."""
    kind = int(Path(TRACEFS, "events/power/cpu_idle/id").read_text())
    times = [round(seconds * 1e9) for seconds, _ in changes]
    events = b"".join(struct.pack("<IH6xII", (time - before) << 5 | 4, kind, state, 0)
                      for before, time, (_, state) in zip([times[0], *times], times, changes))
    return (struct.pack("<QQ", times[0], len(events) | follows_loss << 31)
            + events).ljust(PAGE, b"\0")


def perf_pipe(chains: Sequence[Sequence[int]]) -> bytes:
    """A sample of cpu-clock in the kernel for each chain; see perf_event_open(2)."""
    def entry(kind: int, body: bytes) -> bytes:
        return struct.pack("<IHH", kind, 1, 8 + len(body)) + body

    time_and_chain = 0x24
    attr = struct.pack("<IIQQQ", 1, 64, 0, 10**6, time_and_chain).ljust(64, b"\0")
    return b"PERFILE2" + struct.pack("<Q", 16) + entry(64, attr) + b"".join(
        entry(9, struct.pack(f"<{len(chain) + 2}Q", time, len(chain), *chain))
        for time, chain in enumerate(chains, 1))


def varint(value: int) -> bytes:
    value &= (1 << 64) - 1
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def packed(*values: int) -> bytes:
    return b"".join(map(varint, values))


Value = int | str | bytes | Mapping[int, "Value"] | Sequence["Value"]


def proto(message: Mapping[int, Value]) -> bytes:
    """By field number; a list is a repeated field."""
    encoded = b""
    for number, values in message.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int):
                encoded += varint(number << 3) + varint(value)
                continue
            content = proto(value) if isinstance(value, dict) else value
            content = content.encode() if isinstance(content, str) else content
            assert isinstance(content, bytes)
            encoded += varint(number << 3 | 2) + varint(len(content)) + content
    return encoded


def android_packets() -> list[Value]:
    """What a phone records. The field numbers are those of Perfetto's perfetto_trace.proto.

    CPU 0 sleeps in state 1 from 1 s to 2 s, when a timer wakes RenderThread for 0.5 s. That wakes
    a binder thread on CPU 1, which has slept in state 0 since 1 s, at 2.25 s. Both sleep from 2.5 s
    until 3 s.
    """
    def ms(time: float) -> int:
        return round(time * 1e6)

    def idles(cpu: int, *changes: tuple[float, int]) -> list[Value]:
        return [{1: ms(time), 2: 0, 13: {1: state, 2: cpu}} for time, state in changes]

    def compact(start: float, tid: int, name: str, wakings: Mapping[int, Value]) -> Value:
        return {5: ["swapper", name, "Binder:700_1"], 1: packed(ms(start), ms(2500 - start)),
                2: packed(0, 1), 3: packed(tid, 0), 4: packed(120, 120), 6: packed(1, 0), **wakings}

    def rails(time: int, cpu: int, gpu: int) -> Value:
        return {8: ms(time), 40: {2: [{1: 0, 2: time, 3: cpu}, {1: 1, 2: time, 3: gpu}]}}

    timer: list[Value] = [{1: ms(1999), 2: 0, 36: {1: 11, 2: "arch_timer"}},
                          {1: ms(1999.1), 2: 0, 553: {3: 7}},
                          {1: ms(1999.3), 2: 0, 554: {}}, {1: ms(1999.4), 2: 0, 37: {1: 11}}]
    wakings = {7: packed(ms(1999.2), ms(250)), 8: packed(501, 701), 9: packed(0, 1),
               10: packed(120, 120), 11: packed(1, 2), 12: packed(9, 1)}
    return [
        {6: {1: [{1: 6, 2: ms(500)}, {1: 1, 2: ms(1_700_000_000_000)}]}},
        {45: {1: {3: "6.1.75-android14", 4: "aarch64"}, 8: 2}},
        {40: {1: [{1: 0, 2: "S2M_VDD_CPUCL2"}, {1: 1, 2: "S2S_VDD_G3D"}]}},
        {1: {1: 1, 2: idles(1, (1000, 0), (2250, EXIT), (2500, 0), (3000, EXIT)),
             4: compact(2250, 701, "Binder:700_1", {})}, 10: 2},
        {1: {1: 0, 2: idles(0, (2500, 1), (3000, EXIT))}, 10: 2},
        {1: {1: 0, 2: [*idles(0, (1000, 1)), *timer, *idles(0, (2000, EXIT))],
             4: compact(2000, 501, "RenderThread", wakings)},
         10: 2, 12: {26: {1: 7, 2: "hrtimer_wakeup"}}},
        rails(1000, 5_000_000, 100), rails(2000, 5_250_000, 100), rails(3000, 6_000_000, 500_100),
        *({8: ms(time), 38: {3: current, 7: 4_000_000}}
          for time, current in ((1000, -250_000), (2000, -750_000), (3000, -250_000))),
        {2: {1: [{1: 500, 2: 1, 3: ["com.example.application"]},
                 {1: 700, 2: 1, 3: ["/system/bin/surfaceflinger", "-x"]}],
             2: [{1: 501, 3: 500}, {1: 701, 3: 700}]}},
    ]


def deflated(packets: Sequence[Value]) -> bytes:
    return proto({1: {50: zlib.compress(proto({1: list(packets)}))}})


def seeds() -> dict[str, bytes]:
    """A small file of each format, for fuzzers. It uses the current folder."""
    recording, _ = record("sleep", "0.01")
    Recording({}, [pages[:PAGE] for pages in recording.pages[:2]]).write_dat("seed.dat", lean=True)
    perf = ["perf", "record", "-N", "--no-bpf-event", "--synth=no", "-g", "-e", "cpu-clock"]
    run(*perf, "-o", "seed.perf", "true")
    run("sh", "-c", '"$@" >seed.pipe', "-", *perf, "-z", "-o", "-", "true")
    text = "".join(recording.texts["plain"].splitlines(keepends=True)[:80])
    page = f'<html>\n<script class="trace-data">\n{text}</script>\n'
    return {"text": text.encode(), "page": page.encode(), "perfetto": proto({1: android_packets()}),
            "deflated": deflated(android_packets()),
            **{name: Path(f"seed.{name}").read_bytes() for name in ("dat", "perf", "pipe")}}
