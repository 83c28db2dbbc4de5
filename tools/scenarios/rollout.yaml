# SPDX-License-Identifier: GPL-2.0
version: 1
description: "A rehearsal: classify, ECN, PFC, then DCQCN on a canary of 4 hosts and on all 16"
topology: {kind: leaf-spine, leaves: 2, spines: 2, hosts: 16, rate: 25G, uplink-rate: 100G}
mtu: 1024
qp-timeout: 7

# The fabric as it is today: one lossy queue, no marking and no congestion control.
profiles:
  today: {dscp-prio: "26:0 48:0", prio-pfc: "all:off", prio: {0: {ecn: off}, 3: {ecn: off}}}
switch: today
nic: {profile: today, cc: none, min_ack_timeout: 1000}

traffic:
  - {name: canary, pattern: incast, from: "h[1-3]", to: h15, duration: 22ms}
  - {name: rest, pattern: incast, from: "h[4-14]", to: h0, start: 14ms, duration: 8ms}

stages:
  - name: today
    observe: 1ms
  - name: classify
    changes: [{where: all, dscp-prio: "26:3 48:6"}]
    settle: 1ms
    observe: 1ms
    accept: [priorities.3.packets > 0, priorities.0.packets == 0]
  - name: ecn
    changes: [{where: switches, prio: {3: {ecn: on}}}]
    observe: 1ms
    accept: [ecn_marked > 0]
  - name: pfc
    changes: [{where: all, prio-pfc: "3:on"}]
    settle: 1ms
    observe: 1ms
    accept: [drops == 0, watchdog_events == 0]
  - name: canary-4
    changes: [{where: ["h[1-3]", h15], cc: dcqcn}]
    settle: 5ms
    observe: 3ms
    accept: [drops == 0, pfc_xoff == 0, jobs.canary.goodput_bps > 18G]
  - name: canary-16
    changes: [{where: hosts, cc: dcqcn}]
    settle: 5ms
    observe: 3ms
    accept: [drops == 0, pfc_xoff == 0, goodput_bps > 36G]
