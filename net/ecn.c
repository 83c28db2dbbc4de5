// SPDX-License-Identifier: GPL-2.0
/* DCQCN's congestion point: mark forwarded packets by the depth of their egress queue. */

#include <net/inet_ecn.h>

#include "lossless.h"
#include "trace.h"

static bool set_ce(struct sk_buff *skb)
{
	int dsfield = lossless_dsfield(skb);
	__be16 proto;
	int offset;
	bool ipv4;

	if (dsfield < 0 || INET_ECN_is_not_ect(dsfield) || INET_ECN_is_ce(dsfield))
		return false;

	offset = lossless_ip_offset(skb, &proto);
	ipv4 = proto == htons(ETH_P_IP);
	/* Flooding and capture make clones, which must not see the mark. */
	if (skb_ensure_writable(skb, offset + (ipv4 ? sizeof(struct iphdr) :
						      sizeof(struct ipv6hdr))))
		return false;
	if (ipv4)
		return IP_ECN_set_ce((struct iphdr *)(skb->data + offset));
	return IP6_ECN_set_ce(skb, (struct ipv6hdr *)(skb->data + offset));
}

/*
 * As in RED, the depth is sampled as each frame joins the queue. The mark goes
 * on that frame, or on the next to leave, which tells the sender a whole queue
 * sooner.
 */
void lossless_ecn_mark(struct lossless_port *port, unsigned int prio, struct sk_buff *skb)
{
	const struct lossless_prio_settings *p = &lossless_config(port)->force.prio[prio];
	struct lossless_queue *queue = &port->queue[prio];
	u32 probability;

	if (!p->ecn || lossless_cb(skb)->charge == LOSSLESS_OWN)
		return;
	probability = lossless_mark_probability(queue->depth, p->ecn_min, p->ecn_max, p->ecn_prob);
	if (!lossless_chance(port, probability) || !set_ce(skb))
		return;

	queue->ecn_marked++;
	trace_lossless_mark(port, prio, queue->depth);
}
