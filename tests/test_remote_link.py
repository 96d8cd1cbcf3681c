# SPDX-License-Identifier: GPL-2.0-only
"""The two ends of a connection, with a shell on this machine in place of ssh."""

import os
import re
import resource
import shutil
import signal
import struct
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from pytest import approx

from product import (PLANT, POWERPROF, PREFIX, SYNTHESIZE, only, powerprof, report, run, start,
                     summary, wait_until)
from terminal import Terminal

TARGET = "-target-system=ssh:board"
COLLECT = (TARGET, "-collect", "sleep")
STATUS = (TARGET, "-command", "status")
DATA, BEGUN, RECORDING, TEXT, FILE, EXIT = 7, 10, 11, 12, 14, 15


def program(name, script):
    path = Path(name).resolve()
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


@pytest.fixture(scope="module")
def install_dir(tmp_path_factory):
    return tmp_path_factory.mktemp("it's $(installed)")


@pytest.fixture(autouse=True)
def ssh(in_own_folder, install_dir, monkeypatch):
    """As a server does, it runs the command in a session of its own. Gives a way to change it."""
    def become(script):
        monkeypatch.setenv("POWERPROF_SSH", str(program("bin/ssh", script)))

    monkeypatch.setenv("POWERPROF_TARGET_PRODUCT_DIR", str(install_dir))
    monkeypatch.setenv("POWERPROF_TARGET_TMP_DIR", str(Path("tmp").resolve()))
    become('echo "$*" >asked; echo "Welcome, with no newline"; exec setsid -wf sh')
    return become


def spool():
    return sorted(path.name for path in Path("tmp/powerprof-0").iterdir())


@pytest.mark.parametrize("system, asked", [
    ("ssh:board", "-T board"), ("ssh:me@board:2222", "-p 2222 -T me@board"),
    ("ssh://me@corp@board", "-T me@corp@board"), ("ssh:me@[fe80::1]:22", "-p 22 -T me@fe80::1"),
    ("SSH:fe80::1", "-T fe80::1")])
def test_ssh_is_told_only_where_to_go(system, asked):
    assert powerprof("-target-system", system, "-command", "status").stdout == "stopped\n"
    assert Path("asked").read_text() == f"{asked} exec sh\n"


@pytest.mark.parametrize("options, message", [
    ("-target-system mic-native:0", "Xeon Phi that runs Linux is an ssh target"),
    ("-target-system qnx:board", "QNX is not supported"),
    ("-target-system board", "ssh:[USER@]HOST[:PORT] or android:[SERIAL]"),
    ("-target-system ssh:-oProxyCommand=x", "it must be ssh:"),
    ("-target-system ssh:me@", "it must be ssh:"),
    ("-target-system ssh:board:70000", "1 to 65535"),
    ("-detach", "needs -target-system"), (f"{TARGET} -delay 1", "needs -detach"),
    (f"{TARGET} -detach -live", "no connection"),
    ("-target-system android: -target-sudo", "adb root"),
    (f"{TARGET} -detach -buffer-size 0", "from 0.01")])
def test_what_cannot_work_is_refused_before_connecting(options, message):
    done = powerprof("-collect", "sleep", *options.split(), check=False)
    assert done.returncode == 2 and message in done.stderr and not Path("asked").exists()


@pytest.mark.parametrize("uname, message", [
    ("echo QNX", "runs QNX, which is not supported"),
    ("[ $1 = -s ] && echo Linux || echo armv7l", "make install-target-bundle ARCH=armhf"),
    ("[ $1 = -s ] && echo Linux || echo ../targets/x86_64", "as its architecture")])
def test_a_target_without_a_collector_is_told_what_to_do(ssh, uname, message):
    ssh(f"PATH={program('fake/uname', uname).parent}:$PATH exec sh")
    done = powerprof(*COLLECT, "-d", 1, check=False)
    assert done.returncode == 1 and message in done.stderr and not Path("r000").exists()


def test_a_login_that_gives_no_shell_is_heard(ssh):
    ssh("echo This account is closed.; exit 1")
    assert powerprof(*STATUS, check=False).stderr.startswith("This account is closed.\n")


def test_a_login_that_prints_without_end_is_cut_off(ssh):
    ssh("exec yes")
    assert "does not answer as a shell would" in powerprof(*STATUS, check=False).stderr


def test_a_link_that_is_cut_while_the_collector_is_sent_is_not_blamed_on_the_target(ssh):
    ssh("stdbuf -o0 head -c 99999 | sh | grep --line-buffered -v unwritable; exit 255")
    done = powerprof(*STATUS, "-target-install-dir", "there", check=False)
    assert "connection to board was lost" in done.stderr and not os.listdir("there/powerprof-0")


def test_target_sudo_collects_as_root_and_runs_the_app_as_the_login(ssh):
    program("bin/sudo", '[ "$1" = -n ] && shift && SUDO_UID=65534 SUDO_GID=65534 exec "$@"')
    ssh('PATH=$PWD/bin:$PATH exec sh -c "$3"')
    assert powerprof(*COLLECT, "-target-sudo", "-q", "--", "id", "-u").stdout == "65534\n"
    assert " -target-sudo" in powerprof(*COLLECT, "-target-sudo", "-detach", "-d", 0.01).stderr
    powerprof(TARGET, "-target-sudo", "-fetch")
    program("bin/sudo", "exit 1")
    assert "asks for no password" in powerprof(*STATUS, "-target-sudo", check=False).stderr


def test_a_missing_command_on_the_target_is_named(ssh):
    for name in ("sh", "uname", "id", "mkdir", "dd", "mv", "rm", "wc", "zcat"):
        Path("bin", name).symlink_to(shutil.which(name))
    ssh("PATH=$PWD/bin exec sh")
    assert "board lacks tar" in powerprof(*STATUS, "-target-install-dir", "x", check=False).stderr


def test_the_collector_is_sent_only_when_absent_damaged_or_stale(monkeypatch):
    def sends():
        return "sending" in powerprof(*STATUS, "-target-install-dir", "there").stderr

    assert [sends(), sends()] == [True, False]
    first, = Path("there/powerprof-0").iterdir()
    (first / "plugins/wake-perf.so").unlink()
    assert [sends(), sends()] == [True, False]
    (first / "news").write_text("a later build")
    run("tar", "-C", first, "-czf", "x86_64.tar.gz", ".")
    monkeypatch.setenv("POWERPROF_BUNDLE_PATH", ".")
    assert sends()
    second, = Path("there/powerprof-0").iterdir()
    assert second != first


def test_a_powerprof_that_is_installed_there_is_used():
    assert powerprof(*STATUS, "-target-install-dir", PREFIX).stderr == ""
    assert not (PREFIX / "powerprof-0").exists()


@pytest.mark.parametrize("option", ["-target-install-dir", "-target-tmp-dir"])
def test_another_users_folder_on_the_target_is_not_used(option):
    Path("shared/powerprof-0").mkdir(parents=True)
    os.chown("shared/powerprof-0", 1234, 1234)
    done = powerprof(*COLLECT, "-d", 1, option, "shared", check=False)
    assert done.returncode == 1 and "another user's" in done.stderr and option in done.stderr
    assert os.listdir("shared/powerprof-0") == []


@pytest.mark.parametrize("mount, message", [("size=1m", "needs 10 MB"), ("size=4m", "needs 10 MB"),
                                            ("noexec", "mounted noexec")])
def test_a_folder_that_cannot_hold_the_collector_is_named(ssh, mount, message):
    Path("small").mkdir()
    ssh(f"exec unshare -m sh -c 'mount -t tmpfs -o {mount} none small && exec sh'")
    done = powerprof(TARGET, "-check", "-target-install-dir", "small", check=False)
    assert done.returncode == 1 and message in done.stderr and "not found" not in done.stderr


@pytest.mark.parametrize("options, status", [
    (["--", "no-such-app"], 127), (["--", "/dev/null"], 126),
    (["-require", "nothing", "--", "true"], 125), (["-target-pid", 4000000], 1)])
@pytest.mark.parametrize("detach", [[], ["-detach"]])
def test_a_run_that_cannot_begin_fails_as_it_does_locally(options, status, detach):
    here = powerprof("-collect", "sleep", *options, check=False)
    there = powerprof(*COLLECT, "-q", *detach, *options, check=False)
    assert (there.returncode, there.stderr) == (status, here.stderr)
    assert not Path("r000").exists() and spool() == []


def test_the_app_gets_no_more_than_its_three_streams_and_keeps_their_order():
    script = "ls /proc/$$/fd; nice; for n in $(seq 300); do echo $n; echo $n >&2; done"
    done = subprocess.run([POWERPROF, *COLLECT, "-q", "--", "sh", "-c", script, "x" * 100000],
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.stdout.split() == ["0", "1", "2", str(os.nice(0)),
                                   *(str(n // 2) for n in range(2, 602))]


def test_a_reader_that_leaves_ends_the_app_and_not_the_result():
    run("sh", "-c", '"$@" | head -1', "sh", POWERPROF, *COLLECT, "--", "yes")
    assert summary("r000")["app_exit"] == 128 + signal.SIGPIPE


def test_output_that_cannot_be_written_is_not_lost_in_silence():
    with open("/dev/full", "w") as full:
        done = subprocess.run([POWERPROF, *COLLECT, "-q", "--", "echo", "word"], stdout=full,
                              stderr=subprocess.PIPE, text=True)
    assert done.returncode == 125 and "No space left" in done.stderr


def test_commands_get_through_while_both_of_the_apps_streams_are_stalled(background):
    with open("/dev/zero") as endless:
        collector = background(start("result", *COLLECT, "--", "yes", stdin=endless))
    for command in ("mark=it's $(here)", "pause"):
        powerprof("-command", command)
    assert re.fullmatch(r"paused: .* on board\n", powerprof("-command", "status").stdout)
    powerprof("-command", "resume", TARGET, "-r", "result")
    powerprof("-command", "stop")
    assert summary("result")["complete"] == 1
    assert report("phases", "result")[1]["phase"] == "it's $(here)"
    assert 0 < len(collector.stdout.read()) < 2e6 and collector.wait() == 0


@pytest.mark.parametrize("app, status", [([], 0), (["--", "sleep", "999"], 128 + signal.SIGTERM)])
def test_a_signal_is_passed_on(background, app, status):
    collector = background(start("result", *COLLECT, *app))
    collector.terminate()
    assert collector.wait(20) == status and summary("result")["complete"] == 1 and spool() == []


def test_ctrl_c_reaches_the_apps_whole_job_once_and_lines_come_at_once():
    app = ("import signal, subprocess, time; got = []; child = subprocess.Popen(['sleep', '999']);"
           "signal.signal(2, lambda *_: got.append(1)); print('re' 'ady');"
           "status = child.wait(); time.sleep(0.3); print('got', len(got), status); exit(9)")
    terminal = Terminal(120, 50)
    try:
        terminal.start(*COLLECT, "--", "/usr/bin/python3", "-c", app)
        terminal.wait_for("^ready")
        terminal.press("C-c")
        terminal.wait_for("got 1 -2")
        terminal.wait_for("status=9")
        terminal.start(TARGET, "-live")
        terminal.wait_for(r"last [\d.]+ s +LIVE|all [\d.]+ s +LIVE")
        terminal.press("C-c")
        terminal.wait_for("status=0")
    finally:
        terminal.close()
    assert [path.name for path in Path().glob("r0*")] == ["r000"] and spool() == []


def test_a_connection_that_goes_silent_can_be_left(ssh, background):
    ssh("setsid sh | sh -c 'echo $$ >wire; exec cat'")
    collector = background(start("result", *COLLECT))
    wire = int(Path("wire").read_text())
    os.kill(wire, signal.SIGSTOP)
    try:
        collector.terminate()
        assert collector.wait(20) == 1 and "board does not answer" in collector.stderr.read()
    finally:
        os.kill(wire, signal.SIGKILL)
    assert summary("result")["complete"] == 0


def test_a_host_that_is_killed_leaves_nothing_running(background):
    collector = background(start("result", *COLLECT, "--", "sh", "-c", "echo $$; exec sleep 999"))
    app = Path("/proc", collector.stdout.readline().strip())
    collector.kill()
    wait_until(lambda: not app.exists() and spool() == [])


def test_a_result_that_cannot_be_written_does_not_end_the_app(background):
    collector = background(start("result", *COLLECT, "--", "cat", stdin=subprocess.PIPE))
    resource.prlimit(collector.pid, resource.RLIMIT_FSIZE, (1, 1))
    powerprof("-command", "pause")
    output, errors = collector.communicate("still here")
    assert (collector.returncode, output) == (125, "still here") and "File too large" in errors
    assert summary("result")["complete"] == 0


def test_ctrl_c_while_connecting_ends_ssh(ssh, background):
    ssh("echo $$ >pid; exec sleep 999")
    collector = background(subprocess.Popen([POWERPROF, *COLLECT]))
    wait_until(lambda: Path("pid").exists() and Path("pid").read_text())
    collector.send_signal(signal.SIGINT)
    assert collector.wait(20) == 128 + signal.SIGINT and not Path("r000").exists()
    assert not Path("/proc", Path("pid").read_text().strip()).exists()


def test_under_sudo_ssh_is_the_users():
    done = powerprof(*STATUS, check=False, env={**os.environ, "SUDO_UID": "65534", "SUDO_GID": "0",
                                                "POWERPROF_SSH": "id -u >&2; false"})
    assert done.stderr.startswith("65534\n") and "ended with status 1" in done.stderr


def test_an_installed_powerprof_has_its_file_capabilities_for_an_ordinary_login(ssh):
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        os.chmod(folder, 0o1777)
        os.mkdir(f"{folder}/bin")
        run("setcap", "cap_bpf,cap_perfmon,cap_dac_read_search=ep",
            shutil.copy(POWERPROF, f"{folder}/bin"))
        ssh(f"cd {folder}; exec setpriv --reuid 65534 --regid 65534 --clear-groups sh")
        there = ("-target-install-dir", folder, "-target-tmp-dir", folder)
        done = powerprof(*COLLECT, *there, "-q", "--", "sh", "-c", "agent=$(ps -o ppid= $PPID); "
                         "grep -h CapPrm /proc/$$/status /proc/$((agent))/status")
        os.unlink(f"{folder}/bin/powerprof")
        assert "add -target-sudo" in powerprof(TARGET, *there, "-check").stdout
    assert done.stdout.split()[1::2] == ["0" * 16] * 2
    assert only(report("sources", "r000"), source="wake-bpf")["state"] == "usable"


def test_repeats_run_on_the_target():
    done = powerprof(*COLLECT, "-repeat", 2, "-r", "set", "--", "sh", "-c", "echo $PPID >>parents")
    assert len(set(Path("parents").read_text().split())) == 2 and Path("asked").exists()
    assert len(list(Path("set").glob("*/recording"))) == 2, done.stderr


def test_an_endless_detached_collection_takes_commands_and_is_ended_by_fetch():
    powerprof(*COLLECT, "-detach")
    assert powerprof(*STATUS).stdout.startswith("running")
    powerprof(TARGET, "-command", "mark=later")
    Path("taken/x").mkdir(parents=True)
    assert "never overwritten" in powerprof(TARGET, "-fetch", "-r", "taken", check=False).stderr
    assert os.listdir("taken") == ["x"]
    assert "the whole system" in powerprof(TARGET, "-fetch").stdout
    assert summary("r000")["complete"] == 1 and report("phases", "r000")[1]["phase"] == "later"
    again = powerprof(TARGET, "-fetch", check=False)
    assert again.returncode == 1 and "nothing waits" in again.stderr and spool() == []


def test_a_delay_is_waited_out_and_can_be_called_off():
    began = time.time()
    powerprof(*COLLECT, "-detach", "-delay", 1, "-d", 0.3, "--", "sh", "-c",
              "date +%s.%N; exec sleep 9")
    powerprof(*COLLECT, "-detach", "-delay", 999)
    assert "begins in 99" in powerprof(*STATUS).stdout
    assert "1 more" in powerprof(TARGET, "-fetch").stderr
    assert float(Path("r000/app-output.txt").read_text()) >= began + 1
    assert summary("r000")["duration_s"] == approx(0.3, abs=0.25)
    assert "has not begun" in powerprof(TARGET, "-fetch", check=False).stderr
    powerprof(TARGET, "-command", "stop")
    assert "before it began" in powerprof(TARGET, "-fetch", check=False).stderr
    assert not Path("r001").exists() and spool() == []


def test_a_delay_does_not_hold_up_the_targets_shutdown():
    powerprof(*COLLECT, "-detach", "-delay", 999)
    keeper, = run("pgrep", "-f", f"agent {Path('tmp').resolve()}$").stdout.split()
    try:
        os.kill(int(keeper), signal.SIGTERM)
        wait_until(lambda: powerprof(*STATUS).stdout.startswith("stopped"))
    finally:
        powerprof(TARGET, "-command", "stop", check=False)


def test_the_buffer_bounds_a_detached_collection_and_spares_the_app():
    powerprof(*COLLECT, "-detach", "-buffer-size", 0.05, "--", "sh", "-c",
              f"head -c 3000000 /dev/zero; {PLANT} pingpong 150000 0 0; sleep 2.2; touch survived")
    done = powerprof(TARGET, "-fetch")
    assert "the buffer was full" in done.stderr and "only the first 1 MB" in done.stderr
    assert 50000 <= Path("r000/recording").stat().st_size < 200000
    assert Path("r000/app-output.txt").stat().st_size == 1000000
    wait_until(Path("survived").exists)


def test_a_detached_collector_that_is_killed_costs_only_the_tail():
    def status():
        return powerprof(*STATUS).stdout

    powerprof(*COLLECT, "-detach")
    time.sleep(1.3)
    os.kill(int(status().split()[-1]), signal.SIGKILL)
    powerprof(TARGET, "-fetch")
    assert summary("r000")["complete"] == 0 and summary("r000")["duration_s"] >= 1


def test_a_fetch_that_is_cut_off_can_be_made_again(ssh):
    powerprof(*COLLECT, "-detach", "-d", 0.1)
    ssh("mkfifo wire; exec 3<&0; sh <&3 >wire & exec stdbuf -o0 head -c 700 wire")
    cut = powerprof(TARGET, "-fetch", "-r", "cut", check=False)
    assert cut.returncode == 1 and "was lost" in cut.stderr
    ssh("exec sh")
    powerprof(TARGET, "-fetch", "-r", "whole")
    assert summary("whole")["complete"] == 1


def packet(kind, payload=b"", number=0):
    return struct.pack("<BBH", kind, number, len(payload)) + payload


@pytest.fixture
def target_says(ssh):
    """A target that claims to have powerprof, and then sends these bytes."""
    def script(*packets, then="cat >/dev/null"):
        greeting = run(POWERPROF, "-agent", ".", stdin=subprocess.DEVNULL, check=False).stdout
        Path("said").write_bytes(f"@powerprof Linux\n@powerprof x86_64\n{greeting * 2}".encode()
                                 + b"".join(packets))
        ssh(f"cat said; {then}")
    return script


def recording_of(result):
    data = Path(result, "recording").read_bytes()
    return [packet(RECORDING, data[at:at + 60000]) for at in range(0, len(data), 60000)]


def test_a_target_names_no_file_here(target_says):
    run(SYNTHESIZE, "made", 1, 1, 10)
    target_says(packet(BEGUN, b"../../outside"), *recording_of("made"), packet(RECORDING),
                packet(TEXT, b"\x1b]0;title\x07\n", 2),
                then=f"sleep 0.3; printf '\\{FILE:o}\\0\\0\\0\\{EXIT:o}\\0\\0\\0'; cat >/dev/null")
    Path("a/b").mkdir(parents=True)
    done = powerprof(TARGET, "-fetch", "-r", "a/b/{at}")
    assert [str(path) for path in Path("a").rglob("*") if path.is_file()] == [
        "a/b/unknown/recording"] and not Path("outside").exists()
    assert "\x1b" not in done.stderr and "title" in done.stderr


def test_a_build_id_cannot_lead_out_of_the_result(tmp_path):
    """The collector really is on the target; only the recording that it hands over is forged."""
    shutil.copy(PLANT, "app")
    powerprof(TARGET, "-collect", "hotspots", "-detach", "--", "./app", "pingpong", 30000, 0, 0)
    wait_until(lambda: "stopped" in powerprof(*STATUS).stdout)
    recording, = Path("tmp").glob("*/job-*/result/recording")
    identity = build_id("app")
    recording.write_bytes(forged(recording.read_bytes(), identity.encode(),
                                 b"../../" + b"e" * (len(identity) - 6)))
    powerprof(TARGET, "-fetch")
    assert "build-id that was recorded for app" in powerprof("-report", "hotspots").stderr
    assert list(tmp_path.rglob("eee*")) == []


def test_a_link_in_place_of_the_folder_of_binaries_leads_nowhere(ssh):
    """Under sudo, the result's owner could plant it while root is fetching."""
    shutil.copy(PLANT, "app")
    Path("other").write_bytes(PLANT.read_bytes().replace(bytes.fromhex(build_id(PLANT)), bytes(20)))
    Path("other").chmod(0o755)
    Path("roots").mkdir()
    powerprof(TARGET, "-collect", "hotspots", "-detach", "--", "sh", "-c",
              "for app in app other; do ./$app spin app -1 50; rm $app; done")
    # The request for a binary is held back until the folder has been swapped.
    program("bin/swap", "exec python3 -c '\nimport os\n"
            "while data := os.read(0, 65536):\n"
            '    if b"binaries/" in data and not os.path.islink("r000/binaries"):\n'
            '        os.rename("r000/binaries", "moved"); os.symlink("../roots", "r000/binaries")\n'
            "    os.write(1, data)'")
    ssh("bin/swap | sh")
    powerprof(TARGET, "-fetch")
    assert {build_id(PLANT), "00" * 20} <= set(os.listdir("moved")) and not os.listdir("roots")


def build_id(file):
    return re.search(r"Build ID: (\w+)", run("readelf", "-n", file).stdout)[1]


def forged(recording, old, new):
    """Replaces bytes in the descriptions, by the layout in powerprof-result(5)."""
    result = b""
    while recording:
        header, size = recording[:40], struct.unpack_from("<I", recording, 12)[0]
        payload, recording = recording[44:44 + size], recording[44 + size:]
        frames = [b"\x28\xb5\x2f\xfd" + rest for rest in payload.split(b"\x28\xb5\x2f\xfd")[1:]]
        if header[6] == 0 and frames:
            fields = subprocess.check_output(["zstd", "-d"], input=frames[0]).replace(old, new)
            payload = subprocess.check_output(["zstd"], input=fields) + b"".join(frames[1:])
        header = header[:12] + struct.pack("<I", len(payload)) + header[16:]
        checksum = 2166136261
        for byte in header:
            checksum = (checksum ^ byte) * 16777619 % 2**32
        result += header + struct.pack("<I", checksum) + payload
    return result


@pytest.mark.parametrize("packets", [
    [packet(FILE, b"unasked")], [packet(DATA, b"into the input")], [packet(DATA, b"x", 9)],
    [packet(BEGUN), packet(BEGUN)], [b"\xff" * 70000]])
def test_a_target_that_breaks_the_protocol_is_cut_off(target_says, packets):
    target_says(*packets)
    done = powerprof(*COLLECT, "--", "true", check=False)
    assert done.returncode == 125 and "what no collector would" in done.stderr
    assert not Path("r000").exists()


def test_a_target_cannot_fill_the_disk(target_says):
    Path("flood").write_bytes(packet(RECORDING, bytes(65535)) * 100)
    target_says(packet(BEGUN), then="while cat flood; do :; done")
    done = powerprof(*COLLECT, "-data-limit", 1, "-q", check=False)
    assert done.returncode == 1 and "far more than -data-limit" in done.stderr
    assert Path("r000/recording").stat().st_size < 100e6
    shutil.rmtree("r000")
