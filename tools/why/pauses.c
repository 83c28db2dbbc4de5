// SPDX-License-Identifier: GPL-2.0
/*
 * The pause trees. A switch pauses a port because that port's frames wait in one
 * of its egress queues. Counters do not say which, so we take the one that held
 * most for longest. If that queue was itself paused, the trail goes on.
 */

#include <linux/time64.h>

#include "inquiry.h"

/* A queue that was paused for less of its time was congested in its own right. */
#define HELD_SHARE	0.1
/* XOFFs that may have crossed the link between the readings of its two ends. */
#define XOFF_SLACK	2

double sending_ns(const struct inquiry *q, u32 port, u64 bytes)
{
	const struct port_state *state = &q->ports[port];

	return state->lossless ? (double)bytes * NSEC_PER_SEC / (double)state->settings.rate : 0;
}

double busy_ns(const struct inquiry *q, u32 port)
{
	return sending_ns(q, port, TOTAL(q, port, BYTES));
}

/* Of the time for which the port had work, so that idle time does not dilute it. */
double paused_share(const struct inquiry *q, u32 port, u32 prio)
{
	double paused = (double)COUNT(q, port, prio, PAUSED_NS);

	return paused > 0 ? paused / (paused + busy_ns(q, port)) : 0;
}

static int climb(const struct inquiry *q, u32 port)
{
	return (int)node_of(q, port_peer(port))->tier - (int)node_of(q, port)->tier;
}

bool may_follow(const struct inquiry *q, u32 from, u32 to)
{
	return to != port_peer(from) &&
	       (q->scenario->routing != ROUTING_UP_DOWN || climb(q, from) >= 0 || climb(q, to) <= 0);
}

bool has_foreign_pauses(const struct inquiry *q, u32 port, u32 prio)
{
	u64 sent = COUNT(q, port_peer(port), prio, PAUSE_TX);

	return COUNT(q, port, prio, PAUSE_RX) > (sent ? 2 * sent + XOFF_SLACK : 0);
}

static u32 waited_for(const struct inquiry *q, const double *busy, u32 from, u32 prio)
{
	u32 best = port_peer(from);
	const struct node *node = node_of(q, best);
	double most = 0;

	if (!node->is_switch || has_foreign_pauses(q, from, prio))
		return best;
	for_each_port_of(port, node) {
		double held = (double)COUNT(q, port, prio, EGRESS_PEAK) *
			      (busy[port] + (double)COUNT(q, port, prio, PAUSED_NS));

		if (held > most && may_follow(q, from, port)) {
			most = held;
			best = port;
		}
	}
	return best;
}

/* The pause that @edge passed on, or NULL. @edges is by port and priority. */
static struct pause_edge *cause_of(struct pause_edge **edges, const struct pause_edge *edge)
{
	struct pause_edge *next = edges[edge->next * TC_LOSSLESS_PRIOS + edge->prio];

	return next && next->share >= HELD_SHARE && edge->next != port_peer(edge->port) ? next : NULL;
}

/* A trail that comes back to itself ends there. */
static void find_origin(struct pause_edge **edges, struct pause_edge *start)
{
	g_autoptr(GPtrArray) trail = g_ptr_array_new();
	struct pause_edge *edge = start;
	u32 origin = NO_INDEX;

	for (; edge && edge->origin == NO_INDEX; edge = cause_of(edges, edge)) {
		g_ptr_array_add(trail, edge);
		edge->origin = edge->port;
		origin = edge->next;
	}
	if (edge)
		origin = edge->origin;
	for (guint i = 0; i < trail->len; i++)
		((struct pause_edge *)trail->pdata[i])->origin = origin;
}

void trace_pauses(struct inquiry *q)
{
	u32 n_ports = q->scenario->n_ports;
	g_autofree struct pause_edge **edges = g_new0(struct pause_edge *,
						      (size_t)n_ports * TC_LOSSLESS_PRIOS);
	g_autofree double *busy = g_new(double, n_ports);

	for (u32 port = 0; port < n_ports; port++)
		busy[port] = busy_ns(q, port);
	for (u32 port = 0; port < n_ports; port++) {
		for_each_prio(prio) {
			struct pause_edge edge = { .port = port, .prio = prio, .origin = NO_INDEX };

			edge.paused_ns = COUNT(q, port, prio, PAUSED_NS);
			if (!edge.paused_ns)
				continue;
			edge.share = paused_share(q, port, prio);
			edge.next = waited_for(q, busy, port, prio);
			g_array_append_val(q->pauses, edge);
		}
	}
	for_each_pause(edge, q)
		edges[edge->port * TC_LOSSLESS_PRIOS + edge->prio] = edge;
	for_each_pause(edge, q)
		find_origin(edges, edge);
}
