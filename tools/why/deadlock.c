// SPDX-License-Identifier: GPL-2.0
/*
 * Queues that wait for each other in a circle. Start from every suspect queue,
 * strike out those that will come free until none will, and walk what is left.
 */

#include "inquiry.h"

struct search {
	struct inquiry *q;
	u32 prio;
	bool standing;	/* looks for a deadlock that is still there, not one that was broken */
	bool *stuck;	/* by egress port */
};

static u32 successor(const struct search *s, u32 from)
{
	/* Bytes prove a standing deadlock, whatever the routes were meant to be. */
	for_each_port_of(port, node_of(s->q, port_peer(from)))
		if (s->stuck[port] && (s->standing ? port != port_peer(from) :
						     may_follow(s->q, from, port)))
			return port;
	return NO_INDEX;
}

/* Whether the peer would still pause @from with every queue empty that is not stuck. */
static bool stays_paused(const struct search *s, u32 from)
{
	u32 ingress = port_peer(from);
	const struct lossless_prio_settings *settings = prio_of(s->q, ingress, s->prio);
	u64 threshold = COUNT(s->q, ingress, s->prio, THRESHOLD);
	u64 needed = MAX(settings->xon, threshold - MIN(threshold, settings->xon_offset));

	if (!has_pfc(s->q, ingress, s->prio))
		return false;
	for_each_port_of(port, node_of(s->q, ingress))
		if (!s->stuck[port] && port != ingress)
			needed += COUNT(s->q, port, s->prio, EGRESS_BYTES);
	return COUNT(s->q, ingress, s->prio, INGRESS_BYTES) > needed;
}

static void strike_out(struct search *s)
{
	for (bool again = true; again;) {
		again = false;
		for (u32 port = 0; port < s->q->scenario->n_ports; port++) {
			if (!s->stuck[port] || (successor(s, port) != NO_INDEX &&
						(!s->standing || stays_paused(s, port))))
				continue;
			s->stuck[port] = false;
			again = true;
		}
	}
}

/* The cycle that @start leads into. */
static GArray *walk(const struct search *s, u32 start)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	GArray *cycle = g_array_new(FALSE, FALSE, sizeof(u32));
	u32 port;

	while (g_hash_table_add(seen, GUINT_TO_POINTER(start)))
		start = successor(s, start);
	port = start;
	do {
		g_array_append_val(cycle, port);
		port = successor(s, port);
	} while (port != start);
	return cycle;
}

static void report(const struct search *s, GArray *cycle)
{
	struct inquiry *q = s->q;
	struct finding *finding;
	u64 trips = 0, drops = 0;

	finding = findings_add(q->findings, "deadlock", RANK_DEADLOCK, g_array_index(cycle, u32, 0),
			       "On priority %u these queues %s full, each paused for the sake of the next: ",
			       s->prio, s->standing ? "are" : "were");
	finding->cycle = cycle;
	finding->weight = s->standing;
	finding_fix(finding, "# change the routes so that they close no cycle, as up-down routes never do");
	for (guint i = 0; i < cycle->len; i++) {
		u32 port = g_array_index(cycle, u32, i);
		u64 action = q->ports[port].settings.wd_action;

		g_string_append_printf(finding->message, "%s:%s -> ", PLACE(q->scenario, port));
		trips += COUNT(q, port, s->prio, WD_EVENTS);
		drops += COUNT(q, port, s->prio, WD_DROPS);
		if (action == TC_LOSSLESS_WD_OFF || action == TC_LOSSLESS_WD_ALERT)
			finding_fix_tc(q->findings, finding, port, "watchdog action drop");
		s->stuck[port] = false;
		blame(q, port);
	}
	g_string_append_printf(finding->message, "%s:%s.", PLACE(q->scenario, finding->port));
	if (trips)
		g_string_append_printf(finding->message,
				       " Watchdog detections: %llu; frames it dropped: %llu.", trips,
				       drops);
}

static void report_cycles(struct search *s)
{
	strike_out(s);
	for (u32 port = 0; port < s->q->scenario->n_ports; port++) {
		while (s->stuck[port]) {
			report(s, walk(s, port));
			strike_out(s);
		}
	}
}

static void find_standing(struct search *s)
{
	struct inquiry *q = s->q;

	s->standing = true;
	for (u32 port = 0; port < q->scenario->n_ports; port++)
		s->stuck[port] = is_trunk(q, port) && COUNT(q, port, s->prio, PAUSED) &&
				 COUNT(q, port, s->prio, EGRESS_BYTES);
	report_cycles(s);
}

/* While one watchdog waited for its time, the whole cycle was paused. */
static void find_broken(struct search *s)
{
	struct inquiry *q = s->q;
	u64 detect = U64_MAX;

	s->standing = false;
	for (u32 port = 0; port < q->scenario->n_ports; port++)
		if (is_trunk(q, port) && COUNT(q, port, s->prio, WD_EVENTS))
			detect = MIN(detect, q->ports[port].settings.wd_detect);
	for (u32 port = 0; port < q->scenario->n_ports; port++)
		s->stuck[port] = is_trunk(q, port) && COUNT(q, port, s->prio, PAUSED_NS) >= detect / 2;
	report_cycles(s);
}

void find_deadlocks(struct inquiry *q)
{
	g_autofree bool *stuck = g_new0(bool, q->scenario->n_ports);
	struct search s = { .q = q, .stuck = stuck };

	for (s.prio = 0; s.prio < TC_LOSSLESS_PRIOS; s.prio++)
		find_standing(&s);
	/* A storm sets off watchdogs far and wide. */
	for (s.prio = 0; s.prio < TC_LOSSLESS_PRIOS && !has_finding_up_to(q, RANK_STORM); s.prio++)
		find_broken(&s);
}
