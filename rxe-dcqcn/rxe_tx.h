/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RXE_TX_H
#define RXE_TX_H

#include <linux/hrtimer.h>
#include <linux/list.h>

#include "rxe_pacer.h"

#define RXE_TX_LANES	64	/* one for each DSCP */

struct rxe_dev;
struct rxe_pkt_info;
struct rxe_qp;
struct rxe_task;
struct sk_buff;

struct rxe_tx_lane {
	struct list_head line;	/* of senders; the first has the turn */
	u32 senders;		/* in line */
	u32 queued;		/* packets in the host's queue */
};

/* One of a queue pair's two tasks: one sends requests, the other READ responses. */
struct rxe_tx_sender {
	struct rxe_task *task;
	struct list_head node;
	struct rxe_tx_lane *lane;	/* whose line it is in, or NULL */
	struct hrtimer pace_timer;
	u32 turn;			/* packets left in its turn */
	bool asleep;			/* in line, and not woken since */
	bool refused;			/* by the lane, in this run of the task */
};

struct rxe_tx {
	struct rxe_tx_sender requester;
	struct rxe_tx_sender responder;
	struct rxe_pacer pacer;
	bool paced;
	struct rxe_tx_lane *lane;	/* that the queued packets count in */
	u32 queued;
	u64 moved;			/* when the wait of its oldest packet began */
	u64 held;			/* when its last long wait ended */
};

void rxe_tx_init_dev(struct rxe_dev *rxe);
void rxe_tx_init_qp(struct rxe_qp *qp);
void rxe_tx_reset_qp(struct rxe_qp *qp);
void rxe_tx_cleanup_qp(struct rxe_qp *qp);

bool rxe_tx_may_send(struct rxe_tx_sender *sender);
void rxe_tx_charge(struct sk_buff *skb, struct rxe_pkt_info *pkt);
void rxe_tx_yield(struct rxe_tx_sender *sender);
u64 rxe_tx_last_held(struct rxe_qp *qp, u64 now);
void rxe_tx_wake(struct rxe_task *task);

#endif
