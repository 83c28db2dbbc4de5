#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""rocelab check on files: each mistake gets its finding, at its place, and nothing else does."""

import json
import re

from lib.files import data, has, rocelab, same, save, sets
from lib.runs import main

FABRIC = "topology: {kind: leaf-spine, leaves: 2, spines: 2, hosts: 4, rate: 100G}\n"


def check(*args):
    done = rocelab("check", "--json", *args, status=(0, 1))
    findings = json.loads(done.stdout)["findings"]
    same(done.returncode, int(bool(findings)))
    for finding in findings:
        assert all(finding[key] for key in ("kind", "node", "port", "message", "fix")), finding
    return findings


def places(findings):
    return [(finding["kind"], f"{finding['node']}:{finding['port']}") for finding in findings]


def only(where, settings, kind, place=None, fabric=FABRIC):
    """The one finding that one override must cause."""
    findings = check(save(f'{fabric}overrides: {{where: "{where}", {settings}}}'))
    same(places(findings), [(kind, place or where)])
    return findings[0]


def test_defaults_pass_at_every_rate_and_shape():
    for shape in ("star, hosts: 64", "dumbbell, hosts: 8", "fat-tree, k: 4", "ring, switches: 3",
                  "leaf-spine, leaves: 4, spines: 2, hosts: 32"):
        for rate in ("1G", "25G", "100G", "800G"):
            for cable in ("1m", "2km"):
                same(check(save(f"topology: {{kind: {shape}, rate: {rate}, cable: {cable}}}")), [])
    same(check(save(FABRIC.replace("100G", "25G, uplink-rate: 400G"))), [])
    same(check("incast", *sets("topology.rate=20mbit", "mtu=1024")), [])
    same(check(save("topology: {kind: leaf-spine, leaves: 64, spines: 32, hosts: 4096}")), [])
    same(check(save("topology: {hosts: [a, b], links: [[a, b]]}")), [])
    same(rocelab("check", "incast").stdout, "No findings.\n")


def test_priority_mismatch():
    finding = only("spine1:swp2", 'dscp-prio: "26:0"', "priority-mismatch", fabric=FABRIC)
    has(finding["message"], "DSCP 26", "priority 0", "priority 3")
    same(finding["fix"], "rocelab exec spine1 -- tc qdisc change dev swp2 root lossless dscp-prio 26:3")
    has(only("h2:eth0", 'prio-pfc: "3:off"', "priority-mismatch")["fix"], "prio-pfc 3:on")
    has(only("leaf0:swp1", "trust: pcp", "priority-mismatch")["fix"], "trust dscp")
    has(only("leaf0:swp1", 'dscp-prio: "34:4", prio-pfc: "4:on"', "priority-mismatch")["fix"], "4:off")


def test_lossy_class():
    (finding,) = check(save(FABRIC + "pfc: off"))
    has(finding["message"], "DSCP 26 is lossy")
    same(finding["fix"].count("prio-pfc 3:on"), 16)
    has(only("h1", "traffic_class: 3", "lossy-class", "h1:eth0")["message"], "DSCP 0 is lossy", "104 or 106")
    same(places(check(save(FABRIC + "traffic: {from: h2, to: h0, size: 1, dscp: 8}"))),
         [("lossy-class", "h2:eth0")])
    same(check(save(FABRIC + "traffic: {from: h2, to: h0, size: 1, op: udp}")), [])


def test_dscp_26_is_lossy_on_sonic():
    for name in ("dell-s6000-config_db.json", "old-references-config_db.json", "qos-mellanox4600c-c64.json"):
        has(check(data("sonic-config/" + name))[0]["message"], "DSCP 26 is lossy", "DSCP 3 is lossless")


def test_headroom_is_exact():
    finding = only("leaf1:swp1", "delay: 1ms, prio: {3: {headroom: 0}}", "short-headroom")
    needed = int(finding["fix"].split()[-1])
    # The round trip, two full frames, and little more.
    assert 25_000_000 + 2 * 4200 < needed < 25_000_000 + 30_000, needed
    has(finding["message"], str(needed), "100gbit", "200km")
    only("leaf1:swp1", f"delay: 1ms, prio: {{3: {{headroom: {needed - 1}}}}}", "short-headroom")
    same(check(save(FABRIC + f'overrides: {{where: "leaf1:swp1", delay: 1ms, prio: {{3: {{headroom: {needed}}}}}}}')), [])


def test_threshold_order():
    has(only("leaf0:swp2", "prio: {3: {xoff: 100kb, ecn: {min: 200kb, max: 400kb}}}",
             "threshold-order")["message"], "204800", "409600", "102400")
    only("leaf0:swp2", "prio: {3: {xoff: 9mb, ecn: {min: 1mb, max: 2mb}}}", "threshold-order")
    # It takes four 25G ports to fill a 100G one, and their four buffers hold more than it marks at.
    slow = FABRIC.replace("100G", "25G, uplink-rate: 100G")
    same(check(save(slow)), [])
    has(only("leaf0:swp3", "prio: {3: {xoff: 9mb, ecn: {max: 1mb}}}", "threshold-order", fabric=slow)["message"],
        "1048576")
    crowded = "topology: {kind: star, hosts: 64}\n"
    has(only("sw0", "pool: 6mb, prio: {3: {alpha: 1}}", "threshold-order", "sw0:swp1", crowded)["message"],
        "all 64 ports", "63 more ports")


def test_pool():
    finding = only("leaf0", "pool: 2mb", "pool-overcommitted", "leaf0:swp1")
    same(check(save(FABRIC + f"overrides: {{where: leaf0, pool: {finding['fix'].split()[-1]}}}")), [])
    has(only("leaf0", "pool: 10kb", "pool-overcommitted", "leaf0:swp1")["message"], "refuses")
    has(only("leaf0", "shared-headroom: 30kb", "pool-overcommitted", "leaf0:swp1")["message"], "30720")


def test_mechanisms_that_are_off():
    has(only("spine0:swp1", "prio: {3: {ecn: off}}", "ecn-off")["fix"], "prio 3 ecn on")
    only("spine0:swp1", "watchdog: off", "watchdog-off")
    only("spine0:swp1", "watchdog: {action: disable}", "watchdog-action")
    only("spine0:swp1", "watchdog: {detect: 2us}", "watchdog-hasty")
    only("h3", "cc: none", "cc-off", "h3:eth0")
    only("leaf0:swp1", "loss: 0.01", "impaired")
    only("h0:eth0", "rx-rate: 0", "impaired")


def test_too_much_pfc():
    has(only("leaf0:swp1", 'prio-pfc: "5:on"', "excess-pfc")["fix"], "prio-pfc 5:off")
    everywhere = check(save(FABRIC + "overrides: {where: all, prio-pfc: all:on}"))
    same({finding["kind"] for finding in everywhere}, {"excess-pfc", "cnp-pausable"})
    same(check(save(FABRIC + 'overrides: {where: all, dscp-prio: "34:4", prio-pfc: "4:on"}')), [])
    has(only("h1", "cnp_dscp: 26", "cnp-pausable", "h1:eth0")["fix"], "cnp_dscp")
    same(places(check(save(FABRIC + 'overrides: {where: "leaf0:swp1", dscp-prio: "48:3"}'))),
         [("cnp-pausable", "leaf0:swp1")])


def test_mtu():
    findings = check(save(FABRIC + 'overrides: [{where: all, link-mtu: 9000},'
                                   '{where: ["leaf0:swp3", "spine0:swp1"], link-mtu: 1500}]'))
    same(places(findings), [("mtu-mismatch", "leaf0:swp3"), ("mtu-mismatch", "spine0:swp1")])
    has(findings[0]["message"], "1500", "9000", "spine0:swp1")
    same(findings[0]["fix"], "rocelab exec leaf0 -- ip link set dev swp3 mtu 9000")
    only("leaf0:swp3", "link-mtu: 9000", "mtu-mismatch", "spine0:swp1")


def test_deadlock_now():
    ring = "topology: {kind: ring, switches: %d}\n"
    (finding,) = check(save(ring % 3 + "routing: clockwise"))
    same([hop["node"] for hop in finding["cycle"]], ["sw0", "sw1", "sw2"])
    has(finding["message"], "sw0:swp2 -> sw1:swp3 -> sw2:swp3")
    same(len(check(save(ring % 5))[0]["cycle"]), 5)
    same([finding["kind"] for finding in check(save(ring % 5 + "pfc: off"))], ["lossy-class"])


def test_deadlock_after_one_failure():
    # A square with a diagonal is safe, until losing the diagonal makes it a ring.
    links = [list(pair) for pair in ("ab", "bc", "cd", "da", "ac")] + [["h" + s, s] for s in "abcd"]
    findings = check(save(json.dumps({"topology": {"hosts": ["h" + s for s in "abcd"],
                                                   "switches": list("abcd"), "links": links}})))
    same(len(findings), 1)
    assert re.match(r"If the link from a:\w+ to c:\w+ fails", findings[0]["message"]), findings
    same(check(save(FABRIC + "routing: shortest")), [])


def test_unreachable():
    findings = check(save(FABRIC + 'overrides: {where: "leaf1:swp[3-4]", link: down}'))
    same([finding["kind"] for finding in findings], ["unreachable"])
    same(check(save(FABRIC + 'overrides: {where: "leaf1:swp3", link: down}')), [])


def test_text_shows_every_kind_with_the_worst_first():
    text = rocelab("check", "all-reduce", *sets("watchdog=off", "ecn=off", "switch.prio.3.headroom=0"),
                   status=(1,)).stdout
    same(list(dict.fromkeys(re.findall(r"^(\S+) at ", text, re.M))), ["short-headroom", "ecn-off", "watchdog-off"])


main(globals())
