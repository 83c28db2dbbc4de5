# SPDX-License-Identifier: GPL-2.0
version: 1
description: Three flows, each routed clockwise over two links of a ring, stop for ever
topology: {kind: ring, switches: 3, rate: 10G}
routing: clockwise
watchdog: off
traffic:
  - op: udp
    dscp: 26
    duration: 10ms
    flows: [{from: h0, to: h2}, {from: h1, to: h0}, {from: h2, to: h1}]
