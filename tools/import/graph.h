/* SPDX-License-Identifier: GPL-2.0 */
/* Nodes and links from a foreign file, on their way to being a scenario's "topology". */
#ifndef ROCELAB_GRAPH_H
#define ROCELAB_GRAPH_H

#include "import.h"

enum node_kind {
	NODE_UNKNOWN,	/* a host if it has one link, and otherwise a switch */
	NODE_HOST,
	NODE_SWITCH,
};

struct graph;

struct graph *graph_new(struct import *import);
void graph_free(struct graph *graph);
DEFINE_AUTO_FREE(graph)

/* What a name such as "leaf01" or a role such as "servers" suggests. @word may be NULL. */
enum node_kind node_kind_of(const char *word);

void graph_add_node(struct graph *graph, const char *name, enum node_kind kind, u32 line);
bool graph_has_node(const struct graph *graph, const char *name);

/* Both nodes must be there. A port may be NULL. Returns a map for the link's settings. */
struct doc *graph_add_link(struct graph *graph, const char *const nodes[2],
			   const char *const ports[2], u32 line);

/* Make it the topology of the scenario. */
void graph_finish(struct graph *graph);

#endif
