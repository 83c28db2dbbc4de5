/* SPDX-License-Identifier: GPL-2.0 */
/* What a lossless port tells other modules, without their depending on ours. */
#ifndef __NET_SCH_LOSSLESS_H
#define __NET_SCH_LOSSLESS_H

#include <net/pkt_sched.h>

/*
 * A trimmed RoCEv2 packet ends with its base transport header, and has this
 * reserved bit of it set. It has no ICRC, and a UDP checksum of zero.
 */
#define LOSSLESS_BTH_TRIM_BYTE	4
#define LOSSLESS_BTH_TRIMMED	0x01

/* The head of the qdisc's private data. Read the fields with READ_ONCE(). */
struct lossless_link_info {
	u64 rate;	/* bytes a second */
	u64 delay;	/* ns, one way */
};

/* The link that @dev's root qdisc emulates, or NULL. Valid until rcu_read_unlock(). */
static inline const struct lossless_link_info *lossless_link_info(const struct net_device *dev)
{
	struct Qdisc *sch = rcu_dereference(dev->qdisc);

	return sch && !strcmp(sch->ops->id, "lossless") ? qdisc_priv(sch) : NULL;
}

#endif
