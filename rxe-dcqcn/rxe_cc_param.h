/* SPDX-License-Identifier: GPL-2.0 */
/* One file of cc/: what it takes, and its text. Free of the kernel so that tests can run it. */
#ifndef RXE_CC_PARAM_H
#define RXE_CC_PARAM_H

#include <linux/math64.h>

/* Not given, so the default applies. A default of RXE_CC_AUTO reads "none". */
#define RXE_CC_AUTO		(~0ULL)
#define RXE_CC_TEXT_SIZE	32

/**
 * struct rxe_cc_param - a u64 member of a structure of parameters
 * @name: of the file
 * @index: of the member
 * @unit: what a typed 1 is stored as; above 1, decimals are taken
 * @min: least stored value
 * @max: greatest stored value
 * @words: if set, the names of the values from 0 to @max
 * @optional: also takes "none" or -1
 */
struct rxe_cc_param {
	const char *name;
	unsigned int index;
	u64 unit;
	u64 min;
	u64 max;
	const char *const *words;
	bool optional;
};

#define RXE_CC_INDEX(type, member)	(offsetof(type, member) / sizeof(u64))
#define RXE_CC_PARAM(type, member, ...) \
	{ .name = #member, .index = RXE_CC_INDEX(type, member), __VA_ARGS__ }

#define RXE_CC_INTEGER(least, most)	.unit = 1, .min = (least), .max = (most)
/* Typed in us and stored in ns, up to 1,000 s. */
#define RXE_CC_TIME(least)		.unit = 1000, .min = (least), .max = 1000000000000ULL
/* Typed in Mb/s and stored in bit/s, up to 100 Tb/s. */
#define RXE_CC_RATE(least)		.unit = 1000000, .min = (least), .max = 100000000000000ULL

int rxe_cc_param_parse(const struct rxe_cc_param *param, const char *text, u64 *value);
void rxe_cc_param_format(const struct rxe_cc_param *param, u64 value, char text[RXE_CC_TEXT_SIZE]);

#endif
