// SPDX-License-Identifier: GPL-2.0
/* Whether RoCE is lossless, and on one priority, from end to end; and whether nothing else is. */

#include "checker.h"

#define ROCE_PRIO		3
#define CNP_DSCP		48
#define CNP_PRIO		6
#define ECT0			2
/* Two is common, for two tenants or for storage beside compute. */
#define USUAL_LOSSLESS_PRIOS	2

/* The priority on which most ports keep each DSCP lossless, or NO_INDEX if none does. */
struct consensus {
	u32 prio[TC_LOSSLESS_DSCPS];
	u32 witness[TC_LOSSLESS_DSCPS];	/* one of those ports */
	u32 agree[TC_LOSSLESS_DSCPS];
	u32 n_ports;
};

static bool is_lossless(const struct lossless_settings *force, u32 dscp)
{
	return force->prio[prio_of(force, dscp)].pfc;
}

/* Switches decide, as only they can drop. Without any, the hosts do. */
static void find_consensus(const struct checker *c, struct consensus *most)
{
	u32 votes[TC_LOSSLESS_DSCPS][TC_LOSSLESS_PRIOS] = {};

	memset(most, 0, sizeof(*most));
	memset(most->prio, 0xff, sizeof(most->prio));
	for_each_roce_port(port, c) {
		if (c->scenario->n_switches && !is_switch_port(c, port))
			continue;
		most->n_ports++;
		for (u32 dscp = 0; dscp < TC_LOSSLESS_DSCPS; dscp++) {
			u32 prio = prio_of(c->force[port], dscp);

			if (!is_lossless(c->force[port], dscp) ||
			    ++votes[dscp][prio] <= most->agree[dscp])
				continue;
			most->agree[dscp]++;
			most->prio[dscp] = prio;
			most->witness[dscp] = port;
		}
	}
}

static void make_lossless(struct checker *c, struct finding *finding, u32 port, u32 dscp, u32 prio)
{
	struct lossless_settings wanted = *c->force[port];

	wanted.trust = TC_LOSSLESS_TRUST_DSCP;
	wanted.dscp_prio[dscp] = prio;
	wanted.prio[prio].pfc = 1;
	fix_settings(c, finding, port, &wanted);
}

/* The scenario's own DSCP if it is lossless, or else the one that is so on most ports. */
static u32 lossless_dscp(const struct checker *c, const struct consensus *most)
{
	u32 best = NO_INDEX;

	if (most->prio[c->scenario->tclass >> 2] != NO_INDEX)
		return c->scenario->tclass >> 2;
	for (u32 dscp = 0; dscp < TC_LOSSLESS_DSCPS; dscp++)
		if (most->agree[dscp] > (best == NO_INDEX ? 0 : most->agree[best]))
			best = dscp;
	return best;
}

static struct finding *report_lossy(struct checker *c, const struct consensus *most, u32 port,
				    u32 tclass, const char *whose)
{
	u32 dscp = tclass >> 2, better = lossless_dscp(c, most);
	struct finding *finding;

	finding = report(c, KIND_LOSSY_CLASS, port,
			 "DSCP %u is lossy: %s traffic class, %u, goes on priority %u, which has "
			 "no PFC.",
			 dscp, whose, tclass, prio_of(c->force[port], dscp));
	if (better != NO_INDEX)
		g_string_append_printf(finding->message,
				       " DSCP %u is lossless: traffic class %u or %u.", better,
				       4 * better, 4 * better + ECT0);
	return finding;
}

static u32 first_port(const struct checker *c)
{
	return c->scenario->nodes[c->scenario->n_switches ? c->scenario->switches[0] : 0].ports[0];
}

static void check_fabric_class(struct checker *c, const struct consensus *most)
{
	u32 dscp = c->scenario->tclass >> 2, better = lossless_dscp(c, most), prio;
	struct finding *finding;

	c->dscps |= BIT(dscp);
	if (most->prio[dscp] != NO_INDEX || !most->n_ports)
		return;
	finding = report_lossy(c, most, first_port(c), c->scenario->tclass, "RoCE's");
	prio = better != NO_INDEX ? most->prio[better] :
				    prio_of(c->force[first_port(c)], dscp) ?: ROCE_PRIO;
	for_each_roce_port(port, c)
		make_lossless(c, finding, port, dscp, prio);
}

/* Whether @tclass is one more that most ports take as lossy. If not, RoCE is noted to use it. */
static bool is_new_and_lossy(struct checker *c, const struct consensus *most, u32 tclass)
{
	u32 dscp = tclass >> 2;

	if (!(c->dscps & BIT(dscp)) && 2 * most->agree[dscp] < most->n_ports)
		return true;
	c->dscps |= BIT(dscp);
	return false;
}

static void check_senders(struct checker *c, const struct consensus *most)
{
	const struct scenario *s = c->scenario;

	for (u32 i = 0; i < s->n_jobs; i++) {
		const struct flow *flow = &s->flows[s->jobs[i].first_flow];
		g_autofree char *whose = g_strdup_printf("job %s's", s->jobs[i].name);

		if (s->jobs[i].op != OP_UDP && is_new_and_lossy(c, most, flow->tclass))
			finding_fix(report_lossy(c, most, s->nodes[flow->src].ports[0],
						 flow->tclass, whose),
				    "# give job %u of the file \"tclass: %u\"", i + 1, s->tclass);
	}
	for (u32 i = 0; i < s->n_hosts; i++) {
		const struct node *host = &s->nodes[s->hosts[i]];
		u32 tclass = nic_number(host, "traffic_class", s->tclass);

		if (is_new_and_lossy(c, most, tclass))
			finding_fix_nic(c->findings,
					report_lossy(c, most, host->ports[0], tclass, "this NIC's"),
					s->hosts[i], "traffic_class",
					UNIT_TEXT(UNIT_COUNT, s->tclass));
	}
}

/* The DSCPs among @dscps that are lossless elsewhere, and that this port treats otherwise. */
static u64 dissent(const struct checker *c, const struct consensus *most, u32 port, u64 dscps)
{
	u64 differ = 0;

	for_each_bit(dscp, dscps) {
		if (most->prio[dscp] != NO_INDEX &&
		    (prio_of(c->force[port], dscp) != most->prio[dscp] ||
		     !is_lossless(c->force[port], dscp)))
			differ |= BIT(dscp);
	}
	return differ;
}

static void report_mismatch(struct checker *c, const struct consensus *most, u32 port, u32 dscp)
{
	const struct lossless_settings *force = c->force[port];
	struct finding *finding;

	finding = report(c, KIND_PRIORITY_MISMATCH, port,
			 "DSCP %u goes on priority %u here, with PFC %s%s, but is lossless on "
			 "priority %u at %u of the switches' %u ports, such as %s:%s.",
			 dscp, prio_of(force, dscp), is_lossless(force, dscp) ? "on" : "off",
			 force->trust == TC_LOSSLESS_TRUST_PCP ? " (the port trusts PCP)" : "",
			 most->prio[dscp], most->agree[dscp], most->n_ports,
			 PLACE(c->scenario, most->witness[dscp]));
	finding->weight = c->dscps >> dscp & 1;
	make_lossless(c, finding, port, dscp, most->prio[dscp]);
}

/* Other traffic that only a few ports keep lossless: those few are the ones to change. */
static void report_stray(struct checker *c, const struct consensus *most, u32 port, u32 dscp)
{
	u32 prio = prio_of(c->force[port], dscp);
	bool is_shared = roce_prios(c, port) & BIT(prio);
	struct finding *finding;

	finding = report(c, KIND_PRIORITY_MISMATCH, port,
			 "DSCP %u is lossless here, on priority %u, but at only %u of the "
			 "switches' %u ports.",
			 dscp, prio, most->agree[dscp], most->n_ports);
	if (is_shared)
		finding_fix_tc(c->findings, finding, port, "dscp-prio %u:0", dscp);
	else
		finding_fix_tc(c->findings, finding, port, "prio-pfc %u:off", prio);
}

static void check_agreement(struct checker *c, const struct consensus *most, u64 cnp_dscps)
{
	u64 usual = c->dscps;

	/* DSCP 0 and the CNPs should not be lossless at all, and have their own checks. */
	for (u32 dscp = 1; dscp < TC_LOSSLESS_DSCPS; dscp++)
		if (2 * most->agree[dscp] > most->n_ports && most->prio[dscp] != most->prio[0])
			usual |= BIT(dscp) & ~cnp_dscps;

	for_each_roce_port(port, c) {
		const struct lossless_settings *force = c->force[port];
		u64 differ = dissent(c, most, port, usual);

		for_each_bit(dscp, differ)
			report_mismatch(c, most, port, dscp);
		for_each_bit(dscp, ~(usual | cnp_dscps)) {
			if (is_lossless(force, dscp) && prio_of(force, dscp) != prio_of(force, 0) &&
			    2 * most->agree[dscp] <= most->n_ports)
				report_stray(c, most, port, dscp);
		}
	}
}

static void check_excess(struct checker *c, const struct consensus *most, u32 port)
{
	const struct lossless_settings *force = c->force[port];
	g_autoptr(GString) list = g_string_new(NULL);
	struct lossless_settings wanted = *force;
	u32 lossless = 0, mapped = 0, excess;

	for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++)
		lossless |= force->prio[prio].pfc << prio;
	for (u32 dscp = 0; dscp < TC_LOSSLESS_DSCPS; dscp++)
		mapped |= BIT(force->dscp_prio[dscp]);
	excess = lossless & ~roce_prios(c, port);
	/* A port that sends RoCE elsewhere will need this priority once that is fixed. */
	for_each_bit(dscp, c->dscps) {
		if (most->prio[dscp] != NO_INDEX)
			excess &= ~BIT(most->prio[dscp]);
	}
	if (__builtin_popcount(lossless) <= USUAL_LOSSLESS_PRIOS)
		excess &= ~mapped | BIT(prio_of(force, 0));

	for_each_bit(prio, excess) {
		g_string_append_printf(list, "%s%u", list->len ? ", " : "", prio);
		wanted.prio[prio].pfc = 0;
	}
	if (excess)
		fix_settings(c,
			     report(c, KIND_EXCESS_PFC, port,
				    "PFC is on for priority %s, which RoCE does not use. Each "
				    "takes headroom, and lets pauses spread to other traffic.",
				    list->str),
			     port, &wanted);
}

static void check_cnps(struct checker *c, u32 port, u32 dscp)
{
	struct lossless_settings wanted = *c->force[port];
	u32 prio = CNP_PRIO;

	if (!is_lossless(c->force[port], dscp))
		return;
	while (prio && (roce_prios(c, port) & BIT(prio)))
		prio--;
	wanted.dscp_prio[dscp] = prio;
	wanted.prio[prio].pfc = 0;
	fix_settings(c,
		     report(c, KIND_CNP_PAUSABLE, port,
			    "CNPs, on DSCP %u, go on priority %u, which has PFC. A pause holds "
			    "back the very signal that would end it.",
			    dscp, prio_of(c->force[port], dscp)),
		     port, &wanted);
}

/* Returns the DSCPs of the CNPs that only a change to the ports can free. */
static u64 check_nics(struct checker *c)
{
	const struct scenario *s = c->scenario;
	u64 dscps = 0;

	for (u32 i = 0; i < s->n_hosts; i++) {
		const struct node *host = &s->nodes[s->hosts[i]];
		u32 dscp = nic_number(host, "cnp_dscp", CNP_DSCP);

		if (!g_strcmp0(nic_settings_get(host->settings.nic, "algorithm"), "none"))
			finding_fix_nic(c->findings,
					report(c, KIND_CC_OFF, host->ports[0],
					       "Congestion control is off, so this host ignores "
					       "ECN marks, and only PFC slows it."),
					s->hosts[i], "algorithm", "dcqcn");
		if (dscp == CNP_DSCP || !(c->dscps & BIT(dscp)))
			dscps |= BIT(dscp);
		else
			finding_fix_nic(c->findings,
					report(c, KIND_CNP_PAUSABLE, host->ports[0],
					       "CNPs have the data's DSCP, %u, so they queue and "
					       "pause with it.",
					       dscp),
					s->hosts[i], "cnp_dscp", G_STRINGIFY(CNP_DSCP));
	}
	return s->n_hosts ? dscps : BIT(CNP_DSCP);
}

void check_classes(struct checker *c)
{
	struct consensus most;
	u64 cnp_dscps;

	find_consensus(c, &most);
	check_fabric_class(c, &most);
	check_senders(c, &most);
	cnp_dscps = check_nics(c);
	check_agreement(c, &most, cnp_dscps);
	for_each_roce_port(port, c) {
		check_excess(c, &most, port);
		for_each_bit(dscp, cnp_dscps)
			check_cnps(c, port, dscp);
	}
}
