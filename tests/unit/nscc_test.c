// SPDX-License-Identifier: GPL-2.0
/* NSCC on its reference path, where A is 1 and the target delay 9 us. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <cmocka.h>

#include "../../rxe-dcqcn/rxe_cc_ops.h"

#define MTU	4000
#define RTT	12000ULL
#define TARGET	9000ULL
#define START	1000000ULL

static u64 params[RXE_CC_MAX_PARAMS];
static struct rxe_cc_flow flow;
static struct rxe_cc_path path;
static u64 now;

static void tell(enum rxe_cc_fate fate, u64 delay, int packets)
{
	struct rxe_cc_feedback packet = { &path, fate, path.mtu, now - 1 };

	path.delay = delay;
	while (packets--)
		rxe_nscc_ops.feedback(&flow, &packet, now);
}

/* Just after an adjustment, with an average delay of @delay. */
static void start(u32 window, u64 delay)
{
	rxe_nscc_ops.set.defaults(params, NULL, &(struct rxe_cc_link){ .tick = 1000 });
	flow = (struct rxe_cc_flow){ .params = params };
	path = (struct rxe_cc_path){ .base_rtt = RTT, .bdp = 150000, .mtu = MTU };
	now = START;
	tell(RXE_CC_MARKED, delay, 1 + 8 * 40);
	flow.window = window;
}

static void starts_at_one_and_a_half_bdp(void **state)
{
	start(0, 0);
	tell(RXE_CC_MARKED, 0, 1);
	assert_int_equal(flow.window, 225000);
}

static void unmarked_packets_grow_it(void **state)
{
	start(100000, 0);
	tell(RXE_CC_DELIVERED, TARGET - 6000, 8);
	assert_int_equal(flow.window, 100000 + 8 * (4 * MTU * MTU / 2) / 100000);

	start(100000, 0);
	tell(RXE_CC_DELIVERED, TARGET, 8);
	assert_int_equal(flow.window, 100000 + 8 * 5 * MTU * MTU / 100000);
}

static void a_window_without_delay_grows_it_at_each_packet(void **state)
{
	start(3 * MTU, 0);
	tell(RXE_CC_DELIVERED, 0, 3);
	assert_int_equal(flow.window, 3 * MTU);
	tell(RXE_CC_DELIVERED, 0, 1);
	assert_int_equal(flow.window, 3 * MTU + MTU / 4);
}

static void a_mark_without_delay_holds_it(void **state)
{
	start(100000, 0);
	tell(RXE_CC_MARKED, TARGET - 1, 80);
	assert_int_equal(flow.window, 100000);
}

static void marks_and_delay_cut_it_once_a_round_trip(void **state)
{
	/* Each round trip also adds 0.15 of a packet. */
	start(100000, 2 * TARGET);
	now += RTT;
	tell(RXE_CC_MARKED, 2 * TARGET, 20);
	assert_in_range(flow.window, 60600, 60700);

	start(100000, 4 * TARGET);
	now += RTT;
	tell(RXE_CC_MARKED, 4 * TARGET, 20);
	assert_int_equal(flow.window, 50600);
}

static void trimming_adapts_it_to_what_got_through(void **state)
{
	for (int delivered = 5; delivered <= 10; delivered += 5) {
		start(200000, 0);
		now += RTT + TARGET;
		tell(RXE_CC_LOST, 0, 1);
		assert_int_equal(flow.window, 200000 - MTU);

		tell(RXE_CC_MARKED, 0, delivered);
		now += RTT + TARGET;
		tell(RXE_CC_TRIMMED, 0, 3);
		if (delivered * MTU < 225000 / 8)
			assert_int_equal(flow.window, delivered * MTU);
		else
			assert_true(flow.window > 180000);
	}
}

static void it_stays_in_bounds_on_any_path(void **state)
{
	srand48(1);
	for (int run = 0; run < 2000; run++) {
		start(0, 0);
		path.mtu = 256 << lrand48() % 5;
		path.bdp = 1U << lrand48() % 31;
		path.base_rtt = 8000ULL << lrand48() % 20;
		for (int i = 0; i < 200; i++) {
			now += lrand48() % path.base_rtt;
			tell(lrand48() % 4, lrand48() % (6 * path.base_rtt), 1);
			assert_true(flow.window >= path.mtu);
			assert_true(flow.window == path.mtu || flow.window <= path.bdp * 3ULL / 2);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(starts_at_one_and_a_half_bdp),
		cmocka_unit_test(unmarked_packets_grow_it),
		cmocka_unit_test(a_window_without_delay_grows_it_at_each_packet),
		cmocka_unit_test(a_mark_without_delay_holds_it),
		cmocka_unit_test(marks_and_delay_cut_it_once_a_round_trip),
		cmocka_unit_test(trimming_adapts_it_to_what_got_through),
		cmocka_unit_test(it_stays_in_bounds_on_any_path),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
