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

struct doc **doc_slot(const struct doc *map, const char *key)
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
	struct doc **slot = doc_slot(map, key);

	return slot ? *slot : NULL;
}

static struct doc *with_key(struct doc *item, const char *key)
{
	g_autofree char *old = item->key;

	item->key = g_strdup(key);
	return item;
}

struct doc *doc_replace(struct doc **slot, struct doc *item)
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
	struct doc **slot = key ? doc_slot(parent, key) : NULL;

	return slot ? doc_replace(slot, item) : doc_append(parent, key, item);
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
	struct doc **slot = doc_slot(map, key);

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
