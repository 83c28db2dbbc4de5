#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
# timeout: 600
"""Stages, rollback, and comparing two runs."""

import json

from lib.files import SCRATCH, as_users_save, has, rocelab, same, save, sets
from lib.runs import main
from lib.watching import INCAST, PAUSING, run, scenario

STEADY = {**PAUSING, "topology": {**INCAST["topology"], "rate": "25G"}, "qp-timeout": 5,
          "traffic": [{"pattern": "incast", "to": "h0", "duration": "4ms"}]}
GOOD = {"name": "good", "observe": "500us", "accept": ["drops == 0"],
        "changes": [{"where": "switches", "prio": {"3": {"weight": 7}}}]}
BAD = {"name": "bad", "settle": "100us", "observe": "500us", "accept": ["drops == 0"],
       "changes": [{"where": "switches", "prio": {"3": {"headroom": 0}}, "pool": "64mb"},
                   {"where": "h1", "rpg_ai_rate": 77}]}
LATER = {"name": "later", "observe": "500us", "changes": [{"where": "all", "link-mtu": 9100}]}


def statuses(result):
    return [stage["status"] for stage in result["stages"]]


def settings(content, status):
    """The result, and what the kernel says of every port and NIC at the end."""
    result = run(content, "--out", "out", status=(status,))
    nodes = json.loads((SCRATCH / "out/fabric.json").read_text())["nodes"]
    return result, [[node.get("nic", {}).get("settings"),
                     [(port["options"], port["mtu"], port["up"]) for port in node["ports"]]]
                    for node in nodes]


def test_the_rollout_is_accepted_stage_by_stage():
    result = run("rollout")
    same(statuses(result), ["accepted"] * 6)
    today, _, _, pfc, four, sixteen = (stage["summary"] for stage in result["stages"])
    assert today["drops"] > 0 and today["ecn_marked"] == 0
    assert pfc["drops"] == 0 and pfc["pfc_xoff"] > 0 and pfc["cnp_sent"] == 0
    assert four["cnp_sent"] > 0 and four["queue_peak"] < pfc["queue_peak"] / 2
    same((four["flow_count"], sixteen["flow_count"]), (3, 14))
    assert result["summary"]["queue_peak"] >= pfc["queue_peak"]


def test_pfc_on_the_hosts_alone_is_rolled_back():
    result = run("rollout", *sets("stages.3.changes.0.where=hosts"), status=(1,))
    same(statuses(result), ["accepted"] * 3 + ["rolled-back"] + ["skipped"] * 2)


def test_the_stages_add_up_to_the_run():
    result = run({**STEADY, "stages": [{"name": name, "observe": "1ms"} for name in "abcd"]})
    for figure in ("pfc_xoff", "ecn_marked", "bytes"):
        share = sum(stage["summary"][figure] for stage in result["stages"]) / result["summary"][figure]
        assert 0.8 < share <= 1, (figure, share)


def test_a_rollback_leaves_what_the_stage_never_happening_would():
    # One change comes during the rejected stage and one after it, both on the same ports.
    base = {**STEADY, "changes": [{"at": "700us", "where": "switches", "prio": {"0": {"weight": 9}}},
                                  {"at": "3ms", "where": "switches", "prio": {"1": {"weight": 5}}}]}
    for rollback, kept, wanted in (("stage", [GOOD], ["accepted", "rolled-back"]),
                                   ("all", [], ["rolled-back", "rolled-back"]),
                                   ("none", [GOOD, {**BAD, "accept": []}], ["accepted", "rejected"])):
        result, got = settings({**base, "stages": [GOOD, {**BAD, "rollback": rollback}, LATER]}, 1)
        same(statuses(result), [*wanted, "skipped"])
        same(got, settings({**base, "stages": kept}, 0)[1])
        bad = result["stages"][1]
        assert bad["summary"]["lossless_drops"] > 0
        same(bad.get("after_rollback", {}).get("summary", {}).get("drops"),
             None if rollback == "none" else 0)
        has((SCRATCH / "out/report.html").read_text(), "accepted" if kept else "Jobs")


def test_a_rollback_keeps_commands_in_the_lossless_class():
    base = {**STEADY, "commands": [{"where": "h1", "run": "true"}]}
    stage = {**GOOD, "accept": ["bytes == 0"], "changes": [{"where": "h1", "traffic_class": 104}]}
    same(settings({**base, "stages": [stage]}, 1)[1], settings(base, 0)[1])


def test_a_criterion_may_name_an_earlier_stage():
    slow = {"name": "slow", "observe": "1ms", "changes": [{"where": "h0", "rx-rate": "10G"}],
            "accept": ["goodput_bps > 0.8 * stages.before.summary.goodput_bps"]}
    for rate, status in (("10G", 1), ("25G", 0)):
        run({**STEADY, "stages": [{"name": "before", "observe": "1ms"}, slow]},
            *sets(f"stages.1.changes.0.rx-rate={rate}"), status=(status,))


def test_a_stage_without_traffic_is_not_accepted():
    result = run({**INCAST, "stages": [{**GOOD, "at": "1s"}]}, status=(1,))
    same(statuses(result), ["unfinished"])
    late = [{**INCAST["traffic"][0], "start": "1s"}]
    result = run({**INCAST, "traffic": late, "stages": [GOOD]}, status=(1,))
    has(result["failures"][0], "no traffic")


def test_bad_stages_are_refused():
    for stages, cause in (([GOOD, GOOD], "already"), ([GOOD, {**BAD, "at": "1us"}], "starts before"),
                          ([{"name": "x"}], "observe"), ([{**GOOD, "accept": ["drops"]}], "comparison"),
                          ([{**GOOD, "accept": ["drosp == 0"]}], "drops"), ([{**GOOD, "undo": 1}], "undo"),
                          ([{**GOOD, "changes": [{"at": "1ms"}]}], "as it starts"), (["x"], "")):
        has(rocelab("run", scenario({**STEADY, "stages": stages}), status=(2,)).stderr, cause)


def test_compare_shows_what_changed():
    a = run(INCAST, "--out", "a", "--assert", "pfc_xoff == 0", status=(0, 1))
    b = run(INCAST, "--out", "b", *sets("cc=none"))
    comparison = json.loads(rocelab("compare", "a", "b", "--json").stdout)
    assert {"name": "cc", "a": None, "b": "none"} in comparison["settings"]
    figures = {row["name"]: (row["a"], row["b"]) for row in comparison["figures"]}
    same(figures["cnp_sent"], (a["summary"]["cnp_sent"], 0))
    same(figures["fct_ns.p99"], (a["summary"]["fct_ns"]["p99"], b["summary"]["fct_ns"]["p99"]))
    has(rocelab("compare", "a", "b").stdout, "-100.0%", "Gb/s", "pfc_xoff == 0")

    text = (SCRATCH / "b/result.json").read_text()
    clean = rocelab("compare", "a", save(text)).stdout
    for variant in as_users_save(text):
        same(rocelab("compare", "a", save(variant)).stdout, clean)
    for bad, cause in ((text[:200], "file:"), ("[" * 10**5, "file:1"), ("{}", "not the result"),
                       (text.replace('"version": 1', '"version": 9'), "version 9")):
        has(rocelab("compare", "a", save(bad), status=(2,)).stderr, cause)


main(globals())
