// SPDX-License-Identifier: GPL-2.0

#include <linux/pkt_sched_lossless.h>

#include "records.h"

#define COUNT		false
#define GAUGE		true
#define PRIO(name)	TCA_LOSSLESS_COUNTER_##name
#define PORT(name)	TCA_LOSSLESS_STATS_##name

const struct record_layout record_layouts[] = {
	[RECORD_QUEUE] = { "queue", { "node", "port", "prio" }, {
		[QUEUE_BYTES] = { "bytes", COUNT, PRIO(BYTES), "sent_bytes_total", "Bytes sent" },
		[QUEUE_PACKETS] = { "packets", COUNT, PRIO(PACKETS),
			"sent_packets_total", "Frames sent" },
		[QUEUE_DROPS] = { "drops", COUNT, PRIO(DROPS),
			"drops_total", "Frames dropped at this egress, for any cause" },
		[QUEUE_RX_DROPS] = { "rx_drops", COUNT, PRIO(RX_DROPS),
			"rx_drops_total", "Frames dropped by a slow NIC or a disabled port" },
		[QUEUE_HEADROOM_DROPS] = { "headroom_drops", COUNT, PRIO(HEADROOM_DROPS),
			"headroom_drops_total", "Frames that came in here and found no headroom" },
		[QUEUE_MARKED] = { "ecn_marked", COUNT, PRIO(ECN_MARKED),
			"ecn_marked_total", "Packets marked" },
		[QUEUE_PAUSE_TX] = { "pause_tx", COUNT, PRIO(PAUSE_TX),
			"xoff_sent_total", "XOFF frames sent" },
		[QUEUE_PAUSING_NS] = { "pausing_ns", COUNT, PRIO(PAUSING_NS),
			"pausing_seconds_total", "Time for which the peer was told to pause" },
		[QUEUE_PAUSE_RX] = { "pause_rx", COUNT, PRIO(PAUSE_RX),
			"xoff_received_total", "XOFF frames received" },
		[QUEUE_PAUSED_NS] = { "paused_ns", COUNT, PRIO(PAUSED_NS),
			"paused_seconds_total", "Time spent paused" },
		[QUEUE_WATCHDOG] = { "watchdog_events", COUNT, PRIO(WD_EVENTS),
			"watchdog_events_total", "Pause storms detected" },
		[QUEUE_DEPTH] = { "egress_bytes", GAUGE, PRIO(EGRESS_BYTES),
			"depth_bytes", "Bytes queued" },
		[QUEUE_PEAK] = { "egress_peak", GAUGE, PRIO(EGRESS_PEAK),
			"peak_bytes", "The most bytes ever queued" },
		[QUEUE_INGRESS_PEAK] = { "ingress_peak", GAUGE, PRIO(INGRESS_PEAK),
			"ingress_peak_bytes", "The most bytes ever charged to this ingress" },
		[QUEUE_LOSSLESS] = { "pfc", GAUGE, 0, "lossless", "1 if the priority has PFC" },
	} },
	[RECORD_PORT] = { "port", { "node", "port" }, {
		[PORT_CORRECTED] = { "fec_corrected", COUNT, PORT(FEC_CORRECTED),
			"fec_corrected_total", "Frames sent with an error that was repaired" },
		[PORT_UNCORRECTED] = { "fec_uncorrected", COUNT, PORT(FEC_UNCORRECTED),
			"fec_uncorrected_total", "Frames that the cable ruined" },
		[PORT_DISABLED] = { "disabled", GAUGE, PORT(DISABLED),
			"disabled", "1 while the watchdog keeps the port shut" },
	} },
	/* Named as in "rdma statistic". */
	[RECORD_NIC] = { "nic", { "node" }, {
		[NIC_MARKED] = { "np_ecn_marked_roce_packets", COUNT, 0,
			"ecn_received_total", "Marked packets received" },
		[NIC_CNP_SENT] = { "np_cnp_sent", COUNT, 0, "cnp_sent_total", "CNPs sent" },
		[NIC_CNP_HANDLED] = { "rp_cnp_handled", COUNT, 0,
			"cnp_handled_total", "CNPs acted on" },
		[NIC_RETRANSMITS] = { "retransmitted_pkts", COUNT, 0,
			"retransmits_total", "Packets sent again" },
		[NIC_TIMEOUTS] = { "local_ack_timeout_err", COUNT, 0,
			"timeouts_total", "Retransmit timeouts" },
	} },
	[RECORD_QP] = { "qp", { "node", "qpn" }, {
		[QP_RATE] = { "rate_bps", GAUGE, 0,
			"rate_bits_per_second", "The rate that congestion control allows" },
		[QP_ALPHA] = { "alpha", GAUGE, 0, "alpha", "DCQCN's alpha, of 1024" },
	} },
	/* Prometheus keeps the label "job" for itself. */
	[RECORD_JOB] = { "job", { "name" }, {
		[JOB_BYTES] = { "bytes", COUNT, 0,
			"delivered_bytes_total", "Payload that arrived and was right" },
		[JOB_RUNNING] = { "running", GAUGE, 0, "running_flows", "Flows under way" },
	} },
	[RECORD_FABRIC] = { "fabric", {}, {
		[FABRIC_DROPS] = { "drops", COUNT, 0, "drops_total", "Frames dropped by any port" },
		[FABRIC_XOFF] = { "pfc_xoff", COUNT, 0, "xoff_total", "XOFF frames from any port" },
		[FABRIC_MARKED] = { "ecn_marked", COUNT, 0,
			"ecn_marked_total", "Packets marked by any port" },
		[FABRIC_CNPS] = { "cnp_sent", COUNT, 0, "cnp_sent_total", "CNPs from any host" },
		[FABRIC_RETRANSMITS] = { "retransmits", COUNT, 0,
			"retransmits_total", "Packets sent again by any host" },
		[FABRIC_OMITTED] = { .name = "omitted", .is_gauge = GAUGE },
	} },
};
