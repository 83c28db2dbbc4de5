# SPDX-License-Identifier: GPL-2.0
#
# Example alerts for "rocelab watch --prometheus". Shares of time are taken of the
# fabric's own clock, so they hold in virtual time too. What should never happen
# is tested on its total: a series appears with its first event, which increase()
# would miss.
groups:
  - name: rocelab
    rules:
      - alert: LosslessDrops
        expr: rocelab_queue_drops_total > 0 and rocelab_queue_lossless == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.node }} {{ $labels.port }} has dropped on a lossless priority"

      - alert: HeadroomTooSmall
        expr: rocelab_queue_headroom_drops_total > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.node }} {{ $labels.port }} has run out of headroom"

      - alert: PauseStorm
        expr: >
          rate(rocelab_queue_paused_seconds_total[30s])
          / on (instance) group_left rate(rocelab_clock_seconds_total[30s]) > 0.9
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.node }} {{ $labels.port }} is paused nearly all the time"

      - alert: LivingOnBackpressure
        expr: >
          rate(rocelab_queue_paused_seconds_total[5m])
          / on (instance) group_left rate(rocelab_clock_seconds_total[5m]) > 0.05
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }} {{ $labels.port }} is held back by PFC, and not by ECN"

      - alert: WatchdogFired
        expr: rocelab_queue_watchdog_events_total > 0 or rocelab_port_disabled == 1
        labels: {severity: critical}
        annotations:
          summary: "The PFC watchdog has acted on {{ $labels.node }} {{ $labels.port }}"

      - alert: MarginalLink
        expr: rocelab_port_fec_uncorrected_total > 0
        labels: {severity: warning}
        annotations:
          summary: "The cable on {{ $labels.node }} {{ $labels.port }} has ruined frames"

      - alert: Retransmitting
        expr: increase(rocelab_nic_retransmits_total[1m]) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }} keeps sending packets again"
