// SPDX-License-Identifier: GPL-2.0
/* Turning a foreign graph into a topology. */

#include "graph.h"

#define MAX_NODES (MAX_HOSTS + MAX_SWITCHES)

struct graph_node {
	char *name;
	enum node_kind kind;
	u32 line;
	u32 degree;
};

struct graph {
	struct import *import;
	GPtrArray *nodes;
	GHashTable *by_name;
	struct doc *links;
};

static void free_node(void *pointer)
{
	struct graph_node *node = pointer;

	g_free(node->name);
	g_free(node);
}

struct graph *graph_new(struct import *import)
{
	struct graph *graph = g_new(struct graph, 1);

	graph->import = import;
	graph->nodes = g_ptr_array_new_with_free_func(free_node);
	graph->by_name = g_hash_table_new(g_str_hash, g_str_equal);
	graph->links = doc_new(DOC_LIST, import->input->file, 0);
	return graph;
}

void graph_free(struct graph *graph)
{
	g_hash_table_unref(graph->by_name);
	g_ptr_array_unref(graph->nodes);
	doc_free(graph->links);
	g_free(graph);
}

enum node_kind node_kind_of(const char *word)
{
	static GRegex *hosts, *switches;

	if (!hosts) {
		hosts = g_regex_new("(^|[^a-z])(host|server|srv|client|pc|storage|gpu|h)s?([^a-z]|$"
				    ")",
				    G_REGEX_CASELESS, 0, NULL);
		switches = g_regex_new("leaf|leaves|spine|switch|router|"
				       "(^|[^a-z])(sw|tor|core|agg|exit|border)s?([^a-z]|$)",
				       G_REGEX_CASELESS, 0, NULL);
	}
	if (!word)
		return NODE_UNKNOWN;
	/* Hosts first: "leaf1-server2" is a host. */
	if (g_regex_match(hosts, word, 0, NULL))
		return NODE_HOST;
	return g_regex_match(switches, word, 0, NULL) ? NODE_SWITCH : NODE_UNKNOWN;
}

void graph_add_node(struct graph *graph, const char *name, enum node_kind kind, u32 line)
{
	struct graph_node *node = g_new(struct graph_node, 1);

	*node = (struct graph_node){ .name = g_strdup(name), .kind = kind, .line = line };
	g_ptr_array_add(graph->nodes, node);
	g_hash_table_insert(graph->by_name, node->name, node);
	if (graph->nodes->len > MAX_NODES)
		import_fail(graph->import, line, "more than the limit of %d nodes", MAX_NODES);
}

bool graph_has_node(const struct graph *graph, const char *name)
{
	return g_hash_table_contains(graph->by_name, name);
}

struct doc *graph_add_link(struct graph *graph, const char *const nodes[2],
			   const char *const ports[2], u32 line)
{
	struct doc *link = doc_append(graph->links, NULL,
				      doc_new(DOC_MAP, graph->links->file, line));
	struct doc *ends = doc_add(link, "ends", DOC_LIST);

	for (u32 end = 0; end < 2; end++) {
		struct graph_node *node = g_hash_table_lookup(graph->by_name, nodes[end]);
		bool has_port = ports && ports[end] && *ports[end];

		node->degree++;
		doc_add_text(ends, NULL, "%s%s%s", nodes[end], has_port ? ":" : "",
			     has_port ? ports[end] : "");
	}
	if (doc_length(graph->links) > MAX_CABLES)
		import_fail(graph->import, line, "more than the limit of %d links", MAX_CABLES);
	return link;
}

/* If every link gives @key, say the first one's value once, and keep only the exceptions. */
static void hoist(struct doc *topology, struct doc *links, const char *key)
{
	const struct doc *usual = NULL;

	doc_for_each(link, links) {
		if (!doc_get(link, key))
			return;
	}
	doc_for_each(link, links) {
		if (!usual)
			usual = doc_put(topology, key, doc_copy(doc_get(link, key)));
		if (!strcmp(doc_get(link, key)->text, usual->text))
			doc_free(doc_take(link, key));
	}
}

static void list_nodes(struct graph *graph, struct doc *topology)
{
	g_autoptr(GPtrArray) unlinked = g_ptr_array_new(), multihomed = g_ptr_array_new();
	g_autoptr(GPtrArray) guessed = g_ptr_array_new();
	struct doc *hosts = doc_add(topology, "hosts", DOC_LIST);
	struct doc *switches = doc_add(topology, "switches", DOC_LIST);

	for (u32 i = 0; i < graph->nodes->len; i++) {
		const struct graph_node *node = graph->nodes->pdata[i];
		bool is_host = node->kind == NODE_UNKNOWN ? node->degree == 1 :
							    node->kind == NODE_HOST;

		if (!node->degree) {
			g_ptr_array_add(unlinked, node->name);
			continue;
		}
		doc_add_text(is_host ? hosts : switches, NULL, "%s", node->name)->line = node->line;
		if (is_host && node->degree > 1)
			g_ptr_array_add(multihomed, node->name);
		if (node->kind == NODE_UNKNOWN)
			g_ptr_array_add(guessed, node->name);
	}
	import_note_names(graph->import, "left out, as they have no link", unlinked);
	import_note_names(graph->import, "these hosts carry RoCE on their first link only",
			  multihomed);
	import_note_names(graph->import,
			  "no role is given, so taken as a host with one link or a switch with "
			  "more",
			  guessed);
}

void graph_finish(struct graph *graph)
{
	struct import *import = graph->import;
	struct doc *topology, *links;

	if (*import->error)
		return;
	topology = doc_put(import->doc, "topology", doc_new(DOC_MAP, import->input->file, 0));
	hoist(topology, graph->links, "rate");
	hoist(topology, graph->links, "delay");
	hoist(topology, graph->links, "cable");
	list_nodes(graph, topology);

	links = doc_add(topology, "links", DOC_LIST);
	doc_for_each(link, graph->links)
		doc_append(links, NULL,
			   doc_copy(doc_length(link) > 1 ? link : doc_get(link, "ends")));
}
