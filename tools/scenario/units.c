// SPDX-License-Identifier: GPL-2.0
/* Reading and writing sizes, rates, times, lengths and fractions. */

#include <linux/pkt_sched_lossless.h>
#include <math.h>
#include <stdlib.h>

#include "input.h"
#include "units.h"

#define KIB 1024.0L
#define ONE ((long double)TC_LOSSLESS_ONE)

/* Largest first. The first of a row's names is the one we write. */
struct suffix {
	long double scale;
	const char *names[7];
};

static const struct suffix counts[] = { { 1, { "" } }, {} };

static const struct suffix sizes[] = {
	{ KIB * KIB * KIB, { "gb", "g", "gib" } },
	{ KIB * KIB, { "mb", "m", "mib" } },
	{ KIB, { "kb", "k", "kib" } },
	{ 1, { "", "b", "bytes" } },
	{}
};

static const struct suffix rates[] = {
	{ 1e12L / 8, { "tbit", "t", "tbps", "tb/s", "tbit/s" } },
	{ 1e9L / 8, { "gbit", "g", "gbps", "gb/s", "gbit/s", "gbe" } },
	{ 1e6L / 8, { "mbit", "m", "mbps", "mb/s", "mbit/s" } },
	{ 1e3L / 8, { "kbit", "k", "kbps", "kb/s", "kbit/s" } },
	{ 1.0L / 8, { "bit", "bps", "b/s", "bit/s" } },
	{}
};

static const struct suffix times[] = {
	{ 1e9L, { "s", "sec" } },
	{ 1e6L, { "ms", "msec" } },
	{ 1e3L, { "us", "usec", "\u00b5s", "\u03bcs" } },
	{ 1, { "ns", "nsec" } },
	{}
};

static const struct suffix lengths[] = {
	{ 1e3L * TC_LOSSLESS_NS_PER_METRE, { "km" } },
	{ TC_LOSSLESS_NS_PER_METRE, { "m" } },
	{}
};

static const struct suffix fractions[] = { { ONE, { "" } }, { ONE / 100, { "%" } }, {} };

static const struct {
	const struct suffix *suffixes;
	const char *description;
} units[] = {
	[UNIT_COUNT] = { counts, "a whole number" },
	[UNIT_SIZE] = { sizes, "a size such as 4096, 500kb or 2mb" },
	[UNIT_RATE] = { rates, "a rate in bits such as 400G or 50mbit" },
	[UNIT_TIME] = { times, "a time such as 200ms or 1.5us" },
	[UNIT_LENGTH] = { lengths, "a length such as 5m or 2km" },
	[UNIT_FRACTION] = { fractions, "a number such as 0.2 or 20%" },
};

const char *unit_description(enum unit unit)
{
	return units[unit].description;
}

static long double scale_of(enum unit unit, const char *name)
{
	/* "GB/s" and "GBps" say bytes, and would be read as an eighth of what was meant. */
	if (unit == UNIT_RATE && (g_str_has_suffix(name, "B/s") || g_str_has_suffix(name, "Bps")))
		return 0;
	for (const struct suffix *suffix = units[unit].suffixes; suffix->names[0]; suffix++)
		if (word_index(name, suffix->names) >= 0)
			return suffix->scale;
	return 0;
}

bool unit_parse(enum unit unit, const char *text, u64 *value)
{
	long double number, scale;
	char *end;

	if ((!g_ascii_isdigit(*text) && *text != '.') || strpbrk(text, "xX"))
		return false;
	number = strtold(text, &end);
	if (end == text)
		return false;
	end += strspn(end, " ");

	/* Zero needs no unit. */
	scale = number == 0 && !*end ? 1 : scale_of(unit, end);
	if (scale == 0 || number * scale >= 0x1p63L)
		return false;
	if (scale == 1 && unit != UNIT_TIME && number != floorl(number))
		return false;
	*value = llroundl(number * scale);
	return *value || number == 0;
}

struct quantity unit_format(enum unit unit, u64 value)
{
	const struct suffix *suffix = units[unit].suffixes;
	struct quantity quantity;

	while (unit != UNIT_FRACTION && suffix[1].names[0] &&
	       (!value || fmodl(value, suffix->scale) != 0))
		suffix++;
	g_snprintf(quantity.text, sizeof(quantity.text), "%.17Lg%s", value / suffix->scale,
		   suffix->names[0]);
	return quantity;
}
