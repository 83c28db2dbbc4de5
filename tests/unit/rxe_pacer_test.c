// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <cmocka.h>

#include "../../rxe-dcqcn/rxe_pacer.h"

#define PACKETS	100000

/* Sends each packet when a timer that is up to @lateness ns late allows. Returns when it ends. */
static u64 send_all(u32 bytes, u64 rate, u64 lateness)
{
	struct rxe_pacer pacer = {};
	u64 now = 0;

	for (int i = 0; i < PACKETS; i++) {
		pacer.waited = now < pacer.due;
		if (pacer.waited)
			now = pacer.due + lrand48() % (lateness + 1);
		rxe_pacer_sent(&pacer, bytes, rate, now);
	}
	return pacer.due;
}

static void exact_at_every_rate_even_with_late_timers(void **state)
{
	srand48(1);
	for (u64 rate = 10000000; rate < 900000000000; rate = rate * 7 / 5) {
		u32 bytes = 84 + lrand48() % 4100;
		double gap = bytes * 8e9 / (double)rate;
		u64 ideal = (u64)(gap * PACKETS);

		assert_in_range(send_all(bytes, rate, 0), ideal - ideal / 1000, ideal + 1);
		assert_in_range(send_all(bytes, rate, (u64)(6 * gap)), ideal - ideal / 1000,
				ideal + ideal / 1000);
	}
}

static int burst_at(bool waited)
{
	struct rxe_pacer pacer = { .waited = waited };
	int packets = 0;

	for (; pacer.due <= NSEC_PER_SEC; packets++)
		rxe_pacer_sent(&pacer, 1000, 1000000000, NSEC_PER_SEC);
	return packets;
}

static void idle_time_earns_nothing_and_a_long_wait_little(void **state)
{
	assert_int_equal(burst_at(false), 1);
	assert_int_equal(burst_at(true), 1 + RXE_PACER_BURST);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(exact_at_every_rate_even_with_late_timers),
		cmocka_unit_test(idle_time_earns_nothing_and_a_long_wait_little),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
