// SPDX-License-Identifier: GPL-2.0

#include <jansson.h>

#include "fabric/netlink.h"
#include "ledger.h"
#include "run/text.h"

#define MAX_SERIES (4 << 20)

static void series_free(void *data)
{
	struct series *series = data;

	for (char **label = series->labels; *label; label++)
		g_free(*label);
	g_free(series);
}

struct ledger *ledger_new(const char *file)
{
	struct ledger *ledger = g_new0(struct ledger, 1);

	ledger->file = file;
	for (int type = 0; type < RECORD_TYPES; type++)
		ledger->series[type] = g_ptr_array_new_with_free_func(series_free);
	ledger->by_labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	ledger->key = g_string_new(NULL);
	return ledger;
}

void ledger_free(struct ledger *ledger)
{
	for (int type = 0; type < RECORD_TYPES; type++)
		g_ptr_array_unref(ledger->series[type]);
	g_hash_table_unref(ledger->by_labels);
	g_string_free(ledger->key, TRUE);
	g_free(ledger->scenario);
	g_free(ledger);
}

#define ledger_fail(ledger, error, ...) fail_at(error, (ledger)->file, (ledger)->line, __VA_ARGS__)

static void take_start(struct ledger *ledger, const json_t *record, GError **error)
{
	json_int_t version = json_integer_value(json_object_get(record, "version"));

	if (ledger->scenario)
		ledger_fail(ledger, error, "a second stream starts here");
	else if (version < 1 || version > TELEMETRY_VERSION)
		ledger_fail(ledger, error, "this is version %lld, and rocelab reads up to %d",
			    version, TELEMETRY_VERSION);
	else
		ledger->scenario =
			printable(json_string_value(json_object_get(record, "scenario")));
}

/* The type and each label, on lines of their own. */
static bool make_key(struct ledger *ledger, const struct record_layout *layout,
		     const json_t *record, GError **error)
{
	g_string_assign(ledger->key, layout->type);
	for (const char *const *name = layout->labels; *name; name++) {
		const json_t *label = json_object_get(record, *name);
		g_autofree char *text = NULL;

		if (json_is_integer(label))
			text = g_strdup_printf("%lld", json_integer_value(label));
		else if (json_is_string(label))
			text = printable(json_string_value(label));
		else
			return ledger_fail(ledger, error, "this record has no \"%s\"", *name);
		g_string_append(g_string_append_c(ledger->key, '\n'), text);
	}
	return true;
}

static struct series *find_series(struct ledger *ledger, enum record_type type, GError **error)
{
	struct series *series = g_hash_table_lookup(ledger->by_labels, ledger->key->str);
	g_auto(GStrv) words = NULL;

	if (series)
		return series;
	if (g_hash_table_size(ledger->by_labels) == MAX_SERIES) {
		ledger_fail(ledger, error, "more than the limit of %d series", MAX_SERIES);
		return NULL;
	}
	series = g_new0(struct series, 1);
	series->type = type;
	words = g_strsplit(ledger->key->str, "\n", -1);
	for (int i = 1; words[i]; i++)
		series->labels[i - 1] = g_strdup(words[i]);
	g_ptr_array_add(ledger->series[type], series);
	g_hash_table_insert(ledger->by_labels, g_strdup(ledger->key->str), series);
	return series;
}

static u64 number(const struct ledger *ledger, const json_t *record, const char *name,
		  GError **error)
{
	const json_t *value = json_object_get(record, name);

	if (value && (!json_is_integer(value) || json_integer_value(value) < 0))
		ledger_fail(ledger, error, "\"%s\" must be a whole number, and not below 0", name);
	return json_integer_value(value);
}

static struct series *take_record(struct ledger *ledger, enum record_type type,
				  const json_t *record, GError **error)
{
	const struct field *fields = record_layouts[type].fields;
	struct series *series = make_key(ledger, &record_layouts[type], record, error) ?
				find_series(ledger, type, error) : NULL;

	if (!series)
		return NULL;
	series->time = number(ledger, record, "t_ns", error);
	series->span = MIN(number(ledger, record, "dt_ns", error), series->time);
	series->records++;
	for (int i = 0; fields[i].name; i++) {
		series->latest[i] = number(ledger, record, fields[i].name, error);
		series->total[i] = series->latest[i] + (fields[i].is_gauge ? 0 : series->total[i]);
	}
	if (type == RECORD_FABRIC) {
		ledger->time = series->time;
		ledger->samples++;
	}
	return *error ? NULL : series;
}

static bool is_blank(const char *line, size_t length)
{
	while (length && g_ascii_isspace(line[length - 1]))
		length--;
	return !length;
}

struct series *ledger_add(struct ledger *ledger, const char *line, size_t length, GError **error)
{
	static const char bom[] = "\xef\xbb\xbf";
	size_t skip = !ledger->line++ && length >= 3 && !memcmp(line, bom, 3) ? 3 : 0;
	json_auto_t *record = NULL;
	json_error_t problem;
	const char *type;

	if (length > MAX_RECORD_BYTES)
		ledger_fail(ledger, error, "longer than the limit of %d bytes", MAX_RECORD_BYTES);
	if (*error || is_blank(line + skip, length - skip))
		return NULL;
	record = json_loadb(line + skip, length - skip, 0, &problem);
	type = json_string_value(json_object_get(record, "type"));
	if (!record)
		ledger_fail(ledger, error, "%s", problem.text);
	else if (!g_strcmp0(type, "start"))
		take_start(ledger, record, error);
	else if (!type || !ledger->scenario)
		ledger_fail(ledger, error, "this is not rocelab's telemetry");

	for (int i = 0; i < RECORD_TYPES && !*error; i++)
		if (!g_strcmp0(type, record_layouts[i].type))
			return take_record(ledger, i, record, error);
	if (!*error && g_strcmp0(type, "start") != 0)
		ledger_fail(ledger, error, "there is no type of record called \"%s\"", type);
	return NULL;
}

bool ledger_read(struct ledger *ledger, void (*each)(struct series *series, void *data), void *data,
		 GError **error)
{
	FILE *in = fopen(ledger->file, "re");
	char line[MAX_RECORD_BYTES + 2];

	if (!in)
		return system_fail(error, "cannot read %s", ledger->file);
	while (!*error && fgets(line, sizeof(line), in)) {
		struct series *series = ledger_add(ledger, line, strlen(line), error);

		if (series && each)
			each(series, data);
	}
	fclose(in);
	return !*error;
}

double series_rate(const struct ledger *ledger, const struct series *series, int field)
{
	if (series->time < ledger->time || !series->span)
		return 0;
	return 1e9 * (double)series->latest[field] / (double)series->span;
}

char *series_title(const struct series *series)
{
	char *const *labels = series->labels;

	if (series->type == RECORD_QUEUE)
		return g_strdup_printf("%s %s prio %s", labels[0], labels[1], labels[2]);
	return g_strjoinv(series->type == RECORD_QP ? " QP " : " ", (char **)labels);
}

GPtrArray *ledger_top(const struct ledger *ledger, enum record_type type, u32 n,
		      double (*score)(const struct ledger *ledger, const struct series *series))
{
	GPtrArray *top = g_ptr_array_new();

	for (guint i = 0; i < ledger->series[type]->len; i++) {
		struct series *series = ledger->series[type]->pdata[i];
		double own = score(ledger, series);
		guint place = top->len;

		while (place && score(ledger, top->pdata[place - 1]) < own)
			place--;
		if (own > 0 && place < n)
			g_ptr_array_insert(top, (int)place, series);
		g_ptr_array_set_size(top, (int)MIN(top->len, n));
	}
	return top;
}
