# SPDX-License-Identifier: GPL-2.0
# From Zhu et al., "Congestion Control for Large-Scale RDMA Deployments", SIGCOMM 2015.
# For the second half: --set traffic.0.senders=6
version: 1
description: The DCQCN paper's victim flow; with cc=none, pauses slow a flow that shares no bottleneck
topology:
  rate: 40G
  hosts: [H11, H12, H13, H14, H31, H32, R, VS, VR]
  switches: [T1, T2, T3, T4, L1, L2, L3, L4, S1, S2]
  links: [[T1, L1], [T1, L2], [T2, L1], [T2, L2], [T3, L3], [T3, L4], [T4, L3], [T4, L4],
          [L1, S1], [L1, S2], [L2, S1], [L2, S2], [L3, S1], [L3, S2], [L4, S1], [L4, S2],
          [H11, T1], [H12, T1], [H13, T1], [H14, T1], [H31, T3], [H32, T3], [R, T4],
          [VS, T1], [VR, T2]]
mtu: 1024
switch:
  # What the paper's 12 MB leave after headroom, and its threshold of 8/8 of the free part.
  pool: 6270000
  prio: {3: {alpha: 1, ecn: {min: 5000, max: 200000, probability: 0.01}}}
nic: {cc-profile: paper, tx_window: 1073741824}
traffic:
  - {pattern: incast, to: R, senders: 4, duration: 100ms}
  - {name: victim, from: VS, to: VR, duration: 100ms}
