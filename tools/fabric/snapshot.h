/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel says of a fabric at one moment: every port's and NIC's settings and counters. */
#ifndef ROCELAB_SNAPSHOT_H
#define ROCELAB_SNAPSHOT_H

#include <jansson.h>

#include "fabric.h"
#include "nic.h"

#define SNAPSHOT_VERSION 1

struct port_state {
	bool up;			/* it has carrier */
	bool lossless;			/* false if someone removed the qdisc */
	u32 mtu;
	u64 device_drops;		/* lost outside the qdisc, in either direction */
	u64 carrier_ups;		/* how often it has come up, the first time included */
	struct lossless_settings settings;	/* in force; TC_LOSSLESS_AUTO if not dumped */
	u64 pool, shared_headroom;	/* as given to the switch */
	u64 stats[TCA_LOSSLESS_STATS_MAX + 1];
	u64 counters[TC_LOSSLESS_PRIOS][TCA_LOSSLESS_COUNTER_MAX + 1];
};

struct nic_state {
	GArray *counters;		/* struct nic_counter */
	GArray *settings;		/* struct nic_setting; only with SNAPSHOT_SETTINGS */
	u32 gid_index;			/* likewise; NO_INDEX if it has none */
};

struct snapshot {
	const struct scenario *scenario;
	struct port_state *ports;
	struct nic_state *nics;		/* by the host's number */
};

enum snapshot_parts {
	SNAPSHOT_QDISCS = 1,
	SNAPSHOT_DEVICES = 2,		/* up, mtu, device_drops and carrier_ups */
	SNAPSHOT_NICS = 4,		/* their counters */
	SNAPSHOT_SETTINGS = 8,		/* the NICs' settings and GIDs, which are slow to read */
	SNAPSHOT_COUNTERS = SNAPSHOT_QDISCS | SNAPSHOT_DEVICES | SNAPSHOT_NICS,
	SNAPSHOT_ALL = SNAPSHOT_COUNTERS | SNAPSHOT_SETTINGS,
};

struct snapshot *snapshot_new(const struct scenario *scenario);
void snapshot_free(struct snapshot *snapshot);
DEFINE_AUTO_FREE(snapshot)

/* Each reads the @parts again, and leaves the rest as it was. */
bool snapshot_read(struct snapshot *snapshot, const struct fabric *fabric,
		   enum snapshot_parts parts, GError **error);
bool snapshot_read_node(struct snapshot *snapshot, const struct fabric *fabric, u32 node,
			enum snapshot_parts parts, GError **error);

/* Only the port's qdisc. */
bool snapshot_read_port(struct snapshot *snapshot, const struct fabric *fabric, u32 port,
			GError **error);

/* A TCA_LOSSLESS_COUNTER_*, summed over a port's priorities. */
u64 port_total(const struct port_state *port, int counter);

/* Frames that a port lost on one priority, at egress or ingress. */
u64 port_drops(const struct port_state *port, u32 prio);

/* 0 for a counter that the device does not have. */
u64 nic_counter(const struct nic_state *nic, const char *name);

/* JSON keys by netlink attribute, as "tc -j" has them. NULL for those that are not numbers. */
extern const char *const port_setting_names[TCA_LOSSLESS_PORT_MAX + 1];
extern const char *const prio_setting_names[TCA_LOSSLESS_PRIO_MAX + 1];
extern const char *const port_stat_names[TCA_LOSSLESS_STATS_MAX + 1];
extern const char *const prio_counter_names[TCA_LOSSLESS_COUNTER_MAX + 1];

/* One JSON object, a node to a line. With @only other than NO_INDEX, just that node. */
bool snapshot_write(const struct snapshot *snapshot, u32 only, FILE *out);

#endif
