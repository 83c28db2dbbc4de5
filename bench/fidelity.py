# SPDX-License-Identifier: GPL-2.0
"""Prints the measured column of Documentation/fidelity.md. Virtual time: one run is enough."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from lib import fidelity

# Each seed is another choice of ECMP paths.
SEEDS = range(1, 10)
each = ThreadPoolExecutor(os.cpu_count()).map


def spread(values):
    values = list(values)
    return f"median {median(values):.1f} ({min(values):.1f} to {max(values):.1f})"


def unfairness():
    for cc in ("none", "dcqcn"):
        runs = list(each(lambda seed: fidelity.unfairness(cc, seed), SEEDS))
        print(f"unfairness, cc={cc}: H4 {spread(run.pop('H4') for run in runs)}; "
              f"others {spread(rate for run in runs for rate in run.values())} Gb/s")


def victim():
    for cc in ("none", "dcqcn"):
        for senders in (4, 6):
            rates = each(lambda seed: fidelity.victim(cc, senders, seed), SEEDS)
            print(f"victim, cc={cc}, {senders} senders: {spread(rates)} Gb/s")


def incast():
    fan_ins = (1, 2, 4, 8, 12, 16, 19)
    runs = each(lambda k: fidelity.incast("dcqcn-incast", f"traffic.0.senders={k}",
                                          "traffic.0.duration=500ms"), fan_ins)
    for k, (rate, queue) in zip(fan_ins, runs):
        print(f"{k}:1 incast: {rate:.1f} Gb/s on the wire; queue mean {queue['mean']:.0f}, "
              f"median {queue['p50']:.0f}, p95 {queue['p95']:.0f} KB")


def queue():
    rate, sizes = fidelity.incast("dcqcn-queue")
    print(f"20:1 queue: median {sizes['p50']:.0f}, p95 {sizes['p95']:.0f} KB at {rate:.1f} Gb/s")


def ns3():
    for cc in ("dcqcn", "none"):
        first, last, pauses = zip(*each(lambda seed: fidelity.ns3_incast(f"cc={cc}", f"seed={seed}"),
                                        SEEDS[:3]))
        print(f"ns-3 incast, cc={cc}: first {spread(first)}, last {spread(last)} ms, "
              f"at most {max(pauses)} pauses")


for experiment in (unfairness, victim, incast, queue, ns3):
    if experiment.__name__ in sys.argv[1:] or len(sys.argv) == 1:
        experiment()
