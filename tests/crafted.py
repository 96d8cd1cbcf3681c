# SPDX-License-Identifier: GPL-2.0-only
"""Writes recordings from powerprof-result(5) alone, also such as powerprof never would."""

import struct
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

(INFO, CLOCK, CPU, IDLE_STATE, SOURCE, COUNTER, SYMBOL, IRQ, TARGET, TASK, EDGE, LOST, COUNTER_GAP,
 SUSPEND, NOTE, END, MODULE, SITE, STACK, PLACE) = range(1, 21)
SUSPEND_CYCLE, SAMPLE, STACK_USE = 34, 64, 65
SLEEP, RUN, WAKE, CPU_GAP, FREQUENCY, CODE_SAMPLE = range(128, 134)
PAUSE, RESUME, MARK, STOP = range(4)
BORN, LEADER = 1, 2
SECOND = 10**9
ONE = struct.unpack("<Q", struct.pack("<d", 1))[0]


class Record(NamedTuple):
    kind: int
    numbers: tuple[int, ...] = ()
    texts: tuple[str, ...] = ()
    start: int = SECOND
    end: int = SECOND
    cpu: int = 0


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def pack(*sections: bytes) -> bytes:
    return b"".join(subprocess.run(["zstd", "-c"], input=section, capture_output=True,
                                   check=True).stdout for section in sections)


def payload(records: Iterable[Record]) -> bytes:
    fields, high, low = bytearray(), bytearray(), bytearray()
    last: dict[int, tuple[int, int]] = {}
    for kind, numbers, texts, start, end, cpu in records:
        before, last[cpu % 64] = last.get(cpu % 64, (0, 0)), (start, end)
        repeats = before == (start, end)
        fields += bytes([kind]) + varint(2 + repeats | len(numbers) << 2 | len(texts) << 7)
        fields += b"".join(map(varint, (cpu, *numbers)))
        fields += b"".join(b"\1%b\0" % text.encode() for text in texts)
        for step in () if repeats else (start - before[1], end - start):
            high += varint(step >> 8 << 1 ^ step >> 63)
            low.append(step & 255)
    return pack(fields, high, low)


def header(sequence: int, size: int, watermark: int = 0, major: int = 1) -> bytes:
    data = struct.pack("<4sB3xIIQQQ", b"PPRF", major, sequence, size, 0, 2**64 - 1, watermark)
    checksum = 2166136261
    for byte in data:
        checksum = (checksum ^ byte) * 16777619 % 2**32
    return data + struct.pack("<I", checksum)


def write_result(folder: str, payloads: Iterable[bytes], seconds: float = 10,
                 flushed: bool = False) -> None:
    """A traced and sampled run of that length, with these chunks in it.

    If they are flushed, each is all that an equal part of the run has.
    """
    end = SECOND + int(seconds * SECOND)
    beginning = payload([
        Record(INFO, texts=("interval_ns", "1000000")), Record(INFO, texts=("wake_stacks", "1")),
        Record(INFO, texts=("sampling_ns", "1000000")),
        Record(SOURCE, (1,), ("crafted", "wakeups,hotspots,energy")),
        Record(COUNTER, (0, 1, 16, ONE, 0, 1), ("package-0",)), Record(CPU),
        Record(EDGE, (RESUME,))])
    ending = payload([Record(EDGE, (STOP,), start=end, end=end), Record(END)])
    chunks = [beginning, *payloads, ending]
    step = (end - SECOND) // max(len(chunks) - 2, 1)
    marks = [SECOND + number * step if flushed else 0 for number in range(len(chunks) - 1)] + [end]
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "recording").write_bytes(b"".join(
        header(number, len(chunk), marks[number]) + chunk
        for number, chunk in enumerate(chunks)))
