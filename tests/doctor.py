#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""rocelab doctor, with one thing after another taken away."""

import json
import os
import pathlib
import shutil
import subprocess
import tempfile

from lib.runs import ROCELAB, main, rocelab


def kinds(items):
    return [item["kind"] for item in items]


def test_sim_is_ready():
    report = json.loads(rocelab("doctor", "sim", "--json").stdout)
    assert report == {"version": 1, "notes": [], "engines": [
        {"name": "sim", "usable": True, "missing": [], "notes": []}]}, report
    assert rocelab("doctor", "sim").stdout == "sim: ready\n"


def test_programs_are_missing():
    bare = {**os.environ, "PATH": "/nonexistent"}
    report = json.loads(rocelab("doctor", "--json", env=bare).stdout)
    sim, vm, host = report["engines"]
    assert sim["usable"] and not vm["usable"] and host["name"] == "host", report
    assert kinds(vm["missing"]) == ["qemu"] and kinds(report["notes"]) == ["dot", "gnuplot"], report

    text = rocelab("doctor", "sim", "vm", env=bare, status=3).stdout
    assert "vm: cannot run" in text and "fix: install qemu-system-x86" in text, text


def test_guest_is_missing_or_broken():
    with tempfile.TemporaryDirectory() as directory:
        def missing():
            done = subprocess.run([program, "doctor", "--json", "sim"], capture_output=True)
            assert done.returncode == 3, done
            return json.loads(done.stdout)["engines"][0]["missing"]

        program = shutil.copy(ROCELAB, directory)
        assert f"{directory}/guest/sim/kernel" in missing()[0]["message"]

        guest, built = pathlib.Path(directory, "guest"), pathlib.Path(ROCELAB).with_name("guest")
        (guest / "sim").mkdir(parents=True)
        (guest / "sim/kernel").symlink_to(built / "sim/kernel")
        shutil.copy(built / "agent", guest)
        [problem] = missing()
        assert problem["kind"] == "boot" and "cannot load its modules" in problem["message"], problem


def test_host():
    """In a guest, whose modules we can take away."""
    script = """
        doctor() { "$@" "$0" doctor host --json | jq -c '.engines[0]'; }
        doctor
        doctor unshare --user
        doctor env TC_LIB_DIR=/nonexistent
        rmmod sch_lossless rdma_rxe
        doctor
        mount -t tmpfs empty /lib/modules
        doctor"""
    out = rocelab("guest", "--engine", "sim", "--", "sh", "-c", script, ROCELAB).stdout
    verdicts = [json.loads(line) for line in out.splitlines()]
    assert [(v["usable"], kinds(v["missing"]), kinds(v["notes"])) for v in verdicts] == [
        (True, [], []), (False, ["root"], []), (True, [], ["tc"]), (True, [], []),
        (False, ["sch_lossless", "rdma_rxe"], [])], verdicts
    assert "install linux-headers-6." in verdicts[-1]["missing"][0]["fix"], verdicts


def test_unknown_engine():
    done = rocelab("doctor", "sim", "xen", status=2)
    assert 'no engine "xen"' in done.stderr and not done.stdout, done


main(globals())
