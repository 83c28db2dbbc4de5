// SPDX-License-Identifier: GPL-2.0
/*
 * The serialiser and the cable.
 *
 * The serialiser has a clock of its own and is run after the fact: whatever
 * changes the queues or pauses first calls lossless_link_run(), which sends
 * each frame at the time it would have started. So a busy port needs one timer
 * a frame, for its arrival, and a timer that fires late costs no link time.
 */

#include "confine.h"
#include "lossless.h"

/* How soon to try again when the device cannot take a frame that has arrived. */
#define HANDOFF_RETRY_NS	(50 * NSEC_PER_USEC)
/*
 * Time lost beyond LOSSLESS_CATCH_UP_NS is owed, and repaid a share of each
 * frame at a time. In one burst it would outrun the peer's pauses.
 */
#define MAX_OWED_NS		(100ULL * NSEC_PER_MSEC)
#define REPAID_SHARE		4
/* A size table can give any length. More would overflow the link's clock or ets.c. */
#define MAX_TIMED_LEN		SZ_512K

/* The priorities that have frames and that the watchdog lets send. */
static unsigned long waiting(const struct lossless_port *port)
{
	return unlikely(port->watchdog.disabled) ? 0 : port->backlogged;
}

static unsigned long sendable(const struct lossless_port *port)
{
	return waiting(port) & (~port->pfc.paused | port->watchdog.forcing);
}

static u64 next_arrival(const struct lossless_port *port)
{
	const struct sk_buff *skb = skb_peek(&port->link.cable);

	return skb ? lossless_cb(skb)->arrival : LOSSLESS_NEVER;
}

static bool survives_cable(struct lossless_port *port, const struct lossless_settings *settings)
{
	if (lossless_chance(port, settings->loss)) {
		port->link.uncorrected++;
		return false;
	}
	if (lossless_chance(port, settings->corrected))
		port->link.corrected++;
	return true;
}

/* Serialise a frame of @len bytes as soon as the link is free. Nothing can stop it now. */
void lossless_link_send(struct lossless_port *port, unsigned int prio, struct sk_buff *skb, u32 len)
{
	const struct lossless_config *config = lossless_config(port);
	struct lossless_link *link = &port->link;

	lossless_clock_add_frame(&link->free_at, len, config->byte_time);
	if (unlikely(!survives_cable(port, &config->force))) {
		lossless_let_go(port, skb);
		lossless_discard(port, prio, skb, LOSSLESS_DROP_CABLE);
		return;
	}

	/* The frame has left this host: release its sender, and forget where it came in. */
	skb_orphan(skb);
	skb->tc_index = 0;
	/* A device's queues are not served in order. */
	skb_set_queue_mapping(skb, 0);

	lossless_cb(skb)->arrival = link->free_at.ns + config->force.delay;
	lossless_cb(skb)->prio = prio;
	__skb_queue_tail(&link->cable, skb);
	qdisc_qstats_backlog_inc(port->sch, skb);
	port->sch->q.qlen++;
}

/* The length by which a frame is timed: its own, or what a size table made of it. */
static u32 timed_len(const struct lossless_port *port, const struct sk_buff *skb)
{
	if (likely(!lossless_has_size_table(port)))
		return lossless_cb(skb)->len;
	return min(qdisc_pkt_len(skb), MAX_TIMED_LEN) + (skb_vlan_tag_present(skb) ? VLAN_HLEN : 0);
}

/* @skb has been cut from a longer packet. Only the core can look a size table up. */
void lossless_link_resize(const struct lossless_port *port, struct sk_buff *skb)
{
	const struct qdisc_size_table *table = rcu_dereference_bh(port->sch->stab);
	s64 len = (s64)skb->len + (table ? table->szopts.overhead : 0);

	qdisc_skb_cb(skb)->pkt_len = table ? clamp_t(s64, len, 1, MAX_TIMED_LEN) : len;
}

static void send_from_queue(struct lossless_port *port, unsigned long ready)
{
	unsigned int prio = lossless_ets_pick(port, ready);
	struct sk_buff *skb = lossless_queue_take(port, prio);
	struct lossless_link *link = &port->link;
	u32 len = timed_len(port, skb);
	u64 start = link->free_at.ns;

	lossless_ets_served(port, prio, len);
	lossless_link_send(port, prio, skb, len);

	if (unlikely(link->owed_ns)) {
		u64 repaid = min(link->owed_ns, (link->free_at.ns - start) / REPAID_SHARE);

		link->free_at.ns -= repaid;
		link->owed_ns -= repaid;
	}
}

static void write_off(struct lossless_link *link, u64 keep)
{
	if (unlikely(link->owed_ns > keep)) {
		link->late_ns += link->owed_ns - keep;
		link->owed_ns = keep;
	}
}

static void lose_time_until(struct lossless_link *link, u64 ns)
{
	link->owed_ns += ns - link->free_at.ns;
	write_off(link, MAX_OWED_NS);
	lossless_clock_idle_until(&link->free_at, ns);
}

static void idle_until(struct lossless_link *link, u64 ns)
{
	if (link->free_at.ns < ns)
		write_off(link, 0);
	lossless_clock_idle_until(&link->free_at, ns);
}

/* Start every frame that was due to start by @now. */
void lossless_link_run(struct lossless_port *port, u64 now)
{
	struct lossless_link *link = &port->link;
	u64 slack, horizon;

	if (!waiting(port)) {
		idle_until(link, now);
		goto out;
	}

	slack = LOSSLESS_CATCH_UP_NS + lossless_config(port)->frame_time;
	horizon = now - min(now, slack);

	while (link->free_at.ns <= now) {
		unsigned long ready;

		lossless_pfc_expire(port, link->free_at.ns);
		ready = sendable(port);
		if (!ready) {
			u64 resume = lossless_pfc_first_expiry(port, waiting(port));

			idle_until(link, min(resume, now));
			if (resume > now)
				break;
			continue;
		}
		if (unlikely(link->free_at.ns < horizon)) {
			lose_time_until(link, horizon);
			continue;
		}
		/* Deliver first, or a stalled device would fill the cable without bound. */
		if (unlikely(next_arrival(port) < horizon))
			break;
		send_from_queue(port, ready);
	}
out:
	/* A serialiser that has fallen behind has not seen the later expiries yet. */
	lossless_pfc_expire(port, min(now, link->free_at.ns));
}

/* Take the frame that has reached the far end, if there is one and the device can have it. */
struct sk_buff *lossless_link_deliver(struct lossless_port *port, u64 now)
{
	struct sk_buff *skb;

	if (next_arrival(port) > now || !lossless_handoff_ready(port))
		return NULL;

	skb = __skb_dequeue(&port->link.cable);
	lossless_let_go(port, skb);
	qdisc_qstats_backlog_dec(port->sch, skb);
	port->sch->q.qlen--;
	return skb;
}

/* Lose what is on the cable. */
void lossless_link_cut(struct lossless_port *port)
{
	struct sk_buff *skb;

	while ((skb = __skb_dequeue(&port->link.cable))) {
		lossless_let_go(port, skb);
		if (skb->protocol == htons(ETH_P_PAUSE))
			consume_skb(skb);
		else
			lossless_queue_drop(port, lossless_cb(skb)->prio, skb,
					    LOSSLESS_DROP_LINK_DOWN);
	}
}

/* When the link next needs to run, given that it has nothing to deliver at @now. */
u64 lossless_link_deadline(const struct lossless_port *port, u64 now)
{
	u64 arrival = next_arrival(port);
	u64 start;

	if (arrival <= now)
		return now + HANDOFF_RETRY_NS;
	if (!waiting(port))
		return arrival;

	start = port->link.free_at.ns;
	if (!sendable(port))
		start = max(start, lossless_pfc_first_expiry(port, waiting(port)));
	/* Starting a frame frees buffer space, which may be put off by one frame's time. */
	return arrival <= start + lossless_config(port)->frame_time ? arrival : start;
}

/* The port at the far end, if it is in this kernel. Under RCU. */
const struct lossless_port *lossless_peer(const struct lossless_port *port)
{
	struct net_device *dev = lossless_dev(port);

	if (!dev->netdev_ops->ndo_get_peer_dev)
		return NULL;
	dev = dev->netdev_ops->ndo_get_peer_dev(dev);
	/* A device that changes namespace is down, and points at its qdisc while that is freed. */
	return dev && netif_running(dev) ? lossless_port_of(dev) : NULL;
}
