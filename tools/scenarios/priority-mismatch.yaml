# SPDX-License-Identifier: GPL-2.0
version: 1
description: One switch of three comes back with factory settings, and RoCE is lossy across it
topology: {kind: leaf-spine, leaves: 2, spines: 1, hosts: 12, rate: 25G, uplink-rate: 100G}
traffic:
  - {pattern: incast, to: h0, size: 1mb}
faults:
  - {kind: switch-reset, where: leaf0}
