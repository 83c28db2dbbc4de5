#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
# timeout: 300
"""Faults, timed in a scenario and on a fabric that is up."""

import tempfile

from lib.diagnosis import diagnose, fabric, live_settings, settings
from lib.runs import main, near, rocelab, scenario_file, star, total

CLOS = {"kind": "leaf-spine", "leaves": 2, "spines": 2, "hosts": 2, "rate": "10G"}
FAULTS = [["stuck-nic", "h0"], ["slow-nic", "h0", "rate=1G"], ["link-down", "leaf0:swp2"],
          ["marginal-link", "leaf0:swp2", "loss=0.5"], ["long-cable", "leaf0:swp2", "cable=1km"],
          ["switch-reset", "leaf0"]]


def one_flow(*faults, topology=star(2, "10G")):
    return diagnose({"topology": topology, "qp-timeout": 8, "faults": faults,
                     "traffic": [{"from": "h1", "to": "h0", "size": "2mb"}]})


def as_map(kind, where, *keys):
    return {"kind": kind, "where": where, **dict(key.split("=") for key in keys)}


def test_a_stuck_nic_costs_its_duration():
    stuck = one_flow({"kind": "stuck-nic", "where": "h0", "at": "100us", "duration": "2ms"})
    # The link is not idle while the NIC's buffer fills. At 10G a byte takes 0.8 ns.
    filling = 0.8 * total(stuck.nodes["h0"]["ports"][0], "ingress_peak")
    assert stuck.summary["duration_ns"] >= one_flow().summary["duration_ns"] + 2e6 - 1.1 * filling
    assert not stuck.summary["drops"] and stuck.findings[0]["node"] == "h0"


def test_a_slow_nic_sets_the_rate():
    run = diagnose({"topology": star(2, "10G"), "cc": "none",
                    "traffic": [{"from": "h1", "to": "h0", "size": "2mb"}],
                    "faults": [{"kind": "slow-nic", "where": "h0", "rate": "2G"}]})
    near(run.summary["goodput_bps"], 2e9, 3)


def test_a_link_that_fails_is_routed_around():
    def uplinks(run):
        return {port["name"]: total(port, "bytes") for port in run.nodes["leaf1"]["ports"][1:]}

    healthy = uplinks(one_flow(topology=CLOS))
    used, spare = sorted(healthy, key=healthy.get, reverse=True)
    run = one_flow({"kind": "link-down", "where": f"leaf1:{used}", "at": "500us"}, topology=CLOS)
    assert not run.summary["unfinished"] and uplinks(run)[spare] > 1e6 > healthy[spare]


def test_a_flap_goes_down_as_often_as_it_is_told():
    run = one_flow({"kind": "link-flap", "where": "h0", "period": "200us", "count": 4})
    assert not run.summary["unfinished"] and "went down 4 times" in run.findings[0]["message"]


def test_live_and_timed_faults_agree_and_are_undone():
    with fabric({"topology": CLOS}):
        healthy = live_settings()
        for words in FAULTS:
            rocelab("fault", *words)
            assert words[0] in rocelab("fault").stdout
            timed = diagnose({"topology": CLOS, "faults": [as_map(*words)],
                              "traffic": [{"op": "udp", "from": "h1", "to": "h0", "size": 100}]})
            assert live_settings() == settings(timed.nodes.values()) != healthy, words
            rocelab("fault", "--undo", *words[:2])
            assert live_settings() == healthy, words
        rocelab("fault", "link-flap", "h0", "count=2")
        rocelab("fault", "stuck-nic", "hosts", "duration=1ms")
        assert live_settings() == healthy and rocelab("fault").stdout == "No faults.\n"


def test_the_users_own_settings_survive():
    def tc(words):
        rocelab("exec", "leaf0", "--", *f"tc qdisc change dev swp2 root lossless {words}".split())

    with fabric({"topology": CLOS}):
        tc("prio 3 xoff 77kb ecn off prio-pfc 4:on dscp-prio 34:4 watchdog detect 7s")
        edited = live_settings()
        for words in FAULTS[2:]:
            rocelab("fault", *words)
            rocelab("fault", "--undo")
            assert live_settings() == edited, words

        rocelab("fault", *FAULTS[4])
        assert live_settings()["leaf0:swp2"]["prios"] == edited["leaf0:swp2"]["prios"]
        tc("prio 3 headroom 99999")
        rocelab("fault", "--undo")
        port = live_settings()["leaf0:swp2"]
        assert (port["delay"], port["prios"][3]["headroom"]) == (25, 99999)


def test_mistakes_are_refused_and_change_nothing():
    with fabric({"topology": CLOS}):
        rocelab("fault", "slow-nic", "h1")
        before = live_settings()
        for words, message in [("stuck-nick h0", "stuck-nic"), ("stuck-nic", "say where"),
                               ("stuck-nic h9", '"h9"'), ("stuck-nic leaf0", "needs a host"),
                               ("switch-reset h0", "needs a switch"), ("stuck-nic h0 rate=1G", "rate"),
                               ("slow-nic h0 rate=20G", "not be above"),
                               ("long-cable h0 cable=1m", "must be longer"),
                               ("marginal-link h0 loss=2", "loss"), ("stuck-nic hosts", "already"),
                               ("slow-nic h0 rate=1G rate=2G", "twice"),
                               ("--undo slow-nic h0", "no such slow-nic")]:
            assert message in rocelab("fault", *words.split(), status=2).stderr, words
        assert live_settings() == before
    assert "no fabric is up" in rocelab("fault", status=2).stderr


def test_overlapping_faults_are_refused_with_their_line():
    with tempfile.TemporaryDirectory() as directory:
        path = scenario_file({}, directory)
        with open(path, "w") as file:
            file.write("topology: {kind: star, hosts: 2}\nfaults:\n"
                       "  - {kind: link-down, where: h0, duration: 2ms}\n"
                       "  - {kind: link-flap, where: sw0, at: 1ms}\n")
        assert "given.yaml:4: port swp1 of sw0 has a link-down" in rocelab("run", path, status=2).stderr


main(globals())
