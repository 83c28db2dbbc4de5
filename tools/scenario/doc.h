/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A tree of text that knows where each part came from. YAML is read into one,
 * importers build one, --set edits one, and a scenario is built from one.
 *
 * Functions that read a tree take NULL for a part that is absent.
 */
#ifndef ROCELAB_DOC_H
#define ROCELAB_DOC_H

#include "auto.h"
#include "input.h"
#include "units.h"

#define DOC_MAX_DEPTH 32

enum doc_kind {
	DOC_TEXT,
	DOC_LIST,
	DOC_MAP,
};

struct doc {
	enum doc_kind kind;
	u32 line;
	const char *file;	/* interned */
	char *key;		/* in a map */
	char *text;
	GPtrArray *items;
};

/* The least, the most, and the unit of a number. */
struct range {
	enum unit unit;
	u64 min, max;
};

#define RANGE(unit, min, max) (&(const struct range){ unit, min, max })
#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

#define doc_fail(error, doc, ...) fail_at(error, (doc)->file, (doc)->line, __VA_ARGS__)

#define doc_for_each(item, parent) \
	for (struct doc **item##_at = doc_begin(parent), *(item); \
	     item##_at != doc_end(parent) && ((item) = *item##_at); item##_at++)

static inline u32 doc_length(const struct doc *doc)
{
	return doc && doc->items ? doc->items->len : 0;
}

static inline struct doc **doc_begin(const struct doc *doc)
{
	return doc_length(doc) ? (struct doc **)doc->items->pdata : NULL;
}

static inline struct doc **doc_end(const struct doc *doc)
{
	return doc_length(doc) ? doc_begin(doc) + doc->items->len : NULL;
}

struct doc *doc_new(enum doc_kind kind, const char *file, u32 line);
struct doc *doc_copy(const struct doc *doc);
void doc_free(struct doc *doc);
DEFINE_AUTO_FREE(doc)

/* Add @item at the end of a list (@key is NULL) or of a map that lacks @key. Returns @item. */
struct doc *doc_append(struct doc *parent, const char *key, struct doc *item);
/* The same, but replaces what a map has under @key. */
struct doc *doc_put(struct doc *parent, const char *key, struct doc *item);
/* Put @item where *@slot is, under the same key, and free what was there. */
struct doc *doc_replace(struct doc **slot, struct doc *item);
/* New parts take their parent's file and line. */
struct doc *doc_add(struct doc *parent, const char *key, enum doc_kind kind);
struct doc *doc_add_text(struct doc *parent, const char *key, const char *format, ...)
	G_GNUC_PRINTF(3, 4);
struct doc *doc_add_number(struct doc *parent, const char *key, enum unit unit, u64 value);
/* What is under @key, after adding it if it was absent. */
struct doc *doc_ensure(struct doc *map, const char *key, enum doc_kind kind);
/* The list under @key, after making one of whatever was there. */
struct doc *doc_ensure_list(struct doc *map, const char *key);
/* Take what is under @key out of the map. */
struct doc *doc_take(struct doc *map, const char *key);

/* Keys are compared by same_word(). */
struct doc *doc_get(const struct doc *map, const char *key);
struct doc **doc_slot(const struct doc *map, const char *key);

/* Anything but a list counts as a list of itself. */
u32 doc_count(const struct doc *doc);
struct doc *doc_item(const struct doc *doc, u32 index);

bool doc_expect(const struct doc *doc, enum doc_kind kind, GError **error);
/* It must be a map, and have no key but these. */
bool doc_expect_keys(const struct doc *map, const char *const *keys, GError **error);
bool doc_fail_unknown(GError **error, const struct doc *doc, const char *what, const char *word,
		      const char *const *choices);
struct doc *doc_require(const struct doc *map, const char *key, GError **error);

const char *doc_text(const struct doc *doc, GError **error);
u64 doc_number(const struct doc *doc, const struct range *range, GError **error);
/* @text stands in for the text of @doc, and @what for its key. */
u64 doc_number_in(const struct doc *doc, const char *what, const char *text,
		  const struct range *range, GError **error);
int doc_choice(const struct doc *doc, const char *const *choices, GError **error);
bool doc_bool(const struct doc *doc, GError **error);

const char *doc_get_text(const struct doc *map, const char *key, const char *absent,
			 GError **error);
u64 doc_get_number(const struct doc *map, const char *key, const struct range *range, u64 absent,
		   GError **error);
int doc_get_choice(const struct doc *map, const char *key, const char *const *choices, int absent,
		   GError **error);

struct doc *yaml_read(const char *file, const char *text, GError **error);
char *yaml_write(const struct doc *doc);

#endif
