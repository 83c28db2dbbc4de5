// SPDX-License-Identifier: GPL-2.0
/*
 * The receive side of a port. Its hook consumes MAC control frames before a
 * bridge can drop them, and stamps every other frame with its port and
 * priority, which nothing else in an skb carries through forwarding.
 */

#include <linux/bitfield.h>

#include "lossless.h"

/* In skb->tc_index */
#define STAMP_VALID	BIT(15)
#define STAMP_PORT	GENMASK(14, 3)
#define STAMP_PRIO	GENMASK(2, 0)

static_assert(STAMP_PORT >> 3 == TC_LOSSLESS_MAX_PORTS - 1);

static unsigned int ingress_prio(const struct lossless_port *port, const struct sk_buff *skb)
{
	return max(lossless_header_prio(&lossless_config(port)->force, skb), 0);
}

void lossless_ingress_drop(struct lossless_port *port, unsigned int prio, struct sk_buff *skb,
			   enum lossless_drop cause)
{
	struct lossless_rx_stats *stats = this_cpu_ptr(port->account->rx_stats);

	u64_stats_update_begin(&stats->syncp);
	u64_stats_inc(&stats->prio[prio].drops);
	u64_stats_update_end(&stats->syncp);
	lossless_discard(port, prio, skb, cause);
}

static void count(struct lossless_port *port, unsigned int prio, const struct sk_buff *skb)
{
	struct lossless_rx_stats *stats = this_cpu_ptr(port->account->rx_stats);

	u64_stats_update_begin(&stats->syncp);
	u64_stats_add(&stats->prio[prio].packets, skb_is_gso(skb) ? skb_shinfo(skb)->gso_segs : 1);
	u64_stats_add(&stats->prio[prio].bytes, lossless_frame_len(skb));
	u64_stats_update_end(&stats->syncp);
}

static unsigned int ingress_hook(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	struct lossless_port *port = priv;
	unsigned int prio;

	/* While one qdisc replaces another, both have their hooks in place. */
	if (unlikely(rcu_access_pointer(state->in->qdisc) != port->sch))
		return NF_ACCEPT;

	if (unlikely(skb->protocol == htons(ETH_P_PAUSE))) {
		lossless_pfc_receive(port, skb);
		return NF_STOLEN;
	}

	prio = ingress_prio(port, skb);
	count(port, prio, skb);
	if (unlikely(READ_ONCE(port->watchdog.disabled))) {
		lossless_ingress_drop(port, prio, skb, LOSSLESS_DROP_WATCHDOG);
		return NF_STOLEN;
	}

	skb->tc_index = STAMP_VALID | FIELD_PREP(STAMP_PORT, port->account->id) |
			FIELD_PREP(STAMP_PRIO, prio);
	if (unlikely(READ_ONCE(port->nic.active))) {
		lossless_nic_receive(port, prio, skb);
		return NF_STOLEN;
	}
	return NF_ACCEPT;
}

/* A stamp can be stale, from another namespace. skb_iif is right, but may name an upper device. */
static bool came_through(const struct lossless_account *account, const struct sk_buff *skb)
{
	const struct lossless_port *port = READ_ONCE(account->port);
	struct net_device *dev, *upper;

	if (!port)
		return false;
	dev = lossless_dev(port);
	/* Entering a tunnel clears skb_iif. */
	if (likely(dev->ifindex == skb->skb_iif) || !skb->skb_iif)
		return true;
	upper = dev_get_by_index_rcu(dev_net(dev), skb->skb_iif);
	return upper && netdev_has_upper_dev_all_rcu(dev, upper);
}

/* A clsact filter on the way out can write a class there that looks like this port's stamp. */
static unsigned int stamped_prio(const struct lossless_port *port,
				 const struct lossless_account *account, const struct sk_buff *skb)
{
	const struct lossless_port *from = READ_ONCE(account->port);
	const struct lossless_config *config;

	if (unlikely(rcu_access_pointer(lossless_dev(port)->tcx_egress)) && from) {
		config = lossless_config(from);
		if (config && config->force.trust == TC_LOSSLESS_TRUST_DSCP)
			return ingress_prio(from, skb);
	}
	return FIELD_GET(STAMP_PRIO, skb->tc_index);
}

/* Note in the cb of a frame about to leave by @port where it came in, if anywhere. Under RCU. */
void lossless_ingress_identify(const struct lossless_port *port, struct sk_buff *skb)
{
	struct lossless_cb *cb = lossless_cb(skb);
	const struct lossless_port *from;
	struct lossless_account *account;
	struct net_device *dev;

	*cb = (struct lossless_cb){ .charge = LOSSLESS_OWN };
	if (!skb->skb_iif && !(skb->tc_index & STAMP_VALID))
		return;
	cb->charge = LOSSLESS_TO_EGRESS;

	if (likely(skb->tc_index & STAMP_VALID)) {
		account = xa_load(&port->account->sw->accounts,
				  FIELD_GET(STAMP_PORT, skb->tc_index));
		if (likely(account && came_through(account, skb))) {
			cb->from = account;
			cb->from_prio = stamped_prio(port, account, skb);
			return;
		}
	}

	/* A clsact filter that matched has overwritten the stamp. */
	dev = dev_get_by_index_rcu(dev_net(lossless_dev(port)), skb->skb_iif);
	from = dev ? lossless_port_of(dev) : NULL;
	if (from) {
		cb->from = from->account;
		cb->from_prio = ingress_prio(from, skb);
	}
}

int lossless_ingress_attach(struct lossless_port *port, struct netlink_ext_ack *extack)
{
	struct net_device *dev = lossless_dev(port);
	int err;

	err = dev_mc_add(dev, lossless_pfc_address);
	if (err) {
		NL_SET_ERR_MSG(extack, "The device cannot listen for PFC frames");
		return err;
	}

	port->hook = (struct nf_hook_ops){
		.hook		= ingress_hook,
		.dev		= dev,
		.priv		= port,
		.pf		= NFPROTO_NETDEV,
		.hooknum	= NF_NETDEV_INGRESS,
		/* Last, as frames that a slow NIC has held skip all hooks afterwards. */
		.priority	= INT_MAX,
	};
	err = nf_register_net_hook(dev_net(dev), &port->hook);
	if (err) {
		NL_SET_ERR_MSG(extack, "Cannot hook the device's ingress");
		port->hook.dev = NULL;
		dev_mc_del(dev, lossless_pfc_address);
	}
	return err;
}

/* The hook takes the root lock, which ends with the qdisc, so this waits for it. */
void lossless_ingress_detach(struct lossless_port *port)
{
	struct net_device *dev = port->hook.dev;

	if (!dev)
		return;
	nf_unregister_net_hook(dev_net(dev), &port->hook);
	dev_mc_del(dev, lossless_pfc_address);
	/* Unregistering a device has waited already. */
	if (dev->reg_state == NETREG_REGISTERED)
		synchronize_net();
}
