// SPDX-License-Identifier: GPL-2.0
/* --set: changing one part of a scenario's document. */

#include "patch.h"
#include "set.h"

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

static bool has_key(const struct doc *doc, const char *const *keys)
{
	return doc->key && word_index(doc->key, keys) >= 0;
}

/* The map that some text is short for. A value such as "off" has nothing to keep. */
static struct doc *spell_out(const struct doc *text, const struct doc *value, GError **error)
{
	struct doc *map;

	if (has_key(text, WORDS("dscp-prio", "prio-pfc")))
		return patch_pairs(text, error);
	map = doc_new(DOC_MAP, value->file, 0);
	if (has_key(text, WORDS("switch", "nic")))
		doc_put(map, "profile", doc_copy(text));
	return map;
}

/* Whether @path picks from a list that is written as its only item. */
static bool picks_lone_item(const struct doc *item, char **path)
{
	const struct doc *name = doc_get(item, "name");

	return item->kind != DOC_LIST &&
	       has_key(item, WORDS("traffic", "overrides", "commands", "changes", "faults", "stages",
				   "assert", "accept")) &&
	       (g_ascii_isdigit(**path) || (path[1] && name && !g_strcmp0(name->text, *path)));
}

static bool set_path(struct doc **slot, char **path, const struct doc *value, GError **error)
{
	if (!*path)
		return doc_replace(slot, doc_copy(value));
	if (picks_lone_item(*slot, path)) {
		struct doc *list = doc_new(DOC_LIST, (*slot)->file, (*slot)->line);

		doc_append(list, NULL, doc_copy(*slot));
		doc_replace(slot, list);
	}
	if ((*slot)->kind == DOC_LIST)
		return set_in_list(*slot, path, value, error);
	if ((*slot)->kind == DOC_TEXT)
		doc_replace(slot, spell_out(*slot, value, error));
	drop_synonym(*slot, *path);
	if (!doc_slot(*slot, *path))
		doc_append(*slot, *path, doc_new(DOC_MAP, value->file, 0));
	return set_path(doc_slot(*slot, *path), path + 1, value, error);
}

/* Errors quote @given, the user's own words for @assignment. */
static bool assign(struct doc *root, const char *assignment, const char *given, GError **error)
{
	g_autofree char *origin = g_strconcat("--set ", given, NULL);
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
	return value && set_path(&root, path, value, error) && !*error;
}

char *doc_path_over_imported(struct doc *root, const char *path)
{
	static const char *const roles[][2] = { { "switch.", "switches" }, { "nic.", "hosts" } };

	for (size_t i = 0; i < G_N_ELEMENTS(roles); i++) {
		g_autofree char *origin = g_strconcat("--set ", path, NULL);
		size_t length = strlen(roles[i][0]);
		struct doc *overrides;

		if (g_ascii_strncasecmp(path, roles[i][0], length) != 0)
			continue;
		overrides = doc_ensure_list(root, "overrides");
		doc_add_text(doc_append(overrides, NULL, doc_new(DOC_MAP, origin, 0)), "where", "%s",
			     roles[i][1]);
		return g_strdup_printf("overrides.%u.%s", doc_length(overrides) - 1, path + length);
	}
	return g_strdup(path);
}

bool doc_set(struct doc *root, const char *assignment, bool over_imported, GError **error)
{
	g_autofree char *moved = over_imported ? doc_path_over_imported(root, assignment) : NULL;

	return assign(root, moved ?: assignment, assignment, error);
}
