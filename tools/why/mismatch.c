// SPDX-License-Identifier: GPL-2.0
/*
 * Traffic that two ends of a link put in different priorities, or that only one
 * of them pauses. The end that differs from most of the fabric is the wrong one.
 */

#include "inquiry.h"

/* What a port does with one DSCP. */
struct treatment {
	u32 prio;
	bool pfc;
};

struct suspect {
	u32 port, dscp;
	u64 frames, drops;
};

static struct treatment treatment_at(const struct inquiry *q, u32 port, u32 dscp)
{
	const struct lossless_settings *settings = &q->ports[port].settings;
	/* Routed frames have no VLAN tag. */
	bool by_dscp = q->ports[port].lossless && settings->trust == TC_LOSSLESS_TRUST_DSCP;
	u32 prio = by_dscp ? settings->dscp_prio[dscp] : 0;

	return (struct treatment){ prio, has_pfc(q, port, prio) };
}

static bool are_alike(struct treatment a, struct treatment b)
{
	return a.pfc == b.pfc && (!a.pfc || a.prio == b.prio);
}

/* Each node has one vote, or a large switch would outvote its hosts. Lossless wins a tie. */
static struct treatment usual_treatment(const struct inquiry *q, u32 dscp)
{
	double votes[TC_LOSSLESS_PRIOS] = {}, lossy = 0;
	struct treatment usual = {};

	for (u32 port = 0; port < q->scenario->n_ports; port++) {
		struct treatment t = treatment_at(q, port, dscp);

		*(t.pfc ? &votes[t.prio] : &lossy) += 1.0 / node_of(q, port)->n_ports;
	}
	for_each_prio(prio)
		if (votes[prio] > votes[usual.prio])
			usual.prio = prio;
	usual.pfc = votes[usual.prio] >= lossy - 1e-6;
	return usual;
}

/* How many frames that left by @from show, by where they were counted, that they had @dscp. */
static u64 frames_seen(const struct inquiry *q, u32 from, u32 dscp)
{
	u32 to = port_peer(from);
	u32 sent_on = treatment_at(q, from, dscp).prio, taken_on = treatment_at(q, to, dscp).prio;
	u64 sent = COUNT(q, from, sent_on, PACKETS), taken = COUNT(q, to, taken_on, RX_PACKETS);

	if (!q->ports[from].lossless || !q->ports[to].lossless)
		return dscp == roce_dscp(q) ? sent + taken : 0;
	if (sent_on == taken_on)
		return taken;
	return MIN(sent - MIN(sent, COUNT(q, to, sent_on, RX_PACKETS)),
		   taken - MIN(taken, COUNT(q, from, taken_on, PACKETS)));
}

static bool is_wrong_end(const struct inquiry *q, u32 port, u32 dscp, struct treatment usual)
{
	struct treatment ours = treatment_at(q, port, dscp);
	struct treatment theirs = treatment_at(q, port_peer(port), dscp);

	/* A link that is lossy at both ends is a hole in RoCE's lossless path. */
	if (are_alike(ours, theirs))
		return !ours.pfc && usual.pfc && dscp == roce_dscp(q);
	if (ours.pfc != theirs.pfc)
		return ours.pfc != (usual.pfc || dscp == roce_dscp(q));
	return !are_alike(ours, usual);
}

static bool examine(const struct inquiry *q, const struct treatment *usual, struct suspect *s)
{
	u32 port = s->port, peer = port_peer(port);

	/* RoCE's own DSCP is the likeliest, so it goes first. */
	for (u32 i = 0; i < TC_LOSSLESS_DSCPS; i++) {
		s->dscp = (roce_dscp(q) + i) % TC_LOSSLESS_DSCPS;
		if (!is_wrong_end(q, port, s->dscp, usual[s->dscp]))
			continue;
		s->frames = frames_seen(q, port, s->dscp) + frames_seen(q, peer, s->dscp);
		if (s->frames)
			return true;
	}
	return false;
}

static void describe(GString *text, struct treatment t)
{
	g_string_append_printf(text, "priority %u %s PFC", t.prio, t.pfc ? "with" : "without");
}

static void suggest(struct inquiry *q, struct finding *finding, u32 port, u32 dscp,
		    struct treatment right)
{
	const struct port *at = &q->scenario->ports[port];
	const struct lossless_settings *peer = &q->ports[port_peer(port)].settings;

	if (!q->ports[port].lossless)
		finding_fix_on(q->findings, finding, at->node,
			       "tc qdisc replace dev %s root lossless rate %llubit", at->ifname,
			       8 * (peer->rate ?: at->settings.given->rate));
	finding_fix_tc(q->findings, finding, port, "trust dscp dscp-prio %u:%u prio-pfc %u:%s", dscp,
		       right.prio, right.prio, right.pfc ? "on" : "off");
}

static bool is_wrong_alone(const struct inquiry *q, u32 port, u32 dscp, struct treatment usual)
{
	return !is_wrong_end(q, port_peer(port), dscp, usual);
}

static struct treatment right_treatment(const struct inquiry *q, u32 port, u32 dscp,
					struct treatment usual)
{
	return is_wrong_alone(q, port, dscp, usual) ? treatment_at(q, port_peer(port), dscp) : usual;
}

/* Where frames are lost when one end does not obey the other. */
static u64 drops_near(const struct inquiry *q, u32 port)
{
	return TOTAL(q, port, DROPS) + TOTAL(q, port, HEADROOM_DROPS) +
	       TOTAL(q, port_peer(port), HEADROOM_DROPS);
}

static void report(struct inquiry *q, const struct suspect *worst, const struct treatment *usual)
{
	const struct node *node = node_of(q, worst->port);
	u32 dscp = worst->dscp, peer = port_peer(worst->port), n = 0;
	struct finding *finding;
	u64 drops = 0;

	finding = findings_add(q->findings, "priority-mismatch", RANK_LATENT, worst->port,
			       "DSCP %u is on ", dscp);
	describe(finding->message, treatment_at(q, worst->port, dscp));
	if (is_wrong_alone(q, worst->port, dscp, usual[dscp]))
		g_string_append_printf(finding->message, " here, but at %s:%s it is on ",
				       PLACE(q->scenario, peer));
	else
		g_string_append(finding->message, " here, but in most of the fabric it is on ");
	describe(finding->message, right_treatment(q, worst->port, dscp, usual[dscp]));

	for_each_port_of(port, node) {
		drops += drops_near(q, port);
		if (!is_wrong_end(q, port, dscp, usual[dscp]))
			continue;
		suggest(q, finding, port, dscp, right_treatment(q, port, dscp, usual[dscp]));
		blame(q, port);
		n++;
	}
	g_string_append_printf(finding->message,
			       ", so pauses do not hold it back. %llu frames crossed the link, and %llu were dropped in and around %s.",
			       worst->frames, drops, node->name);
	if (n > 1)
		g_string_append_printf(finding->message, " %u of its %u ports are wrong.", n,
				       node->n_ports);
	if (drops)
		finding->rank = RANK_MISMATCH;
	finding->weight = (double)(drops ?: worst->frames);
}

void find_mismatches(struct inquiry *q)
{
	struct treatment usual[TC_LOSSLESS_DSCPS];

	for (u32 dscp = 0; dscp < TC_LOSSLESS_DSCPS; dscp++)
		usual[dscp] = usual_treatment(q, dscp);
	for (u32 i = 0; i < q->scenario->n_nodes; i++) {
		struct suspect worst = {};

		for_each_port_of(port, &q->scenario->nodes[i]) {
			struct suspect s = { .port = port, .drops = drops_near(q, port) };

			if (examine(q, usual, &s) && (!worst.frames || s.drops > worst.drops ||
						      (s.drops == worst.drops && s.frames > worst.frames)))
				worst = s;
		}
		if (worst.frames)
			report(q, &worst, usual);
	}
}
