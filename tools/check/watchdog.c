// SPDX-License-Identifier: GPL-2.0
/* Whether each switch port's watchdog ends a storm, and leaves an incast alone. */

#include "arith.h"
#include "checker.h"

static u64 slowest_nic(const struct checker *c)
{
	const struct scenario *s = c->scenario;
	u64 rate = TC_LOSSLESS_MAX_RATE;

	for (u32 i = 0; i < s->n_hosts; i++)
		rate = MIN(rate, c->force[s->nodes[s->hosts[i]].ports[0]]->rate);
	return rate;
}

/* The next switch must drain from full to XON, at one sender's share of the slowest host. */
static u64 longest_pause(const struct checker *c, u32 port, u64 slowest)
{
	u32 peer = port_peer(port);
	u64 bytes = 0;

	if (!is_switch_port(c, peer))
		return 0;
	for_each_bit(prio, roce_prios(c, peer)) {
		const struct lossless_prio_settings *p = &c->force[peer]->prio[prio];
		u64 gap = p->alpha ? p->xon_offset : MIN(p->xoff - p->xon, p->xon_offset);

		if (p->pfc)
			bytes = MAX(bytes, p->headroom + gap);
	}
	return mul_u64_u64_div_u64(bytes * c->scenario->n_hosts, NSEC_PER_SEC, slowest);
}

static void check_action(struct checker *c, u32 port)
{
	static const char *const problems[] = {
		[TC_LOSSLESS_WD_OFF] = "The watchdog is off, so one stuck NIC or a deadlock can "
				       "pause the fabric for good.",
		[TC_LOSSLESS_WD_ALERT] =
			"The watchdog only alerts, so a storm or a deadlock goes on.",
		[TC_LOSSLESS_WD_DISABLE] = "The watchdog shuts the whole port, so a pause on one "
					   "priority cuts off all traffic.",
	};
	u64 action = c->force[port]->wd_action;

	if (problems[action])
		finding_fix_tc(c->findings,
			       report(c, action ? KIND_WATCHDOG_ACTION : KIND_WATCHDOG_OFF, port,
				      "%s", problems[action]),
			       port, "watchdog action drop");
}

void check_watchdogs(struct checker *c)
{
	u64 slowest = slowest_nic(c);

	for_each_roce_port(port, c) {
		const struct lossless_settings *force = c->force[port];
		u64 pause = longest_pause(c, port, slowest);

		if (!is_switch_port(c, port) || !has_any_pfc(force))
			continue;
		check_action(c, port);
		if (force->wd_action == TC_LOSSLESS_WD_OFF || force->wd_detect > pause)
			continue;
		finding_fix_tc(c->findings,
			       report(c, KIND_WATCHDOG_HASTY, port,
				      "The watchdog acts after %s, but an incast from %u hosts can "
				      "pause this port for %s.",
				      TIME(force->wd_detect), c->scenario->n_hosts - 1,
				      TIME(pause)),
			       port, "watchdog detect %s",
			       TIME(MIN(2 * pause, TC_LOSSLESS_MAX_TIME)));
	}
}
