// SPDX-License-Identifier: GPL-2.0
/* Assertions: SIDE OPERATOR SIDE, where a side is a number, a name, or "NUMBER * name". */

#include <linux/pkt_sched_lossless.h>
#include <math.h>

#include "assertion.h"
#include "input.h"
#include "units.h"

enum { LESS = 1, EQUAL = 2, GREATER = 4 };

/* @factor, times the value at @path if there is one. */
struct side {
	double factor;
	char *path;
};

struct assertion {
	char *text;
	struct side left, right;
	u32 allowed;
};

static const struct {
	const char *text;
	u32 allowed;
} operators[] = {
	{ "==", EQUAL }, { "!=", LESS | GREATER }, { "<=", LESS | EQUAL },
	{ ">=", GREATER | EQUAL }, { "<", LESS }, { ">", GREATER }, { "=", EQUAL },
};

/* Results hold bits a second, bytes and nanoseconds. A bare k, M, G or T is decimal. */
static bool parse_number(const char *text, double *value)
{
	static const char *const multiples[] = { "", "k", "m", "g", "t", NULL };
	char *end;
	int power;
	u64 exact;

	*value = g_ascii_strtod(text, &end);
	if (end == text || !isfinite(*value))
		return false;
	end += strspn(end, " ");
	power = word_index(end, multiples);
	for (int i = 0; i < power; i++)
		*value *= 1000;

	if (power >= 0)
		return true;
	if (!strcmp(end, "%"))
		*value /= 100;
	else if (unit_parse(UNIT_TIME, text, &exact) || unit_parse(UNIT_SIZE, text, &exact))
		*value = (double)exact;
	else if (unit_parse(UNIT_RATE, text, &exact))
		*value = 8 * (double)exact;
	else
		return false;
	return true;
}

static bool parse_side(struct side *side, const char *text, size_t length)
{
	g_autofree char *copy = g_strndup(text, length);
	g_auto(GStrv) terms = g_strsplit(copy, "*", 3);

	side->factor = 1;
	for (char **term = terms; *term; term++) {
		double number;

		if (parse_number(g_strstrip(*term), &number))
			side->factor *= number;
		else if (g_ascii_isalpha(**term) && !side->path && !strpbrk(*term, "<>=!*+/&| "))
			side->path = g_strdelimit(g_strdup(*term), "[]", '.');
		else
			return false;
	}
	return *terms;
}

struct assertion *assertion_parse(const char *text, GError **error)
{
	struct assertion *assertion = g_new0(struct assertion, 1);
	size_t at = strcspn(text, "<>=!");
	const char *right = NULL;

	assertion->text = g_strdup(text);
	for (size_t i = 0; i < G_N_ELEMENTS(operators) && !right; i++) {
		assertion->allowed = operators[i].allowed;
		if (g_str_has_prefix(text + at, operators[i].text))
			right = text + at + strlen(operators[i].text);
	}
	if (right && parse_side(&assertion->left, text, at) &&
	    parse_side(&assertion->right, right, strlen(right)) &&
	    (assertion->left.path || assertion->right.path))
		return assertion;

	assertion_free(assertion);
	fail_at(error, NULL, 0, "\"%s\" is not a comparison such as \"goodput_bps > 90G\"", text);
	return NULL;
}

void assertion_free(struct assertion *assertion)
{
	g_free(assertion->text);
	g_free(assertion->left.path);
	g_free(assertion->right.path);
	g_free(assertion);
}

const char *assertion_text(const struct assertion *assertion)
{
	return assertion->text;
}

static const char *name_of(const json_t *element)
{
	return json_string_value(json_object_get(element, "name"));
}

static const json_t *child(const json_t *parent, const char *name)
{
	guint64 index;

	for (size_t i = 0; i < json_array_size(parent); i++)
		if (!g_strcmp0(name_of(json_array_get(parent, i)), name))
			return json_array_get(parent, i);
	if (json_is_array(parent) && g_ascii_string_to_unsigned(name, 10, 0, U32_MAX, &index, NULL))
		return json_array_get(parent, index);
	return json_object_get(parent, name);
}

static void fail_absent(const struct assertion *assertion, const json_t *parent, const char *name,
			GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	g_autofree char *hint = NULL;

	for (void *at = json_object_iter((json_t *)parent); at;
	     at = json_object_iter_next((json_t *)parent, at))
		g_ptr_array_add(names, (char *)json_object_iter_key(at));
	for (size_t i = 0; i < json_array_size(parent); i++)
		if (name_of(json_array_get(parent, i)))
			g_ptr_array_add(names, (char *)name_of(json_array_get(parent, i)));
	g_ptr_array_add(names, NULL);
	hint = suggest(name, (const char *const *)names->pdata);
	fail_at(error, NULL, 0, "in \"%s\": the result has no \"%s\"%s", assertion->text, name,
		hint);
}

static double evaluate(const struct assertion *assertion, const struct side *side,
		       const json_t *result, GError **error)
{
	const json_t *summary = json_object_get(result, "summary"), *at = result;
	g_auto(GStrv) names = NULL;

	if (!side->path)
		return side->factor;
	names = g_strsplit(side->path, ".", -1);
	if (summary && (child(summary, names[0]) || !child(result, names[0])))
		at = summary;
	for (char **name = names; *name; name++) {
		if (!**name)
			continue;
		if (!child(at, *name)) {
			fail_absent(assertion, at, *name, error);
			return 0;
		}
		at = child(at, *name);
	}
	if (!json_is_number(at) && !json_is_boolean(at))
		fail_at(error, NULL, 0, "in \"%s\": %s is not a number", assertion->text,
			side->path);
	return side->factor * (json_is_true(at) ? 1 : json_number_value(at));
}

bool assertion_evaluate(const struct assertion *assertion, const json_t *result, bool *holds,
			double *value, GError **error)
{
	double left = evaluate(assertion, &assertion->left, result, error);
	double right = evaluate(assertion, &assertion->right, result, error);

	*value = left;
	*holds = !*error &&
		 (assertion->allowed & (left < right ? LESS : left > right ? GREATER : EQUAL));
	return !*error;
}
