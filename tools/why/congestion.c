// SPDX-License-Identifier: GPL-2.0
/* Pause trees that start at a congested queue: why were the senders not slowed in time? */

#include "inquiry.h"

/* Senders that nothing but PFC slows are worth a word at this share of their time. */
#define UNGOVERNED_SHARE	0.1
/*
 * DCQCN starts at line rate, so a healthy incast may pause until its first queues
 * have drained. It has failed once a sender has been paused for many times as long.
 */
#define GOVERNED_SHARE		0.3
#define GOVERNED_DRAINS		8

/* The pause tree of one origin. */
struct tree {
	u32 port, prio;
	const struct pause_edge *worst;
	u64 peaks;		/* of its switches' queues together */
	u32 senders, heeding;	/* paused hosts, and those of them that acted on a CNP */
};

static GArray *gather_trees(const struct inquiry *q)
{
	u32 *place = g_new0(u32, (size_t)q->scenario->n_ports * TC_LOSSLESS_PRIOS);
	GArray *trees = g_array_new(FALSE, FALSE, sizeof(struct tree));

	for_each_pause(edge, q) {
		u32 *at = &place[edge->origin * TC_LOSSLESS_PRIOS + edge->prio];
		struct tree *tree, first = { .port = edge->origin, .prio = edge->prio, .worst = edge };

		if (!node_of(q, edge->origin)->is_switch || !q->ports[edge->origin].lossless ||
		    is_blamed(q, edge->origin))
			continue;
		if (!*at)
			*at = g_array_append_val(trees, first)->len;
		tree = &g_array_index(trees, struct tree, *at - 1);
		if (edge->paused_ns > tree->worst->paused_ns)
			tree->worst = edge;
		if (node_of(q, edge->port)->is_switch) {
			tree->peaks += COUNT(q, edge->port, edge->prio, EGRESS_PEAK);
		} else {
			tree->senders++;
			tree->heeding += nic_counter(nic_of(q, edge->port), "rp_cnp_handled") > 0;
		}
	}
	g_free(place);
	return trees;
}

static struct finding *accuse_queue(struct inquiry *q, const struct tree *tree, const char *kind,
				    enum rank rank)
{
	const struct pause_edge *worst = tree->worst;
	struct finding *finding;

	finding = findings_add(q->findings, kind, rank, tree->port,
			       "The queue of priority %u towards %s reached %s, and PFC held its senders back: %s:%s was paused for %s, %.0f%% of its working time.",
			       tree->prio, node_of(q, port_peer(tree->port))->name,
			       SIZE_TEXT(COUNT(q, tree->port, tree->prio, EGRESS_PEAK)),
			       PLACE(q->scenario, worst->port), TIME_TEXT(worst->paused_ns),
			       100 * worst->share);
	finding->weight = (double)worst->paused_ns;
	blame(q, tree->port);
	return finding;
}

static bool marks_too_late(const struct inquiry *q, u32 port, u32 prio)
{
	return has_pfc(q, port, prio) &&
	       (prio_of(q, port, prio)->ecn != 1 ||
		prio_of(q, port, prio)->ecn_min >= COUNT(q, port, prio, THRESHOLD));
}

static void suggest_ecn(struct inquiry *q, struct finding *finding, u32 prio)
{
	for_each_port_of(port, node_of(q, finding->port))
		if (port == finding->port || marks_too_late(q, port, prio))
			finding_fix_tc(q->findings, finding, port,
				       "prio %u ecn min auto max auto probability auto", prio);
}

void find_missing_ecn(struct inquiry *q)
{
	g_autoptr(GArray) trees = gather_trees(q);

	for (guint i = 0; i < trees->len; i++) {
		const struct tree *tree = &g_array_index(trees, struct tree, i);
		const struct lossless_prio_settings *settings = prio_of(q, tree->port, tree->prio);
		struct finding *finding;

		if (!marks_too_late(q, tree->port, tree->prio) ||
		    COUNT(q, tree->port, tree->prio, ECN_MARKED))
			continue;
		finding = accuse_queue(q, tree, "ecn-off", RANK_ECN);
		if (settings->ecn == 1)
			g_string_append_printf(finding->message,
					       " Marking starts only at %s, so no sender was told to slow down.",
					       SIZE_TEXT(settings->ecn_min));
		else
			g_string_append(finding->message,
					" ECN is off here, so no sender was told to slow down.");
		suggest_ecn(q, finding, tree->prio);
	}
}

static u32 suggest_dcqcn(struct inquiry *q, struct finding *finding, const struct tree *tree)
{
	u32 n = 0;

	for_each_pause(edge, q) {
		if (edge->origin != tree->port || edge->prio != tree->prio ||
		    node_of(q, edge->port)->is_switch ||
		    strcmp(nic_setting_of(q, edge->port, "algorithm"), "none") != 0)
			continue;
		finding_fix_nic(q->findings, finding, q->scenario->ports[edge->port].node,
				"algorithm", "dcqcn");
		n++;
	}
	return n;
}

static void explain_backpressure(struct inquiry *q, struct finding *finding, const struct tree *tree)
{
	u64 marked = COUNT(q, tree->port, tree->prio, ECN_MARKED);
	u32 ungoverned = suggest_dcqcn(q, finding, tree);

	g_string_append_printf(finding->message, " It marked %llu packets", marked);
	if (ungoverned) {
		g_string_append_printf(finding->message,
				       ", but %u of the senders have no congestion control.",
				       ungoverned);
	} else if (tree->heeding < tree->senders) {
		g_string_append_printf(finding->message, ", and %u of the senders got no CNP.",
				       tree->senders - tree->heeding);
		finding_fix(finding, "# keep all but RoCE off priority %u, and check that receivers send CNPs",
			    tree->prio);
	} else {
		g_string_append(finding->message, ", but the senders slowed too late or too little.");
		suggest_ecn(q, finding, tree->prio);
		finding_fix(finding, "# or make DCQCN cut harder and recover more slowly");
	}
}

/* DCQCN's timers follow the rate, so small buffers make it settle no sooner than the default. */
static u64 default_xoff(const struct port_state *port)
{
	struct lossless_settings given, force;

	lossless_settings_init(&given);
	given.prio[0].pfc = true;
	lossless_settings_resolve(&force, &given,
				  &(struct lossless_device){ port->settings.rate, port->mtu });
	return force.prio[0].xoff;
}

static bool lives_on_pauses(const struct inquiry *q, const struct tree *tree)
{
	u64 queued = tree->peaks + COUNT(q, tree->port, tree->prio, EGRESS_PEAK);
	u64 usual = tree->senders * default_xoff(&q->ports[tree->port]);
	double drain = sending_ns(q, tree->port, MAX(queued, usual));

	if (tree->heeding < tree->senders)
		return tree->worst->share >= UNGOVERNED_SHARE;
	return tree->worst->share >= GOVERNED_SHARE &&
	       (double)tree->worst->paused_ns >= GOVERNED_DRAINS * drain;
}

void find_backpressure(struct inquiry *q)
{
	g_autoptr(GArray) trees = gather_trees(q);

	/* What a storm or a deadlock has paused says nothing about congestion. */
	for (guint i = 0; i < trees->len && !has_finding_up_to(q, RANK_STORM); i++) {
		const struct tree *tree = &g_array_index(trees, struct tree, i);

		if (lives_on_pauses(q, tree))
			explain_backpressure(q, accuse_queue(q, tree, "backpressure", RANK_BACKPRESSURE),
					     tree);
	}
}
