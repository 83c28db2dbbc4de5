# SPDX-License-Identifier: GPL-2.0
version: 1
description: PFC with DCQCN and ECMP against the designs beyond it, on four kinds of traffic in turn
topology: {kind: leaf-spine, leaves: 4, spines: 4, hosts: 24, rate: 100G, delay: 500ns}
# Go-back-N then waits for a lost tail no longer than the NIC's least timeout.
qp-timeout: 8
traffic:
  # Four hosts of each leaf, in a ring that changes leaf at every step.
  - name: all-reduce
    pattern: all-reduce
    hosts: &ranks [h0, h6, h12, h18, h1, h7, h13, h19, h2, h8, h14, h20, h3, h9, h15, h21]
    size: 2mb
  - {name: all-to-all, pattern: all-to-all, hosts: *ranks, size: 128kb, start: 100ms}
  - name: storage
    pattern: poisson
    op: read
    hosts: *ranks
    load: 50%
    start: 200ms
    duration: 500us
    sizes: [[4kb, 0], [16kb, 60], [128kb, 90], [2mb, 100]]
  # From hosts of its own, so that their controllers' first cut times the reaction.
  - {name: incast, pattern: incast, from: [h5, h10, h11, h16, h17, h22, h23], to: h4, size: 2mb,
     start: 300ms}
variants:
  pfc+flowlet: [balance=flowlet]
  pfc+global: [balance=global]
  lossy+go-back-n: [pfc=off, limit=500kb]
  lossy+selective: [pfc=off, limit=500kb, recovery=selective]
  lossy+spray+dcqcn: [pfc=off, limit=500kb, balance=spray, cc=dcqcn]
  lossy+spray+trim+nscc: [pfc=off, limit=500kb, balance=spray, trim=on, cc=nscc]
