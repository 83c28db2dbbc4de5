// SPDX-License-Identifier: GPL-2.0
/*
 * sch_lossless: one port of a lossless Ethernet switch or NIC.
 *
 * Description
 * -----------
 *
 * The qdisc gives a device what RoCEv2 expects of a port: eight priorities,
 * priority-based flow control (IEEE 802.1Qbb) with headroom and a watchdog,
 * ECN marking, and transmission selection (802.1Qaz). It also gives the link a
 * rate and a cable, since a veth has neither. All such ports in a network
 * namespace are one switch and share one buffer pool.
 *
 * Algorithm
 * ---------
 *
 *   ingress hook -> forwarding -> queues -> scheduler -> serialiser -> cable
 *    (ingress.c)                 (queue.c)   (ets.c)          (link.c)
 *
 * The hook stamps a frame with its port and priority. Enqueue charges it to
 * them (buffer.c), and may mark it (ecn.c). When a charge passes the XOFF
 * level, the ingress port is woken and sends a PFC frame (pfc.c). The charge
 * is returned as the frame starts onto the cable, where it can no longer be
 * paused. Dequeue yields the frames that have reached the cable's far end.
 *
 * One timer serves the link, pause expiry, XOFF refresh and the watchdog. An
 * idle port has none running.
 */

#include <linux/if_arp.h>
#include <linux/module.h>
#include <net/gso.h>
#include <net/pkt_cls.h>

#include "confine.h"
#include "lossless.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

#if !defined(CONFIG_NETFILTER_INGRESS) || !defined(CONFIG_NET_CLS_ACT)
#error "sch_lossless needs a kernel with CONFIG_NETFILTER_INGRESS and CONFIG_NET_CLS_ACT"
#endif

/* The link carries frames, and the stack would cut this packet up only after dequeue. */
static int enqueue_segments(struct lossless_port *port, unsigned int prio, struct sk_buff *skb,
			    u64 now)
{
	const struct lossless_cb cb = *lossless_cb(skb);
	struct sk_buff *segments, *segment, *next;
	int verdict = NET_XMIT_DROP;

	segments = skb_gso_segment(skb, netif_skb_features(skb) & ~NETIF_F_GSO_MASK);
	if (IS_ERR_OR_NULL(segments)) {
		lossless_queue_drop(port, prio, skb, LOSSLESS_DROP_SEGMENT);
		return NET_XMIT_DROP;
	}

	skb_list_walk_safe(segments, segment, next) {
		skb_mark_not_on_list(segment);
		lossless_link_resize(port, segment);
		qdisc_set_pkt_segs(segment, 1);
		*lossless_cb(segment) = cb;
		if (lossless_queue_add(port, prio, segment, now) == NET_XMIT_SUCCESS)
			verdict = NET_XMIT_SUCCESS;
	}
	consume_skb(skb);
	return verdict;
}

static int lossless_enqueue(struct sk_buff *skb, struct Qdisc *sch, struct sk_buff **to_free)
{
	struct lossless_port *port = qdisc_priv(sch);
	int prio, verdict;
	u64 now;

	if (unlikely(!pskb_may_pull(skb, ETH_HLEN)))
		return qdisc_drop(skb, sch, to_free);

	/* The frame's ingress port and that port's peer may be going away. */
	rcu_read_lock();
	prio = lossless_classify(port, skb, &verdict);
	if (prio >= 0) {
		now = ktime_get_ns();
		lossless_link_run(port, now);
		verdict = skb_is_gso(skb) ? enqueue_segments(port, prio, skb, now) :
					    lossless_queue_add(port, prio, skb, now);
	} else {
		if (verdict & __NET_XMIT_BYPASS)
			qdisc_qstats_drop(sch);
		__qdisc_drop(skb, to_free);
	}
	rcu_read_unlock();
	return verdict;
}

static struct sk_buff *lossless_dequeue(struct Qdisc *sch)
{
	struct lossless_port *port = qdisc_priv(sch);
	u64 now = ktime_get_ns();
	u64 watchdog, refresh, next;
	struct sk_buff *skb;

	lossless_link_run(port, now);
	watchdog = lossless_watchdog_run(port, now);
	refresh = lossless_pfc_announce(port, now);

	skb = lossless_link_deliver(port, now);
	if (skb)
		return skb;

	next = min3(watchdog, refresh, lossless_link_deadline(port, now));
	if (next != LOSSLESS_NEVER)
		qdisc_watchdog_schedule_ns(&port->timer, lossless_earliest(port, next));
	/* That sets no timer once the core has begun to deactivate us. */
	if (unlikely(test_bit(__QDISC_STATE_DEACTIVATED, &sch->state)))
		mod_timer(&port->restart, jiffies + 1);
	return NULL;
}

/*
 * Have dequeue run soon. Safe on a port that is being removed.
 *
 * The core deactivates us while it grafts any qdisc on the device, with or
 * without a reset, and does not say when we are active again.
 */
void lossless_wake(const struct lossless_port *port)
{
	struct Qdisc *sch = port->sch;
	struct lossless_port *writable = qdisc_priv(sch);

	rcu_read_lock();
	if (likely(rcu_access_pointer(sch->dev_queue->qdisc) == sch))
		__netif_schedule(sch);
	else if (rcu_access_pointer(sch->dev_queue->qdisc_sleeping) == sch &&
		 lossless_link_up(qdisc_dev(sch)))
		mod_timer(&writable->restart, jiffies + 1);
	rcu_read_unlock();
}

static void restart(struct timer_list *timer)
{
	lossless_wake(container_of(timer, struct lossless_port, restart));
}

static enum hrtimer_restart lossless_timer(struct hrtimer *timer)
{
	lossless_wake(container_of(timer, struct lossless_port, timer.timer));
	return HRTIMER_NORESTART;
}

static void reset_locked(struct Qdisc *sch)
{
	struct lossless_port *port = qdisc_priv(sch);
	struct net_device *dev = qdisc_dev(sch);
	u64 now = ktime_get_ns();
	unsigned int prio;

	qdisc_watchdog_cancel(&port->timer);
	lossless_for_each_prio(prio, port->backlogged)
		lossless_queue_flush(port, prio, LOSSLESS_DROP_LINK_DOWN);
	lossless_link_cut(port);
	/* Our last XOFF may have been on the cable, and its refresh timer is gone. */
	WRITE_ONCE(port->pfc.refresh_at, 0);

	/* Adding an ingress qdisc may reset us too, and then the peer's pause still stands. */
	if (lossless_link_up(dev))
		mod_timer(&port->restart, jiffies + 1);
	else
		lossless_pfc_lift(port, LOSSLESS_ALL_PRIOS, now);
	/* As on a switch, taking a disabled port down and up clears it. */
	if (!netif_running(dev))
		lossless_watchdog_clear(port, now);
}

static void lossless_reset(struct Qdisc *sch)
{
	if (refcount_read(&sch->refcnt)) {
		reset_locked(sch);
		return;
	}

	/* The core's last reset takes no lock, and our hook may still be running. */
	spin_lock_bh(qdisc_lock(sch));
	reset_locked(sch);
	spin_unlock_bh(qdisc_lock(sch));
}

static int lossless_init(struct Qdisc *sch, struct nlattr *opt, struct netlink_ext_ack *extack)
{
	struct lossless_port *port = qdisc_priv(sch);
	unsigned int prio;

	/* First what lossless_destroy() relies on: it runs even if we fail. */
	port->sch = sch;
	qdisc_watchdog_init(&port->timer, sch);
	hrtimer_setup(&port->timer.timer, lossless_timer, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED);
	timer_setup(&port->restart, restart, 0);
	lossless_nic_init(port);
	lossless_notify_init(port);
	__skb_queue_head_init(&port->link.cable);
	for (prio = 0; prio < TC_LOSSLESS_PRIOS; prio++)
		__skb_queue_head_init(&port->queue[prio].frames);

	if (sch->parent != TC_H_ROOT) {
		NL_SET_ERR_MSG(extack, "lossless is a whole port, so it must be the root qdisc");
		return -EOPNOTSUPP;
	}
	if (qdisc_dev(sch)->type != ARPHRD_ETHER) {
		NL_SET_ERR_MSG(extack, "lossless needs an Ethernet device");
		return -EOPNOTSUPP;
	}

	/* A default qdisc has no handle. The core neither refuses it later nor calls ->attach(). */
	port->provisional = sch->handle;

	return lossless_confine(port, extack) ?:
	       tcf_block_get(&port->block, &port->filters, sch, extack) ?:
	       lossless_switch_join(port, extack) ?:
	       lossless_ingress_attach(port, extack) ?:
	       lossless_change(sch, opt, extack);
}

/* The only sign that the core has accepted a new qdisc. It then leaves the grafting to us. */
static void lossless_attach(struct Qdisc *sch)
{
	struct net_device *dev = qdisc_dev(sch);
	unsigned int i;

	/* First, as a port that we replace lays the pool out again when it leaves. */
	lossless_confirm(qdisc_priv(sch));

	for (i = 0; i < dev->num_tx_queues; i++) {
		qdisc_refcount_inc(sch);
		qdisc_put(dev_graft_qdisc(netdev_get_tx_queue(dev, i), sch));
	}
}

static void lossless_destroy(struct Qdisc *sch)
{
	struct lossless_port *port = qdisc_priv(sch);

	lossless_ingress_detach(port);
	lossless_nic_destroy(port);
	timer_shutdown_sync(&port->restart);
	qdisc_watchdog_cancel(&port->timer);
	flush_work(&port->notifier);
	lossless_pfc_release_peer(port);
	lossless_unconfine(port);
	tcf_block_put(port->block);
	if (port->account)
		lossless_switch_leave(port);
	kfree_rcu(rtnl_dereference(port->config), rcu);
}

struct Qdisc_ops lossless_qdisc_ops __read_mostly = {
	.id		= "lossless",
	.cl_ops		= &lossless_class_ops,
	.priv_size	= sizeof(struct lossless_port),
	.enqueue	= lossless_enqueue,
	.dequeue	= lossless_dequeue,
	.peek		= qdisc_peek_dequeued,
	.init		= lossless_init,
	.attach		= lossless_attach,
	.reset		= lossless_reset,
	.destroy	= lossless_destroy,
	.change		= lossless_change,
	.dump		= lossless_dump,
	.dump_stats	= lossless_dump_stats,
	.owner		= THIS_MODULE,
};
MODULE_ALIAS_NET_SCH("lossless");

static int __init lossless_module_init(void)
{
	int err;

	BUILD_BUG_ON(offsetof(struct lossless_port, info));

	err = register_pernet_subsys(&lossless_net_ops);
	if (err)
		return err;
	err = register_netdevice_notifier(&lossless_netdev_notifier);
	if (err)
		goto unregister_net;
	err = register_qdisc(&lossless_qdisc_ops);
	if (err)
		goto unregister_notifier;
	return 0;

unregister_notifier:
	unregister_netdevice_notifier(&lossless_netdev_notifier);
unregister_net:
	unregister_pernet_subsys(&lossless_net_ops);
	return err;
}

static void __exit lossless_module_exit(void)
{
	unregister_qdisc(&lossless_qdisc_ops);
	unregister_netdevice_notifier(&lossless_netdev_notifier);
	/* Wait for the last hooks to return, and for the accounts to be freed. */
	rcu_barrier();
	unregister_pernet_subsys(&lossless_net_ops);
}

module_init(lossless_module_init);
module_exit(lossless_module_exit);

MODULE_DESCRIPTION("Lossless Ethernet port: PFC, headroom, ECN and ETS");
MODULE_LICENSE("GPL");
