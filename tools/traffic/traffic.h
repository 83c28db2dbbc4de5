/* SPDX-License-Identifier: GPL-2.0 */
/* A scenario's flows, all driven from this process, with every byte checked on arrival. */
#ifndef ROCELAB_TRAFFIC_H
#define ROCELAB_TRAFFIC_H

#include <linux/time64.h>

#include "fabric/fabric.h"
#include "loop.h"
#include "path.h"

/* Far longer than a watchdog, or a queue pair's retries, take by default. */
#define STALL_NS	(5 * NSEC_PER_SEC)
#define STALLED		"no progress: the fabric is deadlocked or stuck"

enum flow_status {
	FLOW_WAITING,
	FLOW_RUNNING,
	FLOW_DONE,
	FLOW_FAILED,
};

/* One of the scenario's flows, as far as it has come. */
struct transfer {
	const struct flow *flow;
	const struct job *job;
	struct path path;
	enum flow_status status;
	const char *failure;		/* why it failed, to follow "h1 to h0: " */
	u64 start, end;			/* by loop_now() */
	u64 sent;			/* bytes handed to the kernel */
	u64 bytes;			/* that arrived and were right */
	u64 packets;			/* that those took */

	/* Private */
	struct traffic *traffic;
	u32 obstacles;			/* its gate, and the flow before it on its connection */
	struct transfer *next_on_connection, *next_at_gate;
};

struct traffic {
	const struct scenario *scenario;
	const struct fabric *fabric;
	struct loop *loop;
	struct transfer *transfers;	/* by flow */

	/* Private */
	struct verbs *verbs;
	struct udp *udp;
	struct gate *gates;
	u64 slowest_rate;
	u64 last_progress;
	u32 running_reliable;
	u64 work_done;
};

/* Opens the devices and sets the flows to start once @loop runs. They hold it until they end. */
struct traffic *traffic_new(const struct fabric *fabric, struct loop *loop, GError **error);
void traffic_free(struct traffic *traffic);

/* Fails every flow that has not ended. */
void traffic_abandon(struct traffic *traffic, const char *why);

/* The most memory that the traffic's buffers and queue pairs can take. */
u64 traffic_memory(const struct scenario *scenario);

/* For the transports: how much more a flow may send now. */
u64 transfer_remaining(const struct transfer *transfer);
void transfer_arrived(struct transfer *transfer, u64 bytes, u64 packets);

/* With @failure NULL, it succeeded. */
void transfer_end(struct transfer *transfer, const char *failure);

#endif
