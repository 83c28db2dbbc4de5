// SPDX-License-Identifier: GPL-2.0
/* DCQCN against values worked out from the paper's equations, and against real timers. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <cmocka.h>

#include "../../rxe-dcqcn/rxe_dcqcn_rp.h"

#define US	1000ULL
#define MBIT	1000000ULL
#define GBIT	(1000 * MBIT)

#define assert_near(value, expected, error) \
	assert_in_range((u64)(value), (u64)(expected) - (error), (u64)(expected) + (error))
#define assert_alpha(value, expected)	assert_near(value, (expected) * DCQCN_ONE, 1000)

static struct dcqcn_params profile(enum dcqcn_profile which, u64 rate)
{
	struct dcqcn_params p;

	dcqcn_profile(&p, which, rate, US);
	return p;
}

static u64 rate_at(struct dcqcn_rp *rp, const struct dcqcn_params *p, u64 now)
{
	dcqcn_sent(rp, p, 0, now);
	return dcqcn_rate(rp, p);
}

/* 749 would mean that alpha rose first. */
static void cut_comes_before_alpha(void **state)
{
	struct dcqcn_params p = profile(DCQCN_PAPER, GBIT);
	struct dcqcn_rp half = {}, one = {};

	dcqcn_cnp(&one, &p, 0);
	assert_int_equal(one.rate, 500 * MBIT);
	assert_int_equal(one.alpha, DCQCN_ONE);

	p.initial_alpha_value = DCQCN_ONE / 2;
	dcqcn_cnp(&half, &p, 0);
	assert_int_equal(half.target, 1000 * MBIT);
	assert_int_equal(half.rate, 750 * MBIT);
	assert_alpha(half.alpha, 0.501953125);
}

/* Two cuts leave Rt = 20G and Rc = 10G. Four steps of fast recovery follow, then additive ones. */
static void paper_recovers_step_by_step(void **state)
{
	static const u64 kbit[] = { 15000000, 17500000, 18750000, 19375000, 19707500, 19893750,
				    20006875 };
	struct dcqcn_params p = profile(DCQCN_PAPER, 40 * GBIT);
	struct dcqcn_rp rp = {};
	u64 before = 10 * GBIT;

	dcqcn_cnp(&rp, &p, 0);
	dcqcn_cnp(&rp, &p, 50 * US);
	for (u64 i = 0; i < 7; i++) {
		u64 due = (50 + 55 * (i + 1)) * US;

		assert_int_equal(rate_at(&rp, &p, due - 1), before);
		before = kbit[i] * 1000;
		assert_int_equal(rate_at(&rp, &p, due), before);
	}
	/* (255/256)^7 and ^1000 */
	assert_alpha(dcqcn_alpha(&rp, &p, 435 * US), 0.97297461);
	assert_alpha(dcqcn_alpha(&rp, &p, (50 + 55000) * US), 0.01996251);
}

static void paper_needs_both_counters_for_hyper_increase(void **state)
{
	struct dcqcn_params p = profile(DCQCN_PAPER, 40 * GBIT);
	struct dcqcn_rp rp = {};

	dcqcn_cnp(&rp, &p, 0);
	dcqcn_cnp(&rp, &p, 0);
	/* BC = 1 to 4 keep the target; BC = 5 to 8 and T = 1 to 5 each add 40M. */
	dcqcn_sent(&rp, &p, 49999999, 0);
	assert_int_equal(rp.target, 20000 * MBIT);
	dcqcn_sent(&rp, &p, 30000001, 0);
	assert_int_equal(rp.target, 20160 * MBIT);
	rate_at(&rp, &p, 5 * 55 * US);
	assert_int_equal(rp.target, 20360 * MBIT);
	rate_at(&rp, &p, 6 * 55 * US);
	assert_int_equal(rp.target, 20560 * MBIT);
	rate_at(&rp, &p, 7 * 55 * US);
	assert_int_equal(rp.target, 20960 * MBIT);
}

static void nvidia_cuts_once_a_period_and_keeps_the_target(void **state)
{
	struct dcqcn_params p = profile(DCQCN_NVIDIA, 100 * GBIT);
	struct dcqcn_rp rp = {};
	u64 recovered;

	dcqcn_cnp(&rp, &p, 0);
	assert_int_equal(rp.rate, 50048828125);		/* 1 - 1023/2048 */
	dcqcn_cnp(&rp, &p, 1500);
	dcqcn_cnp(&rp, &p, 1600);
	assert_int_equal(rate_at(&rp, &p, 4 * US - 1), 50048828125);

	/* With k = 1019/1024, alpha = ((1023/1024) k^2 + 5/1024) k^2 = 0.98448895 at 4 us. */
	assert_near(rate_at(&rp, &p, 4 * US), 50048828125 * (1 - 0.98448895 / 2), 100000);
	assert_int_equal(rp.target, 100 * GBIT);

	/* After an increase, a cut does move the target. */
	recovered = rate_at(&rp, &p, 304 * US);
	dcqcn_cnp(&rp, &p, 305 * US);
	assert_int_equal(rp.target, recovered);
}

static void nvidia_options(void **state)
{
	struct dcqcn_params p = profile(DCQCN_NVIDIA, 100 * GBIT);
	struct dcqcn_rp rp = {};
	u64 before;

	p.rate_to_set_on_first_cnp = 10 * GBIT;
	p.rpg_min_dec_fac = 800000;
	p.rpg_min_rate = 7 * GBIT;
	dcqcn_cnp(&rp, &p, 0);
	assert_int_equal(rp.rate, 10 * GBIT);
	dcqcn_cnp(&rp, &p, 4 * US);
	assert_int_equal(rp.rate, 8 * GBIT);
	dcqcn_cnp(&rp, &p, 8 * US);
	assert_int_equal(rp.rate, 7 * GBIT);

	p.clamp_tgt_rate_after_time_inc = 0;
	dcqcn_cnp(&rp, &p, 400 * US);
	assert_int_equal(rp.target, 10 * GBIT);
	p.clamp_tgt_rate = 1;
	before = rp.rate;
	dcqcn_cnp(&rp, &p, 404 * US);
	assert_int_equal(rp.target, before);

	p.rpg_max_rate = GBIT;
	assert_int_equal(dcqcn_rate(&rp, &p), GBIT);
}

/* One fast recovery, one additive step, then constant hyper steps. */
static void ns3_stages(void **state)
{
	static const u64 mbit[] = { 10000, 10040, 10140, 10240 };
	struct dcqcn_params p = profile(DCQCN_NVIDIA, 100 * GBIT);
	struct dcqcn_rp rp = {};

	p.rpg_byte_reset = 0;
	p.rpg_ai_rate = 40 * MBIT;
	p.rpg_hai_rate = 100 * MBIT;
	p.rate_to_set_on_first_cnp = 10 * GBIT;
	dcqcn_cnp(&rp, &p, 0);
	for (u64 i = 0; i < 4; i++) {
		rate_at(&rp, &p, (i + 1) * 300 * US);
		assert_int_equal(rp.target, mbit[i] * MBIT);
	}
}

static void slow_ports_run_in_slow_motion(void **state)
{
	struct dcqcn_params p = profile(DCQCN_PAPER, 40 * MBIT);

	assert_int_equal(p.rpg_time_reset, 55000 * US);
	assert_int_equal(p.rpg_ai_rate, 40000);
	assert_int_equal(p.rpg_byte_reset, 10000000);
	assert_int_equal(profile(DCQCN_PAPER, 400 * GBIT).rpg_ai_rate, 40 * MBIT);
}

static void one_cnp_per_interval_with_a_mark(void **state)
{
	struct dcqcn_params p = profile(DCQCN_PAPER, 40 * GBIT);
	struct dcqcn_np np = {};

	assert_false(dcqcn_received(&np, &p, false, 0));
	assert_true(dcqcn_received(&np, &p, true, 10 * US));
	assert_false(dcqcn_received(&np, &p, true, 59 * US));
	assert_true(dcqcn_received(&np, &p, false, 60 * US));
	assert_false(dcqcn_received(&np, &p, false, 110 * US));
	assert_true(dcqcn_received(&np, &p, true, 111 * US));
	assert_false(dcqcn_received(&np, &p, true, 112 * US));
	/* The flow went quiet, and that mark is stale. */
	assert_false(dcqcn_received(&np, &p, false, 1000 * US));
}

/* Replaying timers late gives what running them on time gives, within bounds, and recovers. */
static void lazy_timers_equal_real_ones(void **state)
{
	srand48(1);
	for (int run = 0; run < 300; run++) {
		u64 line = (10 + lrand48() % 800000) * MBIT, now = 0;
		struct dcqcn_params p = profile(run % 3, line);
		struct dcqcn_rp lazy = {}, prompt = {};

		for (int cnp = 0; cnp < 40; cnp++) {
			dcqcn_cnp(&lazy, &p, now);
			dcqcn_cnp(&prompt, &p, now);
			assert_int_equal(lazy.rate, prompt.rate);
			assert_in_range(lazy.rate, p.rpg_min_rate, lazy.target);
			assert_true(lazy.target <= line && lazy.alpha <= DCQCN_ONE);

			for (long us = lrand48() % (1L << lrand48() % 11); us >= 0; us--)
				rate_at(&prompt, &p, now += US);
		}
		for (int call = 0; call < 100; call++)
			rate_at(&lazy, &p, now + 1000000000 * US);
		assert_int_equal(dcqcn_rate(&lazy, &p), line);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cut_comes_before_alpha),
		cmocka_unit_test(paper_recovers_step_by_step),
		cmocka_unit_test(paper_needs_both_counters_for_hyper_increase),
		cmocka_unit_test(nvidia_cuts_once_a_period_and_keeps_the_target),
		cmocka_unit_test(nvidia_options),
		cmocka_unit_test(ns3_stages),
		cmocka_unit_test(slow_ports_run_in_slow_motion),
		cmocka_unit_test(one_cnp_per_interval_with_a_mark),
		cmocka_unit_test(lazy_timers_equal_real_ones),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
