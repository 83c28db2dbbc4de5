// SPDX-License-Identifier: GPL-2.0
/*
 * The sending half of selective repeat: keeps each packet that the transport
 * builds, sends copies of it, and acts on the peer's reports.
 */
#include <linux/sizes.h>
#include <linux/unaligned.h>

#include "rxe.h"
#include "rxe_queue.h"

/*
 * What a round trip may take beyond an empty one's: whichever is longer, and
 * twice that when spraying, whose random choices build short queues at each tier.
 */
#define RXE_SR_SLACK_TICKS	8
#define RXE_SR_SLACK_PACKETS	12
#define RXE_SR_SPAN_BDPS	4
#define RXE_SR_REPORTS		4	/* at least, in one window */
#define RXE_SR_REPORT_BYTES	SZ_16K
#define RXE_SR_ACK_SHARE	8	/* of the span, which data leaves to ACKs */
#define RXE_SR_FREEZE_RTOS	4
#define RXE_SR_SILENCE_NS	(10ULL * NSEC_PER_SEC)

static_assert(sizeof(struct sr_packet) <= sizeof_field(struct sk_buff, cb));

static struct rxe_dev *dev_of(struct rxe_qp *qp)
{
	return to_rdev(qp->ibqp.device);
}

static struct sk_buff *skb_of(struct sr_packet *packet)
{
	return container_of((void *)packet, struct sk_buff, cb);
}

static struct rxe_bth *bth_of(struct sr_packet *packet)
{
	return (struct rxe_bth *)(udp_hdr(skb_of(packet)) + 1);
}

static struct sr_timing timing_of(struct rxe_qp *qp)
{
	struct rxe_dev *rxe = dev_of(qp);

	return (struct sr_timing) {
		.reorder_window = rxe_cc_get(rxe, reorder_window) +
				  RXE_SR_REPORT_TICKS * READ_ONCE(rxe->cc.link.tick),
		.rto_low = rxe_cc_get(rxe, rto_low),
		.rto_high = rxe_cc_get(rxe, rto_high),
	};
}

static struct rxe_cc_path path_of(struct rxe_qp *qp)
{
	struct rxe_dev *rxe = dev_of(qp);
	struct rxe_sr *sr = &qp->sr;
	u64 rate = READ_ONCE(rxe->cc.link.rate);
	u64 slack = max(RXE_SR_SLACK_TICKS * READ_ONCE(rxe->cc.link.tick),
			div64_u64(RXE_SR_SLACK_PACKETS * 8ULL * NSEC_PER_SEC * qp->mtu, rate))
		    << rxe_cc_get(rxe, spray);
	u64 bdp = rxe_cc_get(rxe, bdp) ?:
		  mul_u64_u64_div_u64(rate, sr->min_rtt + slack, 8 * NSEC_PER_SEC);

	return (struct rxe_cc_path) {
		.base_rtt = sr->min_rtt + slack,
		.delay = sr->rtt - sr->min_rtt,
		.bdp = min(bdp, (u64)sr->board.span * qp->mtu / RXE_SR_SPAN_BDPS),
		.mtu = qp->mtu,
	};
}

/* Under the lock. With 0, only brings the window up to date. */
void rxe_sr_sample_rtt(struct rxe_qp *qp, u64 rtt)
{
	struct rxe_sr *sr = &qp->sr;

	sr->rtt = rtt ?: sr->rtt;
	sr->min_rtt = min_not_zero(sr->min_rtt, rtt);
	/* A stale window is put right by the next packet's feedback. */
	sr->window = data_race(qp->cc.window) ?: path_of(qp).bdp;
}

static bool window_is_open(const struct rxe_sr *sr)
{
	return sr->board.flying_bytes < sr->window;
}

static bool takes_data(const struct rxe_sr *sr)
{
	if (sr->state != RXE_SR_ACTIVE)
		return sr->state != RXE_SR_ASKING;
	return window_is_open(sr) && !sr_board_first_lost(&sr->board) &&
	       sr_board_room(&sr->board) > sr->board.span / RXE_SR_ACK_SHARE;
}

/* Under the lock. */
void rxe_sr_wake_senders(struct rxe_qp *qp)
{
	struct rxe_sr *sr = &qp->sr;
	bool open = takes_data(sr);

	if (sr_board_first_lost(&sr->board) || (sr->requester_waits && (open || sr->stalled))) {
		sr->requester_waits = false;
		rxe_tx_wake(&qp->send_task);
	}
	if (sr->responder_waits && open) {
		sr->responder_waits = false;
		rxe_tx_wake(&qp->recv_task);
	}
}

/*
 * If not, @task is run again when it may. While we are stalled, requests are
 * taken and dropped, so that the transport runs out of retries as on a dead wire.
 */
bool rxe_sr_may_send(struct rxe_task *task)
{
	struct rxe_sr *sr = &task->qp->sr;
	bool requester = task == &task->qp->send_task;

	guard(spinlock_bh)(&sr->lock);
	if (takes_data(sr) || (requester && sr->stalled))
		return true;
	*(requester ? &sr->requester_waits : &sr->responder_waits) = true;
	return false;
}

static bool asks_for_report(struct rxe_sr *sr, const struct sr_packet *packet)
{
	sr->unasked += packet->bytes;
	if (!packet->attempt &&
	    sr->unasked < min_t(u32, sr->window / RXE_SR_REPORTS, RXE_SR_REPORT_BYTES))
		return false;
	sr->unasked = 0;
	return true;
}

/* Under the lock: the numbered copy of @packet, which has just been put in flight. */
static struct sk_buff *copy_out(struct rxe_qp *qp, struct sr_packet *packet,
				struct rxe_pkt_info *pkt)
{
	const struct rxe_bth *bth = bth_of(packet);
	struct sr_timing timing = timing_of(qp);
	u32 word = be32_to_cpu(bth->apsn);
	struct rxe_sr *sr = &qp->sr;
	struct sk_buff *skb;
	u32 tag;

	rxe_sr_arm(qp, sr_board_deadline(&sr->board, &timing));
	packet->entropy = rxe_spray_next(&sr->spray, packet->sent);
	tag = sr_packet_tag(packet) | (asks_for_report(sr, packet) ? SR_TAG_REPORT : 0);

	skb = rxe_sr_build(qp, pkt, bth->opcode, packet->bytes + SR_TRAILER_BYTES);
	if (!skb)
		return NULL;
	memcpy(pkt->hdr, bth, packet->bytes);
	((struct rxe_bth *)pkt->hdr)->apsn = cpu_to_be32((word & BTH_ACK_MASK) | tag);
	put_unaligned_be32(word & BTH_PSN_MASK, pkt->hdr + packet->bytes);
	return skb;
}

/* Sees each packet that is ready for the wire. Returns true if it has taken @skb. */
bool rxe_sr_send(struct sk_buff *skb, struct rxe_pkt_info *pkt)
{
	struct sr_packet *packet = (struct sr_packet *)skb->cb;
	struct rxe_qp *qp = pkt->qp;
	struct rxe_sr *sr = &qp->sr;
	struct rxe_pkt_info numbered;
	struct sk_buff *copy;
	u16 entropy;

	if (pkt->mask & RXE_CNP_MASK || rxe_sr_tag(pkt) & SR_TAG_NUMBERED)
		return false;

	scoped_guard(spinlock_bh, &sr->lock) {
		if (sr->state != RXE_SR_ACTIVE)
			return false;
		if (sr->stalled && pkt->mask & RXE_REQ_MASK) {
			rxe_put_skb(skb);
			return true;
		}
		/* An ACK cannot wait. */
		if (!sr_board_room(&sr->board))
			return false;

		skb_dst_drop(skb);
		dev_put(skb->dev);
		skb->dev = NULL;
		sr_board_add(&sr->board, packet, pkt->paylen - RXE_ICRC_SIZE, ktime_get_ns());
		copy = copy_out(qp, packet, &numbered);
		entropy = packet->entropy;
	}
	rxe_sr_transmit(copy, &numbered, entropy);
	return true;
}

/* For the send task. */
static bool has_requests(struct rxe_qp *qp)
{
	return !queue_empty(qp->sq.queue, QUEUE_TYPE_FROM_CLIENT);
}

/* A failed queue pair still owes its last NAK, but its requests have been flushed. */
static struct sr_packet *next_resend(struct rxe_qp *qp)
{
	struct rxe_sr *sr = &qp->sr;
	struct sr_packet *packet;

	if (sr->state != RXE_SR_ACTIVE || !(window_is_open(sr) || sr->probe))
		return NULL;
	if (sr->resting && !has_requests(qp))
		return NULL;
	packet = sr_board_first_lost(&sr->board);
	/* At worst one more goes, as it might have an instant earlier. */
	if (packet && data_race(qp_state(qp)) == IB_QPS_ERR &&
	    rxe_opcode[bth_of(packet)->opcode].mask & RXE_REQ_MASK)
		return NULL;
	return packet;
}

/* Returns true if a packet went. */
bool rxe_sr_resend(struct rxe_qp *qp)
{
	struct rxe_sr *sr = &qp->sr;
	struct sr_packet *packet;
	struct rxe_pkt_info pkt;
	struct sk_buff *copy;
	u16 entropy;

	scoped_guard(spinlock_bh, &sr->lock) {
		packet = next_resend(qp);
		if (!packet || !rxe_tx_may_send(&qp->tx.requester))
			return false;

		sr->probe = false;
		sr_board_resend(&sr->board, packet, ktime_get_ns());
		copy = copy_out(qp, packet, &pkt);
		entropy = packet->entropy;
		if (sr->responder_waits)
			rxe_sr_wake_senders(qp);
	}
	rxe_counter_inc(dev_of(qp), RXE_CNT_RETRANSMITTED);
	rxe_sr_transmit(copy, &pkt, entropy);
	return true;
}

static void tell_algorithm(struct rxe_qp *qp, const struct rxe_cc_path *path,
			   const struct sr_packet *packet, enum rxe_cc_fate fate, u64 now)
{
	struct rxe_cc_feedback feedback = {
		.path = path,
		.fate = fate,
		.bytes = packet->bytes,
		.sent = packet->sent,
	};

	qp->sr.window = rxe_cc_feedback(qp, &feedback, now) ?: path->bdp;
}

static void find_overtaken(struct rxe_qp *qp, const struct rxe_cc_path *path, u64 now)
{
	struct sr_timing timing = timing_of(qp);
	struct rxe_sr *sr = &qp->sr;
	struct sr_packet *packet;

	while ((packet = sr_board_overtaken(&sr->board, &timing, now))) {
		rxe_spray_freeze(&sr->spray, now + RXE_SR_FREEZE_RTOS * timing.rto_high);
		tell_algorithm(qp, path, packet, RXE_CC_LOST, now);
	}
	rxe_sr_arm(qp, sr_board_deadline(&sr->board, &timing));
	rxe_sr_wake_senders(qp);
}

/*
 * The transport's retries end a request, but nothing ends a response to a dead
 * peer. So resends stop after a long silence. The packets are kept, since all
 * later ones would wait for them: a peer that is alive retries, and gets them.
 */
static bool should_rest(struct rxe_qp *qp, u64 held, u64 now)
{
	return now > max3(qp->sr.board.progress, qp->sr.arrived, held) + RXE_SR_SILENCE_NS &&
	       !has_requests(qp);
}

/* Under the lock, when the timer has fired. */
void rxe_sr_check_losses(struct rxe_qp *qp, u64 now)
{
	struct rxe_cc_path path = path_of(qp);
	struct sr_timing timing = timing_of(qp);
	u64 held = rxe_tx_last_held(qp, now);
	struct rxe_sr *sr = &qp->sr;
	struct sr_packet *packet;

	/* Time in our own paused port does not count. */
	sr->board.timer_start = max(sr->board.timer_start, held);
	packet = sr_board_timed_out(&sr->board, &timing, now);
	if (packet) {
		rxe_counter_inc(dev_of(qp), RXE_CNT_SR_TIMEOUTS);
		rxe_spray_forget(&sr->spray);
		tell_algorithm(qp, &path, packet, RXE_CC_LOST, now);
		sr->probe = true;
		sr->resting = should_rest(qp, held, now);
		sr->stalled = !sr->resting && qp->attr.timeout &&
			      now > max(sr->board.progress, held) + rxe_window_full_timeout(qp);
		if (sr->resting)
			return;
	}
	find_overtaken(qp, &path, now);
}

static void take_record(struct rxe_qp *qp, const struct rxe_cc_path *path, u32 record, u64 now)
{
	struct sr_packet *packet = sr_board_find(&qp->sr.board, record);
	bool marked = record & SR_RECORD_MARKED;
	struct rxe_sr *sr = &qp->sr;

	if (!packet)
		return;

	if (record & SR_RECORD_TRIMMED) {
		if (packet->lost || !sr_packet_matches(packet, record))
			return;
		sr_board_trimmed(&sr->board, packet);
		tell_algorithm(qp, path, packet, RXE_CC_TRIMMED, now);
		return;
	}

	if (!marked && sr_packet_matches(packet, record))
		rxe_spray_worked(&sr->spray, packet->entropy);
	sr_board_delivered(&sr->board, packet, record, now);
	tell_algorithm(qp, path, packet, marked ? RXE_CC_MARKED : RXE_CC_DELIVERED, now);
	consume_skb(skb_of(packet));
}

static void time_report(struct rxe_qp *qp, u32 last_record, u32 delay, u64 now)
{
	struct sr_packet *packet = sr_board_find(&qp->sr.board, last_record);

	if (packet && !(last_record & SR_RECORD_TRIMMED) &&
	    sr_packet_matches(packet, last_record) && now > packet->sent + delay)
		rxe_sr_sample_rtt(qp, now - packet->sent - delay);
}

/* Returns false if the report cannot be about what we sent. */
bool rxe_sr_take_report(struct rxe_qp *qp, u32 expected, const struct sr_message *message)
{
	const __be32 *records = message->report.records;
	struct rxe_sr *sr = &qp->sr;
	struct rxe_cc_path path;
	struct sr_packet *packet;
	u64 now;

	guard(spinlock_bh)(&sr->lock);
	if (sr->state != RXE_SR_ACTIVE || !message->detail ||
	    sr_distance(expected, sr->board.next) > 0)
		return false;

	now = ktime_get_ns();
	time_report(qp, be32_to_cpu(records[message->detail - 1]),
		    be32_to_cpu(message->report.delay), now);
	path = path_of(qp);
	for (int i = 0; i < message->detail; i++)
		take_record(qp, &path, be32_to_cpu(records[i]), now);
	while ((packet = sr_board_take_before(&sr->board, expected, now))) {
		tell_algorithm(qp, &path, packet, RXE_CC_DELIVERED, now);
		consume_skb(skb_of(packet));
	}

	if (!sr->board.timeouts)
		sr->stalled = false;
	sr->resting = false;
	find_overtaken(qp, &path, now);
	return true;
}

void rxe_sr_drop_sent(struct rxe_qp *qp)
{
	struct sr_board *board = &qp->sr.board;
	struct sr_packet *packet;

	while ((packet = sr_board_take_before(board, board->next, 0)))
		kfree_skb(skb_of(packet));
}

/* While packets get through, the transport need not time out. */
u64 rxe_sr_last_progress(struct rxe_qp *qp)
{
	guard(spinlock_bh)(&qp->sr.lock);
	return qp->sr.state == RXE_SR_ACTIVE ? qp->sr.board.progress : 0;
}
