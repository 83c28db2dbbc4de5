// SPDX-License-Identifier: GPL-2.0
/* Taking checked values out of a document. */

#include "doc.h"

static const char *label(const struct doc *doc)
{
	return doc->key ? doc->key : "this item";
}

u32 doc_count(const struct doc *doc)
{
	if (!doc)
		return 0;
	return doc->kind == DOC_LIST ? doc_length(doc) : 1;
}

struct doc *doc_item(const struct doc *doc, u32 index)
{
	return doc->kind == DOC_LIST ? doc->items->pdata[index] : (struct doc *)doc;
}

bool doc_expect(const struct doc *doc, enum doc_kind kind, GError **error)
{
	static const char *const kinds[] = {
		[DOC_TEXT] = "a single value",
		[DOC_LIST] = "a list",
		[DOC_MAP] = "a map of \"key: value\" pairs",
	};

	if (!doc)
		return false;
	return doc->kind == kind || doc_fail(error, doc, "%s must be %s", label(doc), kinds[kind]);
}

bool doc_fail_unknown(GError **error, const struct doc *doc, const char *what, const char *word,
		      const char *const *choices)
{
	g_autofree char *hint = *error ? NULL : suggest(word, choices);

	return hint && doc_fail(error, doc, "unknown %s \"%s\"%s", what, word, hint);
}

bool doc_expect_keys(const struct doc *map, const char *const *keys, GError **error)
{
	u64 seen = 0;

	if (!doc_expect(map, DOC_MAP, error))
		return false;
	doc_for_each(item, map) {
		int index = word_index(item->key, keys);

		if (index < 0)
			return doc_fail_unknown(error, item, "key", item->key, keys);
		/* YAML refuses exact repeats, but not "Rate" beside "rate". */
		if (index < 64 && (seen & BIT(index)))
			return doc_fail(error, item, "%s is given twice", item->key);
		seen |= index < 64 ? BIT(index) : 0;
	}
	return true;
}

struct doc *doc_require(const struct doc *map, const char *key, GError **error)
{
	struct doc *item = doc_get(map, key);

	if (map && !item)
		doc_fail(error, map, "\"%s\" is missing", key);
	return item;
}

const char *doc_text(const struct doc *doc, GError **error)
{
	return doc_expect(doc, DOC_TEXT, error) ? doc->text : "";
}

u64 doc_number_in(const struct doc *doc, const char *what, const char *text,
		  const struct range *range, GError **error)
{
	u64 value;

	if (!unit_parse(range->unit, text, &value))
		doc_fail(error, doc, "%s is \"%s\", but must be %s", what, text,
			 unit_description(range->unit));
	else if (value < range->min || value > range->max)
		doc_fail(error, doc, "%s is %s, but must be from %s to %s", what, text,
			 UNIT_TEXT(range->unit, range->min), UNIT_TEXT(range->unit, range->max));
	else
		return value;
	return range->min;
}

u64 doc_number(const struct doc *doc, const struct range *range, GError **error)
{
	if (!doc_expect(doc, DOC_TEXT, error))
		return range->min;
	return doc_number_in(doc, label(doc), doc->text, range, error);
}

int doc_choice(const struct doc *doc, const char *const *choices, GError **error)
{
	int index;

	if (!doc_expect(doc, DOC_TEXT, error))
		return 0;
	index = word_index(doc->text, choices);
	if (index >= 0)
		return index;
	doc_fail_unknown(error, doc, doc->key ? doc->key : "value", doc->text, choices);
	return 0;
}

bool doc_bool(const struct doc *doc, GError **error)
{
	const char *const *words = WORDS("off", "on", "false", "true", "no", "yes", "0", "1");
	int index = word_index(doc_text(doc, error), words);

	if (doc && index < 0)
		return doc_fail(error, doc, "%s is \"%s\", but must be on or off", label(doc),
				doc_text(doc, error));
	return index > 0 && index % 2;
}

const char *doc_get_text(const struct doc *map, const char *key, const char *absent, GError **error)
{
	const struct doc *item = doc_get(map, key);

	return item ? doc_text(item, error) : absent;
}

u64 doc_get_number(const struct doc *map, const char *key, const struct range *range, u64 absent,
		   GError **error)
{
	const struct doc *item = doc_get(map, key);

	return item ? doc_number(item, range, error) : absent;
}

int doc_get_choice(const struct doc *map, const char *key, const char *const *choices, int absent,
		   GError **error)
{
	const struct doc *item = doc_get(map, key);

	return item ? doc_choice(item, choices, error) : absent;
}
