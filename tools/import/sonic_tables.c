// SPDX-License-Identifier: GPL-2.0
/* Reading config_db.json: nested or flat keys, lists and ranges in keys, and both references. */

#include "sonic.h"

/* Once lists and ranges in keys are spelt out. A row counts again for each ROW_BYTES in it. */
#define MAX_ROWS	(1 << 18)
#define ROW_BYTES	512
#define FIELD_BYTES	32
#define MAX_INDEX	63

struct reader {
	struct import *import;
	json_t *tables;
	u32 n_rows;
};

static u32 line_of(const char *text, const char *field, const char *value)
{
	g_autofree char *quoted = g_strdup_printf("\"%s\"", field);
	const char *at = strstr(text, quoted);

	for (; at && value; at = strstr(at + 1, quoted)) {
		const char *after = at + strlen(quoted);

		if (g_str_has_prefix(after + strspn(after, " \t\r\n:\""), value))
			break;
	}
	return at ? input_line_at(text, at - text) : 1;
}

u32 sonic_line(const struct sonic *sonic, const char *field, const char *value)
{
	return line_of(sonic->import->input->text, field, value);
}

static bool fail_key(struct reader *r, const char *key, const char *problem)
{
	return import_fail(r->import, line_of(r->import->input->text, key, NULL), "\"%s\" %s", key,
			   problem);
}

/* Values are strings in SONiC, but people who edit the file write numbers and lists too. */
static json_t *as_text(json_t *value)
{
	g_autoptr(GString) list = NULL;
	json_t *item;
	size_t i;

	if (json_is_integer(value))
		return json_sprintf("%lld", json_integer_value(value));
	if (json_is_real(value))
		return json_sprintf("%.15g", json_real_value(value));
	if (!json_is_array(value))
		return json_incref(value);
	list = g_string_new(NULL);
	json_array_foreach(value, i, item) {
		json_auto_t *text = json_is_array(item) ? NULL : as_text(item);

		g_string_append_printf(list, "%s%s", i ? "," : "", json_string_value(text) ?: "?");
	}
	return json_string(list->str);
}

static void add_row(struct reader *r, json_t *table, const char *key, json_t *fields)
{
	json_t *row = json_object_get(table, key), *value;
	size_t bytes = strlen(key);
	const char *field;

	if (*r->import->error)
		return;
	if (!row) {
		row = json_object();
		json_object_set_new(table, key, row);
	}
	json_object_foreach(fields, field, value) {
		bytes += MAX(FIELD_BYTES, strlen(field) + json_string_length(value));
		json_object_set(row, field, value);
	}
	r->n_rows += 1 + bytes / ROW_BYTES;
	if (r->n_rows > MAX_ROWS)
		import_fail(r->import, 1, "more than the limit of %d rows", MAX_ROWS);
}

static bool parse_indexes(const char *text, guint64 *first, guint64 *last)
{
	g_auto(GStrv) ends = g_strsplit(text, "-", 2);

	return ends[0] && g_ascii_string_to_unsigned(ends[0], 10, 0, MAX_INDEX, first, NULL) &&
	       g_ascii_string_to_unsigned(ends[1] ?: ends[0], 10, *first, MAX_INDEX, last, NULL);
}

/* "Ethernet0,Ethernet4|3-4" is four rows. On a chassis, the port has "HOST|ASIC|" before it. */
static void add_port_rows(struct reader *r, json_t *table, const char *key, json_t *fields,
			  bool has_index)
{
	g_auto(GStrv) parts = g_strsplit(key, "|", 4);
	u32 n = g_strv_length(parts);
	guint64 first = 0, last = 0;
	g_auto(GStrv) ports = NULL;

	if (n < 1U + has_index || (has_index && !parse_indexes(parts[n - 1], &first, &last))) {
		fail_key(r, key, has_index ? "should be like Ethernet0|3-4" : "should name a port");
		return;
	}
	ports = g_strsplit(parts[n - 1 - has_index], ",", -1);
	for (char **port = ports; *port && !*r->import->error; port++) {
		g_strstrip(*port);
		for (guint64 i = first; i <= last; i++) {
			g_autofree char *name = has_index ?
							g_strdup_printf("%s|%u", *port, (u32)i) :
							g_strdup(*port);

			add_row(r, table, name, fields);
		}
	}
}

static void add(struct reader *r, const char *table_name, const char *key, json_t *fields)
{
	const char *const *indexed = WORDS("QUEUE", "BUFFER_PG", "BUFFER_QUEUE");
	g_autofree char *name = g_ascii_strup(table_name, -1);
	json_t *table = json_object_get(r->tables, name);
	bool has_index = g_strv_contains(indexed, name);
	bool by_port = has_index || g_strv_contains(WORDS("PORT", "PORT_QOS_MAP", "PFC_WD"), name);
	const char *field;
	json_t *value;

	json_object_foreach(fields, field, value)
		json_object_iter_set_new(fields, json_object_key_to_iter(field), as_text(value));
	if (!table) {
		table = json_object();
		json_object_set_new(r->tables, name, table);
	}
	if (!by_port)
		add_row(r, table, key, fields);
	else if (json_is_object(fields))
		add_port_rows(r, table, key, fields, has_index);
	else
		fail_key(r, key, "should be an object of fields");
}

static json_t *parse(struct import *import)
{
	json_error_t problem;
	json_t *root = json_loads(import->input->text, 0, &problem);

	if (!root)
		import_fail(import, MAX(problem.line, 1), "not valid JSON: %s", problem.text);
	return root;
}

json_t *sonic_read_tables(struct import *import)
{
	json_auto_t *root = parse(import), *tables = json_object();
	struct reader r = { .import = import, .tables = tables };
	json_t *content, *fields;
	const char *name, *key;

	json_object_foreach(root, name, content) {
		g_auto(GStrv) flat = g_strsplit(name, "|", 2);

		if (*import->error)
			break;
		if (g_strv_length(flat) == 2) {
			add(&r, flat[0], flat[1], content);
			continue;
		}
		json_object_foreach(content, key, fields)
			if (!*import->error)
				add(&r, name, key, fields);
	}
	return *import->error ? NULL : json_incref(tables);
}

json_t *sonic_table(const struct sonic *sonic, const char *table)
{
	return json_object_get(sonic->tables, table);
}

json_t *sonic_row(const struct sonic *sonic, const char *table, const char *key)
{
	return json_object_get(sonic_table(sonic, table), key);
}

const char *sonic_text(const json_t *row, const char *field)
{
	return json_string_value(json_object_get(row, field));
}

void sonic_note_once(struct sonic *sonic, const char *format, ...)
{
	va_list args;
	char *note;

	va_start(args, format);
	note = g_strdup_vprintf(format, args);
	va_end(args);
	if (g_hash_table_add(sonic->noted, note))
		import_note(sonic->import, 0, "%s", note);
}

json_t *sonic_follow(struct sonic *sonic, const json_t *row, const char *field, const char *table)
{
	const char *reference = sonic_text(row, field);
	g_autofree char *name = NULL;
	json_t *target;

	if (!reference || !*reference || !strcmp(reference, "NULL"))
		return NULL;
	if (*reference == '[' && strchr(reference, '|'))
		reference = strchr(reference, '|') + 1;
	name = g_strndup(reference, strcspn(reference, "]"));
	target = sonic_row(sonic, table, name);
	if (!target)
		sonic_note_once(sonic, "%s has no row \"%s\", so defaults stand in for it", table,
				name);
	return target;
}

u64 sonic_number(struct sonic *sonic, const json_t *row, const char *field, const char *suffix,
		 const struct range *range, u64 absent)
{
	const char *value = sonic_text(row, field) ?: "";
	g_autofree char *text = g_strconcat(value, suffix, NULL);
	struct doc at = { .file = sonic->import->input->file };
	u64 number;

	if (!json_object_get(row, field) || *sonic->import->error)
		return absent;
	if (unit_parse(range->unit, text, &number) && number >= range->min && number <= range->max)
		return number;
	at.line = sonic_line(sonic, field, value);
	return doc_number_in(&at, field, text, range, sonic->import->error);
}
