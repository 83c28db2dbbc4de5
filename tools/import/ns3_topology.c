// SPDX-License-Identifier: GPL-2.0
/*
 * ns-3 topologies: "NODES SWITCHES LINKS", the switches' ids, then a row for
 * each link. SimAI's header is "NODES GPUS NVSWITCHES SWITCHES LINKS TYPE", and
 * its ids start with the NVSwitches'. As in ns-3, the counts rule.
 */

#include "graph.h"
#include "rows.h"

enum ns3_kind {
	NS3_HOST,
	NS3_SWITCH,
	NS3_NVSWITCH,
};

struct link {
	u32 ends[2];
	u32 line;
	u64 rate, delay, loss;
};

struct ns3_topology {
	u32 n_nodes, n_nvswitches, n_switches, n_links;
	enum ns3_kind *kinds;
	struct link *links;
};

static void read_header(struct ns3_topology *t, struct rows *rows)
{
	const struct range nodes = { UNIT_COUNT, 2, MAX_HOSTS + MAX_SWITCHES };
	const struct range switches = { UNIT_COUNT, 0, MAX_SWITCHES };
	bool is_simai = rows->n == 5 || rows->n == 6;

	if (rows->n != 3 && !is_simai)
		row_fail(rows,
			 "an ns-3 topology starts with the numbers of nodes, switches and links");
	t->n_nodes = row_number(rows, 0, "", "the number of nodes", &nodes);
	if (is_simai)
		t->n_nvswitches = row_number(rows, 2, "", "the number of NVSwitches", &switches);
	t->n_switches = row_number(rows, is_simai ? 3 : 1, "", "the number of switches", &switches);
	t->n_links = row_number(rows, is_simai ? 4 : 2, "", "the number of links",
				RANGE(UNIT_COUNT, 1, MAX_CABLES));
}

static u32 read_id(const struct ns3_topology *t, const struct rows *rows, u32 index)
{
	return row_number(rows, index, "", "a node's id", RANGE(UNIT_COUNT, 0, t->n_nodes - 1));
}

static void read_switches(struct ns3_topology *t, struct rows *rows)
{
	u32 n = 0, total = t->n_nvswitches + t->n_switches;

	while (n < total && rows_next(rows)) {
		if (n + rows->n > total)
			row_fail(rows, "more switch ids than the %u that the header counts", total);
		for (u32 i = 0; i < rows->n && !*rows->error; i++, n++) {
			u32 id = read_id(t, rows, i);

			if (t->kinds[id] != NS3_HOST)
				row_fail(rows, "switch %u is listed twice", id);
			t->kinds[id] = n < t->n_nvswitches ? NS3_NVSWITCH : NS3_SWITCH;
		}
	}
	if (n < total)
		row_fail(rows, "the file ends after %u of %u switch ids", n, total);
}

static void read_links(struct ns3_topology *t, struct rows *rows)
{
	for (u32 n = 0; n < t->n_links && !*rows->error; n++) {
		struct link *link = &t->links[n];

		if (!rows_next(rows) || !row_is_numeric(rows))
			row_fail(rows, "the links end after %u of the %u that the header counts", n,
				 t->n_links);
		if (rows->n != 5)
			row_fail(rows, "a link is NODE NODE RATE DELAY ERROR_RATE");
		link->line = rows->line;
		link->ends[0] = read_id(t, rows, 0);
		link->ends[1] = read_id(t, rows, 1);
		link->rate =
			row_number(rows, 2, "", "the rate",
				   RANGE(UNIT_RATE, TC_LOSSLESS_MIN_RATE, TC_LOSSLESS_MAX_RATE));
		link->delay = row_number(rows, 3, "", "the delay",
					 RANGE(UNIT_TIME, 0, TC_LOSSLESS_MAX_DELAY));
		link->loss = row_number(rows, 4, "", "the error rate",
					RANGE(UNIT_FRACTION, 0, TC_LOSSLESS_ONE));
	}
}

static char *node_name(const struct ns3_topology *t, u32 id)
{
	static const char *const stems[] = { "h", "sw", "nvsw" };

	return g_strdup_printf("%s%u", stems[t->kinds[id]], id);
}

static void add_links(const struct ns3_topology *t, struct graph *graph, bool nvlinks)
{
	for (const struct link *link = t->links; link != t->links + t->n_links; link++) {
		g_autofree char *a = node_name(t, link->ends[0]), *b = node_name(t, link->ends[1]);
		struct doc *settings;

		if (nvlinks != (t->kinds[link->ends[0]] == NS3_NVSWITCH ||
				t->kinds[link->ends[1]] == NS3_NVSWITCH))
			continue;
		settings = graph_add_link(graph, WORDS(a, b), NULL, link->line);
		doc_add_number(settings, "rate", UNIT_RATE, link->rate);
		doc_add_number(settings, "delay", UNIT_TIME, link->delay);
		if (link->loss)
			doc_add_number(settings, "loss", UNIT_FRACTION, link->loss);
	}
}

static void build(struct import *import, const struct ns3_topology *t)
{
	AUTO_FREE(graph) graph = graph_new(import);

	for (u32 id = 0; id < t->n_nodes; id++) {
		g_autofree char *name = node_name(t, id);

		graph_add_node(graph, name, t->kinds[id] == NS3_HOST ? NODE_HOST : NODE_SWITCH, 1);
	}
	/* NVLinks go last, as a host's NIC is on its first link. */
	add_links(t, graph, false);
	add_links(t, graph, true);
	if (t->n_nvswitches)
		import_note(import, 1, "NVSwitches carry no traffic: GPUs talk through their NICs");
	graph_finish(graph);
}

void import_ns3_topology(struct import *import)
{
	AUTO_ROWS rows = rows_of(import->input, import->error);
	struct ns3_topology t = {};

	rows_first_numeric(&rows);
	read_header(&t, &rows);
	t.kinds = g_new0(enum ns3_kind, t.n_nodes);
	t.links = g_new0(struct link, t.n_links);
	read_switches(&t, &rows);
	read_links(&t, &rows);
	if (rows_next(&rows) && row_is_numeric(&rows))
		import_note(import, rows.line,
			    "links past the %u that the header counts are left out", t.n_links);
	if (!*import->error)
		build(import, &t);
	g_free(t.kinds);
	g_free(t.links);
}
