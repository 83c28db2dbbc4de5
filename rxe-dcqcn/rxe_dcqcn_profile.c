// SPDX-License-Identifier: GPL-2.0
/* DCQCN's three sets of defaults, and how each follows the port. */
#include <linux/minmax.h>
#include <linux/time64.h>

#include "rxe_dcqcn_rp.h"

#define US		NSEC_PER_USEC
#define MBIT		1000000ULL
#define GBIT		(1000 * MBIT)
#define PER_1024(n)	((n) * (DCQCN_ONE / 1024))

/* line_rate is the rate that the values are meant for. */
static const struct dcqcn_params profiles[] = {
	/*
	 * A gentle first cut and a quick recovery keep the link full behind a
	 * shallow queue. Found by searching over incasts from 20 Mbit/s to
	 * 400 Gbit/s, at the qdisc's default thresholds.
	 */
	[DCQCN_TUNED] = {
		.dce_tcp_g			= PER_1024(954),
		.dce_tcp_rtt			= 25 * US,
		.initial_alpha_value		= PER_1024(288),
		.rate_reduce_monitor_period	= 4 * US,
		.rpg_gd				= 11,
		.rpg_min_dec_fac		= 630000,
		.rpg_min_rate			= 700 * MBIT,
		.clamp_tgt_rate_after_time_inc	= 1,
		.rpg_time_reset			= 11 * US,
		.rpg_threshold			= 5,
		.rpg_ai_rate			= 110 * MBIT,
		.rpg_hai_rate			= 2500 * MBIT,
		.min_time_between_cnps		= 5 * US,
		.line_rate			= 100 * GBIT,
	},
	[DCQCN_NVIDIA] = {
		.dce_tcp_g			= PER_1024(1019),
		.dce_tcp_rtt			= 1 * US,
		.initial_alpha_value		= PER_1024(1023),
		.rate_reduce_monitor_period	= 4 * US,
		.rpg_gd				= 11,
		.rpg_min_dec_fac		= 500000,
		.rpg_min_rate			= 1 * MBIT,
		.clamp_tgt_rate_after_time_inc	= 1,
		.rpg_time_reset			= 300 * US,
		.rpg_byte_reset			= 32767ULL * 64,
		.rpg_threshold			= 1,
		.rpg_ai_rate			= 5 * MBIT,
		.rpg_hai_rate			= 50 * MBIT,
		.min_time_between_cnps		= 4 * US,
		.line_rate			= 25 * GBIT,
	},
	/* The paper has no hyper step or least rate: these two are from its author's ns-3. */
	[DCQCN_PAPER] = {
		.dce_tcp_g			= PER_1024(1020),
		.dce_tcp_rtt			= 55 * US,
		.initial_alpha_value		= DCQCN_ONE,
		.rpg_gd				= 11,
		.rpg_min_dec_fac		= 500000,
		.rpg_min_rate			= 100 * MBIT,
		.clamp_tgt_rate			= 1,
		.clamp_tgt_rate_after_time_inc	= 1,
		.rpg_time_reset			= 55 * US,
		.rpg_byte_reset			= 10000000,
		.rpg_threshold			= 5,
		.rpg_ai_rate			= 40 * MBIT,
		.rpg_hai_rate			= 200 * MBIT,
		.min_time_between_cnps		= 50 * US,
		.line_rate			= 40 * GBIT,
	},
};

static u64 scaled(u64 value, u64 mul, u64 div)
{
	return value ? max(mul_u64_u64_div_u64(value, mul, div), 1ULL) : 0;
}

static void scale_times(struct dcqcn_params *p, u64 mul, u64 div)
{
	p->dce_tcp_rtt = scaled(p->dce_tcp_rtt, mul, div);
	p->rate_reduce_monitor_period = scaled(p->rate_reduce_monitor_period, mul, div);
	p->rpg_time_reset = scaled(p->rpg_time_reset, mul, div);
	p->min_time_between_cnps = scaled(p->min_time_between_cnps, mul, div);
}

static void scale_rates(struct dcqcn_params *p, u64 line_rate)
{
	p->rpg_min_rate = scaled(p->rpg_min_rate, line_rate, p->line_rate);
	p->rpg_ai_rate = scaled(p->rpg_ai_rate, line_rate, p->line_rate);
	p->rpg_hai_rate = scaled(p->rpg_hai_rate, line_rate, p->line_rate);
}

/*
 * The tuned profile keeps its rates in proportion to @line_rate and its times
 * to @tick, as a switch's default thresholds are. The published ones stay as
 * they are, but on a slower port they run in slow motion.
 */
void dcqcn_profile(struct dcqcn_params *p, enum dcqcn_profile profile, u64 line_rate, u64 tick)
{
	*p = profiles[profile];
	p->profile = profile;

	if (profile == DCQCN_TUNED) {
		scale_times(p, tick, US);
		scale_rates(p, line_rate);
	} else if (line_rate < p->line_rate) {
		scale_times(p, p->line_rate, line_rate);
		scale_rates(p, line_rate);
	}
	p->line_rate = line_rate;
}
