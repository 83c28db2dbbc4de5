# SPDX-License-Identifier: GPL-2.0
# From Zhu et al., "Congestion Control for Large-Scale RDMA Deployments", SIGCOMM 2015.
version: 1
description: The DCQCN paper's unfairness experiment; with cc=none, the nearest sender wins
topology:
  rate: 40G
  hosts: [H1, H2, H3, H4, R]
  switches: [T1, T2, T3, T4, L1, L2, L3, L4, S1, S2]
  links: [[T1, L1], [T1, L2], [T2, L1], [T2, L2], [T3, L3], [T3, L4], [T4, L3], [T4, L4],
          [L1, S1], [L1, S2], [L2, S1], [L2, S2], [L3, S1], [L3, S2], [L4, S1], [L4, S2],
          [H1, T1], [H2, T2], [H3, T3], [H4, T4], [R, T4]]
mtu: 1024
switch:
  # What the paper's 12 MB leave after headroom, and its threshold of 8/8 of the free part.
  pool: 6270000
  prio: {3: {alpha: 1, ecn: {min: 5000, max: 200000, probability: 0.01}}}
nic: {cc-profile: paper, tx_window: 1073741824}
traffic:
  - {pattern: incast, to: R, duration: 100ms}
