// SPDX-License-Identifier: GPL-2.0
/* The qdisc's arithmetic and defaults: worked values, and seeded properties. */

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>
#include <cmocka.h>
#include <glib.h>

#include "arith.h"
#include "settings.h"

#define MBIT	125000ULL
#define GBIT	(1000 * MBIT)
#define ROUNDS	20000

static GRand *dice;

/* Every order of magnitude is as likely as any other. */
static u64 any(u64 low, u64 high)
{
	u64 bits = (u64)g_rand_int(dice) << 32 | g_rand_int(dice);

	return low + (bits >> g_rand_int_range(dice, 0, 64)) % (high - low + 1);
}

static u64 any_rate(void)
{
	return any(TC_LOSSLESS_MIN_RATE, TC_LOSSLESS_MAX_RATE);
}

static struct lossless_settings resolved(const struct lossless_settings *given, u32 mtu)
{
	struct lossless_device dev = { .rate = 10 * GBIT, .mtu = mtu };
	struct lossless_settings force;

	lossless_settings_resolve(&force, given, &dev);
	return force;
}

static struct lossless_settings at_rate(u64 rate)
{
	struct lossless_settings given;

	lossless_settings_init(&given);
	given.rate = rate;
	return given;
}

/* 10G, 2000-byte frames with their FCS; cable 5,556 and interface 37,888 bit times each way. */
static void delay_value_matches_802_1qbb(void **state)
{
	u64 round_trip_ps = 2ULL * (5556 + 37888) * 100;

	assert_int_equal(lossless_delay_value(10 * GBIT, round_trip_ps, 1996), 126024 / 8);
}

/* 25,000 in flight, 2 x 1542 and 84 on the wire, 7 of reaction, and the 1518 that crossed. */
static void headroom_worked_example(void **state)
{
	assert_int_equal(lossless_headroom(100 * MBIT, 2 * NSEC_PER_MSEC, 1500), 29693);
}

static void headroom_covers_the_round_trip_and_grows(void **state)
{
	for (int i = 0; i < ROUNDS; i++) {
		u64 rate = any_rate(), trip = any(0, 2 * TC_LOSSLESS_MAX_DELAY);
		u32 mtu = any(68, 65535);
		u64 headroom = lossless_headroom(rate, trip, mtu);

		assert_true(headroom >= (long double)rate * trip / 1e9L + 3 * (mtu + ETH_HLEN));
		assert_true(lossless_headroom(rate + any(1, rate), trip, mtu) >= headroom);
		assert_true(lossless_headroom(rate, trip + any(1, 1000000), mtu) >= headroom);
		assert_true(lossless_headroom(rate, trip, mtu + 1) > headroom);
	}
}

static void wire_length_pads_and_frames(void **state)
{
	assert_int_equal(lossless_wire_len(42), 84);
	assert_int_equal(lossless_wire_len(60), 84);
	assert_int_equal(lossless_wire_len(1514), 1538);
}

static void marking_worked_values(void **state)
{
	const u32 fifth = TC_LOSSLESS_ONE / 5;

	assert_int_equal(lossless_mark_probability(100000, 100000, 400000, fifth), 0);
	assert_int_equal(lossless_mark_probability(250000, 100000, 400000, fifth), fifth / 2);
	assert_int_equal(lossless_mark_probability(400000, 100000, 400000, fifth), fifth);
	assert_int_equal(lossless_mark_probability(400001, 100000, 400000, fifth), TC_LOSSLESS_ONE);
	assert_int_equal(lossless_mark_probability(5000, 5000, 5000, fifth), 0);
	assert_int_equal(lossless_mark_probability(5001, 5000, 5000, fifth), TC_LOSSLESS_ONE);
}

static void marking_never_falls_with_depth(void **state)
{
	for (int i = 0; i < ROUNDS; i++) {
		u64 high = any(0, TC_LOSSLESS_MAX_SIZE), low = any(0, high), depth = any(0, high + 9);
		u32 top = any(0, TC_LOSSLESS_ONE);
		u32 here = lossless_mark_probability(depth, low, high, top);

		assert_in_range(lossless_mark_probability(depth + any(1, high + 1), low, high, top),
				here, TC_LOSSLESS_ONE);
	}
}

static void clock_keeps_the_rate(void **state)
{
	for (int i = 0; i < ROUNDS / 100; i++) {
		u64 rate = any_rate(), byte_time = lossless_byte_time(rate), bytes = 0;
		struct lossless_clock clock = {};
		double exact;

		for (int frame = 0; frame < 1000; frame++) {
			u32 len = any(14, lossless_max_frame(65535));

			lossless_clock_add_frame(&clock, len, byte_time);
			bytes += lossless_wire_len(len);
		}
		exact = (double)bytes * 1e9 / (double)rate;
		assert_in_range(clock.ns, (u64)(exact * (1 - 1e-12)), (u64)(exact * 1.0001) + 1);
	}
}

static void pause_times(void **state)
{
	assert_int_equal(lossless_pause_time(65535, lossless_byte_time(100 * MBIT)), 335539200);
	assert_int_equal(lossless_pause_time(65535, lossless_byte_time(TC_LOSSLESS_MIN_RATE)),
			 4194240000000);
	assert_int_equal(lossless_pause_time(1000, lossless_byte_time(400 * GBIT)), 1280);
}

static void bare_port_is_a_roce_port(void **state)
{
	struct lossless_settings given = at_rate(100 * GBIT), force = resolved(&given, 1500);

	assert_int_equal(force.dscp_prio[26], 3);
	assert_int_equal(force.dscp_prio[48], 6);
	for (int prio = 0; prio < TC_LOSSLESS_PRIOS; prio++) {
		assert_int_equal(force.prio[prio].pfc, prio == 3);
		assert_int_equal(force.prio[prio].weight, prio != 6);
	}
	assert_int_equal(force.prio[3].ecn_min, 100000);
	assert_int_equal(force.prio[3].ecn_max, 400000);
	assert_int_equal(force.wd_action, TC_LOSSLESS_WD_DROP);
}

static void defaults_are_wise_on_any_link(void **state)
{
	char message[LOSSLESS_MESSAGE_LEN];

	for (int i = 0; i < ROUNDS; i++) {
		struct lossless_settings given = at_rate(any_rate()), force;
		u32 mtu = any(68, 65535);

		given.delay = any(0, TC_LOSSLESS_MAX_DELAY);
		if (i & 1)
			given.prio[3].xoff = any(0, TC_LOSSLESS_MAX_SIZE);
		force = resolved(&given, mtu);

		if (lossless_headroom(given.rate, 2 * given.delay, mtu) > TC_LOSSLESS_MAX_SIZE) {
			assert_true(lossless_settings_impossible(&force, message));
			assert_non_null(strstr(message, "headroom"));
		} else if (lossless_settings_impossible(&force, message) ||
			   lossless_settings_unwise(&force, &given, mtu, message)) {
			fail_msg("rate %llu mtu %u: %s", given.rate, mtu, message);
		}
	}
}

static void default_flowlet_gap_is_in_range(void **state)
{
	struct lossless_settings given = at_rate(TC_LOSSLESS_MIN_RATE), force;
	char message[LOSSLESS_MESSAGE_LEN];

	given.balance = TC_LOSSLESS_BALANCE_FLOWLET;
	force = resolved(&given, 65535);
	assert_int_equal(force.flowlet_gap, TC_LOSSLESS_MAX_TIME);
	assert_false(lossless_settings_impossible(&force, message));
}

static void short_headroom_names_what_is_needed(void **state)
{
	struct lossless_settings given = at_rate(100 * MBIT), force;
	char message[LOSSLESS_MESSAGE_LEN];

	given.delay = NSEC_PER_MSEC;
	given.prio[3].headroom = 29692;
	force = resolved(&given, 1500);
	assert_false(lossless_settings_impossible(&force, message));
	assert_true(lossless_settings_unwise(&force, &given, 1500, message));
	assert_non_null(strstr(message, "29693"));
}

static void pool_keeps_lossless_room_from_lossy_traffic(void **state)
{
	for (int i = 0; i < ROUNDS; i++) {
		struct lossless_demand ports = {
			any(0, 1 << 24), any(0, 1 << 28), any(0, 1 << 30), any(0, 1 << 30),
		};
		u64 promised = ports.reserved + ports.headroom + ports.lossless;
		struct lossless_layout pool = lossless_pool_layout(&ports, TC_LOSSLESS_AUTO, 0);

		assert_int_equal(pool.size, promised + ports.lossy);
		assert_true(pool.lossy >= ports.lossy);

		pool = lossless_pool_layout(&ports, promised + any(0, 1 << 30), 0);
		assert_int_equal(pool.reserved + pool.shared, pool.size);
		assert_true(pool.lossy + promised <= pool.size);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(delay_value_matches_802_1qbb),
		cmocka_unit_test(headroom_worked_example),
		cmocka_unit_test(headroom_covers_the_round_trip_and_grows),
		cmocka_unit_test(wire_length_pads_and_frames),
		cmocka_unit_test(marking_worked_values),
		cmocka_unit_test(marking_never_falls_with_depth),
		cmocka_unit_test(clock_keeps_the_rate),
		cmocka_unit_test(pause_times),
		cmocka_unit_test(bare_port_is_a_roce_port),
		cmocka_unit_test(defaults_are_wise_on_any_link),
		cmocka_unit_test(default_flowlet_gap_is_in_range),
		cmocka_unit_test(short_headroom_names_what_is_needed),
		cmocka_unit_test(pool_keeps_lossless_room_from_lossy_traffic),
	};

	dice = g_rand_new_with_seed(1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
