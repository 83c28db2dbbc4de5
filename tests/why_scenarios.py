#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
# timeout: 400
"""Each kind of finding on a stored run, most with the control that must give none."""

from lib.diagnosis import apply_fix, diagnose, fabric, first, live_settings, place
from lib.runs import main, star, total

RING = ["sw0:swp2", "sw1:swp3", "sw2:swp3"]


def incast(hosts=5, size="1mb", **more):
    return {"topology": star(hosts, "25G"),
            "traffic": [{"pattern": "incast", "to": "h0", "size": size}], **more}


def mended(scenario, finding):
    """The settings of the finding's port, after its fix has been typed into a fresh fabric."""
    with fabric(scenario):
        before = live_settings()
        apply_fix(finding)
        after = live_settings()
    assert after != before
    return after[place(finding)]


def test_storm():
    finding = first(diagnose("storm").findings, "storm", "h0:eth0")
    assert finding["victims"] == ["h2", "h3"]
    assert mended("storm", finding)["storm_prevention"]
    assert not diagnose("storm", "faults=[]").findings


def test_storm_that_trips_watchdogs_is_no_deadlock():
    run = diagnose("storm", "watchdog=on", "switch.watchdog.detect=500us")
    assert run.summary["watchdog_events"]
    assert [finding["kind"] for finding in run.findings] == ["storm"], run.findings


def test_storm_that_the_nic_prevents():
    run = diagnose("storm", "nic.storm-prevention=500us")
    assert "storm prevention" in first(run.findings, "storm", "h0:eth0")["message"]
    assert run.summary["drops"] and len(run.findings) == 1, run.findings


def test_deadlock():
    run = diagnose("deadlock")
    assert list(map(place, first(run.findings, "deadlock")["cycle"])) == RING
    assert len(run.findings) == 1 and not run.summary["drops"]
    assert not any(f["kind"] == "deadlock" for f in diagnose("deadlock", "routing=shortest").findings)


def test_deadlock_that_the_watchdog_broke():
    run = diagnose("deadlock", "watchdog=on", "switch.watchdog.detect=2ms", "topology.rate=4G")
    finding = first(run.findings, "deadlock")
    assert list(map(place, finding["cycle"])) == RING
    assert run.summary["drops"] and f"dropped: {run.summary['drops']}." in finding["message"]


def test_short_headroom():
    run = diagnose("short-headroom")
    assert first(run.findings, "short-headroom", "sw0:swp2")["victims"] == ["h1"]
    assert not diagnose("short-headroom", "faults=[]").findings


def test_shared_headroom_runs_out():
    run = diagnose(incast(switch={"shared-headroom": "5kb", "prio": {3: {"xoff": "40kb"}}}))
    assert "share" in first(run.findings, "short-headroom")["message"]


def test_priority_mismatch():
    run = diagnose("priority-mismatch")
    first(run.findings, "priority-mismatch", "leaf0:swp1")
    assert run.summary["drops"] and len(run.findings) == 1


def test_pfc_on_a_priority_that_is_lossy_elsewhere():
    run = diagnose({"topology": star(3, "1G"), "switch": {"prio-pfc": "all:on"},
                    "traffic": [{"pattern": "incast", "op": "udp", "to": "h0", "size": "1mb"}]})
    assert "prio-pfc 0:off" in first(run.findings, "priority-mismatch")["fix"]
    assert [finding["node"] for finding in run.findings] == ["sw0"]


def test_marginal_link():
    finding = first(diagnose("marginal-link").findings, "marginal-link", "leaf0:swp3")
    assert "25 Gb/s in place of 100 Gb/s" in finding["message"]
    assert not diagnose("marginal-link", "faults=[]").findings


def test_ecn_off():
    finding = first(diagnose("ecn-off").findings, "ecn-off", "sw0:swp1")
    assert finding["victims"] == ["h1", "h2", "h3", "h4"]
    assert mended("ecn-off", finding)["prios"][3]["ecn"]
    assert not diagnose("ecn-off", "ecn=on").findings


def test_ecn_out_of_reach():
    run = diagnose(incast(switch={"prio": {3: {"ecn": {"min": "32mb", "max": "48mb"}}}}))
    assert "Marking starts only at" in first(run.findings, "ecn-off", "sw0:swp1")["message"]


def test_backpressure():
    run = diagnose(incast(cc="none"))
    assert "no congestion control" in first(run.findings, "backpressure", "sw0:swp1")["message"]
    assert not run.summary["drops"] and len(run.findings) == 1


def test_backpressure_from_senders_that_hardly_slow_down():
    run = diagnose(incast(size="4mb", nic={"rpg_min_rate": 20000}))
    assert "too late or too little" in first(run.findings, "backpressure", "sw0:swp1")["message"]


def test_watchdog_that_is_too_quick():
    scenario = {"topology": {"kind": "dumbbell", "hosts": 8, "rate": "25G"},
                "switch": {"watchdog": {"detect": "2us"}, "prio": {3: {"xoff": "40kb"}}},
                "traffic": [{"pattern": "incast", "to": "h0", "size": "200kb"}]}
    finding = first(diagnose(scenario).findings, "watchdog", "sw1:swp5")
    assert mended(scenario, finding)["watchdog_detect"] >= 200e6


def test_no_pfc_matters_once_it_drops():
    first(diagnose(incast(pfc="off", limit="100kb")).findings, "lossy-class", "sw0:swp1")
    assert not diagnose(incast(hosts=2, pfc="off")).findings


def test_hash_collision():
    """Two flows and two uplinks: the seed decides whether they meet."""
    scenario = {"topology": {"kind": "leaf-spine", "leaves": 2, "spines": 2, "hosts": 4},
                "traffic": [{"size": "2mb", "flows": [{"from": "h0", "to": "h2"},
                                                      {"from": "h1", "to": "h3"}]}]}
    seen = set()
    for seed in range(20):
        run = diagnose(scenario, f"seed={seed}")
        used = [port["name"] for port in run.nodes["leaf0"]["ports"][2:] if total(port, "bytes") > 1e6]
        if len(used) == 1:
            finding = first(run.findings, "hash-collision", f"leaf0:{used[0]}")
        else:
            assert not run.findings
        seen.add(len(used))
        if len(seen) == 2:
            break
    assert len(seen) == 2 and mended(scenario, finding)["balance"]
    assert "balance global" in finding["fix"]


def test_healthy_incasts():
    assert not diagnose("incast").findings
    wide = diagnose(incast(hosts=33, size="512kb"))
    assert wide.summary["pfc_xoff"] and not wide.findings, wide.findings


main(globals())
