// SPDX-License-Identifier: GPL-2.0
/* Building and editing a document. */

#include "doc.h"

static void free_item(void *item)
{
	doc_free(item);
}

struct doc *doc_new(enum doc_kind kind, const char *file, u32 line)
{
	struct doc *doc = g_new0(struct doc, 1);

	doc->kind = kind;
	doc->file = g_intern_string(file);
	doc->line = line;
	if (kind != DOC_TEXT)
		doc->items = g_ptr_array_new_with_free_func(free_item);
	return doc;
}

struct doc *doc_copy(const struct doc *doc)
{
	struct doc *copy = doc_new(doc->kind, doc->file, doc->line);

	copy->text = g_strdup(doc->text);
	doc_for_each(item, doc)
		doc_append(copy, item->key, doc_copy(item));
	return copy;
}

void doc_free(struct doc *doc)
{
	if (!doc)
		return;
	if (doc->items)
		g_ptr_array_unref(doc->items);
	g_free(doc->key);
	g_free(doc->text);
	g_free(doc);
}

static struct doc **slot_of(const struct doc *map, const char *key)
{
	if (!map || map->kind != DOC_MAP)
		return NULL;
	for (struct doc **slot = doc_begin(map); slot != doc_end(map); slot++)
		if (same_word((*slot)->key, key))
			return slot;
	return NULL;
}

struct doc *doc_get(const struct doc *map, const char *key)
{
	struct doc **slot = slot_of(map, key);

	return slot ? *slot : NULL;
}

static struct doc *with_key(struct doc *item, const char *key)
{
	g_autofree char *old = item->key;

	item->key = g_strdup(key);
	return item;
}

static struct doc *replace(struct doc **slot, struct doc *item)
{
	with_key(item, (*slot)->key);
	doc_free(*slot);
	*slot = item;
	return item;
}

struct doc *doc_append(struct doc *parent, const char *key, struct doc *item)
{
	g_ptr_array_add(parent->items, with_key(item, key));
	return item;
}

struct doc *doc_put(struct doc *parent, const char *key, struct doc *item)
{
	struct doc **slot = key ? slot_of(parent, key) : NULL;

	return slot ? replace(slot, item) : doc_append(parent, key, item);
}

struct doc *doc_add(struct doc *parent, const char *key, enum doc_kind kind)
{
	return doc_put(parent, key, doc_new(kind, parent->file, parent->line));
}

struct doc *doc_add_text(struct doc *parent, const char *key, const char *format, ...)
{
	struct doc *item = doc_add(parent, key, DOC_TEXT);
	va_list args;

	va_start(args, format);
	item->text = g_strdup_vprintf(format, args);
	va_end(args);
	return item;
}

struct doc *doc_add_number(struct doc *parent, const char *key, enum unit unit, u64 value)
{
	return doc_add_text(parent, key, "%s", UNIT_TEXT(unit, value));
}

struct doc *doc_ensure(struct doc *map, const char *key, enum doc_kind kind)
{
	struct doc *item = doc_get(map, key);

	return item && item->kind == kind ? item : doc_add(map, key, kind);
}

struct doc *doc_take(struct doc *map, const char *key)
{
	struct doc **slot = slot_of(map, key);

	return slot ? g_ptr_array_steal_index(map->items, slot - doc_begin(map)) : NULL;
}

struct doc *doc_ensure_list(struct doc *map, const char *key)
{
	struct doc *item = doc_get(map, key), *list;

	if (item && item->kind == DOC_LIST)
		return item;
	item = doc_take(map, key);
	list = doc_add(map, key, DOC_LIST);
	if (item)
		doc_append(list, NULL, item);
	return list;
}

static bool set_path(struct doc **slot, char **path, const struct doc *value, GError **error);

/* A list is entered by position or by an item's name. Any other word goes to every item. */
static bool set_in_list(struct doc *list, char **path, const struct doc *value, GError **error)
{
	guint64 index;

	if (g_ascii_string_to_unsigned(*path, 10, 0, U32_MAX, &index, NULL)) {
		if (index > doc_length(list))
			return doc_fail(error, value, "the list has %u items, counted from 0",
					doc_length(list));
		if (index == doc_length(list))
			doc_append(list, NULL, doc_new(DOC_MAP, value->file, 0));
		return set_path(doc_begin(list) + index, path + 1, value, error);
	}
	for (struct doc **slot = doc_begin(list); slot != doc_end(list); slot++) {
		const struct doc *name = doc_get(*slot, "name");

		if (name && !g_strcmp0(name->text, *path))
			return set_path(slot, path + 1, value, error);
	}
	if (!doc_length(list))
		return doc_fail(error, value, "the list is empty");
	for (struct doc **slot = doc_begin(list); slot != doc_end(list); slot++)
		set_path(slot, path, value, error);
	return !*error;
}

/* Keys that give one thing in two ways, so that setting one replaces the other. */
static void drop_synonym(struct doc *map, const char *key)
{
	static const char *const pairs[][2] = {
		{ "cable", "delay" }, { "uplink-cable", "uplink-delay" }, { "dscp", "tclass" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
		for (int side = 0; side < 2; side++)
			if (same_word(key, pairs[i][side]))
				doc_free(doc_take(map, pairs[i][!side]));
}

static bool set_path(struct doc **slot, char **path, const struct doc *value, GError **error)
{
	if (!*path)
		return replace(slot, doc_copy(value));
	if ((*slot)->kind == DOC_LIST)
		return set_in_list(*slot, path, value, error);
	if ((*slot)->kind == DOC_TEXT)
		replace(slot, doc_new(DOC_MAP, value->file, 0));
	drop_synonym(*slot, *path);
	if (!slot_of(*slot, *path))
		doc_append(*slot, *path, doc_new(DOC_MAP, value->file, 0));
	return set_path(slot_of(*slot, *path), path + 1, value, error);
}

bool doc_set(struct doc *root, const char *assignment, GError **error)
{
	g_autofree char *origin = g_strconcat("--set ", assignment, NULL);
	g_auto(GStrv) sides = g_strsplit(assignment, "=", 2);
	AUTO_FREE(doc) value = NULL;
	g_auto(GStrv) path = NULL;

	if (g_strv_length(sides) != 2 || !*g_strstrip(sides[0]))
		return fail_at(error, origin, 0, "expected KEY=VALUE");
	if (!g_utf8_validate(assignment, -1, NULL))
		return fail_at(error, origin, 0, "this is not UTF-8 text");
	path = g_strsplit(sides[0], ".", DOC_MAX_DEPTH);

	g_strstrip(sides[1]);
	if (*sides[1] == '[' || *sides[1] == '{') {
		value = yaml_read(origin, sides[1], error);
	} else {
		value = doc_new(DOC_TEXT, origin, 0);
		value->text = g_strdup(sides[1]);
	}
	return value && set_path(&root, path, value, error);
}
