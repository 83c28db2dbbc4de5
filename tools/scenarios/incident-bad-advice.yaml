# SPDX-License-Identifier: GPL-2.0
# The watchdog is thousands of times quicker than a real one, so that 3 ms show its effect.
version: 1
description: "The 400G incident after bad advice: PFC on every priority, and no ECN"
topology: {kind: leaf-spine, leaves: 8, spines: 4, hosts: 64, rate: 400G, uplink-cable: 50m}
traffic:
  - name: training
    pattern: all-to-all
    hosts: ["h[0-5]", "h[8-13]", "h[16-21]", "h[24-29]", "h[32-37]", "h[40-45]", "h[48-53]", "h[56-61]"]
    size: 256kb
    rounds: 4
  - {name: storage, op: udp, dscp: 24, from: [h14, h30, h46, h62], to: h6, rate: 90G, duration: 2ms}
  - {name: web, op: udp, from: [h15, h23, h31], to: h7, size: 3mb}
timeout: 3ms
switch:
  pool: 64000000
  dscp-prio: "24:3"
  prio: {all: {pfc: on, xoff: 1mb, xon: 128kb, ecn: off}}
  watchdog: {detect: 25us, action: disable}
nic: {dscp-prio: "24:3", prio-pfc: "all:on"}
