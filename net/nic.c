// SPDX-License-Identifier: GPL-2.0
/*
 * A host that takes frames from its NIC more slowly than the link brings them.
 * They wait in a receive queue that is charged like a switch's buffer, so the
 * NIC pauses its peer. Storm prevention stops those pauses once the host has
 * taken nothing for too long.
 */

#include <net/dst.h>

#include "confine.h"
#include "lossless.h"

/* Frames passed up from one run of the timer. */
#define NIC_BUDGET	64

static bool is_stopped(const struct lossless_config *config)
{
	return !config->force.rx_rate;
}

static u64 storm_deadline(const struct lossless_port *port)
{
	u64 storm_time = lossless_config(port)->force.storm_time;

	return storm_time && !port->nic.muted ? port->nic.stalled_since + storm_time :
						LOSSLESS_NEVER;
}

static void rearm(struct lossless_port *port)
{
	struct lossless_nic *nic = &port->nic;
	u64 next;

	if (skb_queue_empty(&nic->frames))
		return;
	next = storm_deadline(port);
	if (!is_stopped(lossless_config(port)))
		next = min(next, nic->free_at.ns);
	if (next != LOSSLESS_NEVER)
		hrtimer_start(&nic->timer, ns_to_ktime(lossless_earliest(port, next)),
			      HRTIMER_MODE_ABS_SOFT);
}

static void set_muted(struct lossless_port *port, bool muted)
{
	if (port->nic.muted == muted)
		return;
	WRITE_ONCE(port->nic.muted, muted);
	port->nic.storms_prevented += muted;
	lossless_wake(port);
}

static struct sk_buff *take(struct lossless_port *port)
{
	struct sk_buff *skb = __skb_dequeue(&port->nic.frames);
	const struct lossless_cb *cb;

	if (!skb)
		return NULL;
	cb = lossless_cb(skb);
	port->nic.backlog[cb->from_prio] -= cb->len;
	lossless_buffer_release(port, cb->from_prio, skb);
	lossless_let_go(port, skb);
	return skb;
}

static struct sk_buff *take_due(struct lossless_port *port, u64 now)
{
	const struct lossless_config *config = lossless_config(port);
	struct lossless_nic *nic = &port->nic;
	struct sk_buff *skb;

	if (is_stopped(config) || nic->free_at.ns > now)
		return NULL;
	skb = take(port);
	if (!skb)
		return NULL;

	lossless_clock_idle_until(&nic->free_at, now - min_t(u64, now, LOSSLESS_CATCH_UP_NS));
	lossless_clock_add_frame(&nic->free_at, lossless_cb(skb)->len, config->rx_byte_time);
	nic->stalled_since = now;
	set_muted(port, false);
	return skb;
}

static void pass_up(struct lossless_port *port, struct sk_buff *skb)
{
	if (!netif_running(skb->dev)) {
		lossless_ingress_drop(port, lossless_cb(skb)->from_prio, skb,
				      LOSSLESS_DROP_LINK_DOWN);
		return;
	}
	/* Taps, filters and hooks have seen it already. */
	skb->tc_skip_classify = 1;
	netif_receive_skb(skb);
}

static enum hrtimer_restart drain(struct hrtimer *timer)
{
	struct lossless_port *port = container_of(timer, struct lossless_port, nic.timer);
	spinlock_t *root_lock = qdisc_lock(port->sch);
	struct lossless_nic *nic = &port->nic;
	unsigned int budget = NIC_BUDGET;
	u64 now = ktime_get_ns();
	struct sk_buff *skb;

	spin_lock(root_lock);
	while (budget-- && (skb = take_due(port, now))) {
		spin_unlock(root_lock);
		pass_up(port, skb);
		spin_lock(root_lock);
	}

	/* Only now can new frames bypass the queue without overtaking these. */
	if (skb_queue_empty(&nic->frames))
		WRITE_ONCE(nic->active, lossless_config(port)->force.rx_rate != LOSSLESS_UNLIMITED);
	else if (storm_deadline(port) <= now)
		set_muted(port, true);
	rearm(port);
	spin_unlock(root_lock);
	return HRTIMER_NORESTART;
}

static enum lossless_drop admit(struct lossless_port *port, unsigned int prio, struct sk_buff *skb)
{
	const struct lossless_prio_settings *p = &lossless_config(port)->force.prio[prio];
	struct lossless_cb *cb = lossless_cb(skb);

	if (!lossless_may_hold(port, skb, LOSSLESS_CONFINED_DATA))
		return LOSSLESS_DROP_LIMIT;

	*cb = (struct lossless_cb){
		.from		= port->account,
		.from_prio	= prio,
		.len		= lossless_frame_len(skb),
		.charge		= p->pfc ? LOSSLESS_TO_INGRESS : LOSSLESS_OWN,
	};
	/* Lossy frames must not use the share of the egress queue of the same priority. */
	if (!p->pfc && port->nic.backlog[prio] + cb->len > min(p->limit, LOSSLESS_MAX_BACKLOG))
		return LOSSLESS_DROP_LIMIT;
	return lossless_buffer_charge(port, prio, skb);
}

static void hold(struct lossless_port *port, unsigned int prio, struct sk_buff *skb)
{
	struct lossless_nic *nic = &port->nic;

	lossless_hold(port, skb);
	nic->backlog[prio] += lossless_cb(skb)->len;
	__skb_queue_tail(&nic->frames, skb);
	if (skb_queue_len(&nic->frames) == 1) {
		nic->stalled_since = ktime_get_ns();
		lossless_clock_idle_until(&nic->free_at, nic->stalled_since);
		rearm(port);
	}
}

void lossless_nic_receive(struct lossless_port *port, unsigned int prio, struct sk_buff *skb)
{
	enum lossless_drop cause;

	if (unlikely(skb_shared(skb))) {
		struct sk_buff *clone = skb_clone(skb, GFP_ATOMIC);

		if (!clone) {
			lossless_ingress_drop(port, prio, skb, LOSSLESS_DROP_POOL);
			return;
		}
		consume_skb(skb);
		skb = clone;
	}
	skb_orphan(skb);
	skb_dst_force(skb);

	spin_lock(qdisc_lock(port->sch));
	cause = admit(port, prio, skb);
	if (cause == LOSSLESS_KEEP)
		hold(port, prio, skb);
	else
		lossless_ingress_drop(port, prio, skb, cause);
	spin_unlock(qdisc_lock(port->sch));
}

void lossless_nic_reconfigure(struct lossless_port *port, u64 now)
{
	const struct lossless_settings *settings = &lossless_config(port)->force;
	struct lossless_nic *nic = &port->nic;
	bool draining = !skb_queue_empty(&nic->frames) || hrtimer_active(&nic->timer);

	WRITE_ONCE(nic->active, draining || settings->rx_rate != LOSSLESS_UNLIMITED);
	if (!settings->storm_time)
		set_muted(port, false);
	/* Time for which the host was stopped is not made up. */
	lossless_clock_idle_until(&nic->free_at, now);
	rearm(port);
}

void lossless_nic_init(struct lossless_port *port)
{
	__skb_queue_head_init(&port->nic.frames);
	hrtimer_setup(&port->nic.timer, drain, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_SOFT);
}

/* Once the ingress hook is gone. */
void lossless_nic_destroy(struct lossless_port *port)
{
	struct sk_buff *skb;

	spin_lock_bh(qdisc_lock(port->sch));
	while ((skb = take(port)))
		lossless_discard(port, lossless_cb(skb)->from_prio, skb, LOSSLESS_DROP_LINK_DOWN);
	spin_unlock_bh(qdisc_lock(port->sch));
	hrtimer_cancel(&port->nic.timer);
}
