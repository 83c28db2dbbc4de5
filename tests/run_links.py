#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
# timeout: 400
"""In the sim engine, links have their rate and delay, and equal runs are equal."""

import re

from lib.runs import ROCE_OVERHEAD, main, near, note, payload_rate, run, star, total

RETH, AETH = 16, 4


def pair(rate, size, **more):
    return {"topology": star(2, rate, delay="1us"),
            "traffic": [{"from": "h0", "to": "h1", "size": size, **more}]}


def test_one_flow_fills_its_link():
    for gigabits in (25, 100, 400, 800):
        result = run(pair(f"{gigabits}G", gigabits * 250_000))
        share = result["summary"]["goodput_bps"] / payload_rate(gigabits * 1e9)
        note(f"{gigabits}G: {share:.2%} of the payload rate")
        assert 0.99 <= share <= 1
        assert result["lateness"]["late_ns"] == result["lateness"]["late_frames"] == 0


def test_reads_and_sends_fill_it_too():
    for op in ("read", "send"):
        share = run(pair("400G", "100mb", op=op))["summary"]["goodput_bps"] / payload_rate(400e9)
        assert 0.99 <= share <= 1, (op, share)


def test_so_does_a_flow_on_a_long_cable():
    scenario = {**pair("100G", "400mb"), "topology": star(2, "100G", cable="5km")}
    assert run(scenario)["summary"]["goodput_bps"] >= 0.99 * payload_rate(100e9)


def round_trip_ns(gigabits, size):
    """A WRITE and its acknowledgment each cross two links of 1 us."""
    return 4 * 1000 + 2 * (size + RETH + AETH + 2 * ROCE_OVERHEAD) * 8 / gigabits


def test_latency_is_serialisation_and_cables():
    for gigabits in (1, 25, 100, 400, 800):
        for size in (64, 4096):
            flow = run(pair(f"{gigabits}G", size))["flows"][0]
            note(f"{size} B at {gigabits}G: {flow['fct_ns']} ns, "
                 f"for {round_trip_ns(gigabits, size):.0f}")
            near(flow["fct_ns"], round_trip_ns(gigabits, size), 1)
            near(flow["ideal_ns"], round_trip_ns(gigabits, size), 0.1)


def test_128_flows_do_not_feel_each_other():
    def permutation(size):
        return run({"topology": star(128, "400G", delay="1us"),
                    "traffic": [{"pattern": "permutation", "size": size}]})["flows"]

    flows = permutation(64)
    assert len(flows) == 128
    for flow in flows:
        near(flow["fct_ns"], round_trip_ns(400, 64), 1)
    slowest = min(flow["goodput_bps"] for flow in permutation("24mb")) / payload_rate(400e9)
    note(f"the slowest has {slowest:.2%} of the payload rate")
    assert slowest >= 0.99


def test_incast_is_lossless_and_fair():
    result = run("incast", ports=True)
    summary, nodes = result["summary"], result["nodes"]
    note(f"{summary['goodput_bps'] / 1e9:.1f} Gb/s, Jain {summary['jain']:.3f}")
    assert summary["drops"] == summary["retransmits"] == 0
    assert summary["goodput_bps"] >= 0.9 * 400e9 and summary["jain"] >= 0.95
    assert summary["cnp_sent"] > 0

    sent = sum(node["nic"]["counters"]["sent_data_pkts"] for node in nodes.values()
               if "nic" in node)
    assert sent == summary["bytes"] // 4096 == summary["packet_hops"] // 2
    assert total(nodes["h0"]["ports"][0], "rx_packets") == sent


def test_incast_without_pfc_or_dcqcn_drops():
    summary = run("incast", "pfc=off", "cc=none", "limit=500kb", "traffic.0.size=4mb",
                  status=None)["summary"]
    note(f"{summary['drops']} drops, {summary['retransmits']} retransmits")
    assert summary["drops"] > 0 and summary["retransmits"] > 0
    assert summary["pfc_xoff"] == summary["cnp_sent"] == summary["lossless_drops"] == 0


def test_equal_seeds_give_equal_results():
    def outcome(name, seed):
        result = run(name, f"seed={seed}", ports=True)
        del result["cost"], result["seed"]
        return result

    for name in ("incast", "storage", "all-to-all"):
        assert outcome(name, 7) == outcome(name, 7), name
        assert outcome(name, 7)["flows"] != outcome(name, 8)["flows"], name


def perftest(program, arguments):
    """The last line of figures that the client prints."""
    result = run({"topology": star(2, "400G", delay="1us"), "commands": [
        {"where": "h0", "run": f"{program} {arguments}"},
        {"where": "h1", "run": f"{program} {arguments} h0", "start": "100ms"}]})
    assert result["priorities"][3]["packets"] > 1000, "it is not in the lossless class"
    figures = re.findall(r"^ *\d+ +\d+ .*", result["commands"][1]["output"], re.MULTILINE)
    note(figures[-1])
    return [float(figure) for figure in figures[-1].split()]


def test_ib_write_bw_reports_the_link():
    near(perftest("ib_write_bw", "-F -n 1000 --report_gbits")[3] * 1e9, payload_rate(400e9), 1)


def test_ib_send_lat_reports_the_link():
    one_way_us = 2 + 2 * (4 + ROCE_OVERHEAD) * 8 / 400e3
    near(perftest("ib_send_lat", "-F -n 500 -s 4")[4], one_way_us, 1)


main(globals())
