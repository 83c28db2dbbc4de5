// SPDX-License-Identifier: GPL-2.0
/*
 * The receiving half of selective repeat: holds early packets, hands them on in
 * order, and reports what came. A held packet pins neither queue pair nor device.
 */
#include <linux/unaligned.h>
#include <net/inet_ecn.h>
#include <net/sch_lossless.h>

#include "rxe.h"

void rxe_sr_report(struct rxe_qp *qp)
{
	struct sr_message message = { .type = SR_REPORT };
	u32 records[SR_MAX_RECORDS];
	struct rxe_sr *sr = &qp->sr;
	u64 delay = 0;

	scoped_guard(spinlock_bh, &sr->lock) {
		if (sr->state == RXE_SR_OFF || !sr->order.fresh)
			return;
		message.detail = sr_order_report(&sr->order, records);
		delay = ktime_get_ns() - sr->arrived;
		sr->report_due = SR_NEVER;
	}
	message.report.delay = cpu_to_be32(min_t(u64, delay, U32_MAX));
	cpu_to_be32_array(message.report.records, records, message.detail);
	rxe_sr_send_message(qp, &message);

	/* The peer has had our hello, so its own was lost. */
	if (rxe_sr_state(qp) == RXE_SR_UNANSWERED)
		rxe_sr_say_hello(qp, SR_HELLO_ASKS, 0);
}

/* A datagram's header cannot be checked without the key that was cut off. */
bool rxe_sr_is_trimmed(struct rxe_pkt_info *pkt)
{
	return pkt->paylen == RXE_BTH_BYTES && !(pkt->mask & RXE_DETH_MASK) &&
	       pkt->hdr[LOSSLESS_BTH_TRIM_BYTE] & LOSSLESS_BTH_TRIMMED;
}

/* Go-back-N can make nothing of the header, which has overtaken packets that will arrive. */
void rxe_sr_trimmed(struct rxe_pkt_info *pkt)
{
	struct rxe_qp *qp = pkt->qp;
	u32 tag = rxe_sr_tag(pkt);

	rxe_counter_inc(pkt->rxe, RXE_CNT_TRIMMED);
	if (!qp || !(tag & SR_TAG_NUMBERED))
		return;

	scoped_guard(spinlock_bh, &qp->sr.lock) {
		if (qp->sr.state == RXE_SR_OFF)
			return;
		sr_order_note(&qp->sr.order, (tag & SR_RECORD_TAG_MASK) | SR_RECORD_TRIMMED);
	}
	rxe_sr_report(qp);
}

/* What follows reads the PSN and the length from @pkt, so the bytes can stay as they came. */
static bool unwrap(struct rxe_pkt_info *pkt)
{
	if (payload_size(pkt) < SR_TRAILER_BYTES)
		return false;
	pkt->paylen -= SR_TRAILER_BYTES;
	pkt->psn = get_unaligned_be32(pkt->hdr + pkt->paylen - RXE_ICRC_SIZE) & BTH_PSN_MASK;
	return true;
}

static void note_depth(struct rxe_dev *rxe, s64 depth)
{
	atomic64_t *peak = &rxe->stats_counters[RXE_CNT_REORDER_DEPTH];
	s64 old = atomic64_read(peak);

	rxe_counter_inc(rxe, RXE_CNT_REORDER_HELD);
	while (old < depth && !atomic64_try_cmpxchg(peak, &old, depth))
		;
}

/* The packet that is arriving, by @ndev, holds the references that make these safe to take. */
static void hand_on(struct sk_buff *skb, struct net_device *ndev, u64 now)
{
	struct rxe_pkt_info *pkt = SKB_TO_PKT(skb);
	u64 waited = now - skb->tstamp;

	if (waited && pkt->mask & RXE_END_MASK) {
		rxe_counter_inc(pkt->rxe, RXE_CNT_REORDER_DELAYED);
		atomic64_add(waited, &pkt->rxe->stats_counters[RXE_CNT_REORDER_DELAY]);
	}

	skb->dev = ndev;
	rxe_get(pkt->qp);
	WARN_ON_ONCE(!ib_device_try_get(&pkt->rxe->ib_dev));
	if (pkt->mask & RXE_REQ_MASK)
		rxe_resp_queue_pkt(pkt->qp, skb);
	else
		rxe_comp_queue_pkt(pkt->qp, skb);
}

/* Under the lock. Takes @skb, and returns true if a report should go now. */
static bool sort_in(struct rxe_qp *qp, struct sk_buff *skb, u32 record)
{
	struct rxe_dev *rxe = to_rdev(qp->ibqp.device);
	struct net_device *ndev = skb->dev;
	struct rxe_sr *sr = &qp->sr;
	int depth = sr_distance(record, sr->order.expected);
	enum sr_arrival arrival = sr_order_put(&sr->order, record, skb);

	if (arrival == SR_TOO_FAR) {
		rxe_counter_inc(rxe, RXE_CNT_SR_IGNORED);
		kfree_skb(skb);
		return false;
	}

	sr->arrived = ktime_get_ns();
	if (sr->resting) {
		sr->resting = false;
		rxe_sr_wake_senders(qp);
	}
	if (arrival == SR_DUPLICATE) {
		rxe_counter_inc(rxe, RXE_CNT_SR_DUPLICATES);
		consume_skb(skb);
		return true;
	}

	skb_dst_drop(skb);
	skb->tstamp = sr->arrived;
	if (depth)
		note_depth(rxe, depth);
	while ((skb = sr_order_take(&sr->order)))
		hand_on(skb, ndev, sr->arrived);
	return sr_order_must_report(&sr->order);
}

/* Takes @skb, and returns true if a report should go now. */
static bool receive_numbered(struct rxe_qp *qp, struct sk_buff *skb, u32 tag)
{
	u32 record = (tag & SR_RECORD_TAG_MASK) |
		     (INET_ECN_is_ce(rxe_dsfield(skb)) ? SR_RECORD_MARKED : 0);
	struct rxe_dev *rxe = to_rdev(qp->ibqp.device);
	struct rxe_sr *sr = &qp->sr;

	guard(spinlock_bh)(&sr->lock);
	if (sr->state == RXE_SR_OFF || !unwrap(SKB_TO_PKT(skb))) {
		rxe_counter_inc(rxe, RXE_CNT_SR_IGNORED);
		kfree_skb(skb);
		return false;
	}
	if (sort_in(qp, skb, record) || tag & SR_TAG_REPORT)
		return true;

	if (sr->order.fresh && sr->report_due == SR_NEVER) {
		sr->report_due = sr->arrived + RXE_SR_REPORT_TICKS * READ_ONCE(rxe->cc.link.tick);
		rxe_sr_arm(qp, sr->report_due);
	}
	return false;
}

/*
 * Returns true if it has taken @skb, with its references. A queue pair without
 * selective repeat ignores a numbered packet, whose PSN it would take for data.
 */
bool rxe_sr_receive(struct sk_buff *skb)
{
	struct rxe_pkt_info *pkt = SKB_TO_PKT(skb);
	struct rxe_dev *rxe = pkt->rxe;
	struct rxe_qp *qp = pkt->qp;
	u32 tag = rxe_sr_tag(pkt);

	if (!(tag & SR_TAG_NUMBERED)) {
		if (rxe_sr_state(qp) == RXE_SR_ASKING)
			rxe_sr_peer_is_standard(qp);
		return false;
	}

	if (receive_numbered(qp, skb, tag))
		rxe_sr_report(qp);
	rxe_put(qp);
	ib_device_put(&rxe->ib_dev);
	return true;
}

void rxe_sr_drop_held(struct rxe_qp *qp)
{
	for (u32 i = 0; i <= qp->sr.order.mask; i++)
		kfree_skb(qp->sr.order.slots[i]);
}
