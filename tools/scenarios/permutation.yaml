# SPDX-License-Identifier: GPL-2.0
version: 1
description: Each of 16 hosts writes to one other, across a non-blocking leaf-spine with ECMP
topology: {kind: leaf-spine, leaves: 4, spines: 4, hosts: 16, rate: 100G}
traffic:
  - {pattern: permutation, size: 4mb}
