# SPDX-License-Identifier: GPL-2.0
# The traffic and the fabric are those of the scenario "incident".
version: 1
description: "The 400G incident mended: only DSCP 26 is lossless, ECN acts first, a patient watchdog"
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
  prio: {3: {xoff: 2400kb, ecn: {min: 400kb, max: 1600kb}}}
  watchdog: {detect: 200ms, action: drop}
assert: [drops == 0, watchdog_events == 0]
