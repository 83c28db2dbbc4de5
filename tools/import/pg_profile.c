// SPDX-License-Identifier: GPL-2.0
/* SONiC's pg_profile_lookup.ini: SPEED CABLE SIZE XON XOFF THRESHOLD [XON_OFFSET]. */

#include "graph.h"
#include "rows.h"
#include "sonic.h"

#define AUTO		TC_LOSSLESS_AUTO
#define BYTES		RANGE(UNIT_SIZE, 0, TC_LOSSLESS_MAX_SIZE)
#define MAX_ROWS	1024

struct pg_row {
	u32 line;
	u64 rate, delay;
	struct buffer_profile profile;
};

u64 buffer_alpha(const char *text)
{
	gint64 exponent;

	if (!g_ascii_string_to_signed(text, 10, -8, 7, &exponent, NULL))
		return 0;
	return (TC_LOSSLESS_ONE << (exponent + 8)) >> 8;
}

/*
 * Its "xoff" is the headroom. Its "size" includes that, unless headroom has a pool of its own:
 * then it is smaller than "xoff", or is just "xon".
 */
void buffer_profile_write(const struct buffer_profile *profile, struct doc *prio)
{
	u64 reserved = profile->size;

	if (reserved != AUTO && reserved > profile->xoff && reserved != profile->xon)
		reserved -= profile->xoff;
	if (profile->xoff != AUTO)
		doc_add_number(prio, "headroom", UNIT_SIZE, profile->xoff);
	if (reserved != AUTO)
		doc_add_number(prio, "reserved", UNIT_SIZE, reserved);
	if (profile->alpha != AUTO)
		doc_add_number(prio, "alpha", UNIT_FRACTION, profile->alpha);
	else if (profile->static_th != AUTO)
		doc_add_number(prio, "xoff", UNIT_SIZE,
			       profile->static_th + (reserved == AUTO ? 0 : reserved));
	if (profile->xon != AUTO)
		doc_add_number(prio, "xon", UNIT_SIZE, profile->xon);
	if (profile->xon_offset != AUTO)
		doc_add_number(prio, "xon-offset", UNIT_SIZE, profile->xon_offset);
}

static struct pg_row read_row(const struct rows *rows)
{
	struct pg_row row = { .line = rows->line, .profile = { .static_th = AUTO } };

	if (rows->n != 6 && rows->n != 7) {
		row_fail(rows, "a row is SPEED CABLE SIZE XON XOFF THRESHOLD [XON_OFFSET]");
		return row;
	}
	row.rate = row_number(rows, 0, "mbit", "the speed",
			      RANGE(UNIT_RATE, TC_LOSSLESS_MIN_RATE, TC_LOSSLESS_MAX_RATE));
	row.delay = row_number(rows, 1, "", "the cable",
			       RANGE(UNIT_LENGTH, 1, TC_LOSSLESS_MAX_DELAY));
	row.profile.size = row_number(rows, 2, "", "size", BYTES);
	row.profile.xon = row_number(rows, 3, "", "xon", BYTES);
	row.profile.xoff = row_number(rows, 4, "", "xoff", BYTES);
	row.profile.alpha = buffer_alpha(rows->words[5]);
	row.profile.xon_offset = rows->n == 7 ? row_number(rows, 6, "", "xon_offset", BYTES) : AUTO;
	if (!row.profile.alpha)
		row_fail(rows, "the threshold is \"%s\", but must be from -8 to 7", rows->words[5]);
	return row;
}

/* A table alone is a switch with a host on a link for each row. */
static void add_star(struct import *import, const GArray *table)
{
	AUTO_FREE(graph) graph = graph_new(import);

	graph_add_node(graph, "sw0", NODE_SWITCH, 0);
	for (u32 i = 0; i < table->len; i++) {
		const struct pg_row *row = &g_array_index(table, struct pg_row, i);
		g_autofree char *host = g_strdup_printf("h%u", i);
		struct doc *link;

		graph_add_node(graph, host, NODE_HOST, row->line);
		link = graph_add_link(graph, WORDS(host, "sw0"), NULL, row->line);
		doc_add_number(link, "rate", UNIT_RATE, row->rate);
		doc_add_number(link, "cable", UNIT_LENGTH, row->delay);
	}
	graph_finish(graph);
}

static const struct pg_row *find_row(const GArray *table, const struct lossless_settings *force)
{
	for (u32 i = table->len; i-- > 0;) {
		const struct pg_row *row = &g_array_index(table, struct pg_row, i);

		if (row->rate == force->rate && row->delay == force->delay)
			return row;
	}
	return NULL;
}

/* One override for each row and set of lossless priorities that some port has. */
static struct doc *override_for(struct import *import, GHashTable *overrides,
				const struct pg_row *row, const struct lossless_settings *force)
{
	g_autoptr(GString) prios = g_string_new(NULL);
	g_autofree char *key = NULL;
	struct doc *override;

	for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++)
		if (force->prio[prio].pfc)
			g_string_append_printf(prios, "%s%u", prios->len ? "," : "", prio);
	key = g_strdup_printf("%u %s", row->line, prios->str);
	override = g_hash_table_lookup(overrides, key);
	if (override || !prios->len)
		return override;

	override = import_add_item(import, "overrides", row->line);
	doc_add(override, "where", DOC_LIST);
	buffer_profile_write(&row->profile,
			     doc_add(doc_add(override, "prio", DOC_MAP), prios->str, DOC_MAP));
	g_hash_table_insert(overrides, g_steal_pointer(&key), override);
	return override;
}

static void apply_table(struct import *import, const GArray *table, const struct scenario *s)
{
	g_autoptr(GHashTable)
		overrides = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GPtrArray) unmatched = g_ptr_array_new_with_free_func(g_free);

	for (const struct port *port = s->ports; port != s->ports + s->n_ports; port++) {
		g_autofree char *name = g_strconcat(s->nodes[port->node].name, ":", port->name,
						    NULL);
		struct lossless_settings force;
		const struct pg_row *row;
		struct doc *override;

		if (!s->nodes[port->node].is_switch)
			continue;
		port_settings_resolve(&force, &port->settings);
		row = find_row(table, &force);
		override = row ? override_for(import, overrides, row, &force) : NULL;
		if (override)
			doc_add_text(doc_get(override, "where"), NULL, "%s", name);
		else if (!row)
			g_ptr_array_add(unmatched, g_steal_pointer(&name));
	}
	import_note_names(import,
			  "no row has the speed and cable of these, so they keep their buffers",
			  unmatched);
}

void import_pg_profile(struct import *import)
{
	g_autoptr(GArray) table = g_array_new(FALSE, FALSE, sizeof(struct pg_row));
	AUTO_ROWS rows = rows_of(import->input, import->error);
	AUTO_FREE(scenario) fabric = NULL;

	for (bool more = rows_first_numeric(&rows); more; more = rows_next(&rows)) {
		struct pg_row row = read_row(&rows);

		if (g_array_append_val(table, row)->len > MAX_ROWS)
			row_fail(&rows, "more than the limit of %d rows", MAX_ROWS);
	}
	json_object_set_new(import->summary, "rows", json_integer(table->len));
	if (!doc_get(import->doc, "topology"))
		add_star(import, table);
	fabric = import_preview(import);
	if (fabric)
		apply_table(import, table, fabric);
}
