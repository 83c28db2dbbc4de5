/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The telemetry stream: one JSON object to a line. The sampler writes it, and the
 * terminal view, the metrics and the report read it. These tables say what is in it.
 */
#ifndef ROCELAB_RECORDS_H
#define ROCELAB_RECORDS_H

#include <stdbool.h>

#define TELEMETRY_VERSION	1
#define MAX_LABELS		3

enum record_type {
	RECORD_QUEUE,
	RECORD_PORT,
	RECORD_NIC,
	RECORD_QP,
	RECORD_JOB,
	RECORD_FABRIC,			/* the totals, which close each sample */
	RECORD_TYPES
};

enum {
	QUEUE_BYTES, QUEUE_PACKETS, QUEUE_DROPS, QUEUE_RX_DROPS, QUEUE_HEADROOM_DROPS, QUEUE_MARKED,
	QUEUE_PAUSE_TX, QUEUE_PAUSING_NS, QUEUE_PAUSE_RX, QUEUE_PAUSED_NS, QUEUE_WATCHDOG,
	QUEUE_DEPTH, QUEUE_PEAK, QUEUE_INGRESS_PEAK, QUEUE_LOSSLESS, MAX_FIELDS
};

enum { PORT_CORRECTED, PORT_UNCORRECTED, PORT_DISABLED };
enum { NIC_MARKED, NIC_CNP_SENT, NIC_CNP_HANDLED, NIC_RETRANSMITS, NIC_TIMEOUTS };
enum { QP_RATE, QP_ALPHA };
enum { JOB_BYTES, JOB_RUNNING };
enum { FABRIC_DROPS, FABRIC_XOFF, FABRIC_MARKED, FABRIC_CNPS, FABRIC_RETRANSMITS, FABRIC_OMITTED };

struct field {
	const char *name;		/* NULL after the last */
	bool is_gauge;			/* a level; any other is a count since the last record */
	int attr;			/* where the qdisc keeps it */
	const char *metric, *help;	/* for Prometheus; NULL if it is not exported */
};

struct record_layout {
	const char *type;
	const char *labels[MAX_LABELS + 1];
	struct field fields[MAX_FIELDS + 1];
};

extern const struct record_layout record_layouts[RECORD_TYPES];

#endif
