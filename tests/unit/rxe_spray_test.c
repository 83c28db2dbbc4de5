// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>

#include "../../rxe-dcqcn/rxe_spray.h"

#define PATHS	8

static void good_entropies_are_used_once_oldest_first(void **state)
{
	struct rxe_spray spray = {};

	for (u16 entropy = 0; entropy < RXE_SPRAY_RING + 5; entropy++)
		rxe_spray_worked(&spray, entropy);
	for (u16 entropy = 5; entropy < RXE_SPRAY_RING + 5; entropy++)
		assert_int_equal(rxe_spray_next(&spray, 0), entropy);
	assert_int_equal(spray.unused, 0);
}

/* How many of 8,000 packets take path 0. It never reports well, and the others do if @told. */
static int on_the_bad_path(struct rxe_spray *spray, bool told, u64 now)
{
	int count = 0;

	for (int i = 0; i < 1000 * PATHS; i++) {
		u16 entropy = rxe_spray_next(spray, now);

		assert_true(entropy < RXE_SPRAY_ENTROPIES);
		if (entropy % PATHS == 0)
			count++;
		else if (told)
			rxe_spray_worked(spray, entropy);
	}
	return count;
}

static void feedback_steers_away_from_a_bad_path(void **state)
{
	struct rxe_spray spray = {};

	assert_in_range(on_the_bad_path(&spray, false, 0), 900, 1100);
	assert_in_range(on_the_bad_path(&spray, true, 0), 0, 5);
}

static void nothing_new_is_tried_while_frozen(void **state)
{
	struct rxe_spray spray = {};

	on_the_bad_path(&spray, true, 0);
	rxe_spray_freeze(&spray, 100);
	assert_int_equal(on_the_bad_path(&spray, false, 99), 0);
	assert_true(on_the_bad_path(&spray, false, 100) > 900);

	rxe_spray_forget(&spray);
	assert_true(on_the_bad_path(&spray, false, 99) > 900);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(good_entropies_are_used_once_oldest_first),
		cmocka_unit_test(feedback_steers_away_from_a_bad_path),
		cmocka_unit_test(nothing_new_is_tried_while_frozen),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
