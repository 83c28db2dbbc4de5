// SPDX-License-Identifier: GPL-2.0
/* Hosts whose NIC sent more RoCE data than their lossless priorities carried. */

#include "inquiry.h"

#define SMALLEST_FRAME	60
#define ECT_0		2

/* The RoCE data packets that cannot have been on a lossless priority. */
static u64 stray_packets(const struct inquiry *q, u32 port)
{
	u64 sent = nic_counter(nic_of(q, port), "sent_data_pkts"), lossless = 0;

	for_each_prio(prio)
		if (has_pfc(q, port, prio))
			lossless += COUNT(q, port, prio, PACKETS) + COUNT(q, port, prio, DROPS) +
				    COUNT(q, port, prio, EGRESS_BYTES) / SMALLEST_FRAME;
	return sent - MIN(sent, lossless);
}

/* The lossy priority that carried most, if it carried @packets. Those to the host itself do not. */
static u32 carrier(const struct inquiry *q, u32 port, u64 packets)
{
	u32 best = NO_INDEX;

	for_each_prio(prio)
		if (!has_pfc(q, port, prio) && 2 * COUNT(q, port, prio, PACKETS) >= packets &&
		    (best == NO_INDEX || COUNT(q, port, prio, BYTES) > COUNT(q, port, best, BYTES)))
			best = prio;
	return best;
}

static bool maps_to_lossless(const struct inquiry *q, u32 port, u32 dscp)
{
	return has_pfc(q, port, q->ports[port].settings.dscp_prio[dscp]);
}

static u32 lossless_dscp(const struct inquiry *q, u32 port)
{
	if (maps_to_lossless(q, port, roce_dscp(q)))
		return roce_dscp(q);
	for (u32 dscp = 0; dscp < TC_LOSSLESS_DSCPS; dscp++)
		if (maps_to_lossless(q, port, dscp))
			return dscp;
	return NO_INDEX;
}

static void explain_class(struct inquiry *q, struct finding *finding, u32 prio, u32 good_dscp)
{
	const u8 *map = q->ports[finding->port].settings.dscp_prio;
	const char *forced = nic_setting_of(q, finding->port, "traffic_class");
	u64 dscp = g_ascii_strtoull(forced, NULL, 10) / 4 % TC_LOSSLESS_DSCPS;
	g_autofree char *tclass = g_strdup_printf("%u", 4 * good_dscp + ECT_0);

	if (g_ascii_isdigit(*forced) && map[dscp] == prio)
		g_string_append_printf(finding->message,
				       " The NIC forces traffic class %s, and DSCP %llu is lossy.",
				       forced, dscp);
	else if (map[0] == prio)
		g_string_append(finding->message,
				" DSCP 0 is lossy, and is what a traffic class below 4, or none, gives.");
	g_string_append_printf(finding->message,
			       " A traffic class is four times the DSCP plus the ECN bits: use %u or %s, at both ends.",
			       4 * good_dscp, tclass);
	finding_fix_nic(q->findings, finding, q->scenario->ports[finding->port].node,
			"traffic_class", tclass);
}

static void report_class(struct inquiry *q, u32 port, u32 prio, u64 packets, u64 drops)
{
	struct finding *finding;

	finding = findings_add(q->findings, "lossy-class", drops ? RANK_LOSS : RANK_LATENT, port,
			       "At least %llu RoCE data packets from %s left on priority %u, which has no PFC; the fabric dropped %llu frames on that priority.",
			       packets, node_of(q, port)->name, prio, drops);
	finding->weight = (double)packets;
	finding->victims = g_array_new(FALSE, FALSE, sizeof(u32));
	g_array_append_val(finding->victims, q->scenario->ports[port].node);
	explain_class(q, finding, prio, lossless_dscp(q, port));
}

/* A fabric with no PFC at all is lossy by choice, which matters only once it drops. */
static void report_no_pfc(struct inquiry *q, u32 prio, u64 drops)
{
	struct finding *finding;
	u32 worst = 0;

	for (u32 port = 0; port < q->scenario->n_ports; port++)
		if (COUNT(q, port, prio, DROPS) > COUNT(q, worst, prio, DROPS))
			worst = port;
	if (has_pfc(q, worst, prio) || is_blamed(q, worst))
		return;
	finding = findings_add(q->findings, "lossy-class", RANK_LOSS, worst,
			       "RoCE travels on priority %u, which has no PFC. The fabric dropped %llu frames on it, %llu of them from this queue.",
			       prio, drops, COUNT(q, worst, prio, DROPS));
	for (u32 port = 0; port < q->scenario->n_ports; port++)
		if (!has_pfc(q, port, prio))
			finding_fix_tc(q->findings, finding, port, "prio-pfc %u:on", prio);
}

void find_lossy_classes(struct inquiry *q)
{
	const struct scenario *scenario = q->scenario;
	bool without_pfc[TC_LOSSLESS_PRIOS] = {};
	u64 drops[TC_LOSSLESS_PRIOS] = {};

	for (u32 port = 0; port < scenario->n_ports; port++)
		for_each_prio(prio)
			drops[prio] += COUNT(q, port, prio, DROPS);
	for (u32 i = 0; i < scenario->n_hosts; i++) {
		u32 port = scenario->nodes[scenario->hosts[i]].ports[0];
		u64 packets = stray_packets(q, port);
		u32 prio = packets && !is_blamed(q, port) ? carrier(q, port, packets) : NO_INDEX;

		if (prio == NO_INDEX)
			continue;
		if (lossless_dscp(q, port) != NO_INDEX)
			report_class(q, port, prio, packets, drops[prio]);
		else
			without_pfc[prio] = true;
	}
	for_each_prio(prio)
		if (without_pfc[prio] && drops[prio])
			report_no_pfc(q, prio, drops[prio]);
}
