# SPDX-License-Identifier: GPL-2.0
# Its packets carry 1,000 bytes; 1,024 is the nearest that RoCE allows.
version: 1
description: An 8:1 incast at 100G with the DCQCN settings of ConWeave's ns-3
topology: {kind: star, hosts: 9, rate: 100G, delay: 1us}
mtu: 1024
switch:
  ecn-at: dequeue
  prio: {3: {ecn: {min: 100000, max: 400000, probability: 0.2}}}
nic:
  cc-profile: nvidia
  dce_tcp_g: 1020
  dce_tcp_rtt: 1
  initial_alpha_value: 1024
  rate_reduce_monitor_period: 4
  rpg_time_reset: 300
  rpg_byte_reset: 0
  rpg_threshold: 1
  rpg_ai_rate: 40
  rpg_hai_rate: 100
  rpg_min_rate: 100
  min_time_between_cnps: 0
  tx_window: 1073741824
traffic:
  - {pattern: incast, to: h0, size: 50000000}
