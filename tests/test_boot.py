# SPDX-License-Identifier: GPL-2.0-only
"""Boot profiling, in guests that really boot. Nothing here may arm the machine that runs it."""

import re
import shlex

import pytest
from pytest import approx

from booting import (BUSYBOX_INITTAB, HOME, RCS, SLEEPS, SYSV_INIT, SYSV_INITTAB, USER, Rebooted,
                     busybox_tree, systemd_tree)
from product import POWERPROF, SOURCE, only, powerprof, report, run, summary, total, where
from rig.ssh import START_DROPBEAR, make_login

STATE = "/etc/powerprof-boot"


def result_in(status):
    return re.search(r"^result: (.*)$", status, re.M)[1]


def span_in(status):
    return tuple(map(float, re.search(r"from (\S+) s after .* to (\S+) s", status).groups()))


def planted_wakeups(result):
    return only(report("processes", result), process="planted")["thread_wakeups"]


def blocked(machine):
    """How often the planted service did, by the kernel's count."""
    return approx(int(machine.sh("grep Voluntary /run/planted").split()[-1]), abs=2)


@pytest.mark.parametrize("arguments, message", [
    (("-boot", "sometimes"), "enable, disable or status"),
    (("-boot", "status", "-boot", "status"), "given once"),
    (("-boot", "status", "--", "true"), "unexpected argument"),
    (("-boot", "status", "-target-pid", "1"), "does not go with"),
    (("-boot", "status", "-search-dir", "."), "use it on the result"),
])
def test_misuse_is_explained(arguments, message):
    done = powerprof(*arguments, check=False)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr


def test_a_users_lock_on_the_hook_is_no_collector():
    """An open file's lock has the pid -1, and -boot disable signals the collector."""
    locker = ("import fcntl, struct, subprocess, sys; hook = open(sys.argv[1]);"
              "lock = struct.pack('hhqqi4x', fcntl.F_RDLCK, 0, 0, 0, 0);"
              "fcntl.fcntl(hook, fcntl.F_OFD_SETLK, lock); subprocess.run(sys.argv[2:])")
    done = run("unshare", "-m", "sh", "-ec", f"mount -t tmpfs none /etc; mkdir {STATE};"
               f'touch {STATE}/hook; exec "$@"', "sh", "/usr/bin/python3", "-c", locker,
               f"{STATE}/hook", POWERPROF, "-boot", "status")
    assert done.stdout == "off: no boot is armed\n"


class TestSystemd:
    @pytest.fixture(scope="class")
    def machine(self, tmp_path_factory):
        """In its second boot, which the first one armed."""
        with Rebooted(systemd_tree(tmp_path_factory.mktemp("systemd") / "root")) as machine:
            machine.boot()
            machine.guest.wait_for("systemctl is-system-running --wait")
            machine.sh("modprobe intel_rapl_msr")
            machine.etc = machine.sh("find /etc/systemd | sort")
            machine.armed = machine.sudo("-boot", "enable", "-collect", "sleep,energy").stdout
            machine.boot()
            machine.guest.wait_for("systemctl is-system-running --wait && touch /run/booted")
            machine.status = machine.await_end()
            yield machine

    def test_it_runs_from_before_the_journal_until_the_boot_is_complete(self, machine):
        def reached(*unit, name="ActiveEnterTimestampMonotonic"):
            return int(machine.sh(f"systemctl show {' '.join(unit)} -P {name}")) / 1e6

        assert machine.armed.startswith("armed: at the next boot, systemd")
        assert re.match("done: .* when the boot was complete", machine.status)
        began, ended = span_in(machine.status)
        assert reached("powerprof-boot") < reached("systemd-journald") < reached("sysinit.target")
        assert reached(name="FinishTimestampMonotonic") <= ended + 0.05
        figures = summary(machine.fetch(result_in(machine.status)))
        assert (figures["complete"], figures["lost_records"]) == (1, 0)
        assert figures["duration_s"] == approx(ended - began, abs=0.2)

    def test_the_meter_works_although_its_driver_is_loaded_late(self, machine):
        # The board draws between 4 W idle and 21 W busy.
        assert 4 < summary(machine.fetch(result_in(machine.status)))["average_w"] < 21

    def test_reports_group_by_unit(self, machine):
        result = machine.fetch(result_in(machine.status))
        # Starting up adds a few. Under emulation, a sleep can be over before it blocks.
        assert 0.8 * SLEEPS <= planted_wakeups(result) <= SLEEPS + 15
        rows = report("processes", result, "-group-by", "unit,process")
        assert {row["process"] for row in where(rows, unit="planted.service")} == {
            "planted", "sh", "its-child", "modprobe"} | (
                {"sleep"} if where(rows, process="sleep") else set())
        assert only(rows, process="systemd-journal")["unit"] == "systemd-journald.service"
        assert only(rows, process="rcu_preempt")["unit"] == "(kernel)"
        assert only(rows, process="systemd")["unit"] == "init.scope"
        assert total(rows, "joules") == approx(summary(result)["energy_j"])
        wakeups = report("wakeups", result, "-group-by", "unit,kind")
        assert 0 < total(wakeups, "count", unit="planted.service", kind="user-timer") <= SLEEPS + 10

    def test_the_result_is_the_users(self, machine):
        assert result_in(machine.status) == result_in(machine.armed) == f"{HOME}/r000"
        assert machine.sh(f"stat -c '%u %a' {HOME}/r000 {HOME}/r000/*") == (
            f"{USER} 700\n{USER} 600\n")
        asked = machine.as_user(f"{POWERPROF} -boot status")
        assert (asked.stderr, asked.stdout) == ("", machine.status)
        assert "planted.service" in machine.as_user(
            f"cd; {POWERPROF} -report wakeups -group-by unit").stdout
        assert "needs root" in machine.as_user(f"{POWERPROF} -boot enable").stderr

    def test_nothing_waited_for_it_and_it_is_disarmed(self, machine):
        assert machine.sh("find /etc/systemd | sort") == machine.etc
        assert machine.sh(f"ls {STATE}").split() == ["hook", "outcome"]
        # systemd still has them as it read them.
        assert machine.sh("systemctl show powerprof-boot powerprof-boot-end -P Type -P Before"
                          ).split() == ["simple", "shutdown.target"] * 2
        machine.sudo("-boot", "enable")
        assert machine.sudo("-boot", "disable").stdout == "off: no boot is armed\n"
        assert machine.sh("find /etc/systemd /etc/powerprof* | sort") == machine.etc
        assert machine.sh(f"ls {HOME}") == "r000\n"

    def test_a_shutdown_leaves_a_whole_result(self, machine):
        machine.sudo("-boot", "enable", "-d", 500, "-r", "interrupted")
        machine.sh("systemctl start powerprof-boot")
        machine.guest.wait_for(f"[ -s {HOME}/interrupted/recording ]")
        machine.guest.shut_down("systemctl poweroff")
        assert summary(machine.fetch_after_shutdown(f"{HOME}/interrupted"))["complete"] == 1
        state = machine.fetch_after_shutdown(STATE)
        assert "a shutdown or a signal stopped it" in (state / "outcome").read_text()
        assert not (state / "armed").exists()


class TestSmallSystems:
    @pytest.fixture(scope="class")
    def booted(self, tmp_path_factory):
        folder = tmp_path_factory.mktemp("busybox")
        login = make_login(folder)
        with Rebooted(busybox_tree(folder / "root", login), login) as machine:
            machine.boot(init=SYSV_INIT)
            machine.await_end()
            yield machine

    @pytest.fixture
    def machine(self, booted):
        booted.sh(f"mount -o remount,rw /; {POWERPROF} -boot disable; rm -rf {HOME}/*;"
                  f"printf %s {shlex.quote(BUSYBOX_INITTAB)} >/etc/inittab")
        return booted

    def test_sysv_init(self, booted):
        """It comes first, while that init runs."""
        assert "SysV init" in booted.sudo("-boot", "enable").stdout
        booted.boot(init=SYSV_INIT)
        status = booted.await_end()
        assert re.match("done: .* when the boot was complete", status)
        assert planted_wakeups(booted.fetch(result_in(status))) == blocked(booted)
        assert booted.sh("cat /etc/inittab") == SYSV_INITTAB

    def test_what_cannot_work_is_refused_at_once(self, machine):
        machine.sh(f"mkdir {HOME}/taken {HOME}/roots; touch {HOME}/taken/file; cp {POWERPROF} /tmp")
        for arguments, message in [(("-r", "/tmp/r"), "gone after a reboot"),
                                   (("-r", "taken"), "never overwritten"),
                                   (("-r", "roots"), "user 1000 cannot have the result"),
                                   (("-plugin", "absent"), "no plugin is named")]:
            done = machine.sudo("-boot", "enable", *arguments, check=False)
            assert (done.returncode, message in done.stderr) == (1, True), done.stderr
        assert "install powerprof on a disk" in machine.guest.run(
            f"cd {HOME}; /tmp/powerprof -boot enable").stderr
        assert machine.sh(f"ls {HOME}; cat /etc/inittab") == "roots\ntaken\n" + BUSYBOX_INITTAB
        assert machine.sudo("-boot", "status").stdout.startswith("off")

    def test_arming_again_replaces_the_first(self, machine):
        machine.sudo("-boot", "enable", "-r", "first")
        assert "for 3 s" in machine.sudo("-boot", "enable", "-r", "second", "-d", 3).stdout
        assert machine.sh(f"ls {HOME}; grep -c powerprof /etc/inittab") == "second\n2\n"

    def test_a_target_and_a_short_run_that_ends_before_its_disk_is_writable(self, machine,
                                                                            monkeypatch):
        def on_target(*arguments):
            # It runs itself again for each connection, without the loader's options.
            machine.sh("export LD_LIBRARY_PATH=/opt/ssh;"
                       f"pidof ld-linux-x86-64.so.2 || {{ {START_DROPBEAR}; }}")
            machine.login.await_server()
            return powerprof("-target-system", "ssh:board", *arguments).stdout

        monkeypatch.setenv("POWERPROF_SSH", machine.login.command)
        name = "it's $(touch oops) \"here\""
        assert "BusyBox init" in on_target("-boot", "enable", "-d", 0.5, "-r", name)
        machine.boot()
        status = machine.await_end()
        assert re.match("done: .* as -d asked", status) and result_in(status) == f"/root/{name}"
        assert on_target("-boot", "status") == status
        on_target("-fetch")
        figures = summary("r000")
        assert (figures["complete"], figures["duration_s"]) == (1, approx(0.5, abs=0.2))
        assert machine.sh(f"ls {STATE}; cat /etc/inittab") == "hook\noutcome\n" + BUSYBOX_INITTAB

    def test_rcs_alone_and_a_link_planted_where_the_result_goes(self, machine):
        machine.sh(f"rm /etc/inittab; mkdir -p /root/r; su user -c 'mkdir {HOME}/in'")
        # As in an image that was put together without root.
        machine.sh("chown 500:501 /etc/init.d/rcS")
        assert "rcS" in machine.sudo("-boot", "enable", "-r", "in/r", "-c", "sleep,hotspots",
                                     "-k", "sampling-interval=10").stdout
        machine.sh("su user -c 'cd; mv in out; ln -s /root in'; sync")
        machine.boot()
        status = machine.await_end()
        assert "when the boot was complete" in status and f"write to {HOME}/in/r" in status
        assert machine.sh("ls /root/r; cat /etc/init.d/rcS") == RCS
        assert machine.sh("stat -c '%u %g %a' /etc/init.d/rcS") == "500 501 755\n"
        assert result_in(status).startswith("/var/lib/powerprof-boot")
        assert machine.sh(f"cd {result_in(status)}; stat -c '%n %u' . recording symbols") == (
            f". {USER}\nrecording {USER}\nsymbols {USER}\n")
        assert planted_wakeups(machine.fetch(result_in(status))) == blocked(machine)

    def test_a_disk_that_stays_read_only(self, machine):
        machine.sudo("-boot", "enable")
        machine.boot("read_only=1")
        status = machine.await_end()
        assert result_in(status) == "/run/powerprof-boot000"
        assert all(words in status for words in ("Read-only", "is in memory", "still armed"))
        assert planted_wakeups(machine.fetch(result_in(status))) == blocked(machine)

    def test_a_power_cut_and_then_a_program_that_is_gone(self, machine):
        machine.sudo("-boot", "enable")
        machine.boot("hang=1")
        machine.guest.wait_for(f"[ -s {HOME}/r000/recording ] && sleep 1.5 && sync")
        wanted = blocked(machine)
        assert machine.sudo("-boot", "status").stdout.startswith("collecting")
        assert "still being collected" in machine.sudo("-boot", "enable", check=False).stderr
        machine.boot()
        status = machine.await_end()
        assert status.startswith("cut off")
        result = machine.fetch(result_in(status))
        assert summary(result)["complete"] == 0
        assert planted_wakeups(result) == wanted
        assert machine.sh("cat /etc/inittab") == BUSYBOX_INITTAB

        machine.sudo("-boot", "enable")
        machine.sh(f"mv {POWERPROF} /root; sync")
        machine.boot()
        machine.guest.wait_for(f"[ -e /run/booted -a ! -e {STATE}/armed ]")
        machine.sh(f"mv /root/powerprof {POWERPROF}")
        assert machine.await_end() == f"failed: {POWERPROF} was gone at boot, or did not run\n"

    def test_the_commands_of_androids_service(self, machine):
        """No Android boots here: this runs what its init would."""
        service = (SOURCE / "packaging/android/powerprof.rc").read_text()
        start, complete = re.findall(r"^service \S+ (.*)", service, re.M)
        machine.sh("mkdir -p /system/etc/init /system/bin /data/local/tmp;"
                   "ln -s /bin/sh /system/bin; touch /system/build.prop")
        try:
            assert "push powerprof.rc" in machine.sudo("-boot", "enable", check=False).stderr
            machine.sh("touch /system/etc/init/powerprof.rc")
            result = result_in(machine.sudo("-boot", "enable", "-d", 500).stdout)
            machine.sh(f"{start} &")
            machine.guest.wait_for(f"[ -s {result}/recording ]")
            machine.sh(complete)
            assert machine.sudo("-boot", "disable").stdout.startswith("done")
            assert result == "/data/local/tmp/r000"
            assert report("phases", machine.fetch(result))[-1]["phase"] == "after boot"
        finally:
            machine.sh("rm -r /system /data")
