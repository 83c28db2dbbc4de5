// SPDX-License-Identifier: GPL-2.0
/* All ports in a namespace are one switch: who belongs to it, and how big its pool is. */

#include <net/netns/generic.h>

#include "lossless.h"

static unsigned int lossless_net_id __read_mostly;

static const struct lossless_pool_settings default_pool = { .size = TC_LOSSLESS_AUTO };

/*
 * Add up the demands of the ports, leaving out any on @except: a replacement
 * qdisc is set up while the one it replaces still exists.
 */
static struct lossless_demand total_demand(struct lossless_switch *sw,
					   const struct net_device *except,
					   struct lossless_demand sum)
{
	struct lossless_account *account;
	unsigned long id;

	xa_for_each(&sw->accounts, id, account) {
		const struct lossless_demand *demand;

		if (lossless_dev(account->port) == except)
			continue;
		demand = &lossless_config(account->port)->demand;
		sum.reserved += demand->reserved;
		sum.headroom += demand->headroom;
		sum.lossless += demand->lossless;
		sum.lossy += demand->lossy;
	}
	return sum;
}

/* Lay the pool out as it would be if @port had @config. */
int lossless_switch_plan(const struct lossless_port *port, const struct lossless_config *config,
			 const struct lossless_pool_settings *settings,
			 struct lossless_layout *layout, struct netlink_ext_ack *extack)
{
	struct lossless_demand demand;

	demand = total_demand(port->account->sw, lossless_dev(port), config->demand);
	*layout = lossless_pool_layout(&demand, settings->size, settings->shared_headroom);
	if (layout->reserved > layout->size) {
		NL_SET_ERR_MSG_FMT(extack,
				   "pool %llu is too small; headroom and reserves need %llu bytes",
				   layout->size, layout->reserved);
		return -ENOBUFS;
	}
	return 0;
}

static void free_account(struct rcu_head *rcu)
{
	struct lossless_account *account = container_of(rcu, struct lossless_account, rcu);

	free_percpu(account->rx_stats);
	kfree(account);
}

void lossless_account_free_if_unused(struct lossless_account *account)
{
	if (!account->port && !account->frames)
		call_rcu(&account->rcu, free_account);
}

int lossless_switch_join(struct lossless_port *port, struct netlink_ext_ack *extack)
{
	struct lossless_switch *sw = net_generic(dev_net(lossless_dev(port)), lossless_net_id);
	struct lossless_account *account;
	int err;

	account = kzalloc(sizeof(*account), GFP_KERNEL_ACCOUNT);
	if (!account)
		return -ENOMEM;
	account->sw = sw;
	account->port = port;
	account->rx_stats = __netdev_alloc_pcpu_stats(struct lossless_rx_stats, GFP_KERNEL_ACCOUNT);
	if (!account->rx_stats) {
		kfree(account);
		return -ENOMEM;
	}

	err = xa_alloc(&sw->accounts, &account->id, account,
		       XA_LIMIT(0, TC_LOSSLESS_MAX_PORTS - 1), GFP_KERNEL_ACCOUNT);
	if (err) {
		if (err == -EBUSY)
			NL_SET_ERR_MSG_FMT(extack, "A namespace has at most %u lossless ports",
					   TC_LOSSLESS_MAX_PORTS);
		free_account(&account->rcu);
		return err;
	}
	port->account = account;
	return 0;
}

void lossless_switch_leave(struct lossless_port *port)
{
	struct lossless_account *account = port->account;
	struct lossless_switch *sw = account->sw;
	struct lossless_demand demand;

	xa_erase(&sw->accounts, account->id);
	if (xa_empty(&sw->accounts))
		lossless_balance_stop(sw);
	demand = total_demand(sw, NULL, (struct lossless_demand){});

	spin_lock_bh(&sw->lock);
	/* With no port left to show them, old settings would be a trap for the next one. */
	if (xa_empty(&sw->accounts)) {
		sw->settings = default_pool;
		sw->peak = 0;
		sw->headroom_peak = 0;
	}
	sw->layout = lossless_pool_layout(&demand, sw->settings.size, sw->settings.shared_headroom);
	WRITE_ONCE(account->port, NULL);
	lossless_account_free_if_unused(account);
	spin_unlock_bh(&sw->lock);
}

static int __net_init lossless_net_init(struct net *net)
{
	struct lossless_switch *sw = net_generic(net, lossless_net_id);

	spin_lock_init(&sw->lock);
	sw->net = net;
	xa_init_flags(&sw->accounts, XA_FLAGS_ALLOC);
	sw->settings = default_pool;
	return 0;
}

static void __net_exit lossless_net_exit(struct net *net)
{
	struct lossless_switch *sw = net_generic(net, lossless_net_id);

	WARN_ON_ONCE(!xa_empty(&sw->accounts) || sw->used);
	xa_destroy(&sw->accounts);
}

struct pernet_operations lossless_net_ops = {
	.init	= lossless_net_init,
	.exit	= lossless_net_exit,
	.id	= &lossless_net_id,
	.size	= sizeof(struct lossless_switch),
};
