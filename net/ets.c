// SPDX-License-Identifier: GPL-2.0
/*
 * 802.1Qaz transmission selection. Strict priorities go first, the highest
 * before the others. The rest share the link by start-time fair queueing: each
 * counts its service, in wire bytes over weight, and the least served goes next.
 */

#include "lossless.h"

/* Keeps the rounding of a 84-byte frame at weight 100 under 0.1%. */
#define SERVICE_SCALE	4096

static bool less_served(u64 a, u64 b)
{
	return (s64)(a - b) < 0;
}

unsigned int lossless_ets_pick(struct lossless_port *port, unsigned long ready)
{
	unsigned long strict = ready & lossless_config(port)->strict;
	unsigned int prio, best = __ffs(ready);

	if (strict)
		return __fls(strict);

	lossless_for_each_prio(prio, ready) {
		struct lossless_queue *queue = &port->queue[prio];

		/* Share that was lent while the queue was idle or paused is not paid back. */
		if (less_served(queue->service, port->service))
			queue->service = port->service;
		if (less_served(queue->service, port->queue[best].service))
			best = prio;
	}
	return best;
}

void lossless_ets_served(struct lossless_port *port, unsigned int prio, u32 len)
{
	u32 weight = lossless_config(port)->force.prio[prio].weight;
	struct lossless_queue *queue = &port->queue[prio];

	if (!weight)
		return;
	port->service = queue->service;
	queue->service += lossless_wire_len(len) * SERVICE_SCALE / weight;
}
