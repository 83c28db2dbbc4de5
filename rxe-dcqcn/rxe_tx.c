// SPDX-License-Identifier: GPL-2.0
/*
 * Decides when a queue pair may build its next packet, as a NIC's arbiter does.
 *
 * Pacing: while congestion control gives a rate, a timer spaces the packets.
 *
 * Backpressure: a device keeps at most tx_queue_limit packets of each DSCP in
 * the host's queue, so a paused priority holds up no other and a rate cut
 * takes effect at once. When such a lane is full, senders take turns.
 *
 * A queued packet belongs to its queue pair's socket, which tells us when it
 * leaves. It pins neither the queue pair nor the module, however long it is
 * paused. ACKs and CNPs never wait and are not counted.
 */
#include <linux/if_vlan.h>
#include <net/dst.h>

#include "rxe.h"

#define RXE_TX_TURN		8
/* Packets in one round of READ responses: far less than the least ACK timeout allows for. */
#define RXE_TX_ROUND		512
/* The Ethernet header, FCS, preamble and gap. */
#define RXE_TX_FRAMING		(ETH_HLEN + ETH_FCS_LEN + 8 + 12)
/* Waiting for this share of the least ACK timeout means that the port is paused. */
#define RXE_TX_HELD_SHARE	64

static struct rxe_dev *dev_of(struct rxe_qp *qp)
{
	return to_rdev(qp->ibqp.device);
}

static u32 lane_limit(struct rxe_dev *rxe)
{
	return rxe_cc_get(rxe, tx_queue_limit);
}

static struct rxe_tx_sender *first_in_line(struct rxe_tx_lane *lane)
{
	return list_first_entry_or_null(&lane->line, struct rxe_tx_sender, node);
}

/* Safe until the queue pair's cleanup, which follows its last reference. */
void rxe_tx_wake(struct rxe_task *task)
{
	struct rxe_qp *qp = task->qp;

	if (rxe_get(qp)) {
		rxe_sched_task(task);
		rxe_put(qp);
	}
}

/* Waits for half the lane, so that one run of a task sends several packets. */
static void wake_first(struct rxe_dev *rxe, struct rxe_tx_lane *lane)
{
	struct rxe_tx_sender *first = first_in_line(lane);

	if (first && first->asleep && lane->queued <= lane_limit(rxe) / 2) {
		first->asleep = false;
		rxe_tx_wake(first->task);
	}
}

static void leave_line(struct rxe_dev *rxe, struct rxe_tx_sender *sender)
{
	struct rxe_tx_lane *lane = sender->lane;

	if (!lane)
		return;

	list_del(&sender->node);
	lane->senders--;
	sender->lane = NULL;
	wake_first(rxe, lane);
}

static bool is_waiting(const struct rxe_tx *tx)
{
	return tx->queued || tx->requester.lane;
}

static bool is_held(struct rxe_qp *qp, u64 now)
{
	return is_waiting(&qp->tx) &&
	       now > qp->tx.moved + rxe_cc_get(dev_of(qp), min_ack_timeout) / RXE_TX_HELD_SHARE;
}

static void note_movement(struct rxe_qp *qp, u64 now)
{
	if (is_held(qp, now))
		qp->tx.held = now;
	qp->tx.moved = now;
}

/* The last time that the port held @qp back for long, as a pause does. */
u64 rxe_tx_last_held(struct rxe_qp *qp, u64 now)
{
	guard(spinlock_bh)(&dev_of(qp)->cc.lock);
	return is_held(qp, now) ? now : qp->tx.held;
}

static void uncharge(struct rxe_qp *qp, u32 packets)
{
	qp->tx.queued -= packets;
	qp->tx.lane->queued -= packets;
	wake_first(dev_of(qp), qp->tx.lane);
}

/* Called by sock_wfree(), once for each packet. */
static void packet_left(struct sock *sk)
{
	struct rxe_qp *qp;

	read_lock_bh(&sk->sk_callback_lock);
	qp = sk->sk_user_data;
	if (qp) {
		spin_lock(&dev_of(qp)->cc.lock);
		/* A fragmented packet leaves more than once. */
		if (qp->tx.queued) {
			note_movement(qp, ktime_get_ns());
			uncharge(qp, 1);
		}
		spin_unlock(&dev_of(qp)->cc.lock);
	}
	read_unlock_bh(&sk->sk_callback_lock);
}

static enum hrtimer_restart pace_timer_fired(struct hrtimer *timer)
{
	rxe_tx_wake(container_of(timer, struct rxe_tx_sender, pace_timer)->task);
	return HRTIMER_NORESTART;
}

static bool pacer_allows(struct rxe_tx *tx, struct rxe_tx_sender *sender)
{
	if (!tx->paced || ktime_get_ns() >= tx->pacer.due)
		return true;

	if (!hrtimer_is_queued(&sender->pace_timer))
		hrtimer_start(&sender->pace_timer, tx->pacer.due, HRTIMER_MODE_ABS);
	return false;
}

/* A reader cannot know that its response waits in line, so a long line must move faster. */
static void use_turn(struct rxe_qp *qp, struct rxe_tx_sender *sender)
{
	if (sender == &qp->tx.responder)
		sender->turn = clamp(RXE_TX_ROUND / sender->lane->senders, 1U, sender->turn);
	sender->turn--;
}

static void join_line(struct rxe_qp *qp, struct rxe_tx_sender *sender, struct rxe_tx_lane *lane)
{
	if (!is_waiting(&qp->tx))
		qp->tx.moved = ktime_get_ns();
	list_add_tail(&sender->node, &lane->line);
	lane->senders++;
	sender->lane = lane;
	sender->turn = RXE_TX_TURN;
}

static struct rxe_tx_lane *lane_of(struct rxe_qp *qp, u8 class)
{
	return &dev_of(qp)->lanes[class >> 2];
}

/* Each datagram has a class of its own, so the last one's is the best guess. */
static struct rxe_tx_lane *next_lane(struct rxe_qp *qp)
{
	if (!rxe_cc_controls(qp) && qp->tx.lane)
		return qp->tx.lane;
	return lane_of(qp, rxe_cc_qp_class(qp, qp->pri_av.grh.traffic_class));
}

static bool lane_allows(struct rxe_qp *qp, struct rxe_tx_sender *sender)
{
	struct rxe_dev *rxe = dev_of(qp);
	struct rxe_tx_lane *lane = next_lane(qp);
	bool room = lane->queued < lane_limit(rxe);

	if (sender->lane != lane)
		leave_line(rxe, sender);
	if (!sender->lane) {
		if (room && list_empty(&lane->line))
			return true;
		join_line(qp, sender, lane);
	} else if (!sender->turn) {
		list_move_tail(&sender->node, &lane->line);
		sender->turn = RXE_TX_TURN;
	}

	if (room && first_in_line(lane) == sender) {
		use_turn(qp, sender);
		return true;
	}

	sender->asleep = true;
	sender->refused = true;
	wake_first(rxe, lane);
	return false;
}

/* If not, the task is run again when it may. Either way it must end with rxe_tx_yield(). */
bool rxe_tx_may_send(struct rxe_tx_sender *sender)
{
	struct rxe_qp *qp = sender->task->qp;
	struct rxe_dev *rxe = dev_of(qp);

	rxe_cc_follow_link(rxe, rxe->cc.ndev);

	guard(spinlock_bh)(&rxe->cc.lock);
	if (pacer_allows(&qp->tx, sender) && lane_allows(qp, sender))
		return true;

	qp->tx.pacer.waited = true;
	return false;
}

/* The task has stopped. Unless the lane is what stopped it, its turn passes on. */
void rxe_tx_yield(struct rxe_tx_sender *sender)
{
	struct rxe_dev *rxe;

	if (!sender->lane)
		return;

	rxe = dev_of(sender->task->qp);
	guard(spinlock_bh)(&rxe->cc.lock);
	if (!sender->refused)
		leave_line(rxe, sender);
	sender->refused = false;
}

/* A queue pair whose DSCP changes takes its queued packets' charge along. */
static void change_lane(struct rxe_qp *qp, struct rxe_tx_lane *lane)
{
	struct rxe_tx *tx = &qp->tx;
	u32 queued = tx->queued;

	if (queued)
		uncharge(qp, queued);
	tx->lane = lane;
	tx->queued = queued;
	lane->queued += queued;
}

static void charge_lane(struct rxe_qp *qp, struct sk_buff *skb, u64 now)
{
	struct rxe_tx_lane *lane = lane_of(qp, rxe_dsfield(skb));

	if (unlikely(qp->tx.lane != lane))
		change_lane(qp, lane);
	if (!qp->tx.queued)
		note_movement(qp, now);
	qp->tx.queued++;
	lane->queued++;
	skb_set_owner_w(skb, qp->sk->sk);
}

/*
 * A packet for a dead neighbour waits seconds for its address, and would hold up
 * the whole lane. Only a queue pair that has met trouble pays for the lookup, so
 * the first packets to a live neighbour still wait their turn and are not lost.
 */
static bool neighbour_is_dead(struct rxe_qp *qp, struct sk_buff *skb)
{
	struct neighbour *neigh;
	bool dead;

	/* A stale value only puts the check off to the next packet. */
	if (qp_type(qp) != IB_QPT_RC || likely(!data_race(qp->tx.held || qp->window.backoff)))
		return false;

	neigh = dst_neigh_lookup_skb(skb_dst(skb), skb);
	if (!neigh)
		return false;
	dead = !(READ_ONCE(neigh->nud_state) & NUD_VALID);
	neigh_release(neigh);
	return dead;
}

/* Call with each packet that is about to go to the IP layer. */
void rxe_tx_charge(struct sk_buff *skb, struct rxe_pkt_info *pkt)
{
	u32 bytes = skb->len + RXE_TX_FRAMING + (is_vlan_dev(skb->dev) ? VLAN_HLEN : 0);
	struct rxe_qp *qp = pkt->qp;
	u64 now, rate;

	if (!(pkt->mask & (RXE_REQ_MASK | RXE_PAYLOAD_MASK)) || neighbour_is_dead(qp, skb))
		return;

	guard(spinlock_bh)(&pkt->rxe->cc.lock);
	now = ktime_get_ns();
	charge_lane(qp, skb, now);

	rate = rxe_cc_sent(qp, bytes, now);
	if (rate && !qp->tx.paced)
		qp->tx.pacer = (struct rxe_pacer) {};
	qp->tx.paced = rate;
	if (rate)
		rxe_pacer_sent(&qp->tx.pacer, bytes, rate, now);
}

void rxe_tx_init_dev(struct rxe_dev *rxe)
{
	for (int i = 0; i < RXE_TX_LANES; i++)
		INIT_LIST_HEAD(&rxe->lanes[i].line);
}

static void init_sender(struct rxe_tx_sender *sender, struct rxe_task *task)
{
	sender->task = task;
	hrtimer_setup(&sender->pace_timer, pace_timer_fired, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
}

/* Once @qp has its socket. */
void rxe_tx_init_qp(struct rxe_qp *qp)
{
	init_sender(&qp->tx.requester, &qp->send_task);
	init_sender(&qp->tx.responder, &qp->recv_task);
	qp->sk->sk->sk_write_space = packet_left;
}

/* While the tasks are stopped. */
void rxe_tx_reset_qp(struct rxe_qp *qp)
{
	struct rxe_dev *rxe = dev_of(qp);

	hrtimer_cancel(&qp->tx.requester.pace_timer);
	hrtimer_cancel(&qp->tx.responder.pace_timer);

	guard(spinlock_bh)(&rxe->cc.lock);
	leave_line(rxe, &qp->tx.requester);
	leave_line(rxe, &qp->tx.responder);
	qp->tx.paced = false;
	qp->cc.ops = NULL;
}

void rxe_tx_cleanup_qp(struct rxe_qp *qp)
{
	struct sock *sk = qp->sk->sk;

	write_lock_bh(&sk->sk_callback_lock);
	sk->sk_user_data = NULL;
	/* Makes sock_wfree() call us no more. */
	sock_set_flag(sk, SOCK_USE_WRITE_QUEUE);
	write_unlock_bh(&sk->sk_callback_lock);

	rxe_tx_reset_qp(qp);

	guard(spinlock_bh)(&dev_of(qp)->cc.lock);
	if (qp->tx.queued)
		uncharge(qp, qp->tx.queued);
}
