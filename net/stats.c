// SPDX-License-Identifier: GPL-2.0
/* Counters to netlink. They are the qdisc's and not its classes', as older tc has no JSON there. */

#include "lossless.h"

/* Zeros are left out, which keeps a dump within a page. */
static int put_counters(struct sk_buff *skb, const u64 *values, int last)
{
	int attr;

	for (attr = 1; attr <= last; attr++)
		if (values[attr] && nla_put_uint(skb, attr, values[attr]))
			return -EMSGSIZE;
	return 0;
}

static void add_rx_counters(const struct lossless_port *port, unsigned int prio, u64 *values)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		const struct lossless_rx_stats *stats = per_cpu_ptr(port->account->rx_stats, cpu);
		u64 packets, bytes, drops;
		unsigned int start;

		do {
			start = u64_stats_fetch_begin(&stats->syncp);
			packets = u64_stats_read(&stats->prio[prio].packets);
			bytes = u64_stats_read(&stats->prio[prio].bytes);
			drops = u64_stats_read(&stats->prio[prio].drops);
		} while (u64_stats_fetch_retry(&stats->syncp, start));

		values[TCA_LOSSLESS_COUNTER_RX_PACKETS] += packets;
		values[TCA_LOSSLESS_COUNTER_RX_BYTES] += bytes;
		values[TCA_LOSSLESS_COUNTER_RX_DROPS] += drops;
	}
}

static int put_prio(const struct lossless_port *port, unsigned int prio, u64 now,
		    struct sk_buff *skb)
{
	const struct lossless_group *group = &port->account->group[prio];
	const struct lossless_pause *pause = &port->pfc.prio[prio];
	const struct lossless_queue *queue = &port->queue[prio];
	bool pausing = port->pfc.pausing & BIT(prio);
	bool paused = port->pfc.paused & BIT(prio);
	u64 values[TCA_LOSSLESS_COUNTER_MAX + 1] = {
		[TCA_LOSSLESS_COUNTER_PACKETS]		= queue->packets,
		[TCA_LOSSLESS_COUNTER_BYTES]		= queue->bytes,
		[TCA_LOSSLESS_COUNTER_DROPS]		= queue->drops,
		[TCA_LOSSLESS_COUNTER_TRIMMED]		= queue->trimmed,
		[TCA_LOSSLESS_COUNTER_ECN_MARKED]	= queue->ecn_marked,
		[TCA_LOSSLESS_COUNTER_EGRESS_BYTES]	= queue->backlog,
		[TCA_LOSSLESS_COUNTER_EGRESS_PEAK]	= queue->peak,
		[TCA_LOSSLESS_COUNTER_PAUSE_RX]		= pause->rx,
		[TCA_LOSSLESS_COUNTER_PAUSED_NS]	= pause->paused_ns,
		[TCA_LOSSLESS_COUNTER_PAUSED]		= paused && now < pause->until,
		[TCA_LOSSLESS_COUNTER_WD_EVENTS]	= port->watchdog.prio[prio].events,
		[TCA_LOSSLESS_COUNTER_WD_RESTORES]	= port->watchdog.prio[prio].restores,
		[TCA_LOSSLESS_COUNTER_WD_DROPS]		= port->watchdog.prio[prio].drops,
		[TCA_LOSSLESS_COUNTER_HEADROOM_DROPS]	= group->headroom_drops,
		[TCA_LOSSLESS_COUNTER_INGRESS_BYTES]	= group->bytes,
		[TCA_LOSSLESS_COUNTER_INGRESS_PEAK]	= group->peak,
		[TCA_LOSSLESS_COUNTER_HEADROOM_PEAK]	= group->headroom_peak,
		[TCA_LOSSLESS_COUNTER_THRESHOLD]	= lossless_buffer_xoff_level(port, prio),
		[TCA_LOSSLESS_COUNTER_PAUSE_TX]		= pause->tx,
		[TCA_LOSSLESS_COUNTER_PAUSING_NS]	= pause->pausing_ns,
		[TCA_LOSSLESS_COUNTER_PAUSING]		= pausing,
	};
	struct nlattr *nest;

	if (paused)
		values[TCA_LOSSLESS_COUNTER_PAUSED_NS] += min(now, pause->until) - pause->since;
	if (pausing)
		values[TCA_LOSSLESS_COUNTER_PAUSING_NS] += now - pause->pausing_since;
	add_rx_counters(port, prio, values);

	nest = nla_nest_start(skb, TCA_LOSSLESS_STATS_PRIO);
	if (!nest || put_counters(skb, values, TCA_LOSSLESS_COUNTER_MAX))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int put_port(const struct lossless_port *port, struct sk_buff *skb)
{
	const struct lossless_switch *sw = port->account->sw;
	const u64 values[TCA_LOSSLESS_STATS_MAX + 1] = {
		[TCA_LOSSLESS_STATS_POOL_SIZE]		= sw->layout.size,
		[TCA_LOSSLESS_STATS_POOL_RESERVED]	= sw->layout.reserved,
		[TCA_LOSSLESS_STATS_POOL_USED]		= sw->used,
		[TCA_LOSSLESS_STATS_POOL_PEAK]		= sw->peak,
		[TCA_LOSSLESS_STATS_POOL_HEADROOM_USED]	= sw->headroom_used,
		[TCA_LOSSLESS_STATS_POOL_HEADROOM_PEAK]	= sw->headroom_peak,
		[TCA_LOSSLESS_STATS_CONTROL_IGNORED]	= port->pfc.ignored,
		[TCA_LOSSLESS_STATS_LATE_NS]		= port->link.late_ns,
		[TCA_LOSSLESS_STATS_LATE_FRAMES]	= port->account->late_frames,
		[TCA_LOSSLESS_STATS_FEC_CORRECTED]	= port->link.corrected,
		[TCA_LOSSLESS_STATS_FEC_UNCORRECTED]	= port->link.uncorrected,
		[TCA_LOSSLESS_STATS_STORMS_PREVENTED]	= port->nic.storms_prevented,
		[TCA_LOSSLESS_STATS_DISABLED]		= port->watchdog.disabled,
	};

	return put_counters(skb, values, TCA_LOSSLESS_STATS_MAX);
}

int lossless_dump_stats(struct Qdisc *sch, struct gnet_dump *d)
{
	struct nlattr *nest = nla_nest_start_noflag(d->skb, TCA_STATS_APP);
	struct lossless_port *port = qdisc_priv(sch);
	struct lossless_switch *sw = port->account->sw;
	unsigned int prio;
	u64 now;
	int err;

	if (!nest)
		return -EMSGSIZE;

	spin_lock_bh(qdisc_lock(sch));
	spin_lock(&sw->lock);
	now = ktime_get_ns();
	err = put_port(port, d->skb);
	for (prio = 0; prio < TC_LOSSLESS_PRIOS && !err; prio++)
		err = put_prio(port, prio, now, d->skb);
	spin_unlock(&sw->lock);
	spin_unlock_bh(qdisc_lock(sch));

	return err ?: nla_nest_end(d->skb, nest);
}

/* Restart the peaks of the port and its pool from what is held now. Under both locks. */
void lossless_clear_peaks(struct lossless_port *port)
{
	struct lossless_switch *sw = port->account->sw;
	unsigned int prio;

	for (prio = 0; prio < TC_LOSSLESS_PRIOS; prio++) {
		struct lossless_group *group = &port->account->group[prio];

		port->queue[prio].peak = port->queue[prio].backlog;
		group->peak = group->bytes;
		group->headroom_peak = group->share.headroom;
	}
	sw->peak = sw->used;
	sw->headroom_peak = sw->headroom_used;
}
