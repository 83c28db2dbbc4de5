// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <cmocka.h>

#include "../../rxe-dcqcn/rxe_cc_param.h"

static const char *const names[] = { "none", "dcqcn" };
static const struct rxe_cc_param word = { .words = names, .max = 1 };
static const struct rxe_cc_param rate = { RXE_CC_RATE(1) };
static const struct rxe_cc_param period = { RXE_CC_TIME(0) };
static const struct rxe_cc_param gain = { .unit = 1 << 20, .max = 1 << 30 };
static const struct rxe_cc_param class = { RXE_CC_INTEGER(0, 255), .optional = true };

static void takes(void **state)
{
	static const struct {
		const struct rxe_cc_param *param;
		const char *typed;
		u64 value;
		const char *shown;
	} rows[] = {
		{ &rate, "5", 5000000, "5" },
		{ &rate, "100", 100000000, "100" },
		{ &rate, ".025", 25000, "0.025" },
		{ &rate, "010.50000000001", 10500000, "10.5" },
		{ &period, "0", 0, "0" },
		{ &period, "1.5", 1500, "1.5" },
		{ &gain, "1020.5", 2041 << 19, "1020.5" },
		{ &word, "DCQCN", 1, "dcqcn" },
		{ &word, "none", 0, "none" },
		{ &class, "106", 106, "106" },
		{ &class, "-1", RXE_CC_AUTO, "none" },
		{ &class, "Auto", RXE_CC_AUTO, "none" },
	};

	for (size_t i = 0; i < sizeof(rows) / sizeof(*rows); i++) {
		char text[RXE_CC_TEXT_SIZE];
		u64 value = 7;

		assert_int_equal(rxe_cc_param_parse(rows[i].param, rows[i].typed, &value), 0);
		assert_int_equal(value, rows[i].value);
		rxe_cc_param_format(rows[i].param, value, text);
		assert_string_equal(text, rows[i].shown);
	}
}

static void refuses(void **state)
{
	static const struct {
		const struct rxe_cc_param *param;
		const char *typed;
		int error;
	} rows[] = {
		{ &rate, "", -EINVAL }, { &rate, ".", -EINVAL }, { &rate, "-1", -EINVAL },
		{ &rate, "1,5", -EINVAL }, { &rate, "1e3", -EINVAL }, { &rate, "5mbit", -EINVAL },
		{ &rate, "none", -EINVAL }, { &class, "1.5", -EINVAL }, { &word, "1", -EINVAL },
		{ &rate, "0", -ERANGE }, { &rate, "18446744073709551617", -ERANGE },
		{ &period, "0.0001", -ERANGE }, { &gain, "1024.1", -ERANGE },
		{ &class, "256", -ERANGE },
	};

	for (size_t i = 0; i < sizeof(rows) / sizeof(*rows); i++) {
		u64 value = 7;

		assert_int_equal(rxe_cc_param_parse(rows[i].param, rows[i].typed, &value),
				 rows[i].error);
		assert_int_equal(value, 7);
	}
}

static void what_is_typed_reads_back(void **state)
{
	srand48(1);
	for (int i = 0; i < 10000; i++) {
		char typed[RXE_CC_TEXT_SIZE], shown[RXE_CC_TEXT_SIZE];
		u64 value;

		snprintf(typed, sizeof(typed), "%ld.%05ld%ld", lrand48() % 1024, lrand48() % 100000,
			 1 + lrand48() % 9);
		assert_int_equal(rxe_cc_param_parse(i % 2 ? &gain : &rate, typed, &value), 0);
		rxe_cc_param_format(i % 2 ? &gain : &rate, value, shown);
		assert_string_equal(shown, typed);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(takes),
		cmocka_unit_test(refuses),
		cmocka_unit_test(what_is_typed_reads_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
