// SPDX-License-Identifier: GPL-2.0
/*
 * Adaptive routing among the next hops of an IPv4 multipath route.
 *
 * A flow keeps its port until it has been idle for the flowlet gap, by when its
 * earlier packets have arrived. Then it takes the port on which it would wait
 * least: at this switch ("flowlet"), or at this one and the next ("global").
 */

#include <linux/jhash.h>
#include <linux/netfilter_ipv4.h>
#include <net/dst_metadata.h>
#include <net/ip.h>
#include <net/nexthop.h>
#include <net/route.h>

#include "lossless.h"

#define FLOWLET_SETS	2048
#define FLOWLET_WAYS	4
/* Ports are compared on a burst of this size, so that an idle slow one looks slow. */
#define TRIAL_BYTES	(64 * 1024)

struct flowlet {
	u64 ends;	/* unless another packet comes first */
	u32 flow;
	int ifindex;
};

struct lossless_balancer {
	spinlock_t lock;	/* covers @table; nothing is taken under it */
	struct nf_hook_ops hook;
	struct rcu_head rcu;
	struct flowlet table[FLOWLET_SETS][FLOWLET_WAYS];
};

struct choice {
	struct net_device *dev;
	u64 wait;
	u64 idle_since;
};

static struct lossless_port *usable_port(const struct net_device *dev)
{
	struct lossless_port *port = dev && lossless_link_up(dev) ? lossless_port_of(dev) : NULL;

	return port && !READ_ONCE(port->watchdog.disabled) ? port : NULL;
}

static u64 free_at(const struct lossless_port *port)
{
	/* Without the port's lock: an estimate will do. */
	return data_race(port->link.free_at.ns);
}

static u64 wait_at(const struct lossless_port *port, u64 now)
{
	u64 bytes = TRIAL_BYTES;
	unsigned int prio;

	/* Without the lock too. */
	lossless_for_each_prio(prio, data_race(port->backlogged))
		bytes += data_race(port->queue[prio].backlog);	/* may be stale */
	return max(free_at(port), now) - now +
	       mul_u64_u64_shr(bytes, lossless_config(port)->byte_time, LOSSLESS_CLOCK_SHIFT);
}

static int route_lookup(struct net *net, const struct sk_buff *skb, struct fib_result *result)
{
	const struct iphdr *ip = ip_hdr(skb);
	struct flowi4 flow = {
		.flowi4_iif	= LOOPBACK_IFINDEX,
		.flowi4_mark	= skb->mark,
		.daddr		= ip->daddr,
		FLOWI4_DSCP(ip),
	};

	return fib_lookup(net, &flow, result, 0);
}

/* Has a rule on what route_lookup() leaves out, such as the source, given @skb another route? */
static bool routed_by_rule(struct sk_buff *skb, const struct nf_hook_state *state)
{
	const struct iphdr *ip = ip_hdr(skb);
	struct flowi4 flow = {
		.flowi4_iif	= state->in->ifindex,
		.flowi4_mark	= skb->mark,
		.saddr		= ip->saddr,
		.daddr		= ip->daddr,
		FLOWI4_DSCP(ip),
	};
	struct fib_result taken, plain;
	struct flow_keys keys;

	flow.flowi4_uid = sock_net_uid(state->net, NULL);
	fib4_rules_early_flow_dissect(state->net, skb, &flow, &keys);
	return fib_lookup(state->net, &flow, &taken, 0) || route_lookup(state->net, skb, &plain) ||
	       taken.fi != plain.fi;
}

static struct lossless_port *next_hop(const struct fib_result *route, unsigned int index)
{
	const struct fib_nh_common *hop = fib_info_nhc(route->fi, index);

	return hop && !(hop->nhc_flags & RTNH_F_DEAD) ? usable_port(hop->nhc_dev) : NULL;
}

/* The least wait for @skb at the switch beyond @port, as that switch would advertise it. */
static u64 wait_beyond(const struct lossless_port *port, const struct sk_buff *skb, u64 now)
{
	const struct lossless_port *peer = lossless_peer(port), *onward;
	u64 least = LOSSLESS_NEVER;
	struct fib_result route;
	unsigned int i;

	if (!peer)
		return 0;
	if (route_lookup(dev_net_rcu(lossless_dev(peer)), skb, &route))
		return LOSSLESS_NEVER;
	if (route.type != RTN_UNICAST)
		return 0;

	for (i = 0; i < fib_info_num_path(route.fi); i++) {
		onward = next_hop(&route, i);
		if (onward)
			least = min(least, wait_at(onward, now));
	}
	return least;
}

/* The best next hop, or NULL if there is nothing to choose between. */
static struct net_device *choose(struct net *net, const struct sk_buff *skb, bool global, u64 now)
{
	struct choice best = { .wait = LOSSLESS_NEVER };
	struct fib_result route;
	unsigned int i;

	if (route_lookup(net, skb, &route) || route.type != RTN_UNICAST ||
	    fib_info_num_path(route.fi) < 2)
		return NULL;

	for (i = 0; i < fib_info_num_path(route.fi); i++) {
		const struct lossless_port *port = next_hop(&route, i);
		u64 beyond = port && global ? wait_beyond(port, skb, now) : 0;
		struct choice hop;

		if (!port || beyond == LOSSLESS_NEVER)
			continue;
		hop = (struct choice){
			.dev		= lossless_dev(port),
			.wait		= wait_at(port, now) + beyond,
			.idle_since	= free_at(port),
		};
		if (hop.wait < best.wait ||
		    (hop.wait == best.wait && hop.idle_since < best.idle_since))
			best = hop;
	}
	return best.dev;
}

/* Send @skb by @dev, if a route to its destination still leads there. */
static bool steer(struct net *net, struct sk_buff *skb, const struct net_device *dev)
{
	const struct iphdr *ip = ip_hdr(skb);
	struct flowi4 flow = {
		.flowi4_oif	= dev->ifindex,
		.flowi4_mark	= skb->mark,
		.daddr		= ip->daddr,
		FLOWI4_DSCP(ip),
	};
	struct rtable *route;

	if (skb_dst(skb)->dev == dev)
		return true;
	route = __ip_route_output_key(net, &flow);
	if (IS_ERR(route))
		return false;
	/* Given a device and no route, the kernel takes the destination to be on its link. */
	if (!route->rt_uses_gateway) {
		ip_rt_put(route);
		return false;
	}
	skb_dst_drop(skb);
	skb_dst_set(skb, &route->dst);
	return true;
}

static u32 flow_of(const struct sk_buff *skb)
{
	const struct iphdr *ip = ip_hdr(skb);
	__be32 ports = 0;

	if (!ip_is_fragment(ip) && (ip->protocol == IPPROTO_UDP || ip->protocol == IPPROTO_TCP))
		skb_copy_bits(skb, skb_network_offset(skb) + ip_hdrlen(skb), &ports, sizeof(ports));
	return jhash_3words((__force u32)ip->saddr, (__force u32)ip->daddr, (__force u32)ports,
			    ip->protocol);
}

/* The entry of @flow, a free one made over to it, or NULL. */
static struct flowlet *find_flowlet(struct lossless_balancer *balancer, u32 flow, u64 now)
{
	struct flowlet *set = balancer->table[flow % FLOWLET_SETS];
	struct flowlet *entry, *unused = NULL;

	for (entry = set; entry < set + FLOWLET_WAYS; entry++) {
		if (entry->ends <= now)
			unused = entry;
		else if (entry->flow == flow)
			return entry;
	}
	if (unused)
		*unused = (struct flowlet){ .flow = flow };
	return unused;
}

/* Extend @flow's flowlet, moving it to @ifindex if that is not 0. Returns its port, or an error. */
static int touch_flowlet(struct lossless_balancer *balancer, u32 flow, int ifindex, u64 now,
			 u64 gap)
{
	struct flowlet *entry;

	spin_lock_bh(&balancer->lock);
	entry = find_flowlet(balancer, flow, now);
	if (entry) {
		entry->ends = now + gap;
		entry->ifindex = ifindex ?: entry->ifindex;
	}
	ifindex = entry ? entry->ifindex : -ENOSPC;
	spin_unlock_bh(&balancer->lock);
	return ifindex;
}

static unsigned int balance_hook(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	const struct lossless_port *hashed = lossless_port_of(state->out);
	const struct lossless_settings *settings;
	struct net_device *dev;
	int ifindex;
	u32 flow;
	u64 now;

	/* Another route would take a packet out of its IPsec transform. */
	if (!hashed || !skb_valid_dst(skb) || dst_xfrm(skb_dst(skb)) ||
	    !skb_rtable(skb)->rt_uses_gateway)
		return NF_ACCEPT;
	settings = &lossless_config(hashed)->force;
	if (settings->balance == TC_LOSSLESS_BALANCE_ECMP)
		return NF_ACCEPT;
	if (fib4_has_custom_rules(state->net) && routed_by_rule(skb, state))
		return NF_ACCEPT;

	now = ktime_get_ns();
	flow = flow_of(skb);
	ifindex = touch_flowlet(priv, flow, 0, now, settings->flowlet_gap);
	/* A flow that cannot be remembered stays on its hashed path, and so in order. */
	if (ifindex < 0)
		return NF_ACCEPT;
	dev = dev_get_by_index_rcu(state->net, ifindex);
	if (usable_port(dev) && steer(state->net, skb, dev))
		return NF_ACCEPT;

	dev = choose(state->net, skb, settings->balance == TC_LOSSLESS_BALANCE_GLOBAL, now);
	if (!dev || !steer(state->net, skb, dev))
		dev = state->out;
	touch_flowlet(priv, flow, dev->ifindex, now, settings->flowlet_gap);
	return NF_ACCEPT;
}

/* Give @sw a balancer, unless it has one. It keeps it until its last port goes. */
int lossless_balance_start(struct lossless_switch *sw)
{
	struct lossless_balancer *balancer;
	int err;

	if (sw->balancer)
		return 0;
	balancer = kvzalloc(sizeof(*balancer), GFP_KERNEL_ACCOUNT);
	if (!balancer)
		return -ENOMEM;

	spin_lock_init(&balancer->lock);
	balancer->hook = (struct nf_hook_ops){
		.hook		= balance_hook,
		.priv		= balancer,
		.pf		= NFPROTO_IPV4,
		.hooknum	= NF_INET_FORWARD,
		.priority	= NF_IP_PRI_LAST,
	};
	err = nf_register_net_hook(sw->net, &balancer->hook);
	if (err) {
		kvfree(balancer);
		return err;
	}
	sw->balancer = balancer;
	return 0;
}

void lossless_balance_stop(struct lossless_switch *sw)
{
	if (!sw->balancer)
		return;
	nf_unregister_net_hook(sw->net, &sw->balancer->hook);
	kvfree_rcu(sw->balancer, rcu);
	sw->balancer = NULL;
}
