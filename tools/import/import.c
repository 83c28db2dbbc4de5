// SPDX-License-Identifier: GPL-2.0
/* What the importers share. */

#include "import.h"
#include "scenario/set.h"

#define MAX_NAMES_NOTED 12

/* The note is made as an error is, so that it too is safe to print. */
static void add_note(struct import *import, u32 line, bool is_error, const char *format,
		     va_list args)
{
	g_autofree char *text = g_strdup_vprintf(format, args);
	g_autoptr(GError) note = NULL;

	fail_at(is_error ? import->error : &note, import->input->file, line, "%s", text);
	if (note)
		g_ptr_array_add(import->notes, g_strdup(note->message));
}

void import_note(struct import *import, u32 line, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add_note(import, line, false, format, args);
	va_end(args);
}

void import_refuse(struct import *import, u32 line, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add_note(import, line, !import->source->only_inspected, format, args);
	va_end(args);
}

void import_note_names(struct import *import, const char *what, const GPtrArray *names)
{
	g_autoptr(GString) list = g_string_new(NULL);

	for (u32 i = 0; i < MIN(names->len, MAX_NAMES_NOTED); i++)
		g_string_append_printf(list, "%s%s", i ? ", " : "", (const char *)names->pdata[i]);
	if (names->len > MAX_NAMES_NOTED)
		g_string_append_printf(list, " and %u more", names->len - MAX_NAMES_NOTED);
	if (names->len)
		import_note(import, 0, "%s: %s", what, list->str);
}

bool import_is_set(const struct import *import, const char *key)
{
	for (char **set = import->source->sets; set && *set; set++) {
		g_autofree char *name = g_strndup(*set, strcspn(*set, "="));

		if (same_word(g_strstrip(name), key))
			return true;
	}
	return false;
}

struct doc *import_add_item(struct import *import, const char *key, u32 line)
{
	return doc_append(doc_ensure_list(import->doc, key), NULL,
			  doc_new(DOC_MAP, import->input->file, line));
}

struct doc *import_role(struct import *import, const char *key)
{
	struct doc *old = doc_get(import->doc, key), *role;

	if (old && old->kind == DOC_MAP)
		return old;
	role = doc_new(DOC_MAP, import->input->file, 0);
	if (old)
		doc_put(role, "profile", doc_copy(old));
	return doc_put(import->doc, key, role);
}

struct scenario *import_preview(struct import *import)
{
	const char *const *keys = WORDS("topology", "routing", "mtu", "switch", "nic", "profiles",
					"overrides");
	struct doc *fabric;

	if (*import->error)
		return NULL;
	fabric = doc_new(DOC_MAP, import->input->file, 0);
	for (; *keys; keys++)
		if (doc_get(import->doc, *keys))
			doc_put(fabric, *keys, doc_copy(doc_get(import->doc, *keys)));
	for (char **set = import->source->sets; set && *set; set++)
		if (!g_ascii_strncasecmp(*set, "topology", strlen("topology")))
			doc_set(fabric, *set, false, import->error);
	return scenario_build(fabric, g_ptr_array_new(), import->error);
}

void import_default_star(struct import *import, u32 hosts)
{
	struct doc *topology;

	if (doc_get(import->doc, "topology"))
		return;
	topology = doc_put(import->doc, "topology", doc_new(DOC_MAP, import->input->file, 0));
	doc_add_text(topology, "kind", "star");
	doc_add_number(topology, "hosts", UNIT_COUNT, hosts);
	import_note(import, 0, "no topology is given, so this is on a 100G star of %u hosts",
		    hosts);
}
