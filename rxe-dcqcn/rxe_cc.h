/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The congestion-control hook. An algorithm fills a struct rxe_cc_ops and is
 * listed in rxe_cc_config.c. It sees events of RC and UC queue pairs, and
 * answers with the rate that rxe_tx.c paces them at.
 */
#ifndef RXE_CC_H
#define RXE_CC_H

#include <linux/spinlock.h>
#include <linux/sysfs.h>
#include <net/dsfield.h>

#include "rxe_cc_param.h"

#define RXE_CC_MAX_PARAMS	24	/* in one set */
#define RXE_CC_PRIV_SIZE	96

struct ib_qp;
struct net_device;
struct rxe_dev;
struct rxe_pkt_info;
struct rxe_qp;

enum rxe_cc_algorithm {
	RXE_CC_NONE,
	RXE_CC_DCQCN,
	RXE_CC_ALGORITHMS
};

/* The hook's own parameters follow the algorithms'. */
#define RXE_CC_CORE		RXE_CC_ALGORITHMS
#define RXE_CC_SETS		(RXE_CC_CORE + 1)

/* What defaults follow. */
struct rxe_cc_link {
	u64 rate;	/* bit/s */
	u64 delay;	/* ns, one way */
	u64 tick;	/* ns: the time of a full frame, and at least 1 us */
	bool emulated;	/* by a lossless qdisc */
};

/* A queue pair as its algorithm sees it. */
struct rxe_cc_flow {
	const struct rxe_cc_ops *ops;
	const void *params;
	u64 rate;		/* bit/s on the wire to pace at, or 0 for no pacing */
	bool watch_unmarked;	/* call received() for unmarked packets too */
	u64 priv[RXE_CC_PRIV_SIZE / sizeof(u64)];	/* starts as zeros */
};

/**
 * struct rxe_cc_param_set - a structure of u64s, each a file of cc/
 * @params: the files
 * @count: how many
 * @defaults: fill the whole structure; @given has what was written, or RXE_CC_AUTO
 */
struct rxe_cc_param_set {
	const struct rxe_cc_param *params;
	unsigned int count;
	void (*defaults)(void *values, const void *given, const struct rxe_cc_link *link);
};

/**
 * struct rxe_cc_ops - an algorithm
 * @set: its parameters, which events find at flow->params
 * @sent: a packet of @bytes on the wire goes out. With 0, only time has passed.
 * @received: data came in. Return true to answer with a CNP. Optional.
 * @cnp: a CNP came in. Optional.
 * @alpha: its estimate of congestion, in 1024ths, for display. Optional.
 *
 * Events run under the device's lock, and @now is in ns.
 */
struct rxe_cc_ops {
	struct rxe_cc_param_set set;
	void (*sent)(struct rxe_cc_flow *flow, u32 bytes, u64 now);
	bool (*received)(struct rxe_cc_flow *flow, bool marked, u64 now);
	void (*cnp)(struct rxe_cc_flow *flow, u64 now);
	u32 (*alpha)(const struct rxe_cc_flow *flow, u64 now);
};

struct rxe_cc_config {
	u64 algorithm;
	u64 traffic_class;	/* or RXE_CC_AUTO for each queue pair's own */
	u64 cnp_dscp;
	u64 cnp_802p_prio;
	u64 tx_window;		/* bytes */
	u64 tx_queue_limit;	/* packets */
	u64 min_ack_timeout;	/* ns */
};

struct rxe_cc_dev {
	spinlock_t lock;	/* guards all this, and every flow and lane of the device */
	struct net_device *ndev;
	u64 ndev_rate;		/* bit/s */
	struct rxe_cc_link link;
	u64 given[RXE_CC_SETS][RXE_CC_MAX_PARAMS];
	u64 values[RXE_CC_SETS][RXE_CC_MAX_PARAMS];
};

/* The value in force of a member of struct rxe_cc_config. Needs no lock. */
#define rxe_cc_get(rxe, member) \
	READ_ONCE((rxe)->cc.values[RXE_CC_CORE][RXE_CC_INDEX(struct rxe_cc_config, member)])

static inline u8 rxe_dsfield(const struct sk_buff *skb)
{
	return skb->protocol == htons(ETH_P_IP) ? ipv4_get_dsfield(ip_hdr(skb)) :
						  ipv6_get_dsfield(ipv6_hdr(skb));
}

/* rxe_cc_config.c */
extern const struct rxe_cc_ops *const rxe_cc_algorithms[RXE_CC_ALGORITHMS];
const struct rxe_cc_param_set *rxe_cc_param_set(unsigned int set);
void rxe_cc_init_dev(struct rxe_dev *rxe, struct net_device *ndev);
void rxe_cc_read_speed(struct rxe_dev *rxe, struct net_device *ndev);
void rxe_cc_follow_link(struct rxe_dev *rxe, struct net_device *ndev);
void rxe_cc_give(struct rxe_dev *rxe, unsigned int set, unsigned int index, u64 value);

/* rxe_cc_sysfs.c */
extern const struct attribute_group rxe_cc_group;
void rxe_cc_init_sysfs(void);

/* rxe_cc.c */
bool rxe_cc_controls(struct rxe_qp *qp);
u8 rxe_cc_qp_class(struct rxe_qp *qp, u8 given);
u8 rxe_cc_traffic_class(const struct rxe_pkt_info *pkt, u8 given);
u64 rxe_cc_sent(struct rxe_qp *qp, u32 bytes, u64 now);
bool rxe_cc_receive(struct sk_buff *skb, struct rxe_pkt_info *pkt);
int rxe_cc_fill_qp_entry(struct sk_buff *msg, struct ib_qp *ibqp);

/* rxe_cnp.c */
void rxe_cnp_send(struct rxe_qp *qp);

/* rxe_dcqcn.c */
extern const struct rxe_cc_ops rxe_dcqcn_ops;

#endif
