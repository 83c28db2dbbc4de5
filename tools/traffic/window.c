// SPDX-License-Identifier: GPL-2.0

#include "arith.h"
#include "traffic.h"
#include "window.h"

#define KIB		1024ULL
#define MIB		(1024 * KIB)

/* Room for queues in the fabric, unless the scenario asks for more. */
#define QUEUEING_NS	(100 * NSEC_PER_USEC)
/* The largest fabrics make do with less. */
#define QUEUEING_BUDGET	(2048 * MIB)

/* Each batch wakes this process, but a slow link should not spend long on one. */
#define LARGEST_BATCH	MIB
#define BATCH_PACKETS	512ULL
#define SMALL_BATCH	(128 * KIB)
#define SMALLEST_BATCH	(16 * KIB)
#define SMALL_BATCH_NS	(10 * NSEC_PER_MSEC)

#define MAX_BATCHES	1024
#define QP_PAIR_MEMORY	(96 * KIB)
#define RESULT_MEMORY	(2 * KIB)

static u64 whole_window(const struct scenario *scenario, const struct path *path)
{
	u64 queueing = MAX(lossless_bytes_in(QUEUEING_NS, path->rate), path->depth);

	return lossless_bytes_in(path->delay[0] + path->delay[1], path->rate) +
	       MIN(queueing, QUEUEING_BUDGET / scenario->n_hosts);
}

static u64 batch_for(u64 window, const struct job *job, const struct path *path, u32 mtu)
{
	u64 least = CLAMP(lossless_bytes_in(SMALL_BATCH_NS, path->rate), SMALLEST_BATCH, SMALL_BATCH);
	u64 most = CLAMP(lossless_bytes_in(QUEUEING_NS, path->rate), least, LARGEST_BATCH);
	u64 batch = BIT(g_bit_nth_msf(MIN(CLAMP(window, least, most), BATCH_PACKETS * mtu), -1));

	if (!job->message)
		return batch;
	return CLAMP(batch / job->message, 1, MAX_MESSAGES_PER_BATCH) * job->message;
}

struct window window_for(const struct scenario *scenario, const struct job *job,
			 const struct path *path, u32 sharers)
{
	u64 whole = whole_window(scenario, path);
	u64 batch = batch_for(whole / sharers, job, path, scenario->mtu);

	return (struct window){
		.bytes = MAX(whole / sharers, batch),
		.batch = batch,
		.message = job->message ?: batch,
		.batches = MIN(whole / batch_for(whole, job, path, scenario->mtu) + 3, MAX_BATCHES),
	};
}

u64 traffic_memory(const struct scenario *scenario)
{
	g_autofree bool *counted = g_new0(bool, scenario->n_connections);
	g_autofree u32 *sharers = g_new0(u32, scenario->n_nodes);
	u64 total = scenario->n_flows * RESULT_MEMORY;

	AUTO_FREE(routes) routes = path_routes(scenario);

	for (u32 i = 0; i < scenario->n_flows; i++) {
		const struct flow *flow = &scenario->flows[i];
		struct window window;
		struct path path;

		if (counted[flow->connection])
			continue;
		counted[flow->connection] = true;
		path = path_find(routes, scenario, flow->src, flow->dst);
		if (!path.hops)
			continue;
		window = window_for(scenario, &scenario->jobs[flow->job], &path,
				    ++sharers[flow->src]);
		/* Buffers come in powers of two. */
		total += QP_PAIR_MEMORY +
			 2 * MIN(window.bytes + 2 * window.batch, flow->bytes ?: U64_MAX);
	}
	return total;
}
