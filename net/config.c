// SPDX-License-Identifier: GPL-2.0
/* Putting a configuration in force, whole or not at all, and keeping it true to the device. */

#include <linux/ethtool.h>
#include <linux/units.h>

#include "lossless.h"

/* For a device that does not know its speed. It is also what a veth claims. */
#define FALLBACK_MBITS	SPEED_10000

static u64 device_rate(struct net_device *dev)
{
	struct ethtool_link_ksettings link;
	u64 mbits = FALLBACK_MBITS;

	if (!netif_get_link_ksettings(dev, &link) && link.base.speed &&
	    link.base.speed != (u32)SPEED_UNKNOWN)
		mbits = link.base.speed;
	return mbits * (MEGA / BITS_PER_BYTE);
}

/* Fill in all that follows from config->given. */
static int derive(struct lossless_config *config, struct net_device *dev,
		  struct netlink_ext_ack *extack)
{
	struct lossless_device device = { .rate = device_rate(dev), .mtu = dev->mtu };
	struct lossless_settings *force = &config->force;
	char message[LOSSLESS_MESSAGE_LEN];
	unsigned int prio;

	if (lossless_settings_out_of_range(&config->given, message))
		goto refuse;
	lossless_settings_resolve(force, &config->given, &device);
	if (lossless_settings_impossible(force, message))
		goto refuse;

	config->mtu = device.mtu;
	config->demand = lossless_settings_demand(force, device.mtu);
	config->byte_time = lossless_byte_time(force->rate);
	config->frame_time = lossless_time_for(lossless_wire_len(lossless_max_frame(device.mtu)),
					       force->rate);
	if (force->rx_rate && force->rx_rate != LOSSLESS_UNLIMITED)
		config->rx_byte_time = lossless_byte_time(force->rx_rate);
	for (prio = 0; prio < TC_LOSSLESS_PRIOS; prio++) {
		__assign_bit(prio, &config->pfc, force->prio[prio].pfc);
		__assign_bit(prio, &config->strict, !force->prio[prio].weight);
	}
	return 0;

refuse:
	NL_SET_ERR_MSG_FMT(extack, "%s", message);
	return -EINVAL;
}

/* Under the root lock and the switch's. */
static void change_pool(struct lossless_port *port, const struct lossless_pool_change *change)
{
	struct lossless_switch *sw = port->account->sw;

	sw->settings = change->settings;
	sw->layout = change->layout;
	if (change->clear_peaks)
		lossless_clear_peaks(port);
}

static void publish(struct lossless_port *port, const struct lossless_request *request,
		    const struct lossless_layout *layout)
{
	const struct lossless_pool_change change = {
		.settings	= request->pool,
		.layout		= *layout,
		.clear_peaks	= request->clear_peaks,
	};
	struct lossless_switch *sw = port->account->sw;
	unsigned int prio;

	spin_lock(&sw->lock);
	rcu_assign_pointer(port->config, request->config);
	if (port->provisional)
		port->proposed = change;
	else
		change_pool(port, &change);
	for (prio = 0; prio < TC_LOSSLESS_PRIOS; prio++)
		lossless_buffer_try_xon(port->account, prio);
	spin_unlock(&sw->lock);

	WRITE_ONCE(port->info.rate, request->config->force.rate);
	WRITE_ONCE(port->info.delay, request->config->force.delay);
}

static void commit(struct lossless_port *port, const struct lossless_request *request,
		   const struct lossless_layout *layout)
{
	struct lossless_config *old = rtnl_dereference(port->config);
	const struct lossless_config *config = request->config;
	u64 seed = config->force.seed;
	u64 now;

	spin_lock_bh(qdisc_lock(port->sch));
	now = ktime_get_ns();
	lossless_link_run(port, now);
	if (request->clear_watchdog || (old && old->force.wd_action != config->force.wd_action))
		lossless_watchdog_clear(port, now);

	publish(port, request, layout);

	if (request->reseed)
		prandom_seed_state(&port->random,
				   hash_64(seed == TC_LOSSLESS_AUTO ? get_random_u64() : seed, 32));
	lossless_pfc_lift(port, ~config->pfc, now);
	/* At another rate, the pause that we last sent lasts another time. */
	if (old && old->byte_time != config->byte_time)
		WRITE_ONCE(port->pfc.refresh_at, 0);
	lossless_nic_reconfigure(port, now);
	lossless_wake(port);
	spin_unlock_bh(qdisc_lock(port->sch));

	kfree_rcu(old, rcu);
}

/* Takes request->config, which is zeroed but for its given settings. */
int lossless_configure(struct lossless_port *port, const struct lossless_request *request,
		       struct netlink_ext_ack *extack)
{
	struct lossless_config *config = request->config;
	char message[LOSSLESS_MESSAGE_LEN];
	struct lossless_layout layout;
	int err;

	err = derive(config, lossless_dev(port), extack) ?:
	      lossless_switch_plan(port, config, &request->pool, &layout, extack);
	if (!err && config->force.balance != TC_LOSSLESS_BALANCE_ECMP)
		err = lossless_balance_start(port->account->sw);
	if (err) {
		kfree(config);
		return err;
	}

	commit(port, request, &layout);
	if (lossless_settings_unwise(&config->force, &config->given, config->mtu, message))
		NL_SET_ERR_MSG_FMT(extack, "%s", message);
	return 0;
}

/* The core has accepted a new port. RTNL has been held since its pool was planned. */
void lossless_confirm(struct lossless_port *port)
{
	struct lossless_switch *sw = port->account->sw;

	if (!port->provisional)
		return;
	port->provisional = false;

	spin_lock_bh(qdisc_lock(port->sch));
	spin_lock(&sw->lock);
	change_pool(port, &port->proposed);
	spin_unlock(&sw->lock);
	spin_unlock_bh(qdisc_lock(port->sch));
}

/* The defaults follow the device's MTU and speed. */
static int follow_device(struct lossless_port *port)
{
	struct lossless_request request = { .pool = port->account->sw->settings };
	struct netlink_ext_ack extack = {};
	int err;

	request.config = kzalloc(sizeof(*request.config), GFP_KERNEL_ACCOUNT);
	if (!request.config)
		return -ENOMEM;
	request.config->given = lossless_config(port)->given;

	err = lossless_configure(port, &request, &extack);
	/* These events carry no extack. */
	if (err)
		net_info_ratelimited("%s: lossless: %s\n", lossless_dev(port)->name,
				     extack._msg ?: "out of memory");
	return err;
}

static int netdev_event(struct notifier_block *block, unsigned long event, void *info)
{
	struct lossless_port *port = lossless_port_of(netdev_notifier_info_to_dev(info));

	if (!port)
		return NOTIFY_DONE;

	switch (event) {
	case NETDEV_CHANGEMTU:
		return notifier_from_errno(follow_device(port));
	case NETDEV_PRE_TYPE_CHANGE:
		/* A bond, team or tap would stop being Ethernet. */
		return NOTIFY_BAD;
	case NETDEV_UP:
	case NETDEV_CHANGE:
		follow_device(port);
		break;
	}
	return NOTIFY_DONE;
}

struct notifier_block lossless_netdev_notifier = {
	.notifier_call = netdev_event,
};
