/* SPDX-License-Identifier: GPL-2.0 */
/* What the ports of one namespace share. The switch's lock covers all of it. */
#ifndef _LOSSLESS_BUFFER_H
#define _LOSSLESS_BUFFER_H

#include <linux/netlink.h>
#include <linux/skbuff.h>
#include <linux/u64_stats_sync.h>
#include <linux/xarray.h>

#include "settings.h"

struct lossless_balancer;
struct lossless_config;
struct lossless_port;

enum lossless_drop {
	LOSSLESS_KEEP,
	LOSSLESS_DROP_LIMIT,	/* a lossy queue is full */
	LOSSLESS_DROP_POOL,
	LOSSLESS_DROP_HEADROOM,
	LOSSLESS_DROP_WATCHDOG,
	LOSSLESS_DROP_LINK_DOWN,
	LOSSLESS_DROP_CABLE,
	LOSSLESS_DROP_SEGMENT,	/* a GSO packet could not be cut into frames */
};

/* Bytes held in each part of the pool. They fill in this order and drain in reverse. */
struct lossless_share {
	u32 reserved;
	u32 shared;
	u32 headroom;
};

/* One priority of an ingress port. */
struct lossless_group {
	struct lossless_share share;	/* of its lossless frames */
	u32 bytes;			/* lossy frames too */
	u32 peak, headroom_peak;
	u64 headroom_drops;
};

struct lossless_rx_stats {
	struct {
		u64_stats_t packets, bytes, drops;
	} prio[TC_LOSSLESS_PRIOS];
	struct u64_stats_sync syncp;
};

/* What came in through one port. It lasts until the last such frame has left. */
struct lossless_account {
	struct lossless_switch *sw;
	struct lossless_port *port;	/* NULL once the port is gone */
	struct lossless_rx_stats __percpu *rx_stats;	/* lockless */
	unsigned long xoff;		/* priorities to pause; the port reads it locklessly */
	u32 id;
	u32 frames;
	u64 late_frames;
	struct lossless_group group[TC_LOSSLESS_PRIOS];
	struct rcu_head rcu;
};

struct lossless_pool_settings {
	u64 size;		/* or TC_LOSSLESS_AUTO */
	u64 shared_headroom;	/* 0: each port has its own */
};

/* What one port's request does to the whole switch. */
struct lossless_pool_change {
	struct lossless_pool_settings settings;
	struct lossless_layout layout;
	bool clear_peaks;
};

struct lossless_switch {
	spinlock_t lock;	/* after a port's root lock */
	struct lossless_layout layout;
	u64 used, peak;
	u64 shared_used;
	u64 lossy_used;		/* the lossy frames' part of @shared_used */
	u64 headroom_used, headroom_peak;
	struct lossless_pool_settings settings;
	struct net *net;	/* a qdisc can outlive its device's stay there */
	struct xarray accounts;	/* of live ports, by id; changed under RTNL */
	struct lossless_balancer *balancer;	/* under RTNL */
};

/* buffer.c. These take the switch's lock. */
enum lossless_drop lossless_buffer_charge(struct lossless_port *port, unsigned int prio,
					  struct sk_buff *skb);
void lossless_buffer_release(struct lossless_port *port, unsigned int prio, struct sk_buff *skb);

/* buffer.c. The caller holds the switch's lock. */
u32 lossless_buffer_xoff_level(const struct lossless_port *port, unsigned int prio);
void lossless_buffer_try_xon(struct lossless_account *account, unsigned int prio);

/* switch.c. The caller holds the switch's lock. */
void lossless_account_free_if_unused(struct lossless_account *account);

/* switch.c, under RTNL */
extern struct pernet_operations lossless_net_ops;
int lossless_switch_join(struct lossless_port *port, struct netlink_ext_ack *extack);
void lossless_switch_leave(struct lossless_port *port);
int lossless_switch_plan(const struct lossless_port *port, const struct lossless_config *config,
			 const struct lossless_pool_settings *settings,
			 struct lossless_layout *layout, struct netlink_ext_ack *extack);

#endif
