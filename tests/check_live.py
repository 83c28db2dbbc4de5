#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
# timeout: 300
"""In a guest: check --live, the commands that it gives as fixes, and the exported script."""

import contextlib
import json
import os
import subprocess
import sys

from lib.files import HOSTILE_NAMES, ROCELAB, SCRATCH, has, rocelab, same, save, script
from lib.runs import main

FABRIC = "topology: {kind: leaf-spine, leaves: 2, spines: 2, hosts: 4, rate: 100G}\n"


def shell(commands):
    path = f"{os.path.dirname(ROCELAB)}:{os.environ['PATH']}:/usr/sbin"
    done = subprocess.run(["sh", "-ec", commands], cwd=SCRATCH, env={**os.environ, "PATH": path},
                          capture_output=True, text=True)
    assert not done.returncode, done.stderr
    return done.stdout


@contextlib.contextmanager
def fabric(text):
    rocelab("up", save(text, "up.yaml"))
    try:
        yield
    finally:
        rocelab("down")


def check(*args):
    return json.loads(rocelab("check", "--json", *args, status=(0, 1)).stdout)["findings"]


def places(findings):
    return sorted((finding["kind"], f"{finding['node']}:{finding['port']}") for finding in findings)


def test_drift_is_found_and_its_fixes_undo_it():
    with fabric(FABRIC + "nic: {rpg_ai_rate: 12.5}\nswitch: {pool: 32mb, prio: {3: {alpha: 0.125}}}"):
        same(check("--live"), [])
        shell("""rocelab exec leaf1 -- tc qdisc change dev swp2 root lossless prio 3 headroom 100 pool 30mb
                 rocelab exec spine0 -- tc qdisc delete dev swp1 root
                 rocelab exec spine1 -- ip link set swp2 mtu 9000
                 rocelab exec h2 -- sh -c 'echo 7 > /sys/class/infiniband/rxe2/cc/rpg_ai_rate'""")
        findings = check("--live")
        same(places(findings), [("drift", "h2:eth0"), ("drift", "leaf1:swp1"), ("drift", "leaf1:swp2"),
                                ("drift", "spine0:swp1"), ("drift", "spine1:swp2"),
                                ("mtu-mismatch", "leaf1:swp4"), ("short-headroom", "leaf1:swp2")])
        has(str(findings), "headroom 100", "rpg_ai_rate is 7, but 12.5", "pool is 30mb, but 32mb")
        shell("\n".join(finding["fix"] for finding in findings if finding["kind"] == "drift"))
        same(check("--live"), [])
        has(str(check("--live", save(FABRIC.replace("spines: 2", "spines: 3")))), "lacks 2 of the file's 10 links")


def test_what_a_nic_setting_implies_is_not_drift():
    with fabric(FABRIC + "overrides: [{where: h0, spray: on}, {where: h1, cc: nscc}]"):
        same(check("--live"), [])


def test_a_broken_fabric_checks_as_its_file_does_and_the_fixes_mend_it():
    broken = FABRIC + """\
overrides:
  - {where: "leaf0:swp1", dscp-prio: "26:0", watchdog: off}
  - {where: "leaf0:swp2", cable: 1km, prio: {3: {headroom: 20kb}}}
  - {where: "leaf0:swp3", link-mtu: 1500, watchdog: {detect: 1us, action: disable}}
  - {where: "leaf1:swp1", prio: {3: {xoff: 100kb, ecn: {min: 200kb, max: 400kb}}}}
  - {where: "leaf1:swp2", prio-pfc: all:on, prio: {3: {ecn: off}}}
  - {where: spine1, pool: 1mb}
  - {where: h3, cc: none, traffic_class: 3, cnp_dscp: 26}
"""
    with fabric(broken):
        findings = check("--live")
        same(places(findings), places(check(save(broken))))
        same(len({finding["kind"] for finding in findings}), 13)
        shell("\n".join(finding["fix"] for finding in findings))
        # Now that leaf1's ports are each in order, they can be compared with each other.
        left = [finding for finding in check("--live") if finding["kind"] != "drift"]
        same({(finding["kind"], finding["node"]) for finding in left}, {("threshold-order", "leaf1")})
        shell("\n".join(finding["fix"] for finding in left))
        same({finding["kind"] for finding in check("--live")}, {"drift"})


def test_exported_script_builds_a_fabric_that_carries_rdma():
    hosts = HOSTILE_NAMES[1:3]
    scenario = {
        "topology": {"hosts": hosts, "switches": ["a", "b", "c", "d"], "rate": "25G",
                     "links": [[hosts[0], "a"], [hosts[1], "b"], *map(list, ("ac", "ad", "bc", "bd"))]},
        "switch": {"pool": "9mb", "shared-headroom": "1mb", "ecn-at": "enqueue", "storm-prevention": "off",
                   "watchdog": {"detect": "1.5ms"},
                   "prio": {"3": {"alpha": 0.0078125, "xon": 0, "ecn": {"probability": "1%"}},
                            "0": {"strict": "on", "alpha": 0, "ecn": "off"}, "6": {"weight": 9}}},
        "nic": {"rpg_ai_rate": 2.5}}
    save(script(save(json.dumps(scenario))), "fabric.sh")
    shell("sh fabric.sh")
    (qdisc,) = json.loads(shell("""
        ip netns exec node0 ibv_rc_pingpong -e -g 1 -n 10 -s 4096 -m 4096 >&2 &
        until ip netns exec node0 ss -Hltn | grep -q .; do sleep 0.01; done
        ip netns exec node1 ibv_rc_pingpong -e -g 1 -n 10 -s 4096 -m 4096 10.0.0.3 >&2
        wait $!
        tc -n b -s -j qdisc show dev swp1
        sh fabric.sh down"""))
    assert qdisc["counters"][3]["bytes"] > 10 * 4096, qdisc
    same((qdisc["pool"]["size"], qdisc["options"]["watchdog"]["detect"]), (9 << 20, 1_500_000))
    same(shell("ip netns list"), "")
    assert not (SCRATCH / "pwned").exists()


if "ROCELAB_ENGINE" in os.environ:
    main(globals())
sys.exit(subprocess.call([ROCELAB, "guest", "--engine", "sim", "--timeout", "280", "--",
                          sys.executable, "-B", __file__]))
