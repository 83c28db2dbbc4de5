# SPDX-License-Identifier: GPL-2.0
version: 1
description: A sender's cable is replaced by 2 km of fibre, and the switch's headroom is not raised
topology: {kind: star, hosts: 5, rate: 25G}
switch: {prio: {3: {xoff: 64kb, ecn: {min: 16kb, max: 48kb}}}}
traffic:
  - {pattern: incast, to: h0, size: 2mb}
faults:
  - {kind: long-cable, where: h1, cable: 2km}
