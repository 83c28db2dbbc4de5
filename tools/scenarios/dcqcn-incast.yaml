# SPDX-License-Identifier: GPL-2.0
# From Zhu et al., "Congestion Control for Large-Scale RDMA Deployments", SIGCOMM 2015.
# K is 1 to 19: --set traffic.0.senders=K
version: 1
description: The DCQCN paper's K:1 incast on one 40G switch
topology: {kind: star, hosts: 20, rate: 40G}
mtu: 1024
switch:
  # What the paper's 12 MB leave after headroom, and its threshold of 8/8 of the free part.
  pool: 6270000
  prio: {3: {alpha: 1, ecn: {min: 5000, max: 200000, probability: 0.01}}}
nic: {cc-profile: paper, tx_window: 1073741824}
traffic:
  - {pattern: incast, to: h0, senders: 8, duration: 100ms}
