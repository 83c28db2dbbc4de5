// SPDX-License-Identifier: GPL-2.0
/* The figures of a result, the order of timers, and the data that flows send. */

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <cmocka.h>

#include "run/statistics.h"
#include "run/text.h"
#include "traffic/loop.h"
#include "traffic/payload.h"

static GArray *samples_of(const double *values, guint n)
{
	return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(double)), values, n);
}

static void percentiles_are_by_nearest_rank(void **state)
{
	g_autoptr(GArray) samples = samples_of((double[]){ 50, 15, 40, 20, 35 }, 5);

	samples_sort(samples);
	assert_int_equal(samples_percentile(samples, 0), 15);
	assert_int_equal(samples_percentile(samples, 40), 20);
	assert_int_equal(samples_percentile(samples, 41), 35);
	assert_int_equal(samples_percentile(samples, 99), 50);
	assert_int_equal(samples_mean(samples), 32);
}

static void jain_runs_from_one_nth_to_one(void **state)
{
	g_autoptr(GArray) equal = samples_of((double[]){ 7, 7, 7, 7 }, 4);
	g_autoptr(GArray) one = samples_of((double[]){ 0, 9, 0, 0 }, 4);
	g_autoptr(GArray) none = samples_of((double[]){ 0, 0 }, 2);

	assert_float_equal(samples_jain(equal), 1, 1e-6);
	assert_float_equal(samples_jain(one), 0.25, 1e-6);
	assert_true(samples_jain(none) == 0);
}

static void figures_round_into_the_next_unit(void **state)
{
	struct figure rate = figure_rate(999.96e9), size = figure_size(0), time = figure_time(1234567);

	assert_string_equal(rate.text, "1 Tb/s");
	assert_string_equal(size.text, "0 B");
	assert_string_equal(time.text, "1.235 ms");
}

static GString *fired;
static struct loop *running;

static void fire(void *letter)
{
	g_string_append(fired, letter);
	loop_release(running);
}

static void timers_fire_by_time_and_then_in_order(void **state)
{
	static const struct {
		u64 when;
		char *letter;
	} timers[] = { { 2000000, "d" }, { 1000, "b" }, { 0, "a" }, { 1000, "c" } };

	running = loop_new(NULL);
	fired = g_string_new(NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(timers); i++) {
		loop_hold(running);
		loop_at(running, timers[i].when, fire, timers[i].letter);
	}
	assert_true(loop_run(running, NULL));
	assert_string_equal(fired->str, "abcd");
	assert_true(loop_now(running) >= 2000000);
	loop_free(running);
	g_string_free(fired, TRUE);
}

static void no_message_passes_for_the_one_before(void **state)
{
	const u8 *previous = NULL;
	struct payload payload;

	assert_true(payload_init(&payload, 4097));
	for (int i = 0; i < 5000; i++) {
		const u8 *next = payload_next(&payload, previous);

		assert_true(next + 4097 <= payload.bytes + payload.size);
		assert_null(memchr(next, 0, 4097));
		assert_true(!previous || *next != *previous);
		previous = next;
	}
	payload_clear(&payload);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(percentiles_are_by_nearest_rank),
		cmocka_unit_test(jain_runs_from_one_nth_to_one),
		cmocka_unit_test(figures_round_into_the_next_unit),
		cmocka_unit_test(timers_fire_by_time_and_then_in_order),
		cmocka_unit_test(no_message_passes_for_the_one_before),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
