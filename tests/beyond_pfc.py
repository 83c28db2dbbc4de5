#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
# timeout: 600
"""What each design beyond PFC achieves at 100 Gbit/s, beside its control."""

import pathlib
import re
import subprocess
import tempfile

from lib.runs import job, main, note, payload_rate, rocelab, run, scenario_file, star

LINK = payload_rate(100e9)
MIB = 1 << 20
LOSSY = "pfc=off", "limit=500kb"
MANUAL = pathlib.Path("Documentation/beyond-pfc.md")

INCAST = {"topology": star(33), "qp-timeout": 8,
          "traffic": [{"pattern": "incast", "to": "h0", "size": "2mb"}]}
# Every host sends to the next leaf, so each uplink is needed.
PERMUTATION = {"topology": {"kind": "leaf-spine", "leaves": 4, "spines": 8, "hosts": 32,
                            "rate": "100G"},
               "traffic": [{"pattern": "permutation", "shift": 8, "size": "4mb"}]}
UPLINK = "leaf0:swp9"
CLOS = {"kind": "leaf-spine", "leaves": 4, "spines": 4, "hosts": 16, "rate": "100G"}


def slowdown(name, result, ideal_bytes):
    """The time taken, over that of so many bytes on one link."""
    ratio = result["summary"]["duration_ns"] / (ideal_bytes * 8e9 / LINK)
    note(f"{name}: {ratio:.3f} of the ideal time")
    return ratio


def test_an_incast_that_overflows_needs_no_pfc():
    selective = run(INCAST, *LOSSY, "recovery=selective", "cc=none")
    assert selective["summary"]["drops"] > 1000
    assert slowdown("selective repeat alone", selective, 64 * MIB) <= 1.25
    assert slowdown("with DCQCN", run(INCAST, *LOSSY, "recovery=selective"), 64 * MIB) <= 1.25

    trimmed = run(INCAST, *LOSSY, "trim=on", "cc=nscc")
    assert slowdown("trimming and NSCC", trimmed, 64 * MIB) <= 1.1
    summary = trimmed["summary"]
    assert summary["drops"] == 0 and summary["retransmits"] == summary["trimmed"] > 100
    assert summary["retransmits"] * 5 < selective["summary"]["retransmits"]

    control = run(INCAST, *LOSSY, status=None)
    note(f"go-back-N: {control['summary']['unfinished']} flows fail")
    assert slowdown("go-back-N", control, 64 * MIB) > 2


def test_selective_repeat_keeps_its_goodput_at_one_percent_loss():
    for op in "write", "send", "read":
        scenario = {"topology": star(2, delay="1us"), "switch": {"loss": 0.01}, "qp-timeout": 8,
                    "traffic": [{"from": "h1", "to": "h0", "op": op, "size": "16mb"}]}
        selective, control = (run(scenario, f"recovery={recovery}")["summary"]
                              for recovery in ("selective", "go-back-n"))
        note(f"{op}: {selective['goodput_bps'] / LINK:.1%} kept, "
             f"{control['goodput_bps'] / LINK:.1%} by go-back-N")
        assert selective["drops"] > 20 and selective["needless_resends"] <= 1
        assert selective["goodput_bps"] >= 0.9 * LINK > control["goodput_bps"]


def test_spraying_fills_a_leaf_spine():
    for cc in "dcqcn", "nscc":
        sprayed = run(PERMUTATION, "balance=spray", f"cc={cc}")
        assert slowdown(f"spray, {cc}", sprayed, 4 * MIB) <= 1.1
        summary = sprayed["summary"]
        note(f"{summary['needless_resends']} needless resends of {summary['data_packets']}")
        assert summary["reordered"] > 1000
        assert summary["needless_resends"] < summary["data_packets"] / 1000
    assert slowdown("ecmp", run(PERMUTATION), 4 * MIB) >= 2


def test_spraying_avoids_a_bad_uplink():
    for name, change, uplinks in (("slow", {"rate": "25G"}, 7.25), ("down", {"link": "down"}, 7),
                                  ("silently dead", {"loss": 1}, 7)):
        scenario = {**PERMUTATION, "changes": [{"at": "10us", "where": UPLINK, **change}]}
        assert slowdown(name, run(scenario, "balance=spray"), 4 * MIB * 8 / uplinks) <= 1.25
    slow = {**PERMUTATION, "overrides": [{"where": UPLINK, "rate": "25G"}]}
    assert slowdown("slow, ecmp", run(slow), 4 * MIB * 8 / 7.25) >= 2


def durations(scenario, *balances):
    results = [run(scenario, f"balance={balance}")["summary"] for balance in balances]
    for balance, summary in zip(balances, results):
        note(f"{balance}: {summary['duration_ns'] / 1000:.0f} us")
        assert summary["retransmits"] == 0
    return [summary["duration_ns"] for summary in results]


def test_flowlets_beat_ecmp_on_a_collective():
    ring = [f"h{leaf * 4 + place}" for place in range(4) for leaf in range(4)]
    flowlet, ecmp = durations({"topology": CLOS, "traffic": [
        {"pattern": "all-reduce", "hosts": ring, "size": "2mb"}]}, "flowlet", "ecmp")
    assert flowlet * 1.2 < ecmp


def test_global_beats_flowlets_with_a_slow_link_one_tier_away():
    """The senders' own uplinks are all alike."""
    bursts = [{"from": f"h{host}", "to": f"h{host + 4}", "size": "512kb",
               "start": f"{burst * 600 + host * 5}us"} for burst in range(4) for host in range(3)]
    scenario = {"topology": CLOS, "overrides": [{"where": "leaf1:swp5", "rate": "10G"}],
                "traffic": [{"flows": bursts}]}
    weighed, local = (run(scenario, f"balance={balance}")["summary"]["fct_ns"]["mean"]
                      for balance in ("global", "flowlet"))
    note(f"mean completion: global {weighed / 1000:.0f} us, flowlet {local / 1000:.0f} us")
    assert weighed * 1.5 < local


def test_without_pfc_a_stuck_nic_harms_no_other_host():
    def bystander(*sets):
        result = run("storm", "topology.rate=100G", "faults.0.at=20us", *sets)
        return job(result, "bystander")["duration_ns"]

    healthy = bystander("pfc=off", "recovery=selective", "faults=[]")
    stuck, control = bystander("pfc=off", "recovery=selective"), bystander()
    note(f"{healthy} ns healthy, {stuck} ns beside a stuck NIC, {control} ns with PFC")
    assert stuck <= healthy and control > 3 * healthy


def test_the_comparison_has_every_design():
    text = rocelab("run", "designs").stdout
    table = text[text.index("Variant "):]
    note(table)
    rows = [re.split(r"\s{2,}", line) for line in table.splitlines()]
    assert len(rows) == 8 and rows[0][1:6] == ["all-reduce", "all-to-all", "storage p99", "incast",
                                               "reaction"]
    assert all(cell.endswith("s") for row in rows[1:] for cell in row[1:6])
    assert all(f"\n{row[0]} " in MANUAL.read_text() for row in rows)


def test_variants_are_judged_and_bad_ones_refused():
    base = {"topology": star(2), "assert": ["drops == 0"],
            "traffic": [{"from": "h1", "to": "h0", "size": "256kb"}]}
    result = run({**base, "variants": {"bad cable": ["switch.loss=0.2", "recovery=selective"]}},
                 status=1)
    assert result["summary"]["drops"] == 0 < result["variants"][0]["summary"]["drops"]
    assert result["failures"] == ["bad cable: drops == 0 does not hold"]

    with tempfile.TemporaryDirectory() as directory:
        for variants, words in (({"x": ["cc=nscc", "recovery=go-back-n"]}, "needs selective"),
                                ({"x": "cc=reno"}, "reno"), ({"x": [{}]}, "variant x"),
                                ({"x": "traffic.0.name=other"}, "keep the jobs"), ([], "variants")):
            path = scenario_file({**base, "variants": variants}, directory)
            assert words in rocelab("run", path, status=2).stderr


EXERCISE = """
int main(void)
{
    struct rxe_cc_path path = { .base_rtt = 10000, .bdp = 100000, .mtu = 1000 };
    struct rxe_cc_feedback packet = { &path, RXE_CC_MARKED, 1000, 1 };
    struct rxe_cc_flow flow = {};

    rxe_aimd_ops.feedback(&flow, &packet, 100000);
    rxe_aimd_ops.feedback(&flow, &packet, 100001);
    assert(flow.window == 50000);
    packet.fate = RXE_CC_DELIVERED;
    rxe_aimd_ops.feedback(&flow, &packet, 100002);
    assert(flow.window == 50020);
}
"""


def test_the_manuals_algorithm_compiles_and_works():
    example = re.search(r"```c\n(.*?)```", MANUAL.read_text(), re.DOTALL).group(1)
    with tempfile.TemporaryDirectory() as directory:
        subprocess.run(["gcc", "-Wall", "-Werror", "-Irxe-dcqcn", "-Itools/include", "-xc", "-", "-o",
                        f"{directory}/aimd"], input=example + EXERCISE, text=True, check=True)
        subprocess.run([f"{directory}/aimd"], check=True)


main(globals())
