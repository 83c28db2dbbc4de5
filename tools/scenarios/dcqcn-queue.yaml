# SPDX-License-Identifier: GPL-2.0
# From Zhu et al., "Congestion Control for Large-Scale RDMA Deployments", SIGCOMM 2015.
version: 1
description: The DCQCN paper's queue length under a 20:1 incast
topology: {kind: star, hosts: 21, rate: 40G}
mtu: 1024
switch:
  # What the paper's 12 MB leave after headroom, and its threshold of 8/8 of the free part.
  pool: 6270000
  prio: {3: {alpha: 1, ecn: {min: 5000, max: 200000, probability: 0.01}}}
nic: {cc-profile: paper, tx_window: 1073741824}
traffic:
  - {pattern: incast, to: h0, duration: 200ms}
