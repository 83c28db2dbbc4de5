# SPDX-License-Identifier: GPL-2.0
version: 1
description: An uplink loses lanes and has errors, and slows every flow that crosses it
topology: {kind: leaf-spine, leaves: 2, spines: 1, hosts: 4, rate: 25G, uplink-rate: 100G}
traffic:
  - {size: 4mb, flows: [{from: h2, to: h0}, {from: h3, to: h1}]}
faults:
  - {kind: marginal-link, where: "leaf0:swp3", at: 100us, rate: 25G, loss: 0.002, corrected: 0.05}
