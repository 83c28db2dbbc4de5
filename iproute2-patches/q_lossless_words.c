// SPDX-License-Identifier: GPL-2.0
/* The lossless qdisc's settings as words, and their values as text, both ways. */

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "rt_names.h"
#include "q_lossless.h"

static const char *const trust_names[] = {
	[TC_LOSSLESS_TRUST_DSCP]	= "dscp",
	[TC_LOSSLESS_TRUST_PCP]		= "pcp",
};

static const char *const ecn_at_names[] = {
	[TC_LOSSLESS_ECN_AT_ENQUEUE]	= "enqueue",
	[TC_LOSSLESS_ECN_AT_DEQUEUE]	= "dequeue",
};

static const char *const switch_names[] = { "off", "on" };

static const char *const balance_names[] = {
	[TC_LOSSLESS_BALANCE_ECMP]	= "ecmp",
	[TC_LOSSLESS_BALANCE_FLOWLET]	= "flowlet",
	[TC_LOSSLESS_BALANCE_GLOBAL]	= "global",
};

static const char *const action_names[] = {
	[TC_LOSSLESS_WD_OFF]		= "off",
	[TC_LOSSLESS_WD_DROP]		= "drop",
	[TC_LOSSLESS_WD_FORWARD]	= "forward",
	[TC_LOSSLESS_WD_ALERT]		= "alert",
	[TC_LOSSLESS_WD_DISABLE]	= "disable",
};

#define CHOICE(names)	.unit = LOSSLESS_CHOICE, .max = ARRAY_SIZE(names) - 1, .choices = (names)
#define SIZE		.unit = LOSSLESS_SIZE, .max = TC_LOSSLESS_MAX_SIZE
#define RATE		.unit = LOSSLESS_RATE, .min = TC_LOSSLESS_MIN_RATE, \
			.max = TC_LOSSLESS_MAX_RATE
#define PERIOD		.unit = LOSSLESS_TIME, .min = TC_LOSSLESS_MIN_TIME, \
			.max = TC_LOSSLESS_MAX_TIME
#define PROBABILITY	.unit = LOSSLESS_RATIO, .max = TC_LOSSLESS_ONE

const struct lossless_word lossless_port_words[] = {
	{ "rate", "rate", TCA_LOSSLESS_PORT_RATE, RATE },
	{ "delay", "delay", TCA_LOSSLESS_PORT_DELAY, LOSSLESS_TIME, .max = TC_LOSSLESS_MAX_DELAY },
	{ "cable", NULL, TCA_LOSSLESS_PORT_DELAY, LOSSLESS_LENGTH, .max = TC_LOSSLESS_MAX_DELAY },
	{ "trust", "trust", TCA_LOSSLESS_PORT_TRUST, CHOICE(trust_names) },
	{ "ecn-at", "ecn_at", TCA_LOSSLESS_PORT_ECN_AT, CHOICE(ecn_at_names) },
	{ "rx-rate", "rx_rate", TCA_LOSSLESS_PORT_RX_RATE, RATE, .zero = "0bit" },
	{ "storm-prevention", "storm_prevention", TCA_LOSSLESS_PORT_STORM_TIME, PERIOD,
	  .zero = "off", .quiet = true },
	{ "loss", "loss", TCA_LOSSLESS_PORT_LOSS, PROBABILITY, .quiet = true },
	{ "corrected", "corrected", TCA_LOSSLESS_PORT_CORRECTED, PROBABILITY, .quiet = true },
	{ "seed", "seed", TCA_LOSSLESS_PORT_SEED, LOSSLESS_NUMBER, .max = 0xffffffff },
	{ "trim", "trim", TCA_LOSSLESS_PORT_TRIM, CHOICE(switch_names), .quiet = true },
	{ "trim-dscp", "trim_dscp", TCA_LOSSLESS_PORT_TRIM_DSCP, LOSSLESS_DSCP,
	  .max = TC_LOSSLESS_DSCPS - 1 },
	{ "balance", "balance", TCA_LOSSLESS_PORT_BALANCE, CHOICE(balance_names), .quiet = true },
	{ "flowlet-gap", "flowlet_gap", TCA_LOSSLESS_PORT_FLOWLET_GAP, LOSSLESS_TIME,
	  .max = TC_LOSSLESS_MAX_TIME },
	{}
};

const struct lossless_word lossless_pool_words[] = {
	{ "pool", "pool", TCA_LOSSLESS_POOL, LOSSLESS_SIZE, .max = TC_LOSSLESS_MAX_POOL },
	{ "shared-headroom", "shared_headroom", TCA_LOSSLESS_SHARED_HEADROOM, LOSSLESS_SIZE,
	  .max = TC_LOSSLESS_MAX_POOL, .zero = "off", .quiet = true },
	{}
};

const struct lossless_word lossless_watchdog_words[] = {
	{ "detect", "detect", TCA_LOSSLESS_PORT_WD_DETECT, PERIOD },
	{ "restore", "restore", TCA_LOSSLESS_PORT_WD_RESTORE, PERIOD },
	{ "action", "action", TCA_LOSSLESS_PORT_WD_ACTION, CHOICE(action_names),
	  .min = TC_LOSSLESS_WD_DROP },
	{}
};

const struct lossless_word lossless_prio_words[] = {
	{ "xoff", "xoff", TCA_LOSSLESS_PRIO_XOFF, SIZE },
	{ "xon", "xon", TCA_LOSSLESS_PRIO_XON, SIZE },
	{ "xon-offset", "xon_offset", TCA_LOSSLESS_PRIO_XON_OFFSET, SIZE },
	{ "headroom", "headroom", TCA_LOSSLESS_PRIO_HEADROOM, SIZE },
	{ "reserved", "reserved", TCA_LOSSLESS_PRIO_RESERVED, SIZE },
	{ "alpha", "alpha", TCA_LOSSLESS_PRIO_ALPHA, LOSSLESS_RATIO, .min = 1,
	  .max = TC_LOSSLESS_MAX_ALPHA, .quiet = true },
	{ "limit", "limit", TCA_LOSSLESS_PRIO_LIMIT, SIZE },
	{ "weight", "weight", TCA_LOSSLESS_PRIO_WEIGHT, LOSSLESS_NUMBER, .min = 1,
	  .max = TC_LOSSLESS_MAX_WEIGHT, .quiet = true },
	{}
};

const struct lossless_word lossless_ecn_words[] = {
	{ "min", "ecn_min", TCA_LOSSLESS_PRIO_ECN_MIN, SIZE },
	{ "max", "ecn_max", TCA_LOSSLESS_PRIO_ECN_MAX, SIZE },
	{ "probability", "ecn_probability", TCA_LOSSLESS_PRIO_ECN_PROB, PROBABILITY },
	{}
};

struct suffix {
	const char *name;
	__u64 scale;
};

/* Largest first, and each list ends with a scale of 1. */
static const struct suffix size_suffixes[] = {
	{ "Gb", 1 << 30 }, { "Mb", 1 << 20 }, { "Kb", 1 << 10 }, { "b", 1 },
};

static const struct suffix bit_rate_suffixes[] = {
	{ "Tbit", 1000000000000 }, { "Gbit", 1000000000 }, { "Mbit", 1000000 }, { "Kbit", 1000 },
	{ "bit", 1 },
};

static const struct suffix time_suffixes[] = {
	{ "s", 1000000000 }, { "ms", 1000000 }, { "us", 1000 }, { "ns", 1 },
};

static const struct suffix length_suffixes[] = {
	{ "km", 1000 }, { "m", 1 },
};

/* tc's own printers round, and what we print must read back as the same value. */
static void format_exactly(char *text, __u64 value, const struct suffix *suffix)
{
	while (suffix->scale > 1 && (!value || value % suffix->scale))
		suffix++;
	snprintf(text, LOSSLESS_TEXT_LEN, "%llu%s", value / suffix->scale, suffix->name);
}

static void format_ratio(char *text, __u64 value)
{
	int len = snprintf(text, LOSSLESS_TEXT_LEN, "%llu.%09llu", value / TC_LOSSLESS_ONE,
			   value % TC_LOSSLESS_ONE);

	while (text[len - 1] == '0')
		len--;
	text[text[len - 1] == '.' ? len - 1 : len] = '\0';
}

const char *lossless_format_value(const struct lossless_word *word, __u64 value,
				  char text[LOSSLESS_TEXT_LEN])
{
	switch (word->unit) {
	case LOSSLESS_SIZE:
		format_exactly(text, value, size_suffixes);
		break;
	case LOSSLESS_RATE:
		format_exactly(text, value * 8, bit_rate_suffixes);
		break;
	case LOSSLESS_TIME:
		format_exactly(text, value, time_suffixes);
		break;
	case LOSSLESS_LENGTH:
		format_exactly(text, value / TC_LOSSLESS_NS_PER_METRE, length_suffixes);
		break;
	case LOSSLESS_RATIO:
		format_ratio(text, value);
		break;
	case LOSSLESS_CHOICE:
		return value <= word->max ? word->choices[value] : "unknown";
	case LOSSLESS_NUMBER:
	case LOSSLESS_DSCP:
		snprintf(text, LOSSLESS_TEXT_LEN, "%llu", value);
		break;
	}
	return text;
}

/* A whole decimal number below @limit, or -1. */
int lossless_read_index(const char *text, unsigned long limit)
{
	unsigned long index = strtoul(text, NULL, 10);

	return *text && !text[strspn(text, "0123456789")] && index < limit ? (int)index : -1;
}

/* -Numeric is about output, but would hide the names from us too. */
static bool has_name(int dscp, const char *name)
{
	char number[LOSSLESS_TEXT_LEN];
	int given = numeric;
	bool same;

	numeric = 0;
	same = !strcmp(name, rtnl_dsfield_n2a(dscp << 2, number, sizeof(number)));
	numeric = given;
	return same;
}

/*
 * A number, or a name such as AF31. rtnl_dsfield_a2n() would take AF for a number,
 * and after one failure can give any value for the last good name.
 */
int lossless_read_dscp(const char *text)
{
	for (int dscp = 0; *text >= 'A' && dscp < TC_LOSSLESS_DSCPS; dscp++)
		if (has_name(dscp, text))
			return dscp;
	return lossless_read_index(text, TC_LOSSLESS_DSCPS);
}

static bool read_choice(const struct lossless_word *word, const char *text, __u64 *value)
{
	for (*value = word->min; *value <= word->max; ++*value)
		if (!strcmp(text, word->choices[*value]))
			return true;
	return false;
}

static bool read_length(double number, const char *suffix, __u64 *value)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(length_suffixes); i++) {
		if (!strcasecmp(suffix, length_suffixes[i].name)) {
			*value = llround(number * (double)length_suffixes[i].scale *
					 TC_LOSSLESS_NS_PER_METRE);
			return true;
		}
	}
	return false;
}

/* A decimal, or a fraction such as 1/8. */
static bool read_ratio(double number, char *rest, __u64 *value)
{
	if (*rest == '/') {
		double divisor = strtod(rest + 1, &rest);

		if (!(divisor >= 1))
			return false;
		number /= divisor;
	}
	*value = llround(number * TC_LOSSLESS_ONE);
	return !*rest;
}

/* Return whether tc's parser for the unit takes @text, which starts with @number. */
static bool read_quantity(enum lossless_unit unit, const char *text, double number, char *rest,
			  __u64 *value)
{
	unsigned int size = 0;
	__s64 time = 0;
	bool good;

	switch (unit) {
	case LOSSLESS_SIZE:
		good = !get_size(&size, text);
		*value = size;
		return good;
	case LOSSLESS_RATE:
		return !get_rate64(value, text);
	case LOSSLESS_TIME:
		/* A bare number is microseconds to some qdiscs and nanoseconds to others. */
		good = *rest && !get_time64(&time, text);
		*value = time;
		return good;
	case LOSSLESS_LENGTH:
		return read_length(number, rest, value);
	case LOSSLESS_RATIO:
		return read_ratio(number, rest, value);
	default:
		*value = strtoull(text, &rest, 10);
		return !*rest;
	}
}

static bool read_value(const struct lossless_word *word, const char *text, __u64 *value)
{
	double number;
	char *rest;

	if (word->unit == LOSSLESS_CHOICE)
		return read_choice(word, text, value);
	if (word->unit == LOSSLESS_DSCP) {
		int dscp = lossless_read_dscp(text);

		*value = dscp;
		return dscp >= 0;
	}

	/* tc's parsers let signs, "nan" and overflow through. */
	number = strtod(text, &rest);
	if ((!isdigit((unsigned char)*text) && *text != '.') || rest == text || number > 1e15)
		return false;
	*value = 0;
	if (strcmp(text, "0") != 0 && !read_quantity(word->unit, text, number, rest, value))
		return false;
	if (!*value)
		return number == 0 && (!word->min || word->zero);
	return *value >= word->min && *value <= word->max;
}

static void explain_value(const struct lossless_word *word, const char *text)
{
	char min[LOSSLESS_TEXT_LEN], max[LOSSLESS_TEXT_LEN];
	__u64 i;

	fprintf(stderr, "Error: %s \"%s\" is invalid: expected ", word->name, text);
	if (word->zero)
		fprintf(stderr, "%s, or ", word->zero);
	if (word->unit == LOSSLESS_DSCP)
		fputs("a name such as AF31, or ", stderr);
	if (word->unit == LOSSLESS_CHOICE) {
		for (i = word->min; i < word->max; i++)
			fprintf(stderr, "%s, ", word->choices[i]);
		fprintf(stderr, "or %s.\n", word->choices[word->max]);
		return;
	}
	fprintf(stderr, "%s to %s%s.\n", lossless_format_value(word, word->min, min),
		lossless_format_value(word, word->max, max),
		word->unit == LOSSLESS_TIME || word->unit == LOSSLESS_LENGTH ? ", with a unit" : "");
}

int lossless_parse_value(const struct lossless_word *word, const char *text, __u64 *value)
{
	if (!strcmp(text, "auto")) {
		*value = TC_LOSSLESS_AUTO;
	} else if (word->zero && !strcmp(text, word->zero)) {
		*value = 0;
	} else if (!read_value(word, text, value)) {
		explain_value(word, text);
		return -1;
	}
	return 0;
}
