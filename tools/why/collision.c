// SPDX-License-Identifier: GPL-2.0
/*
 * One of a switch's equal uplinks is congested while the others have room. That
 * matters only if the link is the bottleneck: flows that would meet anyway at
 * their receiver, as in an incast, lose nothing by meeting earlier.
 */

#include "inquiry.h"

/* How much busier than its equals, and than any congested host link, the link must be. */
#define MARGIN 1.3

static bool is_congested(const struct inquiry *q, u32 port)
{
	for_each_prio(prio)
		if (COUNT(q, port, prio, ECN_MARKED) || COUNT(q, port, prio, DROPS) ||
		    COUNT(q, port, prio, EGRESS_PEAK) > prio_of(q, port, prio)->xoff)
			return true;
	return false;
}

/* The time for which the busiest link of a host that felt congestion was in use. */
static double host_bottleneck_ns(const struct inquiry *q)
{
	double most = 0;

	for (u32 i = 0; i < q->scenario->n_hosts; i++) {
		u32 port = q->scenario->nodes[q->scenario->hosts[i]].ports[0];

		if (nic_counter(nic_of(q, port), "rp_cnp_handled") || TOTAL(q, port, PAUSE_RX))
			most = MAX(most, busy_ns(q, port));
		if (nic_counter(nic_of(q, port), "np_cnp_sent") || is_congested(q, port_peer(port)))
			most = MAX(most, busy_ns(q, port_peer(port)));
	}
	return most;
}

static bool is_uplink(const struct inquiry *q, u32 port)
{
	return q->ports[port].up && node_of(q, port_peer(port))->tier > node_of(q, port)->tier;
}

/* A switch's uplinks, in one direction. */
struct bundle {
	u32 links, busiest;
	u64 bytes;
	double busy_ns;
};

static struct bundle measure(const struct inquiry *q, const struct node *node, bool downwards)
{
	struct bundle bundle = {};

	for_each_port_of(uplink, node) {
		u32 port = downwards ? port_peer(uplink) : uplink;

		if (!is_uplink(q, uplink))
			continue;
		if (!bundle.links++ || busy_ns(q, port) > busy_ns(q, bundle.busiest))
			bundle.busiest = port;
		bundle.bytes += TOTAL(q, port, BYTES);
		bundle.busy_ns += busy_ns(q, port);
	}
	return bundle;
}

/* One flow on a slow uplink is no collision. */
static bool has_several_sources(const struct inquiry *q, u32 egress)
{
	u32 sources = 0;

	for_each_port_of(port, node_of(q, egress))
		sources += port != egress &&
			   TOTAL(q, port, INGRESS_PEAK) > 4ULL * q->ports[port].mtu;
	return sources > 1;
}

static void examine(struct inquiry *q, const struct node *node, bool downwards, double host_ns)
{
	struct bundle bundle = measure(q, node, downwards);
	u32 port = bundle.busiest;
	struct finding *finding;

	if (bundle.links < 2 || is_blamed(q, port) || !is_congested(q, port) ||
	    (!downwards && q->ports[port].settings.balance != TC_LOSSLESS_BALANCE_ECMP) ||
	    busy_ns(q, port) <= MARGIN * MAX(bundle.busy_ns / bundle.links, host_ns) ||
	    !has_several_sources(q, port))
		return;
	finding = findings_add(q->findings, "hash-collision", RANK_COLLISION, port,
			       "ECMP put %.0f%% of the %s %s %s on this one of its %u uplinks, which was congested while the others had room.",
			       100.0 * (double)TOTAL(q, port, BYTES) / (double)bundle.bytes,
			       SIZE_TEXT(bundle.bytes), downwards ? "bound for" : "that left",
			       node->name, bundle.links);
	finding->weight = busy_ns(q, port);
	finding_fix(finding, "# spread each flow over more queue pairs, or balance by load:");
	if (downwards)
		finding_fix(finding, "# \"balance global\" on the uplinks of the sending switches");
	/* Not "flowlet", which sees one hop and can move the collision to the way down. */
	for_each_port_of(uplink, node)
		if (!downwards && is_uplink(q, uplink))
			finding_fix_tc(q->findings, finding, uplink, "balance global");
	blame(q, port);
}

void find_collisions(struct inquiry *q)
{
	double host_ns = host_bottleneck_ns(q);

	/* Traffic that was rerouted or sent again is no fault of the hash. */
	if (has_finding_up_to(q, RANK_BROKEN_LINK))
		return;
	for (u32 i = 0; i < q->scenario->n_switches; i++) {
		examine(q, &q->scenario->nodes[q->scenario->switches[i]], false, host_ns);
		examine(q, &q->scenario->nodes[q->scenario->switches[i]], true, host_ns);
	}
}
