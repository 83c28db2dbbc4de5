// SPDX-License-Identifier: GPL-2.0
/*
 * Admission to the switch's pool.
 *
 * A lossless frame is charged to the port and priority it came in on: first to
 * their reserve, then to the shared part up to the XOFF level, then to their
 * headroom, which is when the peer is paused. A lossy frame is charged to its
 * egress queue, which has a reserve and a shared part but no headroom.
 */

#include "lossless.h"

/* When a late CPU is to blame, a group may overrun by a second of the link, up to this. */
#define LATE_ALLOWANCE_MAX	(64ULL << 20)

static u64 room(u64 limit, u64 used)
{
	return limit > used ? limit - used : 0;
}

static u64 shared_room(const struct lossless_switch *sw)
{
	return room(sw->layout.shared, sw->shared_used);
}

/* The lower of a static threshold and the one that alpha gives now. */
static u32 level(const struct lossless_switch *sw, u64 fixed, u64 reserved, u64 alpha)
{
	if (alpha)
		fixed = min(fixed, reserved + lossless_dynamic_threshold(alpha, shared_room(sw)));
	return min(fixed, TC_LOSSLESS_MAX_SIZE);
}

u32 lossless_buffer_xoff_level(const struct lossless_port *port, unsigned int prio)
{
	const struct lossless_prio_settings *p = &lossless_config(port)->force.prio[prio];

	return p->pfc ? level(port->account->sw, p->xoff, p->reserved, p->alpha) : 0;
}

/* Divide @len between the parts of the pool. What fits nowhere else is headroom. */
static struct lossless_share divide(const struct lossless_share *held, u32 len, u32 threshold,
				    u64 reserve, u64 shared)
{
	u32 fits = min_t(u64, len, room(threshold, held->reserved + held->shared));
	struct lossless_share part;

	part.reserved = min_t(u64, fits, room(reserve, held->reserved));
	part.shared = min_t(u64, fits - part.reserved, shared);
	part.headroom = len - part.reserved - part.shared;
	return part;
}

static void fill(struct lossless_switch *sw, struct lossless_share *held,
		 const struct lossless_share *part)
{
	held->reserved += part->reserved;
	held->shared += part->shared;
	held->headroom += part->headroom;
	sw->shared_used += part->shared;
	sw->headroom_used += part->headroom;
	sw->used += part->reserved + part->shared + part->headroom;
	sw->peak = max(sw->peak, sw->used);
}

/* Returns how much of @len was in the shared part. */
static u32 drain(struct lossless_switch *sw, struct lossless_share *held, u32 len)
{
	u32 headroom = min(len, held->headroom);
	u32 shared = min(len - headroom, held->shared);

	held->headroom -= headroom;
	held->shared -= shared;
	held->reserved -= len - headroom - shared;
	sw->headroom_used -= headroom;
	sw->shared_used -= shared;
	sw->used -= len;
	return shared;
}

static bool headroom_takes(struct lossless_account *account, unsigned int prio,
			   const struct sk_buff *skb, u32 len)
{
	const struct lossless_settings *settings = &lossless_config(account->port)->force;
	u64 wanted = (u64)account->group[prio].share.headroom + len;
	u64 headroom = settings->prio[prio].headroom;
	struct lossless_switch *sw = account->sw;
	u64 allowance;

	if (sw->headroom_used + len > sw->layout.headroom)
		return false;
	if (wanted <= headroom)
		return true;

	allowance = min(settings->rate, LATE_ALLOWANCE_MAX);
	if (wanted > headroom + allowance ||
	    !lossless_pfc_overrun_is_lateness(account->port, prio, skb))
		return false;
	account->late_frames++;
	return true;
}

static enum lossless_drop charge_ingress(struct lossless_account *account, unsigned int prio,
					 const struct sk_buff *skb)
{
	const struct lossless_port *port = account->port;
	struct lossless_group *group = &account->group[prio];
	struct lossless_switch *sw = account->sw;
	struct lossless_share part;
	bool taken;

	part = divide(&group->share, lossless_cb(skb)->len, lossless_buffer_xoff_level(port, prio),
		      lossless_config(port)->force.prio[prio].reserved, shared_room(sw));
	if (likely(!part.headroom)) {
		fill(sw, &group->share, &part);
		return LOSSLESS_KEEP;
	}

	taken = headroom_takes(account, prio, skb, part.headroom);
	if (taken) {
		fill(sw, &group->share, &part);
		group->headroom_peak = max(group->headroom_peak, group->share.headroom);
		sw->headroom_peak = max(sw->headroom_peak, sw->headroom_used);
	} else {
		group->headroom_drops++;
	}

	/* XON follows a frame's leaving, so a group that holds none must not pause. */
	if (taken || group->bytes) {
		WRITE_ONCE(account->xoff, account->xoff | BIT(prio));
		if (!(READ_ONCE(port->pfc.pausing) & BIT(prio)) || !READ_ONCE(port->pfc.refresh_at))
			lossless_wake(port);
	}
	return taken ? LOSSLESS_KEEP : LOSSLESS_DROP_HEADROOM;
}

static enum lossless_drop charge_egress(struct lossless_port *port, unsigned int prio, u32 len)
{
	const struct lossless_prio_settings *p = &lossless_config(port)->force.prio[prio];
	struct lossless_share *held = &port->queue[prio].lossy;
	struct lossless_switch *sw = port->account->sw;
	/* A lossless priority's reserve belongs to its ingress side. */
	u64 reserve = p->pfc ? 0 : p->reserved;
	u32 threshold = level(sw, p->limit, reserve, p->alpha);
	struct lossless_share part;

	if (held->reserved + held->shared + len > threshold)
		return LOSSLESS_DROP_LIMIT;
	part = divide(held, len, threshold, reserve,
		      min(shared_room(sw), room(sw->layout.lossy, sw->lossy_used)));
	if (part.headroom)
		return LOSSLESS_DROP_POOL;

	fill(sw, held, &part);
	sw->lossy_used += part.shared;
	return LOSSLESS_KEEP;
}

/* Charge a frame that is about to wait in @port's queue for @prio. */
enum lossless_drop lossless_buffer_charge(struct lossless_port *port, unsigned int prio,
					  struct sk_buff *skb)
{
	struct lossless_switch *sw = port->account->sw;
	struct lossless_cb *cb = lossless_cb(skb);
	enum lossless_drop cause;

	if (cb->charge == LOSSLESS_OWN)
		return LOSSLESS_KEEP;

	spin_lock(&sw->lock);
	/* The port may be gone, or its id taken by one that is still being set up. */
	if (cb->from && (!cb->from->port || !lossless_config(cb->from->port)))
		cb->from = NULL;

	if (cb->from && lossless_config(cb->from->port)->pfc & BIT(cb->from_prio)) {
		cb->charge = LOSSLESS_TO_INGRESS;
		cause = charge_ingress(cb->from, cb->from_prio, skb);
	} else {
		cb->charge = LOSSLESS_TO_EGRESS;
		cause = charge_egress(port, prio, cb->len);
	}

	if (cb->from && cause == LOSSLESS_KEEP) {
		struct lossless_group *group = &cb->from->group[cb->from_prio];

		cb->from->frames++;
		group->bytes += cb->len;
		group->peak = max(group->peak, group->bytes);
	}
	spin_unlock(&sw->lock);
	return cause;
}

static bool has_drained(const struct lossless_account *account, unsigned int prio)
{
	const struct lossless_prio_settings *p = &lossless_config(account->port)->force.prio[prio];
	const struct lossless_share *held = &account->group[prio].share;
	u64 xon;

	if (!p->pfc)
		return true;
	/* The next XOFF may need the whole headroom again. */
	if (held->headroom)
		return false;
	xon = max(p->xon, room(lossless_buffer_xoff_level(account->port, prio), p->xon_offset));
	return held->reserved + held->shared <= xon;
}

void lossless_buffer_try_xon(struct lossless_account *account, unsigned int prio)
{
	if (!(account->xoff & BIT(prio)) || !has_drained(account, prio))
		return;
	WRITE_ONCE(account->xoff, account->xoff & ~BIT(prio));
	lossless_wake(account->port);
}

void lossless_buffer_release(struct lossless_port *port, unsigned int prio, struct sk_buff *skb)
{
	struct lossless_switch *sw = port->account->sw;
	const struct lossless_cb *cb = lossless_cb(skb);
	struct lossless_account *from = cb->from;

	if (cb->charge == LOSSLESS_OWN)
		return;

	spin_lock_bh(&sw->lock);
	if (cb->charge == LOSSLESS_TO_INGRESS)
		drain(sw, &from->group[cb->from_prio].share, cb->len);
	else
		sw->lossy_used -= drain(sw, &port->queue[prio].lossy, cb->len);

	if (from) {
		from->group[cb->from_prio].bytes -= cb->len;
		from->frames--;
		if (from->port)
			lossless_buffer_try_xon(from, cb->from_prio);
		else
			lossless_account_free_if_unused(from);
	}
	spin_unlock_bh(&sw->lock);
}
