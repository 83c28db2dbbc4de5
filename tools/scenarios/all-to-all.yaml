# SPDX-License-Identifier: GPL-2.0
version: 1
description: 16 hosts exchange with each other, across a 2:1 oversubscribed leaf-spine
topology: {kind: leaf-spine, leaves: 4, spines: 2, hosts: 16, rate: 400G}
traffic:
  - {pattern: all-to-all, size: 256kb}
