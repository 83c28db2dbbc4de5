// SPDX-License-Identifier: GPL-2.0
/* The priorities as tc classes, MAJOR:1 to MAJOR:8, and the choice of one for each frame. */

#include <net/pkt_cls.h>

#include "lossless.h"

/* Zero means "no class" to the core, so a class is its priority plus one. */
static unsigned long lossless_find(struct Qdisc *sch, u32 classid)
{
	unsigned long class = TC_H_MIN(classid);

	return class <= TC_LOSSLESS_PRIOS ? class : 0;
}

/* The egress priority of @skb. Negative, with *@verdict set, when a filter has taken it. */
int lossless_classify(struct lossless_port *port, struct sk_buff *skb, int *verdict)
{
	const struct lossless_settings *settings = &lossless_config(port)->force;
	struct tcf_proto *filters = rcu_dereference_bh(port->filters);
	struct tcf_result result = {};
	unsigned long class = 0;
	int prio;

	if (port->sch->handle && TC_H_MAJ(skb->priority) == port->sch->handle) {
		class = lossless_find(port->sch, skb->priority);
	} else if (filters) {
		switch (tcf_classify_qdisc(skb, filters, &result, false)) {
		case TC_ACT_STOLEN:
		case TC_ACT_QUEUED:
		case TC_ACT_TRAP:
			*verdict = NET_XMIT_SUCCESS | __NET_XMIT_STOLEN;
			return -1;
		case TC_ACT_SHOT:
			*verdict = NET_XMIT_SUCCESS | __NET_XMIT_BYPASS;
			return -1;
		case TC_ACT_UNSPEC:
			break;
		default:
			class = lossless_find(port->sch, result.classid);
		}
	}

	lossless_ingress_identify(port, skb);
	if (class)
		return class - 1;

	/* Like a switch, keep the priority of a frame that lacks the trusted header. */
	prio = lossless_header_prio(settings, skb);
	return prio < 0 ? lossless_cb(skb)->from_prio : prio;
}

static struct Qdisc *lossless_leaf(struct Qdisc *sch, unsigned long class)
{
	return NULL;
}

static int lossless_graft(struct Qdisc *sch, unsigned long class, struct Qdisc *new,
			  struct Qdisc **old, struct netlink_ext_ack *extack)
{
	NL_SET_ERR_MSG(extack, "A lossless priority is a plain queue and takes no child qdisc");
	return -EOPNOTSUPP;
}

static void lossless_walk(struct Qdisc *sch, struct qdisc_walker *walker)
{
	unsigned long class;

	if (walker->stop)
		return;
	for (class = 1; class <= TC_LOSSLESS_PRIOS; class++)
		if (!tc_qdisc_stats_dump(sch, class, walker))
			break;
}

static struct tcf_block *lossless_tcf_block(struct Qdisc *sch, unsigned long class,
					    struct netlink_ext_ack *extack)
{
	struct lossless_port *port = qdisc_priv(sch);

	if (class) {
		NL_SET_ERR_MSG(extack, "Filters attach to the lossless qdisc, not to a class");
		return NULL;
	}
	return port->block;
}

static unsigned long lossless_bind(struct Qdisc *sch, unsigned long parent, u32 classid)
{
	return lossless_find(sch, classid);
}

/* The classes last as long as the qdisc, so there is no reference to drop. */
static void lossless_unbind(struct Qdisc *sch, unsigned long class)
{
}

static int lossless_dump_class(struct Qdisc *sch, unsigned long class, struct sk_buff *skb,
			       struct tcmsg *tcm)
{
	struct nlattr *options = nla_nest_start_noflag(skb, TCA_OPTIONS);

	tcm->tcm_parent = TC_H_ROOT;
	tcm->tcm_handle = TC_H_MAKE(sch->handle, class);
	if (!options || lossless_dump_prio(qdisc_priv(sch), class - 1, skb))
		return -EMSGSIZE;
	return nla_nest_end(skb, options);
}

static int lossless_dump_class_stats(struct Qdisc *sch, unsigned long class, struct gnet_dump *d)
{
	struct lossless_port *port = qdisc_priv(sch);
	const struct lossless_queue *queue = &port->queue[class - 1];
	struct gnet_stats_queue qstats = {};
	struct gnet_stats_basic_sync bstats;

	gnet_stats_basic_sync_init(&bstats);
	spin_lock_bh(qdisc_lock(sch));
	u64_stats_set(&bstats.bytes, queue->bytes);
	u64_stats_set(&bstats.packets, queue->packets);
	qstats.qlen = skb_queue_len(&queue->frames);
	qstats.backlog = queue->backlog;
	qstats.drops = queue->drops;
	spin_unlock_bh(qdisc_lock(sch));

	if (gnet_stats_copy_basic(d, NULL, &bstats, false) < 0)
		return -EMSGSIZE;
	return gnet_stats_copy_queue(d, NULL, &qstats, qstats.qlen);
}

const struct Qdisc_class_ops lossless_class_ops = {
	.find		= lossless_find,
	.leaf		= lossless_leaf,
	.graft		= lossless_graft,
	.walk		= lossless_walk,
	.tcf_block	= lossless_tcf_block,
	.bind_tcf	= lossless_bind,
	.unbind_tcf	= lossless_unbind,
	.dump		= lossless_dump_class,
	.dump_stats	= lossless_dump_class_stats,
};
