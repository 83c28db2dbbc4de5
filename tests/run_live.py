#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
# timeout: 300
"""up, exec, stats and down from outside the guest, and what an interrupted command leaves."""

import contextlib
import json
import os
import pty
import select
import signal
import subprocess
import tempfile

from lib.runs import ROCELAB, main, rocelab, scenario_file, star, total
from lib.watching import wait_for

os.environ["ROCELAB_FABRIC"] = f"test-{os.getpid()}"
LARGE = ("permutation", "--set", "topology.hosts=512", "--set", "traffic.0.size=1gb")


@contextlib.contextmanager
def fabric(*words):
    try:
        yield rocelab("up", *words).stdout
    finally:
        rocelab("down")


def node_stats(name):
    return json.loads(rocelab("stats", name, "--json").stdout)["nodes"][0]


def test_unmodified_programs_are_lossless_with_the_gid_shown():
    with fabric("incast") as listing:
        gid = {row.split()[0]: row.split()[3] for row in listing.splitlines()[1:10]}
        assert node_stats("h1")["nic"]["gid_index"] == int(gid["h1"])
        pingpong = ("--", "ibv_rc_pingpong", "-e", "-n", "100", "-g")
        with subprocess.Popen([ROCELAB, "exec", "h0", *pingpong, gid["h0"]],
                              stdout=subprocess.DEVNULL) as server:
            try:
                wait_for("server", lambda: ":18515" in rocelab("exec", "h0", "ss", "-ltn").stdout)
                assert "100 iters" in rocelab("exec", "h1", *pingpong, gid["h1"], "h0").stdout
                assert server.wait(60) == 0
            finally:
                server.kill()
        towards_h0 = node_stats("sw0")["ports"][0]
        assert towards_h0["peer"] == "h0" and towards_h0["counters"][3]["packets"] >= 400
        assert total(towards_h0, "drops") == 0
        assert str(towards_h0["counters"][3]["packets"]) in rocelab("stats").stdout


def test_exec_passes_everything_through():
    with fabric("incast"):
        done = rocelab("exec", "h2", "sh", "-c", "cat; echo $ROCELAB_NODE >&2; exit 7", status=7,
                       input="text")
        assert (done.stdout, done.stderr) == ("text", "h2\n")
        assert "lossless" in rocelab("exec", "sw0", "tc", "qdisc", "show").stdout
        assert "h99" in rocelab("exec", "h99", "true", status=2).stderr
        rocelab("exec", "h0", "no-such-program", status=127)
        assert "already" in rocelab("up", "incast", status=2).stderr


def test_a_program_has_its_host_name_and_the_usual_file_limit():
    usual = rocelab("guest", "--engine", "sim", "--", "sh", "-c", "ulimit -n").stdout
    with fabric("incast"):
        assert rocelab("exec", "h2", "sh", "-c", "uname -n; ulimit -n").stdout == "h2\n" + usual


def test_rocelab_works_from_inside_a_node():
    with fabric("incast"):
        look = "echo $ROCELAB_NODE $ROCELAB_DEVICE; ibv_devices; ls /dev/infiniband; cat /etc/hosts"
        direct = rocelab("exec", "h1", "sh", "-c", look).stdout
        assert rocelab("exec", "h0", ROCELAB, "exec", "h1", "sh", "-c", look).stdout == direct
        inside = json.loads(rocelab("exec", "h0", ROCELAB, "stats", "h1", "--json").stdout)
        assert inside["nodes"][0]["nic"] == node_stats("h1")["nic"]
        outer = "ls /dev/infiniband"
        assert (rocelab("exec", "h0", "sh", "-c", f"{ROCELAB} exec h1 true && {outer}").stdout ==
                rocelab("exec", "h0", "sh", "-c", outer).stdout)
        on_switch = rocelab("exec", "h0", ROCELAB, "exec", "sw0", "env").stdout
        assert "ROCELAB_NODE=sw0" in on_switch and "ROCELAB_DEVICE" not in on_switch


def test_nothing_is_up():
    assert "no fabric is up" in rocelab("stats", status=2).stderr
    assert "no fabric is up" in rocelab("exec", "h0", "true", status=2).stderr
    rocelab("down")
    rocelab("up", "incast", "--set", "switch.pool=10kb", status=2)
    rocelab("stats", status=2)


def processes_with(marker):
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError), open(f"/proc/{pid}/environ", "rb") as file:
            found += [pid] * (marker.encode() in file.read())
    return found


def descendants(pid):
    with contextlib.suppress(OSError), open(f"/proc/{pid}/task/{pid}/children") as file:
        return [p for child in file.read().split() for p in (child, *descendants(child))]
    return []


def state(pid):
    with contextlib.suppress(OSError), open(f"/proc/{pid}/stat") as file:
        return file.read().rsplit(")", 1)[1].split()[0]
    return "Z"


def is_alive(pid):
    return state(pid) != "Z"


def wait_for_progress(terminal):
    shown = b""
    while b"Creating ports" not in shown:
        assert select.select([terminal], [], [], 60)[0], shown
        shown += os.read(terminal, 4096)


def interrupt(command):
    """Ctrl-C, once the progress line shows that the guest is at work."""
    terminal, its_end = pty.openpty()
    with tempfile.TemporaryDirectory() as scratch, \
            subprocess.Popen([ROCELAB, command, *LARGE], stderr=its_end,
                             env={**os.environ, "TMPDIR": scratch},
                             preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as lab:
        try:
            wait_for_progress(terminal)
            family = descendants(lab.pid) + processes_with(scratch)
            assert family and os.listdir(scratch)
            lab.send_signal(signal.SIGINT)
            assert lab.wait(60) in (-signal.SIGINT, 128 + signal.SIGINT)
            wait_for("end to its processes", lambda: not any(map(is_alive, family)))
            assert not os.listdir(scratch)
        finally:
            lab.kill()


def test_an_interrupted_run_leaves_nothing():
    interrupt("run")


def test_an_interrupted_up_leaves_nothing():
    try:
        interrupt("up")
        rocelab("stats", status=2)
    finally:
        rocelab("down")


def test_up_survives_a_stop_and_an_ignored_hangup():
    terminal, its_end = pty.openpty()
    with subprocess.Popen([ROCELAB, "up", "incast", "--set", "topology.hosts=128"], stderr=its_end,
                          stdout=subprocess.DEVNULL,
                          preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)) as lab:
        try:
            wait_for_progress(terminal)
            lab.send_signal(signal.SIGSTOP)
            wait_for("stop", lambda: state(lab.pid) in "TZ")
            lab.send_signal(signal.SIGCONT)
            lab.send_signal(signal.SIGHUP)
            while lab.poll() is None:
                if select.select([terminal], [], [], 0.1)[0]:
                    os.read(terminal, 4096)
            assert lab.returncode == 0
            node_stats("h127")
        finally:
            lab.kill()
            rocelab("down")


def test_variants_leave_no_files_and_one_that_cannot_run_is_named():
    scenario = {"topology": star(2), "variants": {"cramped": "switch.pool=1kb"}}
    with tempfile.TemporaryDirectory() as scratch:
        done = rocelab("run", scenario_file(scenario, scratch), "--json", status=2,
                       env={**os.environ, "TMPDIR": scratch})
        assert os.listdir(scratch) == ["given.yaml"]
    assert json.loads(done.stdout)["failures"] == ["cramped: it could not be run"]


def test_a_variant_that_times_out_keeps_the_result():
    scenario = {"topology": star(2), "traffic": [{"pattern": "permutation", "size": "10kb"}],
                "variants": {"endless": "traffic=[{pattern: permutation, size: 900gb}]"}}
    with tempfile.TemporaryDirectory() as scratch:
        done = rocelab("run", scenario_file(scenario, scratch), "--json", "--timeout", "5", status=3)
    assert json.loads(done.stdout)["failures"] == ["endless: it could not be run"]
    assert "timed out" in done.stderr


def test_the_host_engine_refuses_a_guest_timeout():
    with fabric("incast"):
        done = rocelab("exec", "h0", ROCELAB, "run", "incast", "--timeout", "5", status=2)
    assert "--set timeout=" in done.stderr


def test_output_that_is_lost_is_an_error_and_costs_no_files():
    with tempfile.TemporaryDirectory() as out, open("/dev/full", "w") as full:
        for words in (["run", scenario_file({"topology": star(2)}, out), "--out", out],
                      ["watch", out], ["help"]):
            done = subprocess.run([ROCELAB, *words], stdout=full, stderr=subprocess.PIPE, text=True)
            assert done.returncode == 2 and "cannot print" in done.stderr, done
        assert os.path.exists(f"{out}/report.html")


def test_a_host_without_its_address_or_device_can_be_examined():
    with fabric("incast"):
        rocelab("exec", "h1", "ip", "address", "flush", "dev", "eth0")
        rocelab("exec", "h2", "rdma", "link", "delete", "rxe2")
        rocelab("why", "--live")
        for host in "h1", "h2":
            assert "gid_index" not in node_stats(host)["nic"]
            assert rocelab("stats", host).stdout.splitlines()[-1].split()[3] == "-"
            assert "GID_INDEX" not in rocelab("exec", "h0", ROCELAB, "exec", host, "env").stdout


main(globals())
