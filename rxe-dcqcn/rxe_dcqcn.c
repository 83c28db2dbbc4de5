// SPDX-License-Identifier: GPL-2.0
/* DCQCN on the congestion-control hook. The arithmetic is in rxe_dcqcn_rp.c. */
#include <linux/kernel.h>
#include <linux/sizes.h>

#include "rxe_cc_ops.h"
#include "rxe_dcqcn_rp.h"

struct dcqcn {
	struct dcqcn_rp rp;
	struct dcqcn_np np;
};

static_assert(sizeof(struct dcqcn) <= RXE_CC_PRIV_SIZE);
static_assert(sizeof(struct dcqcn_params) <= RXE_CC_MAX_PARAMS * sizeof(u64));

static const char *const profile_names[] = {
	[DCQCN_TUNED]	= "tuned",
	[DCQCN_NVIDIA]	= "nvidia",
	[DCQCN_PAPER]	= "paper",
};

#define PARAM(...)	RXE_CC_PARAM(struct dcqcn_params, __VA_ARGS__)
#define IN_1024THS	.unit = DCQCN_ONE / 1024, .max = DCQCN_ONE

static const struct rxe_cc_param params[] = {
	PARAM(profile, .words = profile_names, .max = ARRAY_SIZE(profile_names) - 1),
	PARAM(dce_tcp_g, IN_1024THS),
	PARAM(dce_tcp_rtt, RXE_CC_TIME(1)),
	PARAM(initial_alpha_value, IN_1024THS),
	PARAM(rate_to_set_on_first_cnp, RXE_CC_RATE(0)),
	PARAM(rate_reduce_monitor_period, RXE_CC_TIME(0)),
	PARAM(rpg_gd, RXE_CC_INTEGER(1, 20)),
	PARAM(rpg_min_dec_fac, .unit = 10000, .max = 1000000),
	PARAM(rpg_min_rate, RXE_CC_RATE(1)),
	PARAM(rpg_max_rate, RXE_CC_RATE(0)),
	PARAM(clamp_tgt_rate, RXE_CC_INTEGER(0, 1)),
	PARAM(clamp_tgt_rate_after_time_inc, RXE_CC_INTEGER(0, 1)),
	PARAM(rpg_time_reset, RXE_CC_TIME(1)),
	PARAM(rpg_byte_reset, .unit = 64, .max = SZ_64G),
	PARAM(rpg_threshold, RXE_CC_INTEGER(0, 1000)),
	PARAM(rpg_ai_rate, RXE_CC_RATE(1)),
	PARAM(rpg_hai_rate, RXE_CC_RATE(1)),
	PARAM(min_time_between_cnps, RXE_CC_TIME(0)),
};

static void defaults(void *values, const void *given, const struct rxe_cc_link *link)
{
	u64 profile = ((const struct dcqcn_params *)given)->profile;

	dcqcn_profile(values, profile == RXE_CC_AUTO ? DCQCN_TUNED : profile, link->rate,
		      link->tick);
}

static struct dcqcn *dcqcn_of(const struct rxe_cc_flow *flow)
{
	return (struct dcqcn *)flow->priv;
}

/* At line rate the port does the pacing. */
static void set_rate(struct rxe_cc_flow *flow)
{
	const struct dcqcn_params *p = flow->params;
	u64 rate = dcqcn_rate(&dcqcn_of(flow)->rp, p);

	flow->rate = rate < p->line_rate ? rate : 0;
}

static void sent(struct rxe_cc_flow *flow, u32 bytes, u64 now)
{
	dcqcn_sent(&dcqcn_of(flow)->rp, flow->params, bytes, now);
	set_rate(flow);
}

static void cnp(struct rxe_cc_flow *flow, u64 now)
{
	dcqcn_cnp(&dcqcn_of(flow)->rp, flow->params, now);
	set_rate(flow);
}

static bool received(struct rxe_cc_flow *flow, bool marked, u64 now)
{
	struct dcqcn_np *np = &dcqcn_of(flow)->np;
	bool notify = dcqcn_received(np, flow->params, marked, now);

	flow->watch_unmarked = np->pending;
	return notify;
}

static u32 alpha(const struct rxe_cc_flow *flow, u64 now)
{
	return DIV_ROUND_CLOSEST_ULL(dcqcn_alpha(&dcqcn_of(flow)->rp, flow->params, now),
				     DCQCN_ONE / 1024);
}

const struct rxe_cc_ops rxe_dcqcn_ops = {
	.set = { .params = params, .count = ARRAY_SIZE(params), .defaults = defaults },
	.sent = sent,
	.received = received,
	.cnp = cnp,
	.alpha = alpha,
};
