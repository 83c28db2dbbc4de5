// SPDX-License-Identifier: GPL-2.0
/* IEEE 802.1Qbb priority-based flow control: obeying the peer's frames, and sending ours. */

#include <linux/etherdevice.h>

#include "confine.h"
#include "lossless.h"
#include "trace.h"

#define PFC_OPCODE	0x0101
/* How soon to try again when there is no memory for a frame. */
#define PFC_RETRY_NS	(20 * NSEC_PER_USEC)
/* A PFC frame waits for one data frame and its like. No more may pile up on a slow link. */
#define PFC_AHEAD_FRAMES	2

struct pfc_body {
	__be16 opcode;
	__be16 enable;	/* bit n: quanta[n] applies */
	__be16 quanta[TC_LOSSLESS_PRIOS];
};

const u8 lossless_pfc_address[ETH_ALEN] __aligned(2) = { 0x01, 0x80, 0xc2, 0x00, 0x00, 0x01 };

/* End the peer's pause of @prios, at @now or when it ran out. */
void lossless_pfc_lift(struct lossless_port *port, unsigned long prios, u64 now)
{
	unsigned int prio;

	lossless_for_each_prio(prio, prios & port->pfc.paused) {
		struct lossless_pause *pause = &port->pfc.prio[prio];

		pause->paused_ns += min(now, pause->until) - pause->since;
	}
	port->pfc.paused &= ~prios;
}

void lossless_pfc_expire(struct lossless_port *port, u64 now)
{
	unsigned int prio;

	lossless_for_each_prio(prio, port->pfc.paused)
		if (port->pfc.prio[prio].until <= now)
			lossless_pfc_lift(port, BIT(prio), now);
}

u64 lossless_pfc_first_expiry(const struct lossless_port *port, unsigned long prios)
{
	u64 first = LOSSLESS_NEVER;
	unsigned int prio;

	lossless_for_each_prio(prio, prios & port->pfc.paused)
		first = min(first, port->pfc.prio[prio].until);
	return first;
}

static void obey(struct lossless_port *port, unsigned int prio, u16 quanta, u64 now)
{
	const struct lossless_config *config = lossless_config(port);
	struct lossless_pause *pause = &port->pfc.prio[prio];

	if (!quanta) {
		trace_lossless_xon(port, prio, false, 0);
		lossless_pfc_lift(port, BIT(prio), now);
		return;
	}

	trace_lossless_xoff(port, prio, false, quanta);
	pause->rx++;
	if (!(config->pfc & BIT(prio)))
		return;

	if (!(port->pfc.paused & BIT(prio)))
		pause->since = now;
	port->pfc.paused |= BIT(prio);
	pause->until = now + lossless_pause_time(quanta, config->byte_time);
	pause->last_xoff = now;
}

/* Consume a MAC control frame, whose data starts at the opcode. */
void lossless_pfc_receive(struct lossless_port *port, struct sk_buff *skb)
{
	const struct pfc_body *body;
	struct pfc_body copy;
	unsigned int prio;
	bool valid;
	u64 now;

	body = skb_header_pointer(skb, 0, sizeof(copy), &copy);
	valid = body && body->opcode == htons(PFC_OPCODE) && !skb_vlan_tag_present(skb) &&
		ether_addr_equal(eth_hdr(skb)->h_dest, lossless_pfc_address);

	spin_lock(qdisc_lock(port->sch));
	if (valid) {
		now = ktime_get_ns();
		lossless_link_run(port, now);
		lossless_pfc_expire(port, now);
		lossless_for_each_prio(prio, ntohs(body->enable) & LOSSLESS_ALL_PRIOS)
			obey(port, prio, ntohs(body->quanta[prio]), now);
		if (port->backlogged)
			lossless_wake(port);
	} else {
		port->pfc.ignored++;
	}
	spin_unlock(qdisc_lock(port->sch));

	kfree_skb_reason(skb, valid ? SKB_CONSUMED : SKB_DROP_REASON_UNHANDLED_PROTO);
}

/* A frame that pauses @xoff for as long as it can, and resumes @xon. */
static struct sk_buff *build_frame(struct net_device *dev, unsigned long xoff, unsigned long xon)
{
	struct pfc_body *body;
	struct sk_buff *skb;
	struct ethhdr *eth;
	unsigned int prio;

	skb = netdev_alloc_skb(dev, ETH_ZLEN);
	if (!skb)
		return NULL;

	eth = skb_put_zero(skb, ETH_ZLEN);
	ether_addr_copy(eth->h_dest, lossless_pfc_address);
	ether_addr_copy(eth->h_source, dev->dev_addr);
	eth->h_proto = htons(ETH_P_PAUSE);

	body = (struct pfc_body *)(eth + 1);
	body->opcode = htons(PFC_OPCODE);
	body->enable = htons(xoff | xon);
	lossless_for_each_prio(prio, xoff)
		body->quanta[prio] = htons(LOSSLESS_MAX_QUANTA);

	skb->protocol = eth->h_proto;
	skb_reset_mac_header(skb);
	skb_set_network_header(skb, ETH_HLEN);
	qdisc_skb_cb(skb)->pkt_len = skb->len;
	return skb;
}

static void record_frame(struct lossless_port *port, unsigned long xoff, u64 now)
{
	struct lossless_pfc *pfc = &port->pfc;
	unsigned int prio;

	lossless_for_each_prio(prio, xoff) {
		if (!(pfc->pausing & BIT(prio)))
			pfc->prio[prio].pausing_since = now;
		pfc->prio[prio].tx++;
		trace_lossless_xoff(port, prio, true, LOSSLESS_MAX_QUANTA);
	}
	lossless_for_each_prio(prio, pfc->pausing & ~xoff) {
		pfc->prio[prio].pausing_ns += now - pfc->prio[prio].pausing_since;
		trace_lossless_xon(port, prio, true, 0);
	}
	WRITE_ONCE(pfc->pausing, xoff);
}

/*
 * Tell the peer what the buffer needs, ahead of all queued data, and again
 * when half of the pause has run. Returns when to be called next.
 */
u64 lossless_pfc_announce(struct lossless_port *port, u64 now)
{
	unsigned long xoff = READ_ONCE(port->account->xoff);
	struct lossless_pfc *pfc = &port->pfc;
	struct sk_buff *skb;
	u64 ahead, pause;

	if (port->nic.muted || port->watchdog.disabled)
		xoff = 0;
	if (xoff == pfc->pausing) {
		if (!xoff)
			return LOSSLESS_NEVER;
		if (now < pfc->refresh_at)
			return pfc->refresh_at;
	}

	ahead = PFC_AHEAD_FRAMES * lossless_config(port)->frame_time;
	if (unlikely(port->link.free_at.ns > now + ahead))
		return port->link.free_at.ns - ahead;

	skb = build_frame(lossless_dev(port), xoff, pfc->pausing & ~xoff);
	if (!skb || !lossless_may_hold(port, skb, LOSSLESS_CONFINED_BYTES)) {
		consume_skb(skb);
		return now + PFC_RETRY_NS;
	}
	lossless_hold(port, skb);
	lossless_link_send(port, __ffs(xoff | pfc->pausing), skb, skb->len);
	record_frame(port, xoff, now);

	pause = lossless_pause_time(LOSSLESS_MAX_QUANTA, lossless_config(port)->byte_time);
	WRITE_ONCE(pfc->refresh_at, lossless_earliest(port, now + pause / 2));
	return xoff ? pfc->refresh_at : LOSSLESS_NEVER;
}

/* The port is going away: do not leave the peer to wait out its pause. */
void lossless_pfc_release_peer(struct lossless_port *port)
{
	struct net_device *dev = lossless_dev(port);
	struct sk_buff *skb;

	if (!port->pfc.pausing || !lossless_link_up(dev))
		return;
	skb = build_frame(dev, 0, port->pfc.pausing);
	if (skb)
		dev_direct_xmit(skb, 0);
}

/*
 * @skb has overrun the headroom of @prio. That cannot happen on time if the
 * peer obeys our pauses and the headroom covers the cable both ways, so then
 * a late CPU is to blame, and not the configuration. Only a peer in this same
 * kernel can be known to obey. Under RCU.
 */
bool lossless_pfc_overrun_is_lateness(const struct lossless_port *port, unsigned int prio,
				      const struct sk_buff *skb)
{
	const struct lossless_settings *ours = &lossless_config(port)->force;
	const struct lossless_settings *theirs;
	const struct lossless_port *peer;

	peer = lossless_peer(port);
	if (!peer || READ_ONCE(port->nic.muted) || ours->loss)
		return false;
	/* The headroom's formula does not hold for frames that are timed by another length. */
	if (lossless_has_size_table(port) || lossless_has_size_table(peer))
		return false;

	theirs = &lossless_config(peer)->force;
	if (!theirs->prio[prio].pfc || READ_ONCE(peer->watchdog.forcing) & BIT(prio) ||
	    theirs->rate > ours->rate || theirs->trust != ours->trust)
		return false;
	/* Forwarding keeps the DSCP, but not the tag. */
	if (theirs->trust == TC_LOSSLESS_TRUST_DSCP &&
	    max(lossless_header_prio(theirs, skb), 0) != prio)
		return false;

	return ours->prio[prio].headroom >=
	       lossless_headroom(ours->rate, ours->delay + theirs->delay,
				 lossless_config(port)->mtu);
}
