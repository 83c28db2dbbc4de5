# SPDX-License-Identifier: GPL-2.0
version: 1
description: A NIC sticks for 3 ms, and its pauses spread to a flow that it has no part in
topology: {kind: leaf-spine, leaves: 2, spines: 1, hosts: 4, rate: 25G}
mtu: 1024
watchdog: off
traffic:
  - {name: to-stuck, from: h2, to: h0, size: 2mb}
  - {name: to-stuck-too, from: h3, to: h0, size: 2mb}
  - {name: bystander, from: h3, to: h1, size: 2mb}
faults:
  - {kind: stuck-nic, where: h0, at: 200us, duration: 3ms}
