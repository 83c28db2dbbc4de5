/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Anyone can make a user namespace, and be root of the ports in it. Such ports
 * are few, and each has a fixed allowance of memory and timer interrupts, so
 * that none can take another's.
 */
#ifndef _LOSSLESS_CONFINE_H
#define _LOSSLESS_CONFINE_H

#include <linux/sizes.h>

#include "lossless.h"

/* Of skb->truesize, in queues, on the cable and in the NIC. Data leaves room for PFC frames. */
#define LOSSLESS_CONFINED_BYTES	SZ_4M
#define LOSSLESS_CONFINED_DATA	(LOSSLESS_CONFINED_BYTES - SZ_256K)
#define LOSSLESS_COST_UNIT	256
/* Within LOSSLESS_CATCH_UP_NS, so it costs the link no time. */
#define LOSSLESS_CONFINED_NS	NSEC_PER_MSEC

static_assert(LOSSLESS_CONFINED_BYTES / LOSSLESS_COST_UNIT <= U16_MAX);

/* Under RTNL */
int lossless_confine(struct lossless_port *port, struct netlink_ext_ack *extack);
void lossless_unconfine(struct lossless_port *port);

static inline bool lossless_may_hold(const struct lossless_port *port, const struct sk_buff *skb,
				     u32 limit)
{
	return likely(!port->confined) || (u64)port->held + skb->truesize <= limit;
}

/* The cost goes in the cb, since marking a frame can change its truesize. */
static inline void lossless_hold(struct lossless_port *port, struct sk_buff *skb)
{
	if (likely(!port->confined))
		return;
	lossless_cb(skb)->cost = DIV_ROUND_UP(skb->truesize, LOSSLESS_COST_UNIT);
	port->held += lossless_cb(skb)->cost * LOSSLESS_COST_UNIT;
}

static inline void lossless_let_go(struct lossless_port *port, const struct sk_buff *skb)
{
	if (unlikely(port->confined))
		port->held -= lossless_cb(skb)->cost * LOSSLESS_COST_UNIT;
}

/* When a port that wants to run again at @wanted may do so. */
static inline u64 lossless_earliest(const struct lossless_port *port, u64 wanted)
{
	return likely(!port->confined) ? wanted :
					 max(wanted, ktime_get_ns() + LOSSLESS_CONFINED_NS);
}

#endif
