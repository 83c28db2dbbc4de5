# SPDX-License-Identifier: GPL-2.0
version: 1
description: Eight hosts write to one at 400G, through one switch
topology: {kind: star, hosts: 9, rate: 400G}
traffic:
  - {pattern: incast, to: h0, size: 16mb}
