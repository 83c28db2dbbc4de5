// SPDX-License-Identifier: GPL-2.0
/* containerlab topologies. */

#include "graph.h"

#define MAX_ENTRIES 1024

/* These maps are searched once for each node, so they must be short. Names in them are exact. */
static const struct doc *entry(struct import *import, const struct doc *map, const char *name)
{
	if (doc_length(map) > MAX_ENTRIES)
		doc_fail(import->error, map, "more than the limit of %d entries", MAX_ENTRIES);
	if (*import->error || !name)
		return NULL;
	doc_for_each(item, map)
		if (!g_strcmp0(item->key, name))
			return item;
	return NULL;
}

/* NULL when it is absent or empty. */
static const char *property(struct import *import, const struct doc *map, const char *key)
{
	const char *text = doc_text(entry(import, map, key), import->error);

	return *text ? text : NULL;
}

/* A node's own value wins over that of its entry in @table, and that over the defaults. */
static const char *inherited(struct import *import, const struct doc *topology,
			     const struct doc *node, const char *key, const char *table,
			     const char *name)
{
	return property(import, node, key) ?:
	       property(import, entry(import, entry(import, topology, table), name), key) ?:
	       property(import, entry(import, topology, "defaults"), key);
}

/* Every kind but a plain container is a network operating system, or a bridge. */
static enum node_kind kind_of(struct import *import, const struct doc *topology,
			      const struct doc *node)
{
	const char *const *plain = WORDS("linux", "host", "ext-container", "generic_vm",
					 "k8s-kind");
	const char *own_group = inherited(import, topology, node, "group", NULL, NULL);
	const char *kind = inherited(import, topology, node, "kind", "groups", own_group);
	const char *group = inherited(import, topology, node, "group", "kinds", kind);
	enum node_kind by_name = node_kind_of(group) ?: node_kind_of(node->key);

	if (!kind || word_index(kind, plain) >= 0)
		return by_name;
	if (by_name == NODE_HOST)
		import_note(import, node->line, "%s is taken as a switch, as its kind is \"%s\"",
			    node->key, kind);
	return NODE_SWITCH;
}

/* "node:interface", or a map of the two. */
static void read_endpoint(struct import *import, const struct doc *endpoint, char **node,
			  char **port)
{
	const char *text;

	if (endpoint->kind == DOC_MAP) {
		*node = g_strdup(
			doc_text(doc_require(endpoint, "node", import->error), import->error));
		*port = g_strdup(doc_get_text(endpoint, "interface", "", import->error));
		return;
	}
	text = doc_text(endpoint, import->error);
	*node = g_strndup(text, strcspn(text, ":"));
	*port = g_strdup(strchr(text, ':') ? strchr(text, ':') + 1 : "");
}

static void read_link(struct import *import, struct graph *graph, const struct doc *link)
{
	const struct doc *endpoints = doc_get(link, "endpoints");
	g_auto(GStrv) nodes = g_new0(char *, 3);
	g_auto(GStrv) ports = g_new0(char *, 3);
	bool leaves_lab = doc_get(link, "endpoint");
	struct doc *settings;

	if (!leaves_lab && doc_count(endpoints) != 2)
		doc_fail(import->error, link, "a link needs two endpoints");
	for (u32 end = 0; end < 2 && !leaves_lab && !*import->error; end++) {
		read_endpoint(import, doc_item(endpoints, end), &nodes[end], &ports[end]);
		if (graph_has_node(graph, nodes[end]))
			continue;
		leaves_lab = word_index(nodes[end], WORDS("host", "mgmt-net", "macvlan")) >= 0;
		if (!leaves_lab)
			doc_fail(import->error, link, "there is no node \"%s\"", nodes[end]);
	}
	if (leaves_lab)
		import_note(import, link->line, "this link leaves the lab, and is left out");
	if (leaves_lab || *import->error)
		return;
	settings = graph_add_link(graph, (const char **)nodes, (const char **)ports, link->line);
	if (doc_get(link, "mtu"))
		doc_put(settings, "link-mtu", doc_copy(doc_get(link, "mtu")));
}

void import_containerlab(struct import *import)
{
	const struct doc *topology = doc_get(import->input->yaml, "topology");
	const struct doc *nodes = doc_get(topology, "nodes");
	const struct doc *links = doc_require(topology, "links", import->error);
	AUTO_FREE(graph) graph = graph_new(import);

	if (!doc_expect(nodes, DOC_MAP, import->error) ||
	    !doc_expect(links, DOC_LIST, import->error))
		return;
	for (struct doc **node = doc_begin(nodes); node != doc_end(nodes) && !*import->error;
	     node++)
		graph_add_node(graph, (*node)->key, kind_of(import, topology, *node),
			       (*node)->line);
	for (u32 i = 0; i < doc_count(links) && !*import->error; i++)
		read_link(import, graph, doc_item(links, i));
	import_note(import, 0,
		    "only the wiring is taken, not images, start-up files or commands; links are "
		    "100G");
	graph_finish(graph);
}
