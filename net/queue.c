// SPDX-License-Identifier: GPL-2.0
/* The eight egress queues: what may enter them, and every way out. */

#include "confine.h"
#include "lossless.h"
#include "trace.h"

/* A module cannot add drop reasons, so each cause takes the nearest one of its own. */
static const enum skb_drop_reason drop_reasons[] = {
	[LOSSLESS_DROP_LIMIT]		= SKB_DROP_REASON_QDISC_DROP,
	[LOSSLESS_DROP_POOL]		= SKB_DROP_REASON_PROTO_MEM,
	[LOSSLESS_DROP_HEADROOM]	= SKB_DROP_REASON_FULL_RING,
	[LOSSLESS_DROP_WATCHDOG]	= SKB_DROP_REASON_QUEUE_PURGE,
	[LOSSLESS_DROP_LINK_DOWN]	= SKB_DROP_REASON_DEV_READY,
	[LOSSLESS_DROP_CABLE]		= SKB_DROP_REASON_SKB_CSUM,
	[LOSSLESS_DROP_SEGMENT]		= SKB_DROP_REASON_SKB_GSO_SEG,
};

void lossless_discard(const struct lossless_port *port, unsigned int prio, struct sk_buff *skb,
		      enum lossless_drop cause)
{
	trace_lossless_drop(port, prio, skb->len, cause);
	kfree_skb_reason(skb, drop_reasons[cause]);
}

/* Count and free a frame that is not, or no longer, in the queue. */
void lossless_queue_drop(struct lossless_port *port, unsigned int prio, struct sk_buff *skb,
			 enum lossless_drop cause)
{
	port->queue[prio].drops++;
	if (cause == LOSSLESS_DROP_WATCHDOG)
		port->watchdog.prio[prio].drops++;
	qdisc_qstats_drop(port->sch);
	lossless_discard(port, prio, skb, cause);
}

/* A host waits for its own lossless frames to be sent, however long that takes. */
static bool is_held_back(const struct lossless_port *port, unsigned int prio,
			 const struct sk_buff *skb)
{
	return lossless_cb(skb)->charge == LOSSLESS_OWN && lossless_config(port)->pfc & BIT(prio);
}

static enum lossless_drop admit(struct lossless_port *port, unsigned int prio, struct sk_buff *skb)
{
	const struct lossless_prio_settings *p = &lossless_config(port)->force.prio[prio];

	lossless_cb(skb)->len = lossless_frame_len(skb);
	if (unlikely(port->watchdog.dropping & BIT(prio)) && !is_held_back(port, prio, skb))
		return LOSSLESS_DROP_WATCHDOG;
	if (unlikely(port->sch->qstats.backlog + skb->len > LOSSLESS_MAX_BACKLOG) ||
	    !lossless_may_hold(port, skb, LOSSLESS_CONFINED_DATA))
		return LOSSLESS_DROP_LIMIT;
	if (!p->pfc && port->queue[prio].backlog + lossless_cb(skb)->len > p->limit)
		return LOSSLESS_DROP_LIMIT;
	return lossless_buffer_charge(port, prio, skb);
}

/* Admit what is left of a frame that *@prio has no room for, if it can be trimmed. */
static enum lossless_drop admit_trimmed(struct lossless_port *port, unsigned int *prio,
					struct sk_buff *skb, enum lossless_drop cause)
{
	const struct lossless_settings *settings = &lossless_config(port)->force;
	struct lossless_queue *full = &port->queue[*prio];
	int header_prio;

	if (!settings->trim || (cause != LOSSLESS_DROP_LIMIT && cause != LOSSLESS_DROP_POOL))
		return cause;
	header_prio = lossless_trim(settings, skb);
	if (header_prio < 0)
		return cause;
	lossless_link_resize(port, skb);
	if (admit(port, header_prio, skb) != LOSSLESS_KEEP)
		return cause;

	full->trimmed++;
	*prio = header_prio;
	return LOSSLESS_KEEP;
}

int lossless_queue_add(struct lossless_port *port, unsigned int prio, struct sk_buff *skb, u64 now)
{
	enum lossless_drop cause = admit(port, prio, skb);
	struct lossless_cb *cb = lossless_cb(skb);
	struct lossless_queue *queue;

	if (unlikely(cause != LOSSLESS_KEEP))
		cause = admit_trimmed(port, &prio, skb, cause);
	if (unlikely(cause != LOSSLESS_KEEP)) {
		lossless_queue_drop(port, prio, skb, cause);
		return NET_XMIT_DROP;
	}

	lossless_hold(port, skb);
	queue = &port->queue[prio];
	queue->depth = queue->backlog;
	if (lossless_config(port)->force.ecn_at == TC_LOSSLESS_ECN_AT_ENQUEUE)
		lossless_ecn_mark(port, prio, skb);

	if (skb_queue_empty(&queue->frames)) {
		port->backlogged |= BIT(prio);
		queue->waiting_since = now;
	}
	__skb_queue_tail(&queue->frames, skb);
	queue->backlog += cb->len;
	queue->peak = max(queue->peak, queue->backlog);
	qdisc_qstats_backlog_inc(port->sch, skb);
	port->sch->q.qlen++;
	return NET_XMIT_SUCCESS;
}

static void unlink_frame(struct lossless_port *port, unsigned int prio, struct sk_buff *skb)
{
	struct lossless_queue *queue = &port->queue[prio];

	__skb_unlink(skb, &queue->frames);
	if (skb_queue_empty(&queue->frames))
		port->backlogged &= ~BIT(prio);
	queue->backlog -= lossless_cb(skb)->len;
	qdisc_qstats_backlog_dec(port->sch, skb);
	port->sch->q.qlen--;
	lossless_buffer_release(port, prio, skb);
}

/* Take the first frame of a queue that has one, to send it. */
struct sk_buff *lossless_queue_take(struct lossless_port *port, unsigned int prio)
{
	struct lossless_queue *queue = &port->queue[prio];
	struct sk_buff *skb = __skb_peek(&queue->frames);

	unlink_frame(port, prio, skb);
	if (lossless_config(port)->force.ecn_at == TC_LOSSLESS_ECN_AT_DEQUEUE)
		lossless_ecn_mark(port, prio, skb);
	queue->packets++;
	queue->bytes += lossless_cb(skb)->len;
	qdisc_bstats_update(port->sch, skb);
	return skb;
}

void lossless_queue_flush(struct lossless_port *port, unsigned int prio, enum lossless_drop cause)
{
	struct sk_buff *skb, *next;

	skb_queue_walk_safe(&port->queue[prio].frames, skb, next) {
		if (cause == LOSSLESS_DROP_WATCHDOG && is_held_back(port, prio, skb))
			continue;
		unlink_frame(port, prio, skb);
		lossless_let_go(port, skb);
		lossless_queue_drop(port, prio, skb, cause);
	}
}
