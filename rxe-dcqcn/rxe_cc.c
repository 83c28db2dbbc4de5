// SPDX-License-Identifier: GPL-2.0
/* Turns packets into events for the device's algorithm, and shows what it makes of them. */
#include <net/inet_ecn.h>
#include <net/netlink.h>
#include <rdma/restrack.h>
#include <uapi/rdma/rdma_netlink.h>

#include "rxe.h"

#define CREATE_TRACE_POINTS
#include "rxe_trace.h"

/* A datagram queue pair has many peers, so one rate would mean nothing. */
bool rxe_cc_controls(struct rxe_qp *qp)
{
	return qp_type(qp) == IB_QPT_RC || qp_type(qp) == IB_QPT_UC;
}

/* Starts @qp afresh if the device's algorithm has changed. */
static struct rxe_cc_flow *flow_of(struct rxe_qp *qp)
{
	struct rxe_dev *rxe = to_rdev(qp->ibqp.device);
	u64 algorithm = rxe_cc_controls(qp) ? rxe_cc_get(rxe, algorithm) : RXE_CC_NONE;

	lockdep_assert_held(&rxe->cc.lock);
	if (unlikely(rxe_cc_algorithms[algorithm]->feedback) && rxe_sr_state(qp) != RXE_SR_ACTIVE)
		algorithm = RXE_CC_DCQCN;
	if (unlikely(qp->cc.ops != rxe_cc_algorithms[algorithm])) {
		qp->cc = (struct rxe_cc_flow) {
			.ops = rxe_cc_algorithms[algorithm],
			.params = rxe->cc.values[algorithm],
		};
	}
	return &qp->cc;
}

static u64 shown_rate(struct rxe_qp *qp)
{
	return qp->cc.rate ?: to_rdev(qp->ibqp.device)->cc.link.rate;
}

static u32 shown_alpha(struct rxe_qp *qp, u64 now)
{
	return qp->cc.ops->alpha ? qp->cc.ops->alpha(&qp->cc, now) : 0;
}

static void trace_rate(struct rxe_qp *qp, bool cnp, u64 now)
{
	if (trace_rxe_cc_rate_enabled())
		trace_rxe_cc_rate(&qp->ibqp, shown_rate(qp), shown_alpha(qp, now), cnp);
}

/* The class of @qp's packets, where their address vector says @given. */
u8 rxe_cc_qp_class(struct rxe_qp *qp, u8 given)
{
	struct rxe_dev *rxe = to_rdev(qp->ibqp.device);
	u64 class = rxe_cc_get(rxe, traffic_class);

	if (class == RXE_CC_AUTO)
		class = given;
	if (!rxe_cc_controls(qp) || rxe_cc_get(rxe, algorithm) == RXE_CC_NONE)
		return class;
	return (class & ~INET_ECN_MASK) | INET_ECN_ECT_0;
}

u8 rxe_cc_traffic_class(const struct rxe_pkt_info *pkt, u8 given)
{
	if (pkt->mask & RXE_CNP_MASK)
		return rxe_cc_get(pkt->rxe, cnp_dscp) << 2 | INET_ECN_ECT_0;
	return rxe_cc_qp_class(pkt->qp, given);
}

/* Returns the rate to pace at, or 0. Needs the device's lock. */
u64 rxe_cc_sent(struct rxe_qp *qp, u32 bytes, u64 now)
{
	struct rxe_cc_flow *flow = flow_of(qp);
	u64 before = flow->rate;

	if (unlikely(!flow->first_sent) && bytes)
		flow->first_sent = now;
	if (flow->ops->sent)
		flow->ops->sent(flow, bytes, now);
	if (flow->rate != before)
		trace_rate(qp, false, now);
	return flow->rate;
}

/* Times how soon the algorithm reacts to congestion that a flow meets from its start. */
static void note_cut(struct rxe_dev *rxe, struct rxe_cc_flow *flow, u64 now)
{
	if (flow->was_cut || !flow->first_sent)
		return;
	flow->was_cut = true;
	rxe_counter_inc(rxe, RXE_CNT_FIRST_CUTS);
	atomic64_add(now - flow->first_sent, &rxe->stats_counters[RXE_CNT_FIRST_CUT_TIME]);
}

/* Returns the window, or 0. */
u32 rxe_cc_feedback(struct rxe_qp *qp, const struct rxe_cc_feedback *packet, u64 now)
{
	struct rxe_dev *rxe = to_rdev(qp->ibqp.device);
	struct rxe_cc_flow *flow;
	u32 before;

	guard(spinlock_bh)(&rxe->cc.lock);
	flow = flow_of(qp);
	before = flow->window;
	if (flow->ops->feedback)
		flow->ops->feedback(flow, packet, now);
	if (flow->window < before)
		note_cut(rxe, flow, now);
	return flow->window;
}

static bool handle_cnp(struct rxe_dev *rxe, struct rxe_qp *qp)
{
	struct rxe_cc_flow *flow;
	u64 now;

	guard(spinlock_bh)(&rxe->cc.lock);
	flow = flow_of(qp);
	if (!flow->ops->cnp)
		return false;

	now = ktime_get_ns();
	flow->ops->cnp(flow, now);
	if (flow->rate)
		note_cut(rxe, flow, now);
	trace_rate(qp, true, now);
	return true;
}

static bool draws_cnp(struct rxe_dev *rxe, struct rxe_qp *qp, bool marked)
{
	struct rxe_cc_flow *flow;

	rxe_cc_follow_link(rxe, rxe->cc.ndev);

	guard(spinlock_bh)(&rxe->cc.lock);
	flow = flow_of(qp);
	return flow->ops->received && flow->ops->received(flow, marked, ktime_get_ns());
}

/* Sees each packet that has passed every check. Returns true for a CNP, which goes no further. */
bool rxe_cc_receive(struct sk_buff *skb, struct rxe_pkt_info *pkt)
{
	struct rxe_dev *rxe = pkt->rxe;
	struct rxe_qp *qp = pkt->qp;	/* NULL for multicast */
	bool marked;

	if (unlikely(pkt->mask & RXE_CNP_MASK)) {
		rxe_counter_inc(rxe, qp && handle_cnp(rxe, qp) ? RXE_CNT_CNP_HANDLED :
								 RXE_CNT_CNP_IGNORED);
		return true;
	}

	marked = INET_ECN_is_ce(rxe_dsfield(skb));
	if (marked)
		rxe_counter_inc(rxe, RXE_CNT_ECN_MARKED);

	/* ACKs are not paced, so a CNP for one would slow the wrong packets. */
	if (qp && (marked || data_race(qp->cc.watch_unmarked)) &&
	    (pkt->mask & (RXE_REQ_MASK | RXE_PAYLOAD_MASK)) && draws_cnp(rxe, qp, marked))
		rxe_cnp_send(qp);
	return false;
}

/* For "rdma resource show qp -dd". */
int rxe_cc_fill_qp_entry(struct sk_buff *msg, struct ib_qp *ibqp)
{
	struct rxe_dev *rxe = to_rdev(ibqp->device);
	struct rxe_qp *qp = to_rqp(ibqp);
	struct nlattr *table;
	u64 rate, now;
	u32 alpha;

	if (!rxe_cc_controls(qp))
		return 0;

	rxe_cc_follow_link(rxe, rxe->cc.ndev);
	spin_lock_bh(&rxe->cc.lock);
	now = ktime_get_ns();
	rxe_cc_sent(qp, 0, now);
	rate = shown_rate(qp);
	alpha = shown_alpha(qp, now);
	spin_unlock_bh(&rxe->cc.lock);

	table = nla_nest_start_noflag(msg, RDMA_NLDEV_ATTR_DRIVER);
	if (!table)
		return -EMSGSIZE;
	if (rdma_nl_put_driver_u64(msg, "rate", rate) ||
	    rdma_nl_put_driver_u32(msg, "alpha", alpha) ||
	    (rxe_sr_state(qp) == RXE_SR_ACTIVE &&
	     /* Only for display. */
	     rdma_nl_put_driver_u32(msg, "window", data_race(qp->sr.window)))) {
		nla_nest_cancel(msg, table);
		return -EMSGSIZE;
	}
	nla_nest_end(msg, table);
	return 0;
}
