// SPDX-License-Identifier: GPL-2.0
/*
 * The PFC watchdog. It trips when a queue has had frames and been paused, with
 * no break, for the detect time. It restores the queue once no XOFF has come
 * for the restore time, except that a disabled port waits for the operator.
 */

#include "lossless.h"
#include "trace.h"

static void report(struct lossless_port *port, enum tc_lossless_event event, unsigned int prio)
{
	trace_lossless_watchdog(port, prio, event, lossless_config(port)->force.wd_action);
	lossless_notify(port, event, prio);
}

static void start_dropping(struct lossless_port *port, unsigned long prios)
{
	unsigned int prio;

	port->watchdog.dropping |= prios;
	lossless_for_each_prio(prio, prios)
		lossless_queue_flush(port, prio, LOSSLESS_DROP_WATCHDOG);
}

static void trip(struct lossless_port *port, unsigned int prio, u64 now)
{
	struct lossless_watchdog *wd = &port->watchdog;

	wd->tripped |= BIT(prio);
	wd->prio[prio].tripped_at = now;
	wd->prio[prio].events++;

	switch (lossless_config(port)->force.wd_action) {
	case TC_LOSSLESS_WD_DROP:
		start_dropping(port, BIT(prio));
		break;
	case TC_LOSSLESS_WD_FORWARD:
		WRITE_ONCE(wd->forcing, wd->forcing | BIT(prio));
		break;
	case TC_LOSSLESS_WD_DISABLE:
		WRITE_ONCE(wd->disabled, true);
		start_dropping(port, LOSSLESS_ALL_PRIOS);
		break;
	}
	report(port, TC_LOSSLESS_EVENT_DETECT, prio);
}

static void restore(struct lossless_port *port, unsigned int prio, u64 now)
{
	struct lossless_watchdog *wd = &port->watchdog;

	wd->tripped &= ~BIT(prio);
	wd->dropping &= ~BIT(prio);
	WRITE_ONCE(wd->forcing, wd->forcing & ~BIT(prio));
	wd->prio[prio].restores++;
	port->queue[prio].waiting_since = now;
	report(port, TC_LOSSLESS_EVENT_RESTORE, prio);
}

/* When the priority is to trip or be restored, if nothing changes first. */
static u64 deadline(const struct lossless_port *port, unsigned int prio)
{
	const struct lossless_settings *settings = &lossless_config(port)->force;
	const struct lossless_pause *pause = &port->pfc.prio[prio];
	u64 trip_at;

	if (port->watchdog.disabled)
		return LOSSLESS_NEVER;
	if (port->watchdog.tripped & BIT(prio))
		return max(pause->last_xoff, port->watchdog.prio[prio].tripped_at) +
		       settings->wd_restore;
	if (!(port->backlogged & port->pfc.paused & BIT(prio)))
		return LOSSLESS_NEVER;

	trip_at = max(pause->since, port->queue[prio].waiting_since) + settings->wd_detect;
	return trip_at < pause->until ? trip_at : LOSSLESS_NEVER;
}

/* Returns when to be called next. */
u64 lossless_watchdog_run(struct lossless_port *port, u64 now)
{
	unsigned long watched = port->watchdog.tripped | (port->backlogged & port->pfc.paused);
	u64 next = LOSSLESS_NEVER;
	unsigned int prio;

	if (likely(!watched) || lossless_config(port)->force.wd_action == TC_LOSSLESS_WD_OFF)
		return LOSSLESS_NEVER;

	lossless_for_each_prio(prio, watched) {
		if (deadline(port, prio) <= now) {
			if (port->watchdog.tripped & BIT(prio))
				restore(port, prio, now);
			else
				trip(port, prio, now);
		}
		next = min(next, deadline(port, prio));
	}
	return next;
}

/* End every action in force. */
void lossless_watchdog_clear(struct lossless_port *port, u64 now)
{
	unsigned int prio;

	lossless_for_each_prio(prio, port->watchdog.tripped)
		restore(port, prio, now);
	port->watchdog.dropping = 0;
	WRITE_ONCE(port->watchdog.disabled, false);
}
