/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One port of a lossless switch. main.c describes the whole.
 *
 * Locking: the qdisc's root lock covers a port, and the switch's lock, taken
 * after it, covers what ports share (buffer.h). No code holds two root locks:
 * to make another port act, flag it and wake it.
 */
#ifndef _LOSSLESS_H
#define _LOSSLESS_H

#include <linux/if_vlan.h>
#include <linux/netfilter.h>
#include <linux/prandom.h>
#include <net/pkt_sched.h>
#include <net/sch_lossless.h>

#include "arith.h"
#include "buffer.h"
#include "settings.h"

#define LOSSLESS_NEVER		U64_MAX
#define LOSSLESS_ALL_PRIOS	GENMASK(TC_LOSSLESS_PRIOS - 1, 0)
/* Everything that one port holds, its cable included. */
#define LOSSLESS_MAX_BACKLOG	TC_LOSSLESS_MAX_SIZE
/* After a late timer, a link makes up for this much lost time at once. */
#define LOSSLESS_CATCH_UP_NS	(2 * NSEC_PER_MSEC)

/* Never changed once published. Replaced under RTNL, the root lock and the switch's lock. */
struct lossless_config {
	u64 byte_time;		/* see lossless_byte_time() */
	u64 rx_byte_time;
	u64 frame_time;		/* ns, of the largest frame */
	unsigned long pfc;	/* masks of priorities */
	unsigned long strict;
	u32 mtu;
	struct lossless_settings force;
	struct lossless_settings given;
	struct lossless_demand demand;
	struct rcu_head rcu;
};

/* One priority's egress queue. Times are ns of CLOCK_MONOTONIC throughout. */
struct lossless_queue {
	struct sk_buff_head frames;
	u32 backlog;		/* bytes */
	u32 depth;		/* the backlog that the latest frame found */
	u32 peak;
	u64 service;		/* weighted bytes sent: see ets.c */
	u64 waiting_since;	/* since when it has had frames */
	struct lossless_share lossy;	/* of the pool, under the switch's lock */
	u64 packets, bytes, drops, trimmed, ecn_marked;
};

/* One priority's PFC state, in both directions. */
struct lossless_pause {
	u64 since, until;	/* the peer's pause of our queue */
	u64 last_xoff;
	u64 pausing_since;	/* our pause of the peer */
	u64 paused_ns, pausing_ns;	/* of pauses that have ended */
	u64 rx, tx;
};

struct lossless_pfc {
	unsigned long paused;	/* by the peer; lossless_pfc_expire() keeps it current */
	unsigned long pausing;	/* what our last frame told the peer */
	u64 refresh_at;
	u64 ignored;
	struct lossless_pause prio[TC_LOSSLESS_PRIOS];
};

struct lossless_watchdog {
	unsigned long dropping;	/* priorities that drop what is forwarded to them */
	unsigned long forcing;	/* priorities that ignore pauses */
	unsigned long tripped;	/* priorities with any action in force */
	bool disabled;
	struct {
		u64 tripped_at;
		u64 events, restores, drops;
	} prio[TC_LOSSLESS_PRIOS];
};

struct lossless_link {
	struct lossless_clock free_at;	/* when the serialiser can start a frame */
	struct sk_buff_head cable;
	u64 owed_ns;			/* lost to a late CPU, and still to be made up */
	u64 late_ns, corrected, uncorrected;
};

/* Where the last frame was handed to the device: see handoff.c. */
struct lossless_handoff {
	int cpu;
	unsigned int fence;
	bool fenced;
};

/* The receive side of a slow host. */
struct lossless_nic {
	bool active;		/* frames must pass through @frames */
	bool muted;		/* storm prevention has stopped its pauses */
	struct sk_buff_head frames;
	u32 backlog[TC_LOSSLESS_PRIOS];
	struct lossless_clock free_at;
	u64 stalled_since;
	struct hrtimer timer;
	u64 storms_prevented;
};

struct lossless_port {
	struct lossless_link_info info;	/* first: other modules read it */
	struct Qdisc *sch;
	struct lossless_config __rcu *config;
	struct lossless_account *account;
	struct tcf_proto __rcu *filters;
	unsigned long backlogged;	/* priorities with frames queued */
	bool confined;			/* see confine.h */
	u32 held;			/* bytes of memory, if it is confined */
	u64 service;			/* of the last weighted queue served */
	struct rnd_state random;
	struct lossless_handoff handoff;
	struct lossless_link link;
	struct qdisc_watchdog timer;
	struct lossless_pfc pfc;
	struct lossless_watchdog watchdog;
	struct lossless_queue queue[TC_LOSSLESS_PRIOS];
	struct lossless_nic nic;
	struct timer_list restart;
	struct sk_buff_head events;	/* notifications that @notifier has yet to send */
	struct work_struct notifier;
	struct tcf_block *block;
	struct nf_hook_ops hook;
	bool provisional;		/* under RTNL: the core may yet refuse this new port */
	struct lossless_pool_change proposed;	/* held back meanwhile */
};

enum lossless_charge {
	LOSSLESS_OWN,		/* sent by this host: its socket pays, not the pool */
	LOSSLESS_TO_INGRESS,	/* lossless: its ingress port can push back */
	LOSSLESS_TO_EGRESS,	/* lossy */
};

struct lossless_cb {
	union {
		struct lossless_account *from;	/* while queued; may be NULL */
		u64 arrival;			/* on the cable */
	};
	u32 len;
	union {
		u8 from_prio;	/* while queued */
		u8 prio;	/* on the cable */
	};
	u8 charge;	/* enum lossless_charge */
	u16 cost;	/* to a confined port */
};

extern struct Qdisc_ops lossless_qdisc_ops;
extern const struct Qdisc_class_ops lossless_class_ops;

static inline struct lossless_cb *lossless_cb(const struct sk_buff *skb)
{
	qdisc_cb_private_validate(skb, sizeof(struct lossless_cb));
	return (struct lossless_cb *)qdisc_skb_cb(skb)->data;
}

/* The bytes of a frame from its MAC header on, with a tag that the device will add. */
static inline u32 lossless_frame_len(const struct sk_buff *skb)
{
	return skb->len - skb_mac_offset(skb) + (skb_vlan_tag_present(skb) ? VLAN_HLEN : 0);
}

static inline struct net_device *lossless_dev(const struct lossless_port *port)
{
	return qdisc_dev(port->sch);
}

static inline bool lossless_has_size_table(const struct lossless_port *port)
{
	return rcu_access_pointer(port->sch->stab);
}

/* Under RCU, RTNL, or any lock that stops bottom halves. */
static inline const struct lossless_config *lossless_config(const struct lossless_port *port)
{
	return rcu_dereference_check(port->config,
				     rcu_read_lock_bh_held() || lockdep_rtnl_is_held());
}

/* The port that is @dev's root qdisc, or NULL. Under RCU or RTNL. */
static inline struct lossless_port *lossless_port_of(const struct net_device *dev)
{
	struct Qdisc *sch = rcu_dereference_rtnl(dev->qdisc);

	return sch && sch->ops == &lossless_qdisc_ops ? qdisc_priv(sch) : NULL;
}

static inline bool lossless_link_up(const struct net_device *dev)
{
	return netif_running(dev) && netif_carrier_ok(dev);
}

static inline bool lossless_chance(struct lossless_port *port, u32 probability)
{
	return probability &&
	       reciprocal_scale(prandom_u32_state(&port->random), TC_LOSSLESS_ONE) < probability;
}

#define lossless_for_each_prio(prio, mask)					\
	for (unsigned long __left = (mask);					\
	     __left && ((prio) = __ffs(__left), true); __left &= __left - 1)

/* balance.c, under RTNL */
int lossless_balance_start(struct lossless_switch *sw);
void lossless_balance_stop(struct lossless_switch *sw);

/* class.c */
int lossless_classify(struct lossless_port *port, struct sk_buff *skb, int *verdict);

/* config.c */
struct lossless_request {
	struct lossless_config *config;	/* with @given filled in */
	struct lossless_pool_settings pool;
	bool reseed, clear_peaks, clear_watchdog;
};

int lossless_configure(struct lossless_port *port, const struct lossless_request *request,
		       struct netlink_ext_ack *extack);
void lossless_confirm(struct lossless_port *port);
extern struct notifier_block lossless_netdev_notifier;

/* ecn.c */
void lossless_ecn_mark(struct lossless_port *port, unsigned int prio, struct sk_buff *skb);

/* ets.c */
unsigned int lossless_ets_pick(struct lossless_port *port, unsigned long ready);
void lossless_ets_served(struct lossless_port *port, unsigned int prio, u32 len);

/* handoff.c */
bool lossless_handoff_ready(struct lossless_port *port);

/* headers.c */
int lossless_ip_offset(const struct sk_buff *skb, __be16 *proto);
int lossless_dsfield(const struct sk_buff *skb);
int lossless_header_prio(const struct lossless_settings *settings, const struct sk_buff *skb);

/* ingress.c */
int lossless_ingress_attach(struct lossless_port *port, struct netlink_ext_ack *extack);
void lossless_ingress_detach(struct lossless_port *port);
void lossless_ingress_identify(const struct lossless_port *port, struct sk_buff *skb);
void lossless_ingress_drop(struct lossless_port *port, unsigned int prio, struct sk_buff *skb,
			   enum lossless_drop cause);

/* link.c */
void lossless_link_run(struct lossless_port *port, u64 now);
void lossless_link_send(struct lossless_port *port, unsigned int prio, struct sk_buff *skb,
			u32 len);
void lossless_link_resize(const struct lossless_port *port, struct sk_buff *skb);
struct sk_buff *lossless_link_deliver(struct lossless_port *port, u64 now);
u64 lossless_link_deadline(const struct lossless_port *port, u64 now);
void lossless_link_cut(struct lossless_port *port);
const struct lossless_port *lossless_peer(const struct lossless_port *port);

/* main.c */
void lossless_wake(const struct lossless_port *port);

/* netlink.c */
int lossless_change(struct Qdisc *sch, struct nlattr *opt, struct netlink_ext_ack *extack);
int lossless_dump(struct Qdisc *sch, struct sk_buff *skb);
int lossless_dump_prio(const struct lossless_port *port, unsigned int prio, struct sk_buff *skb);
void lossless_notify_init(struct lossless_port *port);
void lossless_notify(struct lossless_port *port, enum tc_lossless_event event, unsigned int prio);

/* nic.c */
void lossless_nic_init(struct lossless_port *port);
void lossless_nic_destroy(struct lossless_port *port);
void lossless_nic_reconfigure(struct lossless_port *port, u64 now);
void lossless_nic_receive(struct lossless_port *port, unsigned int prio, struct sk_buff *skb);

/* pfc.c */
extern const u8 lossless_pfc_address[ETH_ALEN];
void lossless_pfc_receive(struct lossless_port *port, struct sk_buff *skb);
void lossless_pfc_expire(struct lossless_port *port, u64 now);
void lossless_pfc_lift(struct lossless_port *port, unsigned long prios, u64 now);
u64 lossless_pfc_first_expiry(const struct lossless_port *port, unsigned long prios);
u64 lossless_pfc_announce(struct lossless_port *port, u64 now);
void lossless_pfc_release_peer(struct lossless_port *port);
bool lossless_pfc_overrun_is_lateness(const struct lossless_port *port, unsigned int prio,
				      const struct sk_buff *skb);

/* queue.c */
int lossless_queue_add(struct lossless_port *port, unsigned int prio, struct sk_buff *skb, u64 now);
struct sk_buff *lossless_queue_take(struct lossless_port *port, unsigned int prio);
void lossless_queue_drop(struct lossless_port *port, unsigned int prio, struct sk_buff *skb,
			 enum lossless_drop cause);
void lossless_queue_flush(struct lossless_port *port, unsigned int prio, enum lossless_drop cause);
void lossless_discard(const struct lossless_port *port, unsigned int prio, struct sk_buff *skb,
		      enum lossless_drop cause);

/* stats.c */
int lossless_dump_stats(struct Qdisc *sch, struct gnet_dump *d);
void lossless_clear_peaks(struct lossless_port *port);

/* trim.c */
int lossless_trim(const struct lossless_settings *settings, struct sk_buff *skb);

/* watchdog.c */
u64 lossless_watchdog_run(struct lossless_port *port, u64 now);
void lossless_watchdog_clear(struct lossless_port *port, u64 now);

#endif
