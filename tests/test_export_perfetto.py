# SPDX-License-Identifier: GPL-2.0-only
"""-export perfetto, read by Google's protobuf library, which must first read a phone's trace."""

import runpy
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from composed import APP, ORIGIN, RUN, TASK, Composed, ns
from planted_run import BOOTTIME_AHEAD, NAMES, STATES, WALL_WATTS, Count, PlantedRun
from product import PLANT, SOURCE, powerprof, report, run, summary, total

EXIT = 2**32 - 1
BEGIN, END, INSTANT, COUNTER = range(1, 5)


class Trace:
    """Times are from `zero`."""

    def __init__(self, message, path, zero=0):
        self.message = message.FromString(Path(path).read_bytes())
        self.ftrace, self.events, self.tracks = defaultdict(list), defaultdict(list), {}
        self.threads, self.processes = {}, {}
        for packet in self.message.packet:
            for event in packet.bundle.event:
                assert packet.bundle.HasField("cpu") and event.HasField("pid")
                kind = event.WhichOneof("kind")
                if kind:
                    self.ftrace[kind, packet.bundle.cpu].append(
                        (event.timestamp - zero, getattr(event, kind)))
            if packet.HasField("track"):
                self.tracks[packet.track.uuid] = packet.track
            if packet.event.track in self.tracks:
                assert packet.sequence_id
                self.events[self.tracks[packet.event.track].name].append(
                    (packet.timestamp - zero, packet.event))
            self.threads |= {thread.tid: thread for thread in packet.process_tree.thread}
            self.processes |= {one.pid: list(one.cmdline) for one in packet.process_tree.process}

    def of_kind(self, wanted):
        return {cpu: events for (kind, cpu), events in self.ftrace.items() if kind == wanted}

    def slices(self, track):
        events = [(time, event) for time, event in self.events[track] if event.type != INSTANT]
        assert [event.type for _, event in events] == [BEGIN, END] * (len(events) // 2)
        return [(begin.name, start, end)
                for (start, begin), (end, _) in zip(events[::2], events[1::2])]

    def area(self, track, seconds_in):
        """Of a counter, where `seconds_in` says how much of a step counts."""
        return sum(event.value * seconds_in(start, end) for start, end, event
                   in steps(self.events[track], self.events[track][-1][0]))


def steps(events, end):
    times = [time for time, _ in events]
    assert times == sorted(times)
    return [(start, until, event) for (start, event), until in zip(events, [*times[1:], end])]


def run_ns(trace, end):
    times = Counter()
    for switches in trace.of_kind("switch").values():
        assert all(later.prev_pid == earlier.next_pid
                   for (_, earlier), (_, later) in zip(switches, switches[1:]))
        for start, until, switch in steps(switches, end):
            times[switch.next_pid] += switch.next_pid and until - start
    return +times


@pytest.fixture(scope="module")
def message(tmp_path_factory):
    folder = tmp_path_factory.mktemp("decoder")
    run("protoc", f"--python_out={folder}", f"--proto_path={SOURCE}/tests", "perfetto.proto")
    return runpy.run_path(folder / "perfetto_pb2.py")["Trace"]


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return PlantedRun(tmp_path_factory.mktemp("planted") / "result")


@pytest.fixture(params=[(0, 6), (0.3217, 4.25), (1.3, 2.8)])
def count(planted, request):
    return Count(planted, *request.param)


@pytest.fixture
def trace(message, count):
    powerprof("-export", "perfetto", "-o", "trace", *count.options)
    return Trace(message, "trace", ORIGIN + BOOTTIME_AHEAD)


def test_the_decoder_reads_a_real_trace(message, shared_data):
    real = Trace(message, shared_data / "traces/galaxy-s20.perfetto-trace")
    assert {kind: sum(map(len, real.of_kind(kind).values()))
            for kind in ("idle", "frequency", "switch", "wakeup")} == dict(
                idle=11687, frequency=168, switch=15267, wakeup=8743)
    assert {event.state for _, event in real.ftrace["idle", 0]} == {0, 1, EXIT}
    assert all(event.cpu == 1 for _, event in real.ftrace["idle", 1])
    assert all(300000 <= event.state <= 3100000 for events in real.of_kind("frequency").values()
               for _, event in events)
    assert all(event.next_comm.startswith("swapper") == (event.next_pid == 0)
               for _, event in real.ftrace["switch", 0])
    assert any(packet.system.names.release.startswith("4.19") for packet in real.message.packet)
    assert len(real.tracks) == 2
    assert {1, 3, 6} <= {clock.id for packet in real.message.packet
                         for clock in packet.snapshot.clock}


def test_every_field_is_known_and_the_clocks_agree(trace, count):
    size = trace.message.ByteSize()
    trace.message.DiscardUnknownFields()
    assert trace.message.ByteSize() == size == Path("trace").stat().st_size
    begin = count.windows[0][0]
    assert {clock.id: clock.timestamp - begin for clock in trace.message.packet[0].snapshot.clock} \
        == {1: ns(1.8e9), 3: ORIGIN, 6: ORIGIN + BOOTTIME_AHEAD}
    assert [(start, end) for _, start, end in trace.slices("measured")] == count.windows
    assert {time: event.name for time, event in trace.events["marks"]} == {
        time: label for time, label in count.planted.MARKS.items() if count.holds(time)}


def test_idle_events_and_slices_give_the_planted_residency(trace, count):
    by_event, by_slice, entries = Counter(), Counter(), 0
    for cpu in range(4):
        for start, end, event in steps(trace.ftrace["idle", cpu], count.windows[-1][1]):
            by_event[cpu, event.state] += count.measured(start, end) * (event.state != EXIT)
            entries += count.holds(start) and event.state != EXIT
        for name, start, end in trace.slices(f"CPU {cpu} idle"):
            by_slice[cpu, STATES.index(name) if name in STATES else name] += end - start
    assert +by_event == count.idle_ns()
    assert entries == sum(count.holds(nap.start) for nap in count.planted.naps)
    assert by_slice == count.idle_ns() + Counter({
        (3, "(offline)"): count.measured(*count.planted.OFFLINE),
        (3, "(not recorded)"): count.measured(*count.planted.UNSEEN)})


def test_threads_run_for_their_planted_time(trace, count):
    assert run_ns(trace, count.windows[-1][1]) == count.run_ns()
    assert sorted((time, event.pid) for events in trace.of_kind("wakeup").values()
                  for time, event in events) == sorted(
        (nap.end, nap.tid) for nap in count.planted.naps if count.holds(nap.end))
    assert [trace.threads[APP + number].name for number in range(len(NAMES))] == list(NAMES)
    assert trace.threads[APP + 1].tgid == APP and trace.processes[APP] == ["app"]


def test_each_wakeup_has_its_cause(trace, count):
    assert sorted((cpu, time, *event.category, event.name,
                   *(note.number for note in event.annotation if note.name == "tid"))
                  for cpu in range(4) for time, event in trace.events[f"CPU {cpu} wake-ups"]) == \
        sorted((nap.cpu, nap.end, *nap.cause, nap.tid) for nap in count.wakeups())


def test_counters_have_the_planted_area_and_show_their_gaps(trace, count):
    def seconds_read(start, end):
        return (count.measured(start, end) - count.measured(max(start, low), min(end, high))) / 1e9

    low, high = count.planted.METER_GAP
    assert trace.area("package-0", seconds_read) == pytest.approx(count.joules(), 1e-9)
    assert trace.slices("package-0 not read") == [("not read", max(low, count.windows[0][0]), high)]
    package, wall = sorted((track.name for track in trace.tracks.values()
                            if track.counter.unit == "W"), reverse=True)
    assert package == "package-0"
    assert [event.value for _, event in trace.events[wall]] == pytest.approx(
        [WALL_WATTS] * len(trace.events[wall]))
    assert [(time, event.state) for time, event in trace.ftrace["frequency", 0]] == [
        (max(start, count.windows[0][0]), khz) for start, end, khz in count.planted.FREQUENCIES
        if count.measured(start, end)]


def test_a_pid_is_freed_before_its_next_use_and_a_name_keeps_its_spaces(message):
    """Perfetto's trace processor knows a thread by its number until a sched_process_free."""
    machine = Composed()
    machine.resting.clear()
    machine.thread(200, "first")
    machine.span(TASK, [200, 3, 0, 200, 200], 0, 0, ORIGIN + ns(1), ("Web Content", "-", "/"))
    for cpu, start in (1, 0.1), (0, 1.6), (1, 1.2):
        machine.span(RUN, [0, 200], cpu, ORIGIN + ns(start), ORIGIN + ns(start + 0.1))
    powerprof("-export", "perfetto", "-r", machine.write(), "-o", "trace")
    trace = Trace(message, "trace", ORIGIN)
    assert [(time, event.pid) for events in trace.of_kind("free").values()
            for time, event in events] == [(ns(1) - 1, 200)]
    assert [(packet.timestamp - ORIGIN, list(process.cmdline)) for packet in trace.message.packet
            for process in packet.process_tree.process] == [
        (ns(0.1), ["first"]), (ns(1), ["Web Content", ""])]


def test_a_collected_run_gives_the_figures_of_its_reports(message):
    powerprof("-q", "-collect", "sleep", "-r", "result", "--", PLANT, "wakers", 1200, 1)
    powerprof("-export", "perfetto", "-o", "trace")
    trace = Trace(message, "trace")
    (_, _, end), = trace.slices("measured")
    times, states = run_ns(trace, end), report("cstates", "result", "-filter", "basis=requested")
    for row in report("processes", "result", "-group-by", "tid", "-filter", "app=1"):
        assert times[row["tid"]] == pytest.approx(ns(row["cpu_s"]), abs=1)
    for row in states:
        if row["index"] is not None:
            slices = trace.slices(f"CPU {row['cpu']} idle")
            assert sum(until - start for name, start, until in slices
                       if name == row["state"]) == pytest.approx(ns(row["seconds"]), abs=1)
    assert total(states, "seconds") > 1
    assert summary("result")["wakeups"] == sum(
        len(events) for track, events in trace.events.items() if track.endswith("wake-ups"))
