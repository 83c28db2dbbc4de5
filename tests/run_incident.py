#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
# timeout: 600
"""The 400G incident in its three stages, on 8 leaves, 4 spines and 64 hosts."""

import functools

from lib.runs import job, main, note, run, total, wire_bytes

WEB_SENDERS = ("h15", "h23", "h31")


@functools.cache
def stage(name, status):
    result = run(name, status=status, ports=True)
    assert result["fabric"]["hosts"] == 64 and result["fabric"]["switches"] == 12
    note(f"{name}: {job(result, 'training')['busbw_bps'] / 1e9:.0f} Gb/s a host, "
         f"{result['summary']['disabled_ports']} ports shut")
    return result


def paused_priorities(result):
    return [priority["prio"] for priority in result["priorities"] if priority["pfc_xoff"]]


def paused_hosts_without_roce(result):
    return {name for name, node in result["nodes"].items() if "nic" in node
            and not node["nic"]["counters"]["sent_pkts"] and total(node["ports"][0], "pause_rx")}


def test_as_found_it_collapses():
    found, fixed = stage("incident", 1), stage("incident-fixed", 0)
    assert found["summary"]["ecn_marked"] == 0 and paused_priorities(found) == [3]
    assert paused_hosts_without_roce(found)
    assert not paused_hosts_without_roce(found) & set(WEB_SENDERS)
    assert any(port["stats"]["disabled"] for name, node in found["nodes"].items()
               if name.startswith("leaf") for port in node["ports"])
    # By bytes, in no less time than the mended fabric needs, so that idle time proves nothing.
    assert job(found, "training")["duration_ns"] >= job(fixed, "training")["duration_ns"]
    assert job(found, "training")["bytes"] <= job(fixed, "training")["bytes"] / 2


def test_the_bad_advice_pauses_the_other_traffic():
    result = stage("incident-bad-advice", 1)
    assert paused_priorities(result) == [0, 3]
    assert paused_hosts_without_roce(result) & set(WEB_SENDERS)
    assert result["summary"]["disabled_ports"] > 0


def test_the_fix_holds():
    result = stage("incident-fixed", 0)
    assert result["summary"]["drops"] == result["summary"]["watchdog_events"] == 0
    assert result["summary"]["retransmits"] == 0
    assert set(paused_priorities(result)) <= {3} and not paused_hosts_without_roce(result)
    # With these paths, the job cannot end before the busiest link has carried its load.
    least_ns = max(wire_bytes(port) * 1e9 / port["options"]["rate"]
                   for node in result["nodes"].values() for port in node["ports"])
    share = least_ns / job(result, "training")["duration_ns"]
    note(f"{share:.1%} of what the paths allow")
    assert share >= 0.85


main(globals())
