/* SPDX-License-Identifier: GPL-2.0 */
/* What a lossless port tells other modules, without their depending on ours. */
#ifndef __NET_SCH_LOSSLESS_H
#define __NET_SCH_LOSSLESS_H

#include <net/pkt_sched.h>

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
