/* SPDX-License-Identifier: GPL-2.0 */
/* Quantities as people write them. */
#ifndef ROCELAB_UNITS_H
#define ROCELAB_UNITS_H

#include <linux/math64.h>

enum unit {
	UNIT_COUNT,
	UNIT_SIZE,	/* bytes; kb is 1024, as in tc */
	UNIT_RATE,	/* bytes a second, written in bits */
	UNIT_TIME,	/* nanoseconds */
	UNIT_LENGTH,	/* nanoseconds of cable, written in metres */
	UNIT_FRACTION,	/* of TC_LOSSLESS_ONE */
};

struct quantity {
	char text[40];
};

bool unit_parse(enum unit unit, const char *text, u64 *value);

/* Exact, in a spelling that both unit_parse() and tc read. */
struct quantity unit_format(enum unit unit, u64 value);

/* Lasts until the end of the statement. */
#define UNIT_TEXT(unit, value) (unit_format(unit, value).text)

/* Such as "a rate such as 400G". */
const char *unit_description(enum unit unit);

#endif
