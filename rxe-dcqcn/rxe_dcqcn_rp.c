// SPDX-License-Identifier: GPL-2.0
/*
 * The paper and NVIDIA's NICs differ in three rules, chosen here by is_paper():
 *
 *			paper			NVIDIA
 *   alpha rises	after each cut		at the end of a period with a CNP
 *   a stage counts	before it is judged	after, so F steps are fast recovery
 *   hyper increase	grows, as in QCN	is constant
 *
 * The other differences are parameters.
 */
#include <linux/minmax.h>

#include "rxe_dcqcn_rp.h"

/* Bounds the time in one call. Later calls replay the rest. */
#define DCQCN_MAX_REPLAY	4096
/* Keeps the hyper step within 64 bits. */
#define DCQCN_MAX_STAGE		0xffffU

static bool is_paper(const struct dcqcn_params *p)
{
	return p->profile == DCQCN_PAPER;
}

static u64 ceiling(const struct dcqcn_params *p)
{
	return p->rpg_max_rate ? min(p->rpg_max_rate, p->line_rate) : p->line_rate;
}

static u64 bounded(const struct dcqcn_params *p, u64 rate)
{
	rate = max(rate, p->rpg_min_rate);
	return min(rate, ceiling(p));
}

static u64 times(u64 value, u64 fraction)
{
	return mul_u64_u32_shr(value, fraction, DCQCN_SHIFT);
}

/* alpha = (1 - g) * alpha + g */
static u64 alpha_raised(const struct dcqcn_params *p, u64 alpha)
{
	return times(alpha, p->dce_tcp_g) + DCQCN_ONE - p->dce_tcp_g;
}

/* alpha = (1 - g)^periods * alpha */
static u64 alpha_decayed(const struct dcqcn_params *p, u64 alpha, u64 periods)
{
	for (u64 factor = p->dce_tcp_g; periods; periods >>= 1) {
		if (periods & 1)
			alpha = times(alpha, factor);
		factor = times(factor, factor);
	}
	return alpha;
}

static void run_alpha_timer(struct dcqcn_rp *rp, const struct dcqcn_params *p, u64 now)
{
	u64 periods;

	if (now < rp->alpha_due)
		return;

	periods = div64_u64(now - rp->alpha_due, p->dce_tcp_rtt) + 1;
	rp->alpha_due += periods * p->dce_tcp_rtt;
	if (rp->alpha_pending) {
		rp->alpha_pending = false;
		rp->alpha = alpha_raised(p, rp->alpha);
		periods--;
	}
	rp->alpha = alpha_decayed(p, rp->alpha, periods);
}

static u64 target_step(const struct dcqcn_rp *rp, const struct dcqcn_params *p)
{
	u32 most = max(rp->timer_stage, rp->byte_stage);
	u32 least = p->rpg_byte_reset ? min(rp->timer_stage, rp->byte_stage) : most;

	if (most < p->rpg_threshold)
		return 0;
	if (least <= p->rpg_threshold)
		return p->rpg_ai_rate;
	return p->rpg_hai_rate * (is_paper(p) ? least - p->rpg_threshold : 1);
}

/* Rt += step; Rc = (Rt + Rc) / 2, rounded up so that Rc gets there. */
static void increase(struct dcqcn_rp *rp, const struct dcqcn_params *p, u32 *stage)
{
	u32 next_stage = min(*stage + 1, DCQCN_MAX_STAGE);

	if (is_paper(p))
		*stage = next_stage;
	rp->target = bounded(p, rp->target + target_step(rp, p));
	rp->rate = bounded(p, (rp->target + rp->rate + 1) / 2);
	rp->recovering = rp->rate < ceiling(p);
	*stage = next_stage;
}

static void run_increase_timer(struct dcqcn_rp *rp, const struct dcqcn_params *p, u64 now)
{
	for (int i = 0; i < DCQCN_MAX_REPLAY && rp->recovering && now >= rp->increase_due; i++) {
		increase(rp, p, &rp->timer_stage);
		rp->increase_due += p->rpg_time_reset;
	}
}

static void run_byte_counter(struct dcqcn_rp *rp, const struct dcqcn_params *p, u32 bytes)
{
	u64 period = p->rpg_byte_reset;

	if (!period)
		return;

	rp->bytes += bytes;
	for (int i = 0; i < DCQCN_MAX_REPLAY && rp->recovering && rp->bytes >= period; i++) {
		increase(rp, p, &rp->byte_stage);
		rp->bytes -= period;
	}
}

/* Without clamping, a run of cuts with no increase between keeps the first one's target. */
static bool cut_moves_target(const struct dcqcn_rp *rp, const struct dcqcn_params *p)
{
	return p->clamp_tgt_rate || !rp->recovering || rp->byte_stage ||
	       (rp->timer_stage && p->clamp_tgt_rate_after_time_inc);
}

/* Rt = Rc; Rc *= 1 - alpha / 2 */
static void cut(struct dcqcn_rp *rp, const struct dcqcn_params *p, u64 now)
{
	u64 share = min((rp->alpha << 10) >> p->rpg_gd, DCQCN_ONE);
	u64 rate = dcqcn_rate(rp, p);
	u64 least = mul_u64_u64_div_u64(rate, p->rpg_min_dec_fac, 1000000);

	if (cut_moves_target(rp, p))
		rp->target = rate;
	rp->rate = bounded(p, max(rate - times(rate, share), least));
	rp->recovering = true;

	rp->timer_stage = 0;
	rp->byte_stage = 0;
	rp->bytes = 0;
	rp->increase_due = now + p->rpg_time_reset;
	rp->cut_due = now + p->rate_reduce_monitor_period;
	rp->cut_pending = false;

	if (is_paper(p)) {
		rp->alpha = alpha_raised(p, rp->alpha);
		rp->alpha_due = now + p->dce_tcp_rtt;
	}
}

static void catch_up(struct dcqcn_rp *rp, const struct dcqcn_params *p, u64 now)
{
	if (rp->cut_pending && now >= rp->cut_due) {
		run_increase_timer(rp, p, rp->cut_due);
		run_alpha_timer(rp, p, rp->cut_due);
		cut(rp, p, rp->cut_due);
	}
	run_increase_timer(rp, p, now);
}

static void first_cnp(struct dcqcn_rp *rp, const struct dcqcn_params *p, u64 now)
{
	rp->notified = true;
	rp->alpha = p->initial_alpha_value;
	rp->alpha_due = now + p->dce_tcp_rtt;
	if (p->rate_to_set_on_first_cnp) {
		rp->rate = bounded(p, p->rate_to_set_on_first_cnp);
		rp->target = rp->rate;
		rp->recovering = true;
		rp->increase_due = now + p->rpg_time_reset;
		rp->cut_due = now + p->rate_reduce_monitor_period;
	} else {
		cut(rp, p, now);
	}
}

void dcqcn_cnp(struct dcqcn_rp *rp, const struct dcqcn_params *p, u64 now)
{
	if (!rp->notified) {
		first_cnp(rp, p, now);
		return;
	}

	catch_up(rp, p, now);
	run_alpha_timer(rp, p, now);
	rp->alpha_pending = !is_paper(p);
	if (now < rp->cut_due)
		rp->cut_pending = true;
	else
		cut(rp, p, now);
}

/* With no @bytes, only brings the rate up to date. */
void dcqcn_sent(struct dcqcn_rp *rp, const struct dcqcn_params *p, u32 bytes, u64 now)
{
	catch_up(rp, p, now);
	run_byte_counter(rp, p, bytes);
}

u64 dcqcn_rate(const struct dcqcn_rp *rp, const struct dcqcn_params *p)
{
	return rp->recovering ? bounded(p, rp->rate) : ceiling(p);
}

u64 dcqcn_alpha(const struct dcqcn_rp *rp, const struct dcqcn_params *p, u64 now)
{
	struct dcqcn_rp later = *rp;

	if (!rp->notified)
		return p->initial_alpha_value;

	run_alpha_timer(&later, p, now);
	return later.alpha;
}

/*
 * Whether a packet draws a CNP. A mark that comes too soon after a CNP is
 * answered on the flow's first packet of the next interval.
 */
bool dcqcn_received(struct dcqcn_np *np, const struct dcqcn_params *p, bool marked, u64 now)
{
	if (now < np->quiet_until) {
		np->pending |= marked;
		return false;
	}

	marked |= np->pending && now - np->quiet_until < p->min_time_between_cnps;
	np->pending = false;
	if (marked)
		np->quiet_until = now + p->min_time_between_cnps;
	return marked;
}
