# SPDX-License-Identifier: GPL-2.0
version: 1
description: A ring all-reduce over the 16 hosts of a fat tree
topology: {kind: fat-tree, k: 4, rate: 400G}
traffic:
  - {pattern: all-reduce, size: 4mb}
