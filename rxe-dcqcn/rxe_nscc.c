// SPDX-License-Identifier: GPL-2.0
/*
 * A window after Ultra Ethernet's NSCC, moved by each packet's ECN mark and by
 * the queueing delay d against a target t:
 *
 *              d < t                      d >= t
 *   unmarked   grow in step with t - d    grow by a fixed amount
 *   marked     hold                       shrink, once a round trip
 *
 * In an incast that would take too long, so "quick adapt" sets the window to
 * what was really delivered in the last round trip.
 *
 * Free of the kernel so that tests can run it.
 */
#include <linux/minmax.h>

#include "rxe_cc_ops.h"

/* The constants are for 100 Gbit/s and a round trip of 12 us, and are scaled from there. */
#define NSCC_REFERENCE_BDP	150000
#define NSCC_REFERENCE_TICKS	12

#define NSCC_ADJUST_PACKETS	8
#define NSCC_AVERAGE_WEIGHT	16
#define NSCC_QUICK_TARGETS	4	/* a delay of this many calls for quick adapt */
#define NSCC_QUICK_SHARE	8	/* if under this part of the most got through */

struct nscc_params {
	u64 nscc_target_delay;	/* ns, or 0 for three quarters of the base round trip */
	u64 tick;
};

struct nscc {
	u64 growth;		/* bytes squared: the window grows by this over itself */
	u64 average_delay;
	u64 adjusted;		/* when, in ns */
	u64 decreased;
	u64 period_ends;	/* of quick adapt */
	u64 adapted;
	u32 since_adjusted;	/* bytes delivered */
	u32 in_period;
	u32 without_delay;
	bool alarmed;
};

static_assert(sizeof(struct nscc) <= RXE_CC_PRIV_SIZE, "NSCC's state must fit a flow");

static const struct rxe_cc_param nscc_params[] = {
	RXE_CC_PARAM(struct nscc_params, nscc_target_delay, RXE_CC_TIME(0)),
};

static void nscc_defaults(void *values, const void *given, const struct rxe_cc_link *link)
{
	*(struct nscc_params *)values = (struct nscc_params) { .tick = link->tick };
}

static struct nscc *nscc_of(struct rxe_cc_flow *flow)
{
	return (struct nscc *)flow->priv;
}

static u64 target_delay(const struct rxe_cc_flow *flow, const struct rxe_cc_path *path)
{
	const struct nscc_params *params = flow->params;

	return params->nscc_target_delay ?: path->base_rtt * 3 / 4;
}

static u64 max_window(const struct rxe_cc_path *path)
{
	return max_t(u64, path->bdp * 3ULL / 2, path->mtu);
}

/* A is the path's BDP over the reference. Fits: @value stays below 2^28, and the BDP 2^31. */
static u64 times_a(const struct rxe_cc_path *path, u64 value)
{
	return div_u64(value * path->bdp, NSCC_REFERENCE_BDP);
}

static void set_window(struct rxe_cc_flow *flow, const struct rxe_cc_path *path, u64 window)
{
	flow->window = clamp_t(u64, window, path->mtu, max_window(path));
}

static void quick_adapt(struct rxe_cc_flow *flow, const struct rxe_cc_path *path, u64 now)
{
	struct nscc *nscc = nscc_of(flow);

	if (now < nscc->period_ends)
		return;

	if (nscc->period_ends && nscc->alarmed &&
	    nscc->in_period < max_window(path) / NSCC_QUICK_SHARE) {
		set_window(flow, path, min(nscc->in_period, flow->window));
		nscc->adapted = now;
	}
	nscc->alarmed = false;
	nscc->in_period = 0;
	nscc->period_ends = now + path->base_rtt + target_delay(flow, path);
}

/* W += A n / 4 after a whole window without delay; else growth += 4 MSS A n (t - d) / 12 us. */
static void grow_below_target(struct rxe_cc_flow *flow, const struct rxe_cc_path *path, u32 bytes)
{
	const struct nscc_params *params = flow->params;
	struct nscc *nscc = nscc_of(flow);

	nscc->without_delay = path->delay < params->tick ?
			      min(nscc->without_delay, flow->window) + bytes : 0;
	if (nscc->without_delay > flow->window) {
		set_window(flow, path, flow->window + times_a(path, bytes) / 4);
		return;
	}
	nscc->growth += mul_u64_u64_div_u64(times_a(path, 4ULL * path->mtu * bytes),
					    min(target_delay(flow, path) - path->delay,
						path->base_rtt),
					    NSCC_REFERENCE_TICKS * params->tick);
}

/* W *= max(1/2, 1 - 0.8 (average - t) / average) */
static void shrink(struct rxe_cc_flow *flow, const struct rxe_cc_path *path, u64 now)
{
	struct nscc *nscc = nscc_of(flow);
	u64 target = target_delay(flow, path), average = nscc->average_delay, cut;

	if (average <= target || now < nscc->decreased + path->base_rtt)
		return;
	cut = mul_u64_u64_div_u64(flow->window, 4 * (average - target), 5 * average);
	set_window(flow, path, flow->window - min_t(u64, cut, flow->window / 2));
	nscc->decreased = now;
}

/* Every few packets W += growth / W, and every round trip 0.15 MSS A more, for fairness. */
static void adjust(struct rxe_cc_flow *flow, const struct rxe_cc_path *path, u64 now)
{
	struct nscc *nscc = nscc_of(flow);
	bool round = now >= nscc->adjusted + path->base_rtt;

	if (!round && nscc->since_adjusted < NSCC_ADJUST_PACKETS * path->mtu)
		return;
	set_window(flow, path, flow->window + div_u64(nscc->growth, flow->window) +
			       (round ? times_a(path, path->mtu * 15 / 100) : 0));
	nscc->growth = 0;
	nscc->since_adjusted = 0;
	if (round)
		nscc->adjusted = now;
}

static void delivered(struct rxe_cc_flow *flow, const struct rxe_cc_feedback *packet, u64 now)
{
	const struct rxe_cc_path *path = packet->path;
	bool late = path->delay >= target_delay(flow, path);
	bool marked = packet->fate == RXE_CC_MARKED;
	struct nscc *nscc = nscc_of(flow);

	if (marked || late)
		nscc->without_delay = 0;
	if (marked && late)
		shrink(flow, path, now);
	else if (late)
		nscc->growth += times_a(path, 5ULL * path->mtu * packet->bytes);
	else if (!marked)
		grow_below_target(flow, path, packet->bytes);

	nscc->since_adjusted += packet->bytes;
	adjust(flow, path, now);
}

static void nscc_feedback(struct rxe_cc_flow *flow, const struct rxe_cc_feedback *packet, u64 now)
{
	bool arrived = packet->fate == RXE_CC_DELIVERED || packet->fate == RXE_CC_MARKED;
	const struct rxe_cc_path *path = packet->path;
	struct nscc *nscc = nscc_of(flow);

	set_window(flow, path, flow->window ?: max_window(path));
	if (arrived) {
		nscc->in_period += packet->bytes;
		nscc->average_delay = (nscc->average_delay * (NSCC_AVERAGE_WEIGHT - 1) +
				       path->delay) / NSCC_AVERAGE_WEIGHT;
	}

	/* What was sent before quick adapt tells of the old window. */
	if (packet->sent >= nscc->adapted) {
		if (arrived)
			delivered(flow, packet, now);
		else
			set_window(flow, path, flow->window - min(packet->bytes, flow->window));
		if (packet->fate == RXE_CC_TRIMMED ||
		    path->delay > NSCC_QUICK_TARGETS * target_delay(flow, path))
			nscc->alarmed = true;
	}
	quick_adapt(flow, path, now);
}

const struct rxe_cc_ops rxe_nscc_ops = {
	.set = { .params = nscc_params, .count = 1, .defaults = nscc_defaults },
	.feedback = nscc_feedback,
};
