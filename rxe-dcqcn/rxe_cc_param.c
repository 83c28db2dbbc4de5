// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <linux/errno.h>
#include <linux/sprintf.h>
#include <linux/string.h>

#include "rxe_cc_param.h"

#define MILLION		1000000
#define MAX_WHOLE	1000000000000ULL	/* its millionths fit 64 bits */

/* Digits past the sixth decimal are dropped. */
static int parse_millionths(const char *text, u64 *millionths)
{
	u64 whole = 0, fraction = 0;
	bool seen = false;

	for (; isdigit(*text); text++, seen = true) {
		whole = whole * 10 + (*text - '0');
		if (whole > MAX_WHOLE)
			return -ERANGE;
	}
	if (*text == '.') {
		text++;
		for (u64 place = MILLION / 10; isdigit(*text); text++, place /= 10, seen = true)
			fraction += place * (*text - '0');
	}
	*millionths = whole * MILLION + fraction;
	return seen && !*text ? 0 : -EINVAL;
}

static int parse_number(const struct rxe_cc_param *param, const char *text, u64 *value)
{
	u64 millionths, whole, fraction, stored;
	int err;

	err = parse_millionths(text, &millionths);
	if (err)
		return err;

	whole = div_u64(millionths, MILLION);
	fraction = millionths - whole * MILLION;
	if (fraction && param->unit == 1)
		return -EINVAL;
	if (whole > div64_u64(param->max, param->unit))
		return -ERANGE;

	stored = whole * param->unit + div_u64(fraction * param->unit + MILLION / 2, MILLION);
	/* Zero often means off, so nothing may round to it. */
	if (stored < param->min || stored > param->max || (millionths && !stored))
		return -ERANGE;

	*value = stored;
	return 0;
}

static int parse_word(const struct rxe_cc_param *param, const char *text, u64 *value)
{
	for (u64 i = 0; i <= param->max; i++) {
		if (!strcasecmp(text, param->words[i])) {
			*value = i;
			return 0;
		}
	}
	return -EINVAL;
}

/* @text has no space around it. */
int rxe_cc_param_parse(const struct rxe_cc_param *param, const char *text, u64 *value)
{
	if (!strcasecmp(text, "auto") ||
	    (param->optional && (!strcasecmp(text, "none") || !strcmp(text, "-1")))) {
		*value = RXE_CC_AUTO;
		return 0;
	}
	return param->words ? parse_word(param, text, value) : parse_number(param, text, value);
}

void rxe_cc_param_format(const struct rxe_cc_param *param, u64 value, char text[RXE_CC_TEXT_SIZE])
{
	u64 whole, rest;
	int len;

	if (value == RXE_CC_AUTO || param->words) {
		snprintf(text, RXE_CC_TEXT_SIZE, "%s",
			 value == RXE_CC_AUTO ? "none" : param->words[value]);
		return;
	}

	whole = div64_u64(value, param->unit);
	rest = value - whole * param->unit;
	len = snprintf(text, RXE_CC_TEXT_SIZE, "%llu.%06llu", whole,
		       div64_u64(rest * MILLION + param->unit / 2, param->unit));
	while (text[len - 1] == '0')
		len--;
	text[text[len - 1] == '.' ? len - 1 : len] = '\0';
}
