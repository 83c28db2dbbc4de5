// SPDX-License-Identifier: GPL-2.0
/* YAML into a document. Uses libyaml's events, since its own loader has no limits. */

#include <yaml.h>

#include "doc.h"

#define MAX_VALUES		(2 << 20)
/* What aliases may add up to, by weigh(). */
#define MAX_ALIAS_WEIGHT	(1 << 18)

struct reader {
	yaml_parser_t parser;
	yaml_event_t event;
	const char *file, *text;
	GHashTable *anchors;
	struct doc *merged;	/* values of "<<" keys, kept because anchors may point into them */
	u64 n_values, alias_weight;
	GError **error;
};

static u32 event_line(const struct reader *r)
{
	return r->event.start_mark.line + 1;
}

static bool indented_by_tab(const char *text, size_t line)
{
	for (; line && strchr(text, '\n'); line--)
		text = strchr(text, '\n') + 1;
	return text[strspn(text, " ")] == '\t';
}

static bool next_event(struct reader *r)
{
	const yaml_parser_t *parser = &r->parser;
	size_t line;

	yaml_event_delete(&r->event);
	if (yaml_parser_parse(&r->parser, &r->event))
		return true;

	if (parser->error == YAML_READER_ERROR)
		return fail_at(r->error, r->file, input_line_at(r->text, parser->problem_offset),
			       "%s", parser->problem);
	line = parser->problem_mark.line;
	if (indented_by_tab(r->text, line))
		return fail_at(r->error, r->file, line + 1,
			       "tabs and spaces are mixed in the indentation; use only spaces");
	if (!parser->context)
		return fail_at(r->error, r->file, line + 1, "%s", parser->problem);
	return fail_at(r->error, r->file, line + 1, "%s %s that starts on line %zu",
		       parser->problem, parser->context, parser->context_mark.line + 1);
}

static bool too_deep(struct reader *r, u32 depth)
{
	if (depth > DOC_MAX_DEPTH)
		fail_at(r->error, r->file, event_line(r), "nested deeper than the limit of %d",
			DOC_MAX_DEPTH);
	return depth > DOC_MAX_DEPTH;
}

static bool too_many(struct reader *r, u64 more)
{
	r->n_values += more;
	if (r->n_values > MAX_VALUES)
		fail_at(r->error, r->file, event_line(r), "more than the limit of %d values",
			MAX_VALUES);
	return r->n_values > MAX_VALUES;
}

/* The cost of a copy: one for each value, and one for each 64 bytes of text. */
static u64 weigh(struct reader *r, const struct doc *doc, u32 depth)
{
	size_t bytes = (doc->text ? strlen(doc->text) : 0) + (doc->key ? strlen(doc->key) : 0);
	u64 weight = 1 + bytes / 64;

	too_deep(r, depth);
	doc_for_each(item, doc)
		weight += weigh(r, item, depth + 1);
	return weight;
}

static struct doc *read_alias(struct reader *r, u32 depth)
{
	const char *name = (const char *)r->event.data.alias.anchor;
	const struct doc *target = g_hash_table_lookup(r->anchors, name);

	if (!target) {
		fail_at(r->error, r->file, event_line(r), "no anchor \"%s\" ends before here",
			name);
		return NULL;
	}
	r->alias_weight += weigh(r, target, depth);
	if (r->alias_weight > MAX_ALIAS_WEIGHT)
		fail_at(r->error, r->file, event_line(r),
			"aliases expand to more than the limit of %d values", MAX_ALIAS_WEIGHT);
	return *r->error ? NULL : doc_copy(target);
}

static char *read_scalar(struct reader *r)
{
	const char *text = (const char *)r->event.data.scalar.value;

	if (strlen(text) != r->event.data.scalar.length)
		fail_at(r->error, r->file, event_line(r), "text cannot hold a NUL character");
	return g_strdup(text);
}

static struct doc *read_value(struct reader *r, u32 depth);

static void read_list(struct reader *r, struct doc *list, u32 depth)
{
	while (!*r->error && next_event(r) && r->event.type != YAML_SEQUENCE_END_EVENT) {
		struct doc *item = read_value(r, depth + 1);

		if (item)
			doc_append(list, NULL, item);
	}
}

static void reverse(GPtrArray *items)
{
	for (u32 i = 0; i < items->len / 2; i++) {
		void *item = items->pdata[i];

		items->pdata[i] = items->pdata[items->len - 1 - i];
		items->pdata[items->len - 1 - i] = item;
	}
}

/*
 * YAML's "<<" key: the pairs of other maps, for the keys that this one lacks. Where keys overlap,
 * as "all" and "3" do, the later wins, so the map's own go last, and the first source's before them.
 */
static void merge(struct reader *r, struct doc *map)
{
	const struct doc *sources = doc_append(r->merged, NULL, doc_take(map, "<<"));
	g_autoptr(GHashTable) keys = g_hash_table_new(word_hash, word_equal);

	doc_for_each(item, map)
		g_hash_table_add(keys, item->key);
	reverse(map->items);
	for (u32 i = 0; i < doc_count(sources); i++) {
		const struct doc *source = doc_item(sources, i);

		if (!doc_expect(source, DOC_MAP, r->error))
			break;
		for (u32 n = doc_length(source); n-- > 0;) {
			const struct doc *item = source->items->pdata[n];

			if (!g_hash_table_contains(keys, item->key) && !too_many(r, weigh(r, item, 0)))
				doc_append(map, item->key, doc_copy(item));
		}
		doc_for_each(item, source)
			g_hash_table_add(keys, item->key);
	}
	reverse(map->items);
}

static void read_map(struct reader *r, struct doc *map, u32 depth)
{
	g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);

	while (!*r->error && next_event(r) && r->event.type != YAML_MAPPING_END_EVENT) {
		u32 line = event_line(r);
		g_autofree char *key = NULL;
		struct doc *item;

		if (r->event.type != YAML_SCALAR_EVENT) {
			fail_at(r->error, r->file, line, "a key must be a plain word");
			return;
		}
		key = read_scalar(r);
		item = next_event(r) ? read_value(r, depth + 1) : NULL;
		if (!item)
			return;
		item->line = line;
		doc_append(map, key, item);
		if (!g_hash_table_add(keys, item->key))
			doc_fail(r->error, item, "%s is given twice", key);
	}
	if (!*r->error && g_hash_table_contains(keys, "<<"))
		merge(r, map);
}

/* Reads the value that starts with the current event. */
static struct doc *read_value(struct reader *r, u32 depth)
{
	const yaml_event_t *event = &r->event;
	AUTO_FREE(doc) doc = NULL;
	g_autofree char *anchor = NULL;

	if (too_many(r, 1) || too_deep(r, depth) || *r->error)
		return NULL;

	if (event->type == YAML_ALIAS_EVENT)
		return read_alias(r, depth);
	if (event->type == YAML_SEQUENCE_START_EVENT) {
		anchor = g_strdup((const char *)event->data.sequence_start.anchor);
		doc = doc_new(DOC_LIST, r->file, event_line(r));
		read_list(r, doc, depth);
	} else if (event->type == YAML_MAPPING_START_EVENT) {
		anchor = g_strdup((const char *)event->data.mapping_start.anchor);
		doc = doc_new(DOC_MAP, r->file, event_line(r));
		read_map(r, doc, depth);
	} else {
		anchor = g_strdup((const char *)event->data.scalar.anchor);
		doc = doc_new(DOC_TEXT, r->file, event_line(r));
		doc->text = read_scalar(r);
	}
	if (*r->error)
		return NULL;
	if (anchor)
		g_hash_table_insert(r->anchors, g_steal_pointer(&anchor), doc);
	return g_steal_pointer(&doc);
}

static struct doc *read_stream(struct reader *r)
{
	AUTO_FREE(doc) doc = NULL;

	while (!*r->error && next_event(r) && r->event.type != YAML_STREAM_END_EVENT) {
		if (r->event.type != YAML_DOCUMENT_START_EVENT)
			continue;
		if (doc)
			fail_at(r->error, r->file, event_line(r), "a second YAML document starts");
		else if (next_event(r))
			doc = read_value(r, 0);
	}
	if (!doc)
		fail_at(r->error, r->file, 1, "the file is empty");
	return *r->error ? NULL : g_steal_pointer(&doc);
}

static bool has_line(const char *text, const char *pattern)
{
	return g_regex_match_simple(pattern, text, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

/*
 * YAML forbids indenting by tabs, but unless other lines are indented by spaces the meaning is
 * plain. A tab is then as wide as "- ", or wider than the spaces that align lines after it.
 */
static char *expand_tabs(const char *text)
{
	bool starts_line = true;
	GString *expanded;
	const char *tab;

	if (!strstr(text, "\n\t") || has_line(text, "^ +[^\\s#]"))
		return NULL;
	tab = has_line(text, "^\\t+ +[^\\s#]") ? "        " : "  ";
	expanded = g_string_new(NULL);
	for (; *text; text++) {
		if (starts_line && *text == '\t') {
			g_string_append(expanded, tab);
			continue;
		}
		g_string_append_c(expanded, *text);
		starts_line = *text == '\n';
	}
	return g_string_free(expanded, FALSE);
}

struct doc *yaml_read(const char *file, const char *text, GError **error)
{
	g_autofree char *expanded = expand_tabs(text);
	struct reader r = { .file = file, .text = expanded ?: text, .error = error };
	struct doc *doc;

	r.anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	r.merged = doc_new(DOC_LIST, file, 0);
	yaml_parser_initialize(&r.parser);
	yaml_parser_set_input_string(&r.parser, (const unsigned char *)r.text, strlen(r.text));
	doc = read_stream(&r);
	yaml_event_delete(&r.event);
	yaml_parser_delete(&r.parser);
	doc_free(r.merged);
	g_hash_table_unref(r.anchors);
	return doc;
}
