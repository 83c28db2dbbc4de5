# SPDX-License-Identifier: GPL-2.0
"""The published experiments, each as the figures that were published for it."""

from lib.runs import job, run, wire_bytes

GIGA = 1e9


def unfairness(cc, seed, *sets):
    """Each sender's goodput in Gb/s, by name."""
    result = run("dcqcn-unfairness", f"cc={cc}", f"seed={seed}", *sets)
    assert result["summary"]["drops"] == 0
    return {flow["src"]: flow["goodput_bps"] / GIGA for flow in result["flows"]}


def victim(cc, senders, seed, *sets):
    result = run("dcqcn-victim", f"cc={cc}", f"traffic.0.senders={senders}", f"seed={seed}", *sets)
    assert result["summary"]["drops"] == 0
    return job(result, "victim")["goodput_bps"] / GIGA


def incast(name, *sets):
    """Gb/s on the receiver's link, and its queue in KB."""
    result = run(name, *sets, ports=True)
    assert result["summary"]["drops"] == 0
    rate = 8 * wire_bytes(result["nodes"]["sw0"]["ports"][0]) / result["summary"]["duration_ns"]
    return rate, {key: size / 1000 for key, size in job(result, "incast")["queue_bytes"].items()}


def ns3_incast(*sets):
    """The first and the last completion in ms, and the number of pauses."""
    summary = run("ns3-incast", *sets)["summary"]
    assert summary["drops"] == 0
    return summary["fct_ns"]["min"] / 1e6, summary["fct_ns"]["max"] / 1e6, summary["pfc_xoff"]
