// SPDX-License-Identifier: GPL-2.0
/*
 * The life of a queue pair's selective repeat, and how the ends find each other.
 *
 * Each says hello as it becomes ready to receive, so the later one is heard. A
 * standard peer drops the unknown opcode, and is then sent standard packets.
 */
#include <linux/random.h>

#include "rxe.h"

#define RXE_SR_HELLOS	4

static struct rxe_dev *dev_of(struct rxe_qp *qp)
{
	return to_rdev(qp->ibqp.device);
}

static enum hrtimer_restart timer_fired(struct hrtimer *timer)
{
	struct rxe_qp *qp = container_of(timer, struct rxe_qp, sr.timer);

	WRITE_ONCE(qp->sr.timer_fired, true);
	rxe_tx_wake(&qp->send_task);
	return HRTIMER_NORESTART;
}

/* Under the lock. A deadline that moves later is left for the timer to find out. */
void rxe_sr_arm(struct rxe_qp *qp, u64 deadline)
{
	struct hrtimer *timer = &qp->sr.timer;

	if (deadline != SR_NEVER &&
	    (!hrtimer_is_queued(timer) || deadline < hrtimer_get_expires(timer)))
		hrtimer_start(timer, deadline, HRTIMER_MODE_ABS);
}

void rxe_sr_say_hello(struct rxe_qp *qp, u8 flags, u32 echo)
{
	struct sr_message message = {
		.type = SR_HELLO,
		.detail = flags,
		.hello.epoch = cpu_to_be32(READ_ONCE(qp->sr.epoch)),
		.hello.span = cpu_to_be32(READ_ONCE(qp->sr.order.span)),
		.hello.time = cpu_to_be32(ktime_get_ns()),
		.hello.echo = cpu_to_be32(echo),
	};

	rxe_sr_send_message(qp, &message);
}

static void stop_asking(struct rxe_qp *qp, enum rxe_sr_state state)
{
	WRITE_ONCE(qp->sr.state, state);
	rxe_sr_wake_senders(qp);
}

void rxe_sr_peer_is_standard(struct rxe_qp *qp)
{
	guard(spinlock_bh)(&qp->sr.lock);
	if (qp->sr.state == RXE_SR_ASKING)
		stop_asking(qp, RXE_SR_UNANSWERED);
}

static bool hello_is_due(struct rxe_qp *qp, u64 now)
{
	struct rxe_sr *sr = &qp->sr;
	bool due = now >= sr->hello_due;

	if (sr->state != RXE_SR_ASKING)
		return false;
	if (due && sr->hellos++ == RXE_SR_HELLOS) {
		stop_asking(qp, RXE_SR_UNANSWERED);
		return false;
	}
	if (due)
		sr->hello_due = now + rxe_cc_get(dev_of(qp), rto_low);
	rxe_sr_arm(qp, sr->hello_due);
	return due;
}

/* A new epoch means that the peer was reset, and has forgotten what we sent. */
static void meet_peer(struct rxe_qp *qp, u32 epoch, u32 first, u32 span)
{
	struct rxe_sr *sr = &qp->sr;

	if (sr->state == RXE_SR_ACTIVE && sr->peer_epoch == epoch)
		return;

	rxe_sr_drop_sent(qp);
	sr_board_start(&sr->board, first, min(span, sr->order.span));
	sr->peer_epoch = epoch;
	sr->stalled = false;
	sr->resting = false;
	rxe_counter_inc(dev_of(qp), RXE_CNT_SR_CONNECTIONS);
	stop_asking(qp, RXE_SR_ACTIVE);
}

static bool take_hello(struct rxe_qp *qp, u32 first, const struct sr_message *message)
{
	bool answers = message->detail & SR_HELLO_ANSWERS;
	u32 span = be32_to_cpu(message->hello.span);
	u32 rtt = (u32)ktime_get_ns() - be32_to_cpu(message->hello.echo);

	if (span < SR_MIN_SPAN || span > SR_MAX_SPAN)
		return false;

	scoped_guard(spinlock_bh, &qp->sr.lock) {
		if (qp->sr.state == RXE_SR_OFF)
			return false;
		meet_peer(qp, be32_to_cpu(message->hello.epoch), first, span);
		rxe_sr_sample_rtt(qp, answers ? rtt : 0);
	}

	/* The answer asks in turn, so that both ends time a round trip that no queue delays. */
	if (message->detail & SR_HELLO_ASKS)
		rxe_sr_say_hello(qp, SR_HELLO_ANSWERS | (answers ? 0 : SR_HELLO_ASKS),
				 be32_to_cpu(message->hello.time));
	return true;
}

static bool take_message(struct rxe_pkt_info *pkt)
{
	struct sr_message message;

	if (!pkt->qp || !rxe_sr_on(pkt->qp) || !rxe_sr_read_message(pkt, &message))
		return false;
	return message.type == SR_HELLO ? take_hello(pkt->qp, pkt->psn, &message) :
					  rxe_sr_take_report(pkt->qp, pkt->psn, &message);
}

/* A packet with our opcode has passed rxe's checks. */
void rxe_sr_message(struct rxe_pkt_info *pkt)
{
	if (!take_message(pkt))
		rxe_counter_inc(pkt->rxe, RXE_CNT_SR_IGNORED);
}

static void meet_deadlines(struct rxe_qp *qp)
{
	struct rxe_sr *sr = &qp->sr;
	u64 now = ktime_get_ns();
	bool hello, report;

	scoped_guard(spinlock_bh, &sr->lock) {
		if (sr->state == RXE_SR_OFF)
			return;
		hello = hello_is_due(qp, now);
		report = now >= sr->report_due;
		if (!report)
			rxe_sr_arm(qp, sr->report_due);
		if (sr->state == RXE_SR_ACTIVE)
			rxe_sr_check_losses(qp, now);
	}
	if (hello)
		rxe_sr_say_hello(qp, SR_HELLO_ASKS, 0);
	if (report)
		rxe_sr_report(qp);
}

/* The send task's first job. Returns true if there may be more to do. */
bool rxe_sr_work(struct rxe_qp *qp)
{
	if (!READ_ONCE(qp->valid))
		return false;
	if (READ_ONCE(qp->sr.timer_fired)) {
		WRITE_ONCE(qp->sr.timer_fired, false);
		meet_deadlines(qp);
	}
	return rxe_sr_resend(qp);
}

void rxe_sr_init(struct rxe_qp *qp)
{
	spin_lock_init(&qp->sr.lock);
	hrtimer_setup(&qp->sr.timer, timer_fired, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
}

/* Returns false if it has started already, as racing calls to modify a queue pair can cause. */
static bool begin(struct rxe_qp *qp, void **slots, u32 span)
{
	u32 size = roundup_pow_of_two(span);
	struct rxe_sr *sr = &qp->sr;

	guard(spinlock_bh)(&sr->lock);
	if (sr->state != RXE_SR_OFF)
		return false;

	sr->order = (struct sr_order) {
		.slots = slots, .mask = size - 1, .span = span, .expected = qp->resp.psn,
	};
	sr->board.slots = (struct sr_packet **)slots + size;
	sr->board.mask = size - 1;
	sr_board_start(&sr->board, 0, span);
	sr->spray = (struct rxe_spray) { .random = get_random_u32() };
	sr->epoch = get_random_u32();
	sr->hellos = 0;
	sr->hello_due = 0;
	sr->report_due = SR_NEVER;
	sr->rtt = 0;
	sr->min_rtt = 0;
	sr->stalled = false;
	sr->resting = false;
	WRITE_ONCE(sr->state, RXE_SR_ASKING);
	return true;
}

/* How many packets @qp is to keep each way, or 0 if @attr does not start selective repeat. */
u32 rxe_sr_span(struct rxe_qp *qp, const struct ib_qp_attr *attr, int mask)
{
	struct rxe_dev *rxe = dev_of(qp);
	u32 mtu;

	if (!(mask & IB_QP_STATE) || attr->qp_state != IB_QPS_RTR ||
	    qp_type(qp) != IB_QPT_RC || rxe_cc_get(rxe, recovery) != RXE_SELECTIVE)
		return 0;

	rxe_cc_follow_link(rxe, rxe->cc.ndev);
	mtu = mask & IB_QP_PATH_MTU ? ib_mtu_enum_to_int(attr->path_mtu) : qp->mtu;
	return clamp((u32)rxe_cc_get(rxe, reorder_buffer) / mtu, SR_MIN_SPAN, SR_MAX_SPAN);
}

/* The slots of the reordering buffer, then those of the scoreboard. */
void **rxe_sr_alloc(u32 span)
{
	return kvcalloc(roundup_pow_of_two(span), 2 * sizeof(void *), GFP_KERNEL_ACCOUNT);
}

/* @qp has become ready to receive. Takes @slots, which rxe_sr_alloc() gave for @span. */
void rxe_sr_start(struct rxe_qp *qp, void **slots, u32 span)
{
	if (begin(qp, slots, span))
		meet_deadlines(qp);
	else
		kvfree(slots);
}

void rxe_sr_stop(struct rxe_qp *qp)
{
	void **slots = NULL;

	/* A queue pair that failed to be created may have no lock yet. */
	if (!rxe_sr_on(qp))
		return;

	scoped_guard(spinlock_bh, &qp->sr.lock) {
		if (qp->sr.state == RXE_SR_OFF)
			return;
		WRITE_ONCE(qp->sr.state, RXE_SR_OFF);
		rxe_sr_drop_sent(qp);
		rxe_sr_drop_held(qp);
		slots = qp->sr.order.slots;
	}
	hrtimer_cancel(&qp->sr.timer);
	kvfree(slots);
}
