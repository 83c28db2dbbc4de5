/* SPDX-License-Identifier: GPL-2.0 */
/* The device's side of the congestion-control hook. An algorithm's is in rxe_cc_ops.h. */
#ifndef RXE_CC_H
#define RXE_CC_H

#include <linux/spinlock.h>
#include <linux/sysfs.h>
#include <net/dsfield.h>

#include "rxe_cc_ops.h"

struct ib_qp;
struct net_device;
struct rxe_dev;
struct rxe_pkt_info;
struct rxe_qp;

#define RXE_CC_ID(word)		RXE_CC_ID_##word,
enum rxe_cc_algorithm { RXE_CC_FOR_EACH(RXE_CC_ID) RXE_CC_ALGORITHMS };

#define RXE_CC_NONE		RXE_CC_ID_none
#define RXE_CC_DCQCN		RXE_CC_ID_dcqcn

/* The hook's own parameters follow the algorithms'. */
#define RXE_CC_CORE		RXE_CC_ALGORITHMS
#define RXE_CC_SETS		(RXE_CC_CORE + 1)

enum rxe_recovery {
	RXE_GO_BACK_N,
	RXE_SELECTIVE,
};

struct rxe_cc_config {
	u64 algorithm;
	u64 traffic_class;	/* or RXE_CC_AUTO for each queue pair's own */
	u64 cnp_dscp;
	u64 cnp_802p_prio;
	u64 tx_window;		/* bytes */
	u64 tx_queue_limit;	/* packets */
	u64 min_ack_timeout;	/* ns */

	u64 recovery;
	u64 spray;
	u64 reorder_window;	/* ns */
	u64 reorder_buffer;	/* bytes */
	u64 bdp;		/* bytes, or 0 to measure it */
	u64 rto_low;		/* ns */
	u64 rto_high;		/* ns */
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
u32 rxe_cc_feedback(struct rxe_qp *qp, const struct rxe_cc_feedback *packet, u64 now);
bool rxe_cc_receive(struct sk_buff *skb, struct rxe_pkt_info *pkt);
int rxe_cc_fill_qp_entry(struct sk_buff *msg, struct ib_qp *ibqp);

/* rxe_cnp.c */
void rxe_cnp_send(struct rxe_qp *qp);

#endif
