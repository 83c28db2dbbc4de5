// SPDX-License-Identifier: GPL-2.0
/* Pauses that no queue in the fabric called for: those of a NIC that is stuck or slow. */

#include "inquiry.h"

/* A healthy host never pauses, but a moment's hiccup is no cause of anything. */
#define SLOW_SHARE	0.02
#define SLOW_FRAMES	16
/* A receiver that drains at less than this part of the link's rate counts as stopped. */
#define STOPPED_RATE	(1.0 / 32)
/* XOFF is repeated when half of its 65535 quanta of 64 bytes have run. */
#define REPEAT_BYTES	(65535 * 64 / 2)

/* @port is the one that was paused. */
static bool is_storm(const struct inquiry *q, u32 port, u32 prio)
{
	u32 source = port_peer(port);
	double each = (double)COUNT(q, port, prio, PAUSED_NS) /
		      (double)MAX(COUNT(q, port, prio, PAUSE_RX), 1);
	u64 to_drain = COUNT(q, source, prio, HEADROOM_PEAK) + 3ULL * q->ports[source].mtu;

	return COUNT(q, port, prio, WD_EVENTS) || STAT(q, source, STORMS_PREVENTED) ||
	       has_foreign_pauses(q, port, prio) ||
	       each >= MIN(sending_ns(q, port, to_drain) / STOPPED_RATE,
			   sending_ns(q, port, REPEAT_BYTES) / 2);
}

static void suggest_containment(struct inquiry *q, struct finding *finding, u32 port)
{
	const struct lossless_settings *settings = &q->ports[port].settings;
	u32 source = port_peer(port);

	if (settings->wd_action == TC_LOSSLESS_WD_OFF || settings->wd_action == TC_LOSSLESS_WD_ALERT)
		finding_fix_tc(q->findings, finding, port, "watchdog action drop");
	if (q->ports[source].lossless && !q->ports[source].settings.storm_time &&
	    !node_of(q, source)->is_switch)
		finding_fix_tc(q->findings, finding, source, "storm-prevention 100ms");
	if (STAT(q, port, DISABLED))
		finding_fix_tc(q->findings, finding, port, "clear watchdog");
}

static struct finding *report_storm(struct inquiry *q, const struct pause_edge *edge)
{
	u32 port = edge->port, source = port_peer(port);
	u64 trips = COUNT(q, port, edge->prio, WD_EVENTS);
	struct finding *finding;

	finding = findings_add(q->findings, "storm", RANK_STORM, source,
			       "%s kept priority %u of %s:%s paused for %s, with %llu XOFF frames, %s.",
			       node_of(q, source)->name, edge->prio, PLACE(q->scenario, port),
			       TIME_TEXT(edge->paused_ns), COUNT(q, port, edge->prio, PAUSE_RX),
			       has_foreign_pauses(q, port, edge->prio) ?
			       "that its buffer did not call for" : "and took next to nothing meanwhile");
	if (trips)
		g_string_append_printf(finding->message,
				       " Watchdog detections there: %llu; frames it dropped: %llu.",
				       trips, COUNT(q, port, edge->prio, WD_DROPS));
	if (STAT(q, source, STORMS_PREVENTED))
		g_string_append(finding->message, " The NIC's storm prevention then stopped its pauses.");
	finding_fix(finding, "# reset or replace the NIC or port %s of %s",
		    q->scenario->ports[source].ifname, node_of(q, source)->id);
	suggest_containment(q, finding, port);
	return finding;
}

static void suggest_host(const struct inquiry *q, struct finding *finding)
{
	finding_fix(finding, "# find what slows %s: PCIe width and speed, memory bandwidth, NIC cache",
		    node_of(q, finding->port)->id);
}

static struct finding *report_slow_nic(struct inquiry *q, const struct pause_edge *edge)
{
	u32 port = edge->port, source = port_peer(port);
	double rate = (double)q->ports[port].settings.rate;
	struct finding *finding;

	finding = findings_add(q->findings, "slow-nic", RANK_SLOW, source,
			       "%s takes frames at about %s from a link of %s: it paused priority %u of %s:%s for %s, %.0f%% of that port's working time.",
			       node_of(q, source)->name, RATE_TEXT(rate * (1 - edge->share)),
			       RATE_TEXT(rate), edge->prio, PLACE(q->scenario, port),
			       TIME_TEXT(edge->paused_ns), 100 * edge->share);
	suggest_host(q, finding);
	return finding;
}

/* A sender whose window is smaller than the NIC's buffer is slowed without any pause. */
static void examine_buffer(struct inquiry *q, u32 port, u32 prio)
{
	u64 peak = COUNT(q, port, prio, INGRESS_PEAK), held = COUNT(q, port, prio, INGRESS_BYTES);
	struct finding *finding;

	if (is_blamed(q, port) || peak < (u64)SLOW_FRAMES * q->ports[port].mtu)
		return;
	finding = findings_add(q->findings, "slow-nic", RANK_SLOW, port,
			       "%s fell behind its link, or stopped: up to %s of priority %u waited in its NIC, which now holds %s.",
			       node_of(q, port)->name, SIZE_TEXT(peak), prio, SIZE_TEXT(held));
	suggest_host(q, finding);
	blame(q, port);
}

void find_storms(struct inquiry *q)
{
	for_each_pause(edge, q) {
		u32 port = edge->port;
		struct finding *finding;

		if (node_of(q, port_peer(port))->is_switch && !has_foreign_pauses(q, port, edge->prio))
			continue;
		if (is_blamed(q, port))
			continue;
		if (is_storm(q, port, edge->prio))
			finding = report_storm(q, edge);
		else if (edge->share >= SLOW_SHARE)
			finding = report_slow_nic(q, edge);
		else
			continue;
		finding->weight = (double)edge->paused_ns;
		blame(q, port);
	}
	for (u32 i = 0; i < q->scenario->n_hosts; i++)
		for_each_prio(prio)
			examine_buffer(q, q->scenario->nodes[q->scenario->hosts[i]].ports[0], prio);
}
