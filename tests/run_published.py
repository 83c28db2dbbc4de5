#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
# timeout: 900
"""Shorter forms of the published experiments. Documentation/fidelity.md has the full figures."""

from statistics import median

from lib import fidelity
from lib.runs import main, near, note, payload_rate


def test_pfc_alone_favours_the_near_sender_and_dcqcn_does_not():
    for seed in (1, 2):
        alone = fidelity.unfairness("none", seed, "traffic.0.duration=50ms")
        shared = fidelity.unfairness("dcqcn", seed)
        note(f"PFC alone {alone}\nDCQCN {shared}")
        assert alone["H4"] >= 0.99 * max(alone.values()) >= 1.8 * min(alone.values())
        for rate in shared.values():
            near(rate, sum(shared.values()) / 4, 15)


def test_pauses_make_a_victim_and_dcqcn_spares_it():
    def rates(cc):
        return [fidelity.victim(cc, 6, seed) for seed in (1, 2, 3)]

    # At worst the victim's uplink also carries four of the six flows into the receiver's link.
    left_over = 0.9 * payload_rate(40, 1024) * (1 - 4 / 6)
    alone, spared = rates("none"), rates("dcqcn")
    note(f"{alone} Gb/s with PFC alone, {spared} with DCQCN")
    assert median(alone) < left_over <= min(spared)


def test_incast_keeps_the_link_full_and_the_queue_short():
    for senders in (2, 8):
        rate, queue = fidelity.incast("dcqcn-incast", f"traffic.0.senders={senders}",
                                      "traffic.0.duration=200ms")
        note(f"{senders}:1, {rate:.1f} Gb/s, median queue {queue['p50']:.0f} KB")
        assert rate >= 0.9 * 39 and queue["p50"] <= 100
    assert fidelity.incast("dcqcn-incast", "cc=none", "traffic.0.duration=20ms")[1]["p50"] > 1000


def test_the_ns3_incast_ends_when_it_does_there():
    first, last, pauses = fidelity.ns3_incast()
    note(f"{first:.1f} to {last:.1f} ms")
    near(first, 32.7, 10)
    near(last, 36.2, 10)
    assert pauses == 0
    first, last, pauses = fidelity.ns3_incast("cc=none")
    near(last, 33.2, 10)
    assert pauses > 0


main(globals())
