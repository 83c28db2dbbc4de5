# SPDX-License-Identifier: GPL-2.0
version: 1
description: Reads of mixed sizes arrive at random at 40% load, beside lossy UDP
topology: {kind: leaf-spine, leaves: 2, spines: 2, hosts: 8, rate: 100G, uplink-rate: 200G}
traffic:
  - name: reads
    pattern: poisson
    op: read
    load: 40%
    duration: 1ms
    sizes: [[4kb, 0], [16kb, 60], [128kb, 90], [2mb, 100]]
  - {name: background, pattern: permutation, op: udp, rate: 10G, duration: 1ms}
