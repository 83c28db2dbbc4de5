#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""
All-to-all on one fabric, through seeded faults and live changes. Traffic comes in spells, and
memory is read in the rest after each. $SPELL_MS is a spell's length, and $SEED picks the events.
"""

import collections
import os
import random
import re

from lib.runs import main, note, run, total

SEED = int(os.environ.get("SEED") or 1)
SPELL_MS = int(os.environ.get("SPELL_MS") or 2)
SPELLS = 7
# Time for the slowest recovery, and for the kernel to free what it defers.
REST_MS = 1000
ALLOWED_GROWTH_KB = 256

HOSTS = [f"h{n}" for n in range(6)]
SWITCHES = ["leaf0", "leaf1", "leaf2", "spine0", "spine1"]
UPLINKS = [f"leaf{leaf}:swp{port}" for leaf in range(3) for port in (3, 4)]

# A cable's counter of ruined frames includes PFC frames, which alone are 60 bytes long.
TRACE = "mount -t tracefs tracefs /sys/kernel/tracing && cd /sys/kernel/tracing && "
START_TRACE = TRACE + "cd events/lossless/lossless_drop && echo len==60 >filter && echo 1 >enable"
READ_TRACE = TRACE + "grep cause=cable trace | wc -l"
READ_MEMORY = "cat /proc/meminfo /proc/$PPID/status"
READ_SNMP = "cat /proc/net/snmp /proc/net/netstat"


def faults(rng):
    """One of each kind, none longer than a millisecond."""
    host, link = rng.choice(HOSTS), rng.choice(UPLINKS)
    short = {"duration": f"{rng.randint(100, 800)}us"}
    return [
        {"kind": "stuck-nic", "where": host, **short},
        {"kind": "slow-nic", "where": host, **short},
        {"kind": "link-down", "where": rng.choice([link, host]), **short},
        {"kind": "link-flap", "where": link, "period": "200us", "count": rng.randint(1, 4)},
        {"kind": "marginal-link", "where": rng.choice([link, host]), "loss": 0.05, **short},
        {"kind": "long-cable", "where": link, "cable": "20km", **short},
        {"kind": "switch-reset", "where": rng.choice(SWITCHES), **short},
    ]


def change(rng):
    host, switch, xoff = rng.choice(HOSTS), rng.choice(SWITCHES), rng.randint(20, 200)
    return rng.choice([
        {"where": switch, "prio": {3: {"xoff": f"{xoff}kb"}}},
        {"where": switch, "prio": {3: {"alpha": rng.choice(["auto", 0.01, 0.5])}}},
        {"where": switch, "prio": {3: {"ecn": rng.choice(["on", "off"])}}},
        {"where": switch, "prio": {0: {"weight": rng.randint(1, 10), "limit": f"{xoff}kb"}}},
        {"where": switch, "pool": rng.choice(["auto", "4mb"])},
        {"where": switch, "watchdog": {"detect": f"{xoff * 5}us", "restore": "200us",
                                       "action": rng.choice(["drop", "forward", "alert"])}},
        {"where": rng.choice(UPLINKS), "rate": rng.choice(["5G", "10G", "25G"])},
        {"where": host, "cc-profile": rng.choice(["tuned", "nvidia", "paper"])},
    ])


def scenario(design):
    rng = random.Random(f"{SEED} {design}")
    parts = collections.defaultdict(list)
    parts["commands"].append({"where": "spine0", "run": START_TRACE})
    for spell in range(SPELLS):
        start = 1 + spell * (SPELL_MS + REST_MS)
        timing = {"start": f"{start}ms", "duration": f"{SPELL_MS}ms"}
        parts["traffic"] += [{"name": f"{op}{spell}", "pattern": "all-to-all", "op": op,
                              "message": "16kb", **timing} for op in ("write", "read", "send")]
        parts["traffic"].append({"name": f"udp{spell}", "pattern": "permutation", "op": "udp",
                                 "rate": "1G", **timing})
        for ms in range(start, start + SPELL_MS):
            # In turn, so that the shortest soak has every kind.
            some = faults(rng)
            parts["faults"].append({"at": f"{ms}ms", **some[len(parts["faults"]) % len(some)]})
            parts["changes"] += [{"at": f"{ms * 1000 + rng.randrange(1000)}us", **change(rng)}
                                 for _ in range(2)]
        rested = f"{start + SPELL_MS + REST_MS - 1}ms"
        parts["commands"].append({"where": "spine0", "run": READ_MEMORY, "start": rested})
    # Later, or their processes would count as memory.
    end = f"{1 + SPELLS * (SPELL_MS + REST_MS)}ms"
    parts["commands"] += [{"where": "spine0", "run": READ_TRACE, "start": end},
                          {"where": "all", "run": READ_SNMP, "start": end}]
    return {"topology": {"kind": "leaf-spine", "leaves": 3, "spines": 2, "hosts": len(HOSTS),
                         "rate": "10G"},
            "seed": SEED, "mtu": 1024, "qp-timeout": 11, **design, **parts}


def outputs(result, command):
    return [each["output"] for each in result["commands"] if each["command"] == command]


def snmp_totals(result):
    totals = collections.Counter()
    for lines in map(str.splitlines, outputs(result, READ_SNMP)):
        for names, values in zip(map(str.split, lines[::2]), map(str.split, lines[1::2])):
            totals.update({names[0] + name: int(value)
                           for name, value in zip(names[1:], values[1:])})
    return totals


def check_packets(result):
    """What the IP stacks sent was received, or is in a counter of losses."""
    nodes, snmp = result["nodes"].values(), snmp_totals(result)
    ports = [port for node in nodes for port in node["ports"]]
    sent = snmp["Ip:OutTransmits"] - snmp["Ip:ForwDatagrams"]
    fates = {
        "received": sum(total(port, "rx_packets") - total(port, "rx_drops")
                        for name in HOSTS for port in result["nodes"][name]["ports"]),
        "dropped by a port": sum(total(port, "drops") + total(port, "rx_drops") for port in ports),
        "ruined on a cable": sum(port["stats"]["fec_uncorrected"] for port in ports) -
                             int(outputs(result, READ_TRACE)[0]),
        "sent to a dead link": sum(port["device_drops"] for port in ports),
        "without a route": snmp["IpExt:InNoRoutes"],
    }
    note(f"{sent} packets: " + ", ".join(f"{count} {fate}" for fate, count in fates.items()))
    assert sent == sum(fates.values()), f"{sent - sum(fates.values())} are not accounted for"
    assert fates["dropped by a port"] and fates["ruined on a cable"], "the faults did no harm"
    for port in ports:
        held = [port["stats"]["pool_used"], port["stats"]["pool_headroom_used"],
                *(total(port, key) for key in ("egress_bytes", "ingress_bytes", "pausing"))]
        assert not any(held), port


def check_memory(result):
    """The first spells fill caches."""
    for key in ("SUnreclaim", "VmallocUsed", "VmRSS"):
        sizes = [int(re.search(rf"{key}:\s*(\d+)", text)[1]) for text in outputs(result, READ_MEMORY)]
        note(f"{key} after each spell, in KB: {sizes}")
        assert sizes[-1] <= max(sizes[:3]) + ALLOWED_GROWTH_KB, f"{key} grows"


def soak(**design):
    # The run fails if a byte differs or a flow does not end.
    result = run(scenario(design), ports=True)
    summary = result["summary"]
    note(", ".join(f"{key} {summary[key]}" for key in
                   ("bytes", "packet_hops", "pfc_xoff", "watchdog_events", "retransmits")))
    assert summary["pfc_xoff"] and summary["retransmits"] and not summary["unfinished"]
    check_packets(result)
    check_memory(result)


def test_go_back_n():
    soak()


def test_selective_repeat_and_flowlets():
    soak(recovery="selective", balance="flowlet")


def test_spraying_and_trimming():
    soak(balance="spray", trim="on")


main(globals())
