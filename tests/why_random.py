#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
# timeout: 900
"""
Seeded random fabrics, each run healthy and then with one random fault. The healthy run shows
which links carry traffic, since a fault on an idle one has no symptom. SEEDS=1000-1100 takes others.
"""

import os
import random
import tempfile
from collections import Counter

from lib.diagnosis import diagnose, place
from lib.runs import main, note, rocelab, scenario_file, total

SEEDS = range(*map(int, os.environ.get("SEEDS", "0-100").split("-")))


def random_fabric(rng, seed):
    leaves = rng.randint(2, 3)
    topology = rng.choice([
        {"kind": "star", "hosts": rng.randint(5, 7)},
        {"kind": "dumbbell", "hosts": rng.randint(5, 7)},
        {"kind": "leaf-spine", "leaves": leaves, "spines": rng.randint(1, 3), "hosts": 6},
        {"kind": "leaf-spine", "leaves": leaves, "spines": 2, "hosts": rng.randint(5, 8)},
        {"kind": "fat-tree", "k": 2, "hosts": 6},
    ])
    gigabits = rng.choice([10, 25, 40])
    topology.update({"rate": f"{gigabits}G", "cable": f"{rng.choice([3, 30, 100])}m"})
    if topology["kind"] != "star":
        topology["uplink-rate"] = f"{gigabits * rng.choice([1, 2, 4])}G"
    xoff = rng.choice([48, 64, 96])
    return {
        "seed": seed, "topology": topology, "mtu": rng.choice([2048, 4096, 4096]),
        "switch": {"prio": {3: {"xoff": f"{xoff}kb", "limit": f"{2 * xoff}kb",
                                "ecn": {"min": f"{xoff // 4}kb", "max": f"{xoff * 2 // 3}kb"}},
                            0: {"limit": f"{2 * xoff}kb"}}},
        "traffic": [{"pattern": "incast", "to": f"h{rng.randrange(topology['hosts'])}",
                     "size": f"{rng.randint(400, 600)}kb"}],
    }


class Injector:
    """Each fault gives its part of the scenario, the kind of finding, and the right places."""

    def __init__(self, rng, scenario, healthy):
        self.rng = rng
        self.ports = {f"{name}:{port['name']}": port for name, node in healthy.nodes.items()
                      for port in node["ports"]}
        self.receiver = scenario["traffic"][0]["to"]
        self.span = healthy.summary["duration_ns"]
        self.at = f"{rng.randrange(self.span // 8)}ns"

    def ends(self, name):
        return [name, "{peer}:{peer_port}".format(**self.ports[name])]

    def ports_of(self, name):
        return [port for port in self.ports if port.split(":")[0] == name.split(":")[0]]

    def loaded(self):
        return self.rng.choice([name for name, port in self.ports.items()
                                if total(port, "bytes") > 300000])

    def fullest_ingress(self):
        ranked = sorted(self.ports, key=lambda name: -total(self.ports[name], "pause_tx"))
        return self.rng.choice([name for name in ranked[:3]
                                if name == ranked[0] or total(self.ports[name], "pause_tx")])

    def timed(self, kind, where, **more):
        return {"faults": [{"kind": kind, "where": where, "at": self.at, **more}]}

    def stuck_nic(self):
        more = self.rng.choice([{}, {"duration": "2ms"}])
        return self.timed("stuck-nic", self.receiver, **more), "storm", [f"{self.receiver}:eth0"]

    def slow_nic(self):
        rate = f"{self.rng.randint(2, 7)}G"
        return self.timed("slow-nic", self.receiver, rate=rate), "slow-nic", [f"{self.receiver}:eth0"]

    def link_down(self):
        port = self.loaded()
        return self.timed("link-down", port), "link-down", self.ends(port)

    def link_flap(self):
        port = self.loaded()
        fault = self.timed("link-flap", port, period=f"{self.span // 6}ns")
        return fault, "link-flap", self.ends(port)

    def marginal_link(self):
        port = self.loaded()
        fault = self.timed("marginal-link", port, loss=self.rng.choice([0, 0.001, 0.01]))
        return fault, "marginal-link", self.ends(port)

    def long_cable(self):
        port = self.fullest_ingress()
        fault = self.timed("long-cable", port, cable=f"{self.rng.randint(3, 8)}km")
        fault["faults"][0]["at"] = "0ns"
        return fault, "short-headroom", [port]

    def switch_reset(self):
        port = self.fullest_ingress()
        return self.timed("switch-reset", port.split(":")[0]), "priority-mismatch", self.ports_of(port)

    def no_headroom(self):
        port = self.fullest_ingress()
        return {"overrides": [{"where": port, "prio": {3: {"headroom": 0}}}]}, "short-headroom", [port]

    def wrong_priority(self):
        port = self.loaded()
        wrong = self.rng.choice([{"prio-pfc": "all:off"}, {"dscp-prio": "26:0"}, {"trust": "pcp"},
                                 {"dscp-prio": "26:4", "prio-pfc": "3:off 4:on"}])
        return {"overrides": [{"where": port, **wrong}]}, "priority-mismatch", [port]

    def ecn_off(self):
        port = self.ends(f"{self.receiver}:eth0")[1]
        return {"overrides": [{"where": port, "prio": {3: {"ecn": "off"}}}]}, "ecn-off", [port]

    def lossy_class(self):
        host = self.rng.choice([name for name in self.ports
                                if name.startswith("h") and name != f"{self.receiver}:eth0"])
        override = {"where": host.split(":")[0], "traffic_class": self.rng.choice([0, 3, 26])}
        return {"overrides": [override]}, "lossy-class", [host]

    FAULTS = [stuck_nic, slow_nic, link_down, link_flap, marginal_link, long_cable, switch_reset,
              no_headroom, wrong_priority, ecn_off, lossy_class]


def passes_check(scenario):
    with tempfile.TemporaryDirectory() as directory:
        status = rocelab("check", scenario_file(scenario, directory), status=None).returncode
    assert status in (0, 1)
    return status == 0


def trial(seed, tally):
    rng = random.Random(seed)
    scenario = random_fabric(rng, seed)
    healthy = diagnose(scenario)
    if healthy.findings:
        tally["accused"] += 1
        note(f"seed {seed}, healthy: {healthy.findings[0]}")

    fault = rng.choice(Injector.FAULTS)
    part, kind, places = fault(Injector(rng, scenario, healthy))
    faulty = diagnose({**scenario, **part})
    found = [(finding["kind"], place(finding)) for finding in faulty.findings]
    if found and found[0][0] == kind and found[0][1] in places:
        tally["right"] += 1
    else:
        note(f"seed {seed}: {part} gave {found}, with {faulty.summary['drops']} drops")

    checked = [(scenario, healthy)]
    if fault in (Injector.no_headroom, Injector.wrong_priority, Injector.ecn_off):
        checked.append(({**scenario, **part}, faulty))
    for given, outcome in checked:
        tally["passed" if passes_check(given) else "refused", outcome.summary["drops"] > 0] += 1


tally = Counter()


def test_the_right_cause_and_place_come_first():
    for seed in SEEDS:
        trial(seed, tally)
    note(f"{tally['right']} of {len(SEEDS)} right")
    assert tally["right"] >= 0.95 * len(SEEDS)


def test_no_healthy_fabric_is_accused():
    assert tally["right"] and not tally["accused"], tally


def test_what_check_passes_drops_nothing():
    note(f"{tally['passed', False]} passed; of those refused, {tally['refused', True]} dropped")
    assert tally["passed", False] >= len(SEEDS) / 4 and not tally["passed", True], tally
    assert tally["refused", True], "the control: some that check refuses must drop"


main(globals())
