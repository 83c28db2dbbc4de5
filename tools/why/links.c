// SPDX-License-Identifier: GPL-2.0
/* Links that are down, flap, have errors, run slowly, or are too narrow for the frames. */

#include "inquiry.h"

/* FEC repairs the odd frame on a good link too. */
#define CORRECTED_SHARE	1e-3
/* IPv4, UDP, BTH, RETH and ICRC */
#define ROCE_HEADERS	(20 + 8 + 12 + 16 + 4)
/* What Linux wants above the payload before it allows a RoCE MTU. */
#define ROCE_ROOM	96

/* A link is named by its switch's end. */
static u32 named_end(const struct inquiry *q, u32 link)
{
	return 2 * link + !node_of(q, 2 * link)->is_switch;
}

static u64 link_frames(const struct inquiry *q, u32 port)
{
	return TOTAL(q, port, PACKETS) + TOTAL(q, port_peer(port), PACKETS);
}

static struct finding *accuse_link(struct inquiry *q, const char *kind, enum rank rank, u32 port)
{
	struct finding *finding = findings_add(q->findings, kind, rank, port, "The link to %s:%s",
					       PLACE(q->scenario, port_peer(port)));

	finding_fix(finding, "# reseat or replace the cable and transceivers at port %s of %s",
		    q->scenario->ports[port].ifname, node_of(q, port)->id);
	blame(q, port);
	return finding;
}

static bool report_outage(struct inquiry *q, u32 port)
{
	const struct port_state *state = &q->ports[port];
	u64 returns = MAX(state->carrier_ups, 1) - 1;

	if (q->scenario->ports[port].settings.down || (state->up && !returns))
		return false;
	if (returns + !state->up > 1)
		g_string_append_printf(accuse_link(q, "link-flap", RANK_BROKEN_LINK, port)->message,
				       " went down %llu times.", returns + !state->up);
	else
		g_string_append(accuse_link(q, "link-down", RANK_BROKEN_LINK, port)->message,
				state->up ? " went down, and is up again." : " is down.");
	return true;
}

static bool is_below_plan(const struct inquiry *q, u32 port)
{
	return q->ports[port].lossless &&
	       q->ports[port].settings.rate < q->scenario->ports[port].settings.given->rate;
}

static void report_errors(struct inquiry *q, u32 port, bool slow_is_odd)
{
	u32 peer = port_peer(port);
	u64 corrected = STAT(q, port, FEC_CORRECTED) + STAT(q, peer, FEC_CORRECTED);
	u64 ruined = STAT(q, port, FEC_UNCORRECTED) + STAT(q, peer, FEC_UNCORRECTED);
	bool noisy = corrected > 1 && (double)corrected > CORRECTED_SHARE * (double)link_frames(q, port);
	struct finding *finding;

	if (!ruined && !noisy && !(slow_is_odd && is_below_plan(q, port) && link_frames(q, port)))
		return;
	finding = accuse_link(q, "marginal-link", ruined ? RANK_BROKEN_LINK : RANK_SLOW, port);
	finding->weight = (double)(ruined ?: corrected);
	if (is_below_plan(q, port))
		g_string_append_printf(finding->message, " runs at %s in place of %s, and",
				       RATE_TEXT(q->ports[port].settings.rate),
				       RATE_TEXT(q->scenario->ports[port].settings.given->rate));
	g_string_append_printf(finding->message,
			       " had %llu corrected and %llu uncorrected errors in %llu frames.",
			       corrected, ruined, link_frames(q, port));
}

void find_bad_links(struct inquiry *q)
{
	u32 n_links = q->scenario->n_links, slow = 0;

	/* When most links are slower than planned, someone has changed the plan. */
	for (u32 link = 0; link < n_links; link++)
		slow += is_below_plan(q, named_end(q, link));
	for (u32 link = 0; link < n_links; link++)
		if (!report_outage(q, named_end(q, link)))
			report_errors(q, named_end(q, link), slow <= n_links / 2);
}

static u32 roce_mtu(u32 link_mtu)
{
	u32 payload = 4096;

	while (payload > 256 && payload + ROCE_ROOM > link_mtu)
		payload /= 2;
	return payload;
}

/* A router drops what is too large before the qdisc sees it, so its books do not balance. */
static bool has_lost_bytes(const struct inquiry *q, const struct node *node, u32 mtu)
{
	u64 in = 0, out = 0;

	for_each_port_of(port, node) {
		in += TOTAL(q, port, RX_BYTES);
		out += TOTAL(q, port, BYTES) + TOTAL(q, port, EGRESS_BYTES) +
		       TOTAL(q, port, DROPS) * q->ports[port].mtu;
	}
	return node->is_switch && in > out + mtu;
}

static void report_mtu(struct inquiry *q, u32 port, u32 host)
{
	u32 mtu = q->ports[port].mtu, host_mtu = q->ports[host].mtu, peer = port_peer(port);
	struct finding *finding;

	finding = findings_add(q->findings, "mtu-mismatch", RANK_BROKEN_LINK, port,
			       "The link to %s:%s has an MTU of %u, but %s has %u and so may send RoCE payloads of %u. Those are dropped however often they are sent; payloads of %u pass.",
			       PLACE(q->scenario, peer), mtu, node_of(q, host)->name, host_mtu,
			       roce_mtu(host_mtu), roce_mtu(mtu));
	for (u32 end = 0; end < 2; end++)
		if (q->ports[port ^ end].mtu < host_mtu)
			finding_fix_on(q->findings, finding, q->scenario->ports[port ^ end].node,
				       "ip link set %s mtu %u", q->scenario->ports[port ^ end].ifname,
				       host_mtu);
	blame(q, port);
}

/* Of the hosts that waited in vain for an answer, the port with the largest MTU. */
static u32 widest_unanswered(const struct inquiry *q)
{
	u32 widest = NO_INDEX;

	for (u32 i = 0; i < q->scenario->n_hosts; i++) {
		u32 port = q->scenario->nodes[q->scenario->hosts[i]].ports[0];

		if (nic_counter(nic_of(q, port), "retransmitted_pkts") &&
		    (widest == NO_INDEX || q->ports[port].mtu > q->ports[widest].mtu))
			widest = port;
	}
	return widest;
}

void find_small_mtus(struct inquiry *q)
{
	u32 host = widest_unanswered(q);

	for (u32 port = 0; host != NO_INDEX && port < q->scenario->n_ports; port++) {
		u32 mtu = q->ports[port].mtu;

		if (mtu < roce_mtu(q->ports[host].mtu) + ROCE_HEADERS && !is_blamed(q, port) &&
		    (q->ports[port_peer(port)].device_drops ||
		     has_lost_bytes(q, node_of(q, port), mtu)))
			report_mtu(q, port, host);
	}
}
