# SPDX-License-Identifier: GPL-2.0
version: 1
description: A switch does not mark, so PFC alone holds an incast back
topology: {kind: star, hosts: 5, rate: 25G}
switch: {prio: {3: {ecn: off}}}
traffic:
  - {pattern: incast, to: h0, size: 4mb}
