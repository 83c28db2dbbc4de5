// SPDX-License-Identifier: GPL-2.0
/* Defaults, and what makes settings impossible or unwise. */

#include <linux/sprintf.h>
#include <linux/string.h>

#include "arith.h"
#include "settings.h"

#define ROCE_DSCP	26
#define ROCE_PRIO	3
#define CNP_DSCP	48
#define CNP_PRIO	6

#define DEFAULT_CABLE_METRES	5
/*
 * ECN thresholds are times at the link's rate: 100 and 400 KB at 100 Gbit/s.
 * A slow link needs them to be some frames deep all the same.
 */
#define ECN_MIN_NS		8000
#define ECN_MAX_NS		32000
#define ECN_MIN_FRAMES		8
#define ECN_MAX_FRAMES		32
#define ECN_PROBABILITY		(TC_LOSSLESS_ONE / 5)
#define XON_GAP_FRAMES		2
#define LIMIT_XOFFS		4
/* In an N:1 incast a pause can last until N senders' full buffers have drained. */
#define WATCHDOG_FAN_IN		512
#define WATCHDOG_MIN_DETECT	(200 * NSEC_PER_MSEC)
/* Two paths can differ by a full buffer on each of the two links they do not share. */
#define FLOWLET_GAP_XOFFS	2

struct bounds {
	const char *name;
	u64 min, max;
};

static const struct bounds port_bounds[TCA_LOSSLESS_PORT_MAX + 1] = {
	[TCA_LOSSLESS_PORT_RATE]	= { "rate", TC_LOSSLESS_MIN_RATE, TC_LOSSLESS_MAX_RATE },
	[TCA_LOSSLESS_PORT_DELAY]	= { "delay", 0, TC_LOSSLESS_MAX_DELAY },
	[TCA_LOSSLESS_PORT_TRUST]	= { "trust", 0, TC_LOSSLESS_TRUST_PCP },
	[TCA_LOSSLESS_PORT_ECN_AT]	= { "ecn-at", 0, TC_LOSSLESS_ECN_AT_DEQUEUE },
	[TCA_LOSSLESS_PORT_WD_ACTION]	= { "action", 0, TC_LOSSLESS_WD_DISABLE },
	[TCA_LOSSLESS_PORT_WD_DETECT]	= { "detect", TC_LOSSLESS_MIN_TIME, TC_LOSSLESS_MAX_TIME },
	[TCA_LOSSLESS_PORT_WD_RESTORE]	= { "restore", TC_LOSSLESS_MIN_TIME, TC_LOSSLESS_MAX_TIME },
	[TCA_LOSSLESS_PORT_RX_RATE]	= { "rx-rate", 0, TC_LOSSLESS_MAX_RATE },
	[TCA_LOSSLESS_PORT_STORM_TIME]	= { "storm-prevention", 0, TC_LOSSLESS_MAX_TIME },
	[TCA_LOSSLESS_PORT_LOSS]	= { "loss", 0, TC_LOSSLESS_ONE },
	[TCA_LOSSLESS_PORT_CORRECTED]	= { "corrected", 0, TC_LOSSLESS_ONE },
	[TCA_LOSSLESS_PORT_SEED]	= { "seed", 0, U32_MAX },
	[TCA_LOSSLESS_PORT_TRIM]	= { "trim", 0, 1 },
	[TCA_LOSSLESS_PORT_TRIM_DSCP]	= { "trim-dscp", 0, TC_LOSSLESS_DSCPS - 1 },
	[TCA_LOSSLESS_PORT_BALANCE]	= { "balance", 0, TC_LOSSLESS_BALANCE_GLOBAL },
	[TCA_LOSSLESS_PORT_FLOWLET_GAP]	= { "flowlet-gap", 0, TC_LOSSLESS_MAX_TIME },
};

static const struct bounds prio_bounds[TCA_LOSSLESS_PRIO_MAX + 1] = {
	[TCA_LOSSLESS_PRIO_PFC]		= { "pfc", 0, 1 },
	[TCA_LOSSLESS_PRIO_XOFF]	= { "xoff", 0, TC_LOSSLESS_MAX_SIZE },
	[TCA_LOSSLESS_PRIO_XON]		= { "xon", 0, TC_LOSSLESS_MAX_SIZE },
	[TCA_LOSSLESS_PRIO_XON_OFFSET]	= { "xon-offset", 0, TC_LOSSLESS_MAX_SIZE },
	[TCA_LOSSLESS_PRIO_HEADROOM]	= { "headroom", 0, TC_LOSSLESS_MAX_SIZE },
	[TCA_LOSSLESS_PRIO_RESERVED]	= { "reserved", 0, TC_LOSSLESS_MAX_SIZE },
	[TCA_LOSSLESS_PRIO_ALPHA]	= { "alpha", 0, TC_LOSSLESS_MAX_ALPHA },
	[TCA_LOSSLESS_PRIO_LIMIT]	= { "limit", 0, TC_LOSSLESS_MAX_SIZE },
	[TCA_LOSSLESS_PRIO_ECN]		= { "ecn", 0, 1 },
	[TCA_LOSSLESS_PRIO_ECN_MIN]	= { "ecn min", 0, TC_LOSSLESS_MAX_SIZE },
	[TCA_LOSSLESS_PRIO_ECN_MAX]	= { "ecn max", 0, TC_LOSSLESS_MAX_SIZE },
	[TCA_LOSSLESS_PRIO_ECN_PROB]	= { "probability", 0, TC_LOSSLESS_ONE },
	[TCA_LOSSLESS_PRIO_WEIGHT]	= { "weight", 0, TC_LOSSLESS_MAX_WEIGHT },
};

/* Write a message, and be true. */
static __printf(2, 3) bool complain(char *message, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(message, LOSSLESS_MESSAGE_LEN, format, args);
	va_end(args);
	return true;
}

static bool is_set(u64 value)
{
	return value != TC_LOSSLESS_AUTO;
}

static void set_default(u64 *value, u64 fallback)
{
	if (!is_set(*value))
		*value = fallback;
}

u64 lossless_headroom(u64 rate, u64 round_trip, u32 mtu)
{
	u32 frame = lossless_max_frame(mtu);

	/* The frame that crosses the threshold has arrived whole before XOFF is decided. */
	return lossless_delay_value(rate, round_trip * PSEC_PER_NSEC, frame) + frame;
}

void lossless_settings_init(struct lossless_settings *given)
{
	memset(given, 0xff, sizeof(*given));
	memset(given->dscp_prio, 0, sizeof(given->dscp_prio));
	given->dscp_prio[ROCE_DSCP] = ROCE_PRIO;
	given->dscp_prio[CNP_DSCP] = CNP_PRIO;
}

/* What follows from rate, cable and MTU, the same for every priority. */
struct scale {
	u64 frame, headroom, ecn_min, ecn_max, xoff, limit;
};

static struct scale scale_of(const struct lossless_settings *port, u32 mtu)
{
	struct scale s = { .frame = lossless_max_frame(mtu) };

	s.headroom = lossless_headroom(port->rate, 2 * port->delay, mtu);
	s.ecn_min = max(lossless_bytes_in(ECN_MIN_NS, port->rate), ECN_MIN_FRAMES * s.frame);
	s.ecn_max = max(lossless_bytes_in(ECN_MAX_NS, port->rate), ECN_MAX_FRAMES * s.frame);
	/* After XON the buffer must last a round trip, or a long cable runs dry. */
	s.xoff = max(s.ecn_max * 3 / 2, s.headroom + XON_GAP_FRAMES * s.frame);
	s.xoff = min(s.xoff, TC_LOSSLESS_MAX_SIZE);
	s.limit = min(LIMIT_XOFFS * s.xoff, TC_LOSSLESS_MAX_SIZE);
	return s;
}

static void resolve_pfc(struct lossless_prio_settings *p, const struct scale *s)
{
	u64 gap = XON_GAP_FRAMES * s->frame;

	set_default(&p->headroom, s->headroom);
	if (p->alpha) {
		set_default(&p->xon, 0);
		set_default(&p->xon_offset, gap);
	} else {
		set_default(&p->xoff, s->xoff);
		set_default(&p->xon, is_set(p->xon_offset) ? 0 : p->xoff - min(gap, p->xoff / 2));
	}
	set_default(&p->reserved, min(gap, p->xoff));
}

static void resolve_ecn(struct lossless_prio_settings *p, const struct scale *s)
{
	/* Marking must start before the queue pauses or overflows. */
	u64 ceiling = p->pfc ? p->xoff : p->limit;

	set_default(&p->ecn, 1);
	if (!p->ecn) {
		p->ecn_min = TC_LOSSLESS_AUTO;
		p->ecn_max = TC_LOSSLESS_AUTO;
		p->ecn_prob = TC_LOSSLESS_AUTO;
		return;
	}
	set_default(&p->ecn_max, min(s->ecn_max, ceiling - div_u64(ceiling, 3)));
	set_default(&p->ecn_min, min(s->ecn_min, p->ecn_max / 4));
	set_default(&p->ecn_prob, ECN_PROBABILITY);
}

static bool is_mapped(const struct lossless_settings *port, unsigned int prio)
{
	return port->trust == TC_LOSSLESS_TRUST_PCP || !prio ||
	       memchr(port->dscp_prio, (int)prio, sizeof(port->dscp_prio));
}

static void resolve_prio(struct lossless_settings *port, unsigned int prio, const struct scale *s)
{
	struct lossless_prio_settings *p = &port->prio[prio];

	p->index = prio;
	set_default(&p->pfc, prio == ROCE_PRIO);
	set_default(&p->weight, prio != CNP_PRIO);
	set_default(&p->alpha, 0);
	if (!p->alpha)
		set_default(&p->limit, s->limit);

	if (p->pfc)
		resolve_pfc(p, s);
	else
		set_default(&p->reserved, is_mapped(port, prio) ? s->frame : 0);
	resolve_ecn(p, s);
}

static void resolve_watchdog(struct lossless_settings *port, const struct scale *s)
{
	u64 detect = lossless_time_for(WATCHDOG_FAN_IN * s->xoff, port->rate);

	detect = div_u64(detect, NSEC_PER_MSEC) * NSEC_PER_MSEC;

	set_default(&port->wd_action, TC_LOSSLESS_WD_DROP);
	if (port->wd_action == TC_LOSSLESS_WD_OFF) {
		port->wd_detect = TC_LOSSLESS_AUTO;
		port->wd_restore = TC_LOSSLESS_AUTO;
		return;
	}
	set_default(&port->wd_detect,
		    clamp_t(u64, detect, WATCHDOG_MIN_DETECT, TC_LOSSLESS_MAX_TIME));
	set_default(&port->wd_restore, min(2 * port->wd_detect, TC_LOSSLESS_MAX_TIME));
}

static void resolve_balance(struct lossless_settings *port, const struct scale *s)
{
	u64 gap = lossless_time_for(FLOWLET_GAP_XOFFS * s->xoff, port->rate);

	set_default(&port->balance, TC_LOSSLESS_BALANCE_ECMP);
	if (port->balance != TC_LOSSLESS_BALANCE_ECMP)
		set_default(&port->flowlet_gap, min(gap, TC_LOSSLESS_MAX_TIME));
}

void lossless_settings_resolve(struct lossless_settings *force,
			       const struct lossless_settings *given,
			       const struct lossless_device *dev)
{
	struct scale scale;
	unsigned int prio;

	*force = *given;
	set_default(&force->rate, clamp(dev->rate, TC_LOSSLESS_MIN_RATE, TC_LOSSLESS_MAX_RATE));
	set_default(&force->delay, (u64)DEFAULT_CABLE_METRES * TC_LOSSLESS_NS_PER_METRE);
	set_default(&force->trust, TC_LOSSLESS_TRUST_DSCP);
	set_default(&force->ecn_at, TC_LOSSLESS_ECN_AT_DEQUEUE);
	set_default(&force->storm_time, 0);
	set_default(&force->loss, 0);
	set_default(&force->corrected, 0);

	scale = scale_of(force, dev->mtu);
	resolve_watchdog(force, &scale);
	set_default(&force->trim, 0);
	if (force->trim)
		set_default(&force->trim_dscp, CNP_DSCP);
	resolve_balance(force, &scale);
	for (prio = 0; prio < TC_LOSSLESS_PRIOS; prio++)
		resolve_prio(force, prio, &scale);
}

bool lossless_settings_use_prio(const struct lossless_settings *force,
				const struct lossless_settings *given, unsigned int prio)
{
	unsigned int attr;

	for (attr = TCA_LOSSLESS_PRIO_PFC + 1; attr <= TCA_LOSSLESS_PRIO_MAX; attr++)
		if (is_set(given->prio[prio].attr[attr]))
			return true;
	return force->prio[prio].pfc || is_mapped(force, prio);
}

static bool outside(const u64 *values, const struct bounds *bounds, unsigned int last,
		    char *message)
{
	unsigned int attr;

	for (attr = 0; attr <= last; attr++) {
		const struct bounds *r = &bounds[attr];

		if (r->name && is_set(values[attr]) &&
		    (values[attr] < r->min || values[attr] > r->max))
			return complain(message, "%s %llu is not in %llu to %llu",
					r->name, values[attr], r->min, r->max);
	}
	return false;
}

bool lossless_settings_out_of_range(const struct lossless_settings *s,
				    char message[LOSSLESS_MESSAGE_LEN])
{
	unsigned int i;

	if (outside(s->attr, port_bounds, TCA_LOSSLESS_PORT_MAX, message))
		return true;
	if (s->rx_rate && s->rx_rate < TC_LOSSLESS_MIN_RATE)
		return complain(message, "rx-rate %llu is neither 0 nor at least %llu bytes/s",
				s->rx_rate, TC_LOSSLESS_MIN_RATE);
	for (i = 0; i < TC_LOSSLESS_DSCPS; i++)
		if (s->dscp_prio[i] >= TC_LOSSLESS_PRIOS)
			return complain(message, "dscp-prio %u:%u: priorities are 0 to 7",
					i, s->dscp_prio[i]);
	for (i = 0; i < TC_LOSSLESS_PRIOS; i++)
		if (outside(s->prio[i].attr, prio_bounds, TCA_LOSSLESS_PRIO_MAX, message))
			return true;
	return false;
}

bool lossless_settings_impossible(const struct lossless_settings *force,
				  char message[LOSSLESS_MESSAGE_LEN])
{
	unsigned int prio;

	if (lossless_settings_out_of_range(force, message))
		return true;

	for (prio = 0; prio < TC_LOSSLESS_PRIOS; prio++) {
		const struct lossless_prio_settings *p = &force->prio[prio];

		if (is_set(p->xon) && p->xon > p->xoff)
			return complain(message, "prio %u: xon %llu must be 0 to xoff, %llu bytes",
					prio, p->xon, p->xoff);
		if (p->ecn && p->ecn_min > p->ecn_max)
			return complain(message,
					"prio %u: ecn min %llu must be 0 to max, %llu bytes",
					prio, p->ecn_min, p->ecn_max);
	}
	return false;
}

static bool lossless_prio_unwise(const struct lossless_prio_settings *p, char *message)
{
	if (p->ecn && p->ecn_max > p->xoff)
		return complain(message,
				"prio %llu: ecn max %llu is above xoff %llu, so PFC acts first",
				p->index, p->ecn_max, p->xoff);
	return false;
}

static bool lossy_prio_unwise(const struct lossless_prio_settings *p, u32 mtu, char *message)
{
	if (is_set(p->xoff) || is_set(p->xon) || is_set(p->xon_offset) || is_set(p->headroom))
		return complain(message,
				"prio %llu: xoff, xon and headroom do nothing while PFC is off",
				p->index);
	if (p->limit < mtu + ETH_HLEN)
		return complain(message, "prio %llu: limit %llu drops every frame of %u bytes",
				p->index, p->limit, mtu + ETH_HLEN);
	return false;
}

bool lossless_settings_unwise(const struct lossless_settings *force,
			      const struct lossless_settings *given, u32 mtu,
			      char message[LOSSLESS_MESSAGE_LEN])
{
	u64 needed = lossless_headroom(force->rate, 2 * force->delay, mtu);
	const struct lossless_prio_settings *p, *end = force->prio + TC_LOSSLESS_PRIOS;

	/* There is room for one warning, so what loses frames comes first. */
	for (p = force->prio; p < end; p++)
		if (p->pfc && p->headroom < needed)
			return complain(message,
					"prio %llu: headroom %llu is too small; %llu bytes are needed",
					p->index, p->headroom, needed);
	for (p = force->prio; p < end; p++)
		if (p->pfc && lossless_prio_unwise(p, message))
			return true;
	for (p = force->prio; p < end; p++)
		if (!p->pfc && lossy_prio_unwise(p, mtu, message))
			return true;
	if (force->wd_action == TC_LOSSLESS_WD_OFF &&
	    (is_set(given->wd_detect) || is_set(given->wd_restore)))
		return complain(message, "detect and restore do nothing while the watchdog is off");
	if (!force->trim && is_set(force->trim_dscp))
		return complain(message, "trim-dscp does nothing while trim is off");
	if (force->balance == TC_LOSSLESS_BALANCE_ECMP && is_set(force->flowlet_gap))
		return complain(message, "flowlet-gap does nothing while balance is ecmp");
	return false;
}

struct lossless_demand lossless_settings_demand(const struct lossless_settings *force, u32 mtu)
{
	struct scale scale = scale_of(force, mtu);
	struct lossless_demand demand = {};
	unsigned int prio;

	for (prio = 0; prio < TC_LOSSLESS_PRIOS; prio++) {
		const struct lossless_prio_settings *p = &force->prio[prio];
		u64 xoff = is_set(p->xoff) ? p->xoff : scale.xoff;

		demand.reserved += p->reserved;
		demand.lossy += is_set(p->limit) ? p->limit : scale.limit;
		if (p->pfc) {
			demand.headroom += p->headroom;
			demand.lossless += xoff - min(xoff, p->reserved);
		}
	}
	return demand;
}

struct lossless_layout lossless_pool_layout(const struct lossless_demand *ports, u64 size,
					    u64 shared_headroom)
{
	struct lossless_layout pool = {
		.size = size,
		.reserved = ports->reserved + (shared_headroom ?: ports->headroom),
		.headroom = LOSSLESS_UNLIMITED,
	};

	if (shared_headroom && shared_headroom < ports->headroom)
		pool.headroom = shared_headroom;
	set_default(&pool.size, pool.reserved + ports->lossless + ports->lossy);
	pool.shared = pool.size - min(pool.size, pool.reserved);
	/* A pool too small for every XOFF level at once must still carry lossy traffic. */
	pool.lossy = pool.shared >= ports->lossless ? pool.shared - ports->lossless :
						      pool.shared / 4;
	return pool;
}
