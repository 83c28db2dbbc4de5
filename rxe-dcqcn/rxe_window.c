// SPDX-License-Identifier: GPL-2.0
/*
 * What an RC requester has in flight: how much it may, when it asks for an
 * ACK, and how long it waits for one.
 *
 * The wait is the queue pair's timeout, but no less than min_ack_timeout,
 * which allows for a lossless fabric's queues. It begins with a packet that
 * asks for a response, so slow pacing cannot use it up. It begins again with
 * each response, and when our own port has been paused.
 *
 * Once a NAK or a gap shows that the path drops packets instead of queueing
 * them, the floor is lowered for a while.
 *
 * A response only notes the time. The timer finds that out when it fires.
 */
#include "rxe.h"

#define RXE_WINDOW_ACKS		4	/* at least, in one window */
#define RXE_WINDOW_LOSSY_SHIFT	3U	/* lowers the floor, and each timeout undoes one */
#define RXE_WINDOW_LOSSY_FLOORS	4	/* how long it stays lowered */
#define RXE_WINDOW_SPARE	4096	/* requests, for a peer whose window is not like ours */

static u32 window_packets(struct rxe_qp *qp)
{
	return DIV_ROUND_UP((u32)rxe_cc_get(to_rdev(qp->ibqp.device), tx_window), qp->mtu);
}

static bool reaches_window(struct rxe_qp *qp, u32 psn)
{
	return psn_compare(psn, qp->comp.psn + window_packets(qp)) >= 0;
}

static bool awaits_response(struct rxe_qp *qp)
{
	return qp->window.asked && psn_compare(qp->window.asked_psn, qp->comp.psn) > 0;
}

static u64 timeout_floor(struct rxe_qp *qp)
{
	return rxe_cc_get(to_rdev(qp->ibqp.device), min_ack_timeout);
}

u64 rxe_window_full_timeout(struct rxe_qp *qp)
{
	return max(timeout_floor(qp), 4096ULL << qp->attr.timeout);
}

static u64 timeout(struct rxe_qp *qp)
{
	const struct rxe_window *window = &qp->window;
	u64 floor = timeout_floor(qp);

	if (window->started < window->lossy_until)
		floor >>= RXE_WINDOW_LOSSY_SHIFT - window->backoff;
	return max(floor, 4096ULL << qp->attr.timeout);
}

/* A timeout of 0 means to wait for ever. */
static void arm(struct rxe_qp *qp)
{
	struct hrtimer *timer = &qp->window.timer;
	ktime_t deadline = qp->window.started + timeout(qp);

	if (qp->attr.timeout &&
	    (!hrtimer_is_queued(timer) || deadline < hrtimer_get_expires(timer)))
		hrtimer_start(timer, deadline, HRTIMER_MODE_ABS);
}

static enum hrtimer_restart timer_fired(struct hrtimer *timer)
{
	struct rxe_qp *qp = container_of(timer, struct rxe_qp, window.timer);

	WRITE_ONCE(qp->comp.timeout, 1);
	rxe_tx_wake(&qp->send_task);
	return HRTIMER_NORESTART;
}

/* Whether to drop @pkt, because more requests wait for its responder than a window explains. */
bool rxe_window_overrun(struct rxe_pkt_info *pkt)
{
	struct rxe_qp *qp = pkt->qp;	/* NULL for multicast */
	u32 waiting = qp ? skb_queue_len_lockless(&qp->req_pkts) : 0;

	if (likely(waiting < RXE_WINDOW_SPARE) || !(pkt->mask & RXE_REQ_MASK) ||
	    waiting - RXE_WINDOW_SPARE < 2 * window_packets(qp))
		return false;
	rxe_counter_inc(pkt->rxe, RXE_CNT_OVERRUN);
	return true;
}

/* If the window has shrunk and no ACK is on its way, one more packet goes to ask for one. */
bool rxe_window_full(struct rxe_qp *qp)
{
	return reaches_window(qp, qp->req.psn) && awaits_response(qp);
}

/* For a packet that does not end a message. */
bool rxe_window_wants_ack(struct rxe_qp *qp)
{
	u32 interval = min_t(u32, window_packets(qp) / RXE_WINDOW_ACKS, RXE_MAX_PKT_PER_ACK);

	return ++qp->req.noack_pkts >= interval ||
	       (reaches_window(qp, qp->req.psn + 1) && !awaits_response(qp));
}

/* After req.psn has moved past @pkt. */
void rxe_window_sent(struct rxe_qp *qp, const struct rxe_pkt_info *pkt)
{
	struct rxe_window *window = &qp->window;

	if (psn_compare(pkt->psn, window->fresh_psn) < 0)
		rxe_counter_inc(pkt->rxe, RXE_CNT_RETRANSMITTED);
	else
		window->fresh_psn = qp->req.psn;

	/* The count starts again with each packet that asks. */
	if (qp->req.noack_pkts)
		return;

	if (!awaits_response(qp)) {
		window->started = ktime_get_ns();
		arm(qp);
	}
	window->asked = true;
	window->asked_psn = qp->req.psn;
}

/* The requester goes back to comp.psn. */
void rxe_window_rewind(struct rxe_qp *qp)
{
	qp->window.asked = false;
}

/* Even a stale response restarts the wait: the one we need may be right behind it. */
void rxe_window_response(struct rxe_qp *qp)
{
	qp->window.started = ktime_get_ns();
	qp->window.backoff = 0;
}

void rxe_window_loss(struct rxe_qp *qp)
{
	qp->window.lossy_until = qp->window.started + RXE_WINDOW_LOSSY_FLOORS * timeout_floor(qp);
	arm(qp);
}

/* Call when the timer has fired. */
bool rxe_window_timed_out(struct rxe_qp *qp)
{
	struct rxe_window *window = &qp->window;
	u64 now = ktime_get_ns();
	bool expired;

	if (!awaits_response(qp))
		return false;

	if (qp->req.wait_for_rnr_timer || !skb_queue_empty_lockless(&qp->resp_pkts))
		window->started = now;
	else
		window->started = max(window->started, rxe_tx_last_held(qp, now));

	if (rxe_sr_on(qp))
		window->started = max(window->started, rxe_sr_last_progress(qp));

	expired = now >= window->started + timeout(qp);
	if (expired) {
		rxe_counter_inc(to_rdev(qp->ibqp.device), RXE_CNT_ACK_TIMEOUT);
		window->backoff = min(window->backoff + 1, RXE_WINDOW_LOSSY_SHIFT);
		window->started = now;
	}
	arm(qp);
	return expired;
}

void rxe_window_init(struct rxe_qp *qp)
{
	hrtimer_setup(&qp->window.timer, timer_fired, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
}

/* The queue pair has been given its first PSN. */
void rxe_window_start(struct rxe_qp *qp)
{
	qp->window.fresh_psn = qp->req.psn;
	qp->window.asked = false;
	qp->window.lossy_until = 0;
	qp->window.backoff = 0;
}

void rxe_window_stop(struct rxe_qp *qp)
{
	hrtimer_cancel(&qp->window.timer);
}
