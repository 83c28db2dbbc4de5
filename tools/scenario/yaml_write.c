// SPDX-License-Identifier: GPL-2.0
/* A document as YAML. */

#include <yaml.h>

#include "doc.h"

/* A map or list with no more text than this goes on one line. */
#define ONE_LINE_BYTES 72

static int append(void *out, unsigned char *bytes, size_t size)
{
	g_string_append_len(out, (const char *)bytes, (gssize)size);
	return 1;
}

static size_t text_bytes(const struct doc *doc)
{
	size_t bytes = doc->text ? strlen(doc->text) : 0;

	doc_for_each(item, doc) {
		bytes += (item->key ? strlen(item->key) + 2 : 0) + text_bytes(item) + 2;
		if (bytes > ONE_LINE_BYTES)
			break;
	}
	return bytes;
}

static void emit(yaml_emitter_t *emitter, yaml_event_t *event, int made)
{
	/* Documents hold only valid UTF-8, so nothing but memory can fail. */
	if (!made || !yaml_emitter_emit(emitter, event))
		g_error("cannot write YAML");
}

static void emit_text(yaml_emitter_t *emitter, const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	yaml_event_t event;

	emit(emitter, &event,
	     yaml_scalar_event_initialize(&event, NULL, NULL, (yaml_char_t *)valid, -1, 1, 1,
					  YAML_ANY_SCALAR_STYLE));
}

static void emit_doc(yaml_emitter_t *emitter, const struct doc *doc, bool is_root)
{
	bool one_line = !is_root && text_bytes(doc) <= ONE_LINE_BYTES;
	yaml_event_t event;

	if (doc->kind == DOC_TEXT) {
		emit_text(emitter, doc->text);
		return;
	}
	if (doc->kind == DOC_MAP)
		emit(emitter, &event,
		     yaml_mapping_start_event_initialize(&event, NULL, NULL, 1,
							 one_line ? YAML_FLOW_MAPPING_STYLE :
								    YAML_BLOCK_MAPPING_STYLE));
	else
		emit(emitter, &event,
		     yaml_sequence_start_event_initialize(&event, NULL, NULL, 1,
							  one_line ? YAML_FLOW_SEQUENCE_STYLE :
								     YAML_BLOCK_SEQUENCE_STYLE));
	doc_for_each(item, doc) {
		if (doc->kind == DOC_MAP)
			emit_text(emitter, item->key);
		emit_doc(emitter, item, false);
	}
	emit(emitter, &event,
	     doc->kind == DOC_MAP ? yaml_mapping_end_event_initialize(&event) :
				    yaml_sequence_end_event_initialize(&event));
}

char *yaml_write(const struct doc *doc)
{
	GString *out = g_string_new(NULL);
	yaml_emitter_t emitter;
	yaml_event_t event;

	yaml_emitter_initialize(&emitter);
	yaml_emitter_set_output(&emitter, append, out);
	yaml_emitter_set_unicode(&emitter, 1);
	yaml_emitter_set_width(&emitter, -1);
	emit(&emitter, &event, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING));
	emit(&emitter, &event, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1));
	emit_doc(&emitter, doc, true);
	emit(&emitter, &event, yaml_document_end_event_initialize(&event, 1));
	emit(&emitter, &event, yaml_stream_end_event_initialize(&event));
	yaml_emitter_delete(&emitter);
	return g_string_free(out, FALSE);
}
