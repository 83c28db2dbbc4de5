// SPDX-License-Identifier: GPL-2.0
/* Settings to and from netlink. settings.c checks their ranges, so as to name the bad value. */

#include "lossless.h"

/* Notifications that may wait to be sent. Listeners are told if more are lost. */
#define MAX_EVENTS	64

static const struct nla_policy port_policy[TCA_LOSSLESS_PORT_MAX + 1] = {
	[TCA_LOSSLESS_PORT_RATE ... TCA_LOSSLESS_PORT_MAX]	= { .type = NLA_UINT },
};

static const struct nla_policy prio_policy[TCA_LOSSLESS_PRIO_MAX + 1] = {
	[TCA_LOSSLESS_PRIO_INDEX]	= NLA_POLICY_MAX(NLA_UINT, TC_LOSSLESS_PRIOS - 1),
	[TCA_LOSSLESS_PRIO_PFC ... TCA_LOSSLESS_PRIO_MAX]	= { .type = NLA_UINT },
};

static const struct nla_policy lossless_policy[TCA_LOSSLESS_MAX + 1] = {
	[TCA_LOSSLESS_PORT]		= NLA_POLICY_NESTED(port_policy),
	[TCA_LOSSLESS_PRIO]		= NLA_POLICY_NESTED(prio_policy),
	[TCA_LOSSLESS_DSCP_MAP]		= NLA_POLICY_EXACT_LEN(TC_LOSSLESS_DSCPS),
	[TCA_LOSSLESS_POOL]		= { .type = NLA_UINT },
	[TCA_LOSSLESS_SHARED_HEADROOM]	= { .type = NLA_UINT },
	[TCA_LOSSLESS_DEFAULTS]		= { .type = NLA_FLAG },
	[TCA_LOSSLESS_CLEAR_PEAKS]	= { .type = NLA_FLAG },
	[TCA_LOSSLESS_CLEAR_WATCHDOG]	= { .type = NLA_FLAG },
};

/* Copy a validated nest into an array indexed by attribute. */
static void read_values(u64 *values, const struct nlattr *nest)
{
	const struct nlattr *attr;
	int left;

	nla_for_each_nested(attr, nest, left)
		values[nla_type(attr)] = nla_get_uint(attr);
}

static int read_prios(struct lossless_settings *given, const struct nlattr *opt,
		      struct netlink_ext_ack *extack)
{
	const struct nlattr *nest, *index;
	int left;

	nla_for_each_nested_type(nest, TCA_LOSSLESS_PRIO, opt, left) {
		index = nla_find_nested(nest, TCA_LOSSLESS_PRIO_INDEX);
		if (!index) {
			NL_SET_ERR_MSG_ATTR(extack, nest, "A priority's settings lack its number");
			return -EINVAL;
		}
		read_values(given->prio[nla_get_uint(index)].attr, nest);
	}
	return 0;
}

static void read_dscp_map(struct lossless_settings *given, const u8 *map)
{
	unsigned int dscp;

	for (dscp = 0; dscp < TC_LOSSLESS_DSCPS; dscp++)
		if (map[dscp] != TC_LOSSLESS_DSCP_KEEP)
			given->dscp_prio[dscp] = map[dscp];
}

static int read_pool_size(u64 *size, const struct nlattr *attr, const char *name,
			  struct netlink_ext_ack *extack)
{
	if (!attr)
		return 0;
	*size = nla_get_uint(attr);
	if (*size > TC_LOSSLESS_MAX_POOL && *size != TC_LOSSLESS_AUTO) {
		NL_SET_ERR_MSG_ATTR_FMT(extack, attr, "%s %llu is not in 0 to %llu",
					name, *size, TC_LOSSLESS_MAX_POOL);
		return -ERANGE;
	}
	return 0;
}

static int read_request(struct lossless_request *request, const struct nlattr *opt,
			struct netlink_ext_ack *extack)
{
	struct lossless_settings *given = &request->config->given;
	struct lossless_pool_settings *pool = &request->pool;
	struct nlattr *tb[TCA_LOSSLESS_MAX + 1];
	int err;

	err = nla_parse_nested(tb, TCA_LOSSLESS_MAX, opt, lossless_policy, extack) ?:
	      read_pool_size(&pool->size, tb[TCA_LOSSLESS_POOL], "pool", extack) ?:
	      read_pool_size(&pool->shared_headroom, tb[TCA_LOSSLESS_SHARED_HEADROOM],
			     "shared-headroom", extack);
	if (err)
		return err;
	if (pool->shared_headroom == TC_LOSSLESS_AUTO)
		pool->shared_headroom = 0;

	if (tb[TCA_LOSSLESS_DEFAULTS])
		lossless_settings_init(given);
	if (tb[TCA_LOSSLESS_PORT]) {
		read_values(given->attr, tb[TCA_LOSSLESS_PORT]);
		request->reseed |= !!nla_find_nested(tb[TCA_LOSSLESS_PORT], TCA_LOSSLESS_PORT_SEED);
	}
	if (tb[TCA_LOSSLESS_DSCP_MAP])
		read_dscp_map(given, nla_data(tb[TCA_LOSSLESS_DSCP_MAP]));
	request->clear_peaks = tb[TCA_LOSSLESS_CLEAR_PEAKS];
	request->clear_watchdog = tb[TCA_LOSSLESS_CLEAR_WATCHDOG];
	return read_prios(given, opt, extack);
}

/* Also sets a new port up, when @opt may be NULL. */
int lossless_change(struct Qdisc *sch, struct nlattr *opt, struct netlink_ext_ack *extack)
{
	struct lossless_port *port = qdisc_priv(sch);
	const struct lossless_config *old = lossless_config(port);
	struct lossless_request request = {
		.pool	= port->account->sw->settings,
		.reseed	= !old,
	};
	int err;

	request.config = kzalloc(sizeof(*request.config), GFP_KERNEL_ACCOUNT);
	if (!request.config)
		return -ENOMEM;
	if (old)
		request.config->given = old->given;
	else
		lossless_settings_init(&request.config->given);

	err = opt ? read_request(&request, opt, extack) : 0;
	if (err) {
		kfree(request.config);
		return err;
	}
	return lossless_configure(port, &request, extack);
}

static int put_value(struct sk_buff *skb, int type, u64 value)
{
	return value == TC_LOSSLESS_AUTO ? 0 : nla_put_uint(skb, type, value);
}

static int put_values(struct sk_buff *skb, int type, const u64 *values, int last)
{
	struct nlattr *nest = nla_nest_start(skb, type);
	int attr;

	if (!nest)
		return -EMSGSIZE;
	for (attr = 1; attr <= last; attr++)
		if (put_value(skb, attr, values[attr]))
			return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

int lossless_dump_prio(const struct lossless_port *port, unsigned int prio, struct sk_buff *skb)
{
	return put_values(skb, TCA_LOSSLESS_PRIO, lossless_config(port)->force.prio[prio].attr,
			  TCA_LOSSLESS_PRIO_MAX);
}

static int put_pool(const struct lossless_port *port, struct sk_buff *skb)
{
	struct lossless_switch *sw = port->account->sw;
	struct lossless_pool_settings settings;
	u32 xoff[TC_LOSSLESS_PRIOS];
	unsigned int prio;

	spin_lock_bh(&sw->lock);
	/* The core announces a new qdisc just before it attaches it. */
	settings = port->provisional ? port->proposed.settings : sw->settings;
	for (prio = 0; prio < TC_LOSSLESS_PRIOS; prio++)
		xoff[prio] = lossless_buffer_xoff_level(port, prio);
	spin_unlock_bh(&sw->lock);

	return put_value(skb, TCA_LOSSLESS_POOL, settings.size) ?:
	       put_value(skb, TCA_LOSSLESS_SHARED_HEADROOM, settings.shared_headroom) ?:
	       nla_put(skb, TCA_LOSSLESS_XOFF_NOW, sizeof(xoff), xoff);
}

/* @event, if given, is indexed by TCA_LOSSLESS_EVENT_*. */
static int put_options(const struct lossless_port *port, struct sk_buff *skb, const u64 *event)
{
	const struct lossless_config *config = lossless_config(port);
	const struct lossless_settings *force = &config->force;
	/* Without the flag, since tc would not find the attribute with it. */
	struct nlattr *options = nla_nest_start_noflag(skb, TCA_OPTIONS);
	unsigned int prio, shown = 0;

	if (!options || put_values(skb, TCA_LOSSLESS_PORT, force->attr, TCA_LOSSLESS_PORT_MAX) ||
	    nla_put(skb, TCA_LOSSLESS_DSCP_MAP, sizeof(force->dscp_prio), force->dscp_prio) ||
	    put_pool(port, skb))
		return -EMSGSIZE;
	for (prio = 0; prio < TC_LOSSLESS_PRIOS; prio++) {
		if (lossless_dump_prio(port, prio, skb))
			return -EMSGSIZE;
		if (lossless_settings_use_prio(force, &config->given, prio))
			shown |= BIT(prio);
	}
	if (put_value(skb, TCA_LOSSLESS_SHOWN, shown))
		return -EMSGSIZE;
	if (event && put_values(skb, TCA_LOSSLESS_EVENT, event, TCA_LOSSLESS_EVENT_MAX))
		return -EMSGSIZE;
	return nla_nest_end(skb, options);
}

int lossless_dump(struct Qdisc *sch, struct sk_buff *skb)
{
	return put_options(qdisc_priv(sch), skb, NULL);
}

static int put_event(const struct lossless_port *port, struct sk_buff *skb, const u64 *event)
{
	struct nlmsghdr *header = nlmsg_put(skb, 0, 0, RTM_NEWQDISC, sizeof(struct tcmsg), 0);

	if (!header)
		return -EMSGSIZE;
	*(struct tcmsg *)nlmsg_data(header) = (struct tcmsg){
		.tcm_ifindex	= lossless_dev(port)->ifindex,
		.tcm_handle	= port->sch->handle,
		.tcm_parent	= TC_H_ROOT,
		.tcm_info	= refcount_read(&port->sch->refcnt),
	};
	if (nla_put_string(skb, TCA_KIND, lossless_qdisc_ops.id) ||
	    put_options(port, skb, event) < 0)
		return -EMSGSIZE;
	nlmsg_end(skb, header);
	return 0;
}

static void send_events(struct work_struct *work)
{
	struct lossless_port *port = container_of(work, struct lossless_port, notifier);
	struct sk_buff *skb;

	while ((skb = skb_dequeue(&port->events)))
		rtnl_notify(skb, port->account->sw->net, 0, RTNLGRP_TC, NULL, GFP_KERNEL);
}

void lossless_notify_init(struct lossless_port *port)
{
	skb_queue_head_init(&port->events);
	INIT_WORK(&port->notifier, send_events);
}

/*
 * Tell "tc monitor" of a watchdog event. Not from here, under the root lock: a
 * netlink tap transmits each message, and a filter can send that to this port.
 */
void lossless_notify(struct lossless_port *port, enum tc_lossless_event event, unsigned int prio)
{
	const u64 values[TCA_LOSSLESS_EVENT_MAX + 1] = {
		[TCA_LOSSLESS_EVENT_TYPE] = event,
		[TCA_LOSSLESS_EVENT_PRIO] = prio,
	};
	struct net *net = port->account->sw->net;
	struct sk_buff *skb = NULL;

	if (!rtnl_has_listeners(net, RTNLGRP_TC))
		return;
	if (skb_queue_len_lockless(&port->events) < MAX_EVENTS)
		skb = nlmsg_new(NLMSG_DEFAULT_SIZE, GFP_ATOMIC);
	if (!skb || put_event(port, skb, values)) {
		nlmsg_free(skb);
		rtnl_set_sk_err(net, RTNLGRP_TC, -ENOBUFS);
		return;
	}
	skb_queue_tail(&port->events, skb);
	schedule_work(&port->notifier);
}
