// SPDX-License-Identifier: GPL-2.0
/* Frames that found no room, and losses that nothing else has explained. */

#include "inquiry.h"

static u64 needed_headroom(const struct inquiry *q, u32 port)
{
	const struct port_state *ours = &q->ports[port], *theirs = &q->ports[port_peer(port)];
	u64 back = theirs->lossless ? theirs->settings.delay : ours->settings.delay;

	return lossless_headroom(ours->settings.rate, ours->settings.delay + back, ours->mtu);
}

static bool is_short(const struct inquiry *q, u32 port, u32 prio)
{
	return has_pfc(q, port, prio) && prio_of(q, port, prio)->headroom < needed_headroom(q, port);
}

static bool has_used_up_shared_headroom(const struct inquiry *q, u32 port)
{
	const struct port_state *state = &q->ports[port];

	return state->shared_headroom &&
	       STAT(q, port, POOL_HEADROOM_PEAK) + 2ULL * state->mtu > state->shared_headroom;
}

static void explain_own(struct inquiry *q, struct finding *finding, u32 prio)
{
	const struct lossless_settings *settings = &q->ports[finding->port].settings;
	u64 headroom = settings->prio[prio].headroom, needed = needed_headroom(q, finding->port);
	u32 n = 0;

	g_string_append_printf(finding->message,
			       " Its headroom is %llu bytes, but %s over %llu m of cable needs %llu: it is %llu bytes short.",
			       headroom, RATE_TEXT(settings->rate),
			       settings->delay / TC_LOSSLESS_NS_PER_METRE, needed, needed - headroom);
	for_each_port_of(port, node_of(q, finding->port)) {
		if (!is_short(q, port, prio))
			continue;
		finding_fix_tc(q->findings, finding, port, "prio %u headroom %llu", prio,
			       needed_headroom(q, port));
		n++;
	}
	if (n > 1)
		g_string_append_printf(finding->message, " %u ports of %s have too little.", n,
				       node_of(q, finding->port)->name);
}

static void explain_shared(struct inquiry *q, struct finding *finding)
{
	g_string_append_printf(finding->message,
			       " The %llu bytes of headroom that the switch's ports share ran out.",
			       q->ports[finding->port].shared_headroom);
	finding_fix_tc(q->findings, finding, finding->port, "shared-headroom off");
}

static void examine_headroom(struct inquiry *q, const struct node *node, u32 prio)
{
	struct finding *finding;
	u64 most = 0;
	u32 worst = 0;

	for_each_port_of(port, node) {
		if (COUNT(q, port, prio, HEADROOM_DROPS) > most &&
		    (is_short(q, port, prio) || has_used_up_shared_headroom(q, port))) {
			most = COUNT(q, port, prio, HEADROOM_DROPS);
			worst = port;
		}
	}
	if (!most)
		return;
	finding = findings_add(q->findings, "short-headroom", RANK_HEADROOM, worst,
			       "%llu frames of priority %u from %s were dropped before its pause took hold.",
			       most, prio, node_of(q, port_peer(worst))->name);
	finding->weight = (double)most;
	if (is_short(q, worst, prio))
		explain_own(q, finding, prio);
	else
		explain_shared(q, finding);
}

void find_short_headroom(struct inquiry *q)
{
	for (u32 i = 0; i < q->scenario->n_nodes; i++)
		for_each_prio(prio)
			examine_headroom(q, &q->scenario->nodes[i], prio);
}

/* One finding for all ports: a watchdog that is too quick is so everywhere. */
static bool report_watchdogs(struct inquiry *q)
{
	u64 trips = 0, drops = 0, shut = 0;
	struct finding *finding;
	u32 worst = NO_INDEX;

	for (u32 port = 0; port < q->scenario->n_ports; port++) {
		if (!TOTAL(q, port, WD_EVENTS))
			continue;
		trips += TOTAL(q, port, WD_EVENTS);
		drops += TOTAL(q, port, WD_DROPS);
		shut += STAT(q, port, DISABLED);
		if (worst == NO_INDEX || TOTAL(q, port, WD_DROPS) > TOTAL(q, worst, WD_DROPS))
			worst = port;
	}
	if (!trips)
		return false;
	finding = findings_add(q->findings, "watchdog", RANK_WATCHDOG, worst,
			       "Watchdogs took congestion for a storm. Detections: %llu; frames dropped: %llu; ports shut: %llu.",
			       trips, drops, shut);
	if (q->ports[worst].settings.wd_action != TC_LOSSLESS_WD_OFF)
		g_string_append_printf(finding->message, " This one, which dropped most, waits only %s.",
				       TIME_TEXT(q->ports[worst].settings.wd_detect));
	for (u32 port = 0; port < q->scenario->n_ports; port++)
		if (TOTAL(q, port, WD_EVENTS))
			finding_fix_tc(q->findings, finding, port,
				       "watchdog detect auto action drop clear watchdog");
	return true;
}

static void report_drops(struct inquiry *q, u32 port, u32 prio)
{
	u64 drops = port_drops(&q->ports[port], prio);
	struct finding *finding;

	finding = findings_add(q->findings, "drops", RANK_UNEXPLAINED, port,
			       "%llu frames of priority %u were dropped", drops, prio);
	finding->weight = (double)drops;
	if (has_pfc(q, port, prio)) {
		g_string_append(finding->message, ", for no reason that the settings show now.");
		finding_fix(finding, "# if they have changed since, look at new traffic alone:");
		finding_fix(finding, "rocelab why --live --interval 1s");
		return;
	}
	g_string_append_printf(finding->message, ": it has no PFC, and its queue reached %s.",
			       SIZE_TEXT(COUNT(q, port, prio, EGRESS_PEAK)));
	finding_fix(finding, "# send less, or move this traffic to a priority with PFC");
}

static void report_unanswered(struct inquiry *q, u32 port)
{
	const struct nic_state *nic = nic_of(q, port);
	struct finding *finding;

	finding = findings_add(q->findings, "retry-exceeded", RANK_UNEXPLAINED, port,
			       "%llu queue pairs of %s gave up for want of an answer, though the fabric dropped nothing.",
			       nic_counter(nic, "retry_exceeded_err"), node_of(q, port)->name);
	finding_fix(finding, "# check that the peer is running and has a route, and that %s ",
		    node_of(q, port)->id);
	if (nic->gid_index == NO_INDEX)
		g_string_append(finding->fix, "has a GID for its IPv4 address");
	else
		g_string_append_printf(finding->fix, "uses GID index %u", nic->gid_index);
}

void find_other_losses(struct inquiry *q)
{
	const struct scenario *scenario = q->scenario;

	if (has_finding_up_to(q, RANK_STORM) || report_watchdogs(q) ||
	    has_finding_up_to(q, RANK_LOSS))
		return;
	for (u32 port = 0; port < scenario->n_ports; port++)
		for_each_prio(prio)
			if (port_drops(&q->ports[port], prio))
				report_drops(q, port, prio);
	if (q->findings->list->len)
		return;
	for (u32 i = 0; i < scenario->n_hosts; i++)
		if (nic_counter(&q->snapshot->nics[i], "retry_exceeded_err"))
			report_unanswered(q, scenario->nodes[scenario->hosts[i]].ports[0]);
}
