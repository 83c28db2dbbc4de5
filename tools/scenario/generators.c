// SPDX-License-Identifier: GPL-2.0
/* The topologies that a few numbers describe. Hosts come first, so host n is node n. */

#include "topology.h"

#define MAX_FAT_TREE_K 40

static u32 count(struct topology *t, const char *key, u32 min, u32 max)
{
	return doc_number(doc_require(t->doc, key, t->error), RANGE(UNIT_COUNT, min, max),
			  t->error);
}

static u32 count_or(struct topology *t, const char *key, u32 min, u32 max, u32 absent)
{
	return doc_get(t->doc, key) ? count(t, key, min, max) : absent;
}

/* Returns the first. */
static u32 add_nodes(struct topology *t, const char *stem, u32 n, bool is_switch)
{
	u32 first = t->nodes->len;

	for (u32 i = 0; i < n && !*t->error; i++) {
		g_autofree char *name = g_strdup_printf("%s%u", stem, i);

		topology_add_node(t, t->doc, name, is_switch);
	}
	return first;
}

/* Hosts spread evenly, in order, over switches. Returns the first switch. */
static u32 add_edge(struct topology *t, u32 hosts, const char *stem, u32 switches)
{
	u32 first;

	add_nodes(t, "h", hosts, false);
	first = add_nodes(t, stem, switches, true);
	for (u32 host = 0; host < hosts; host++)
		topology_add_link(t, t->doc, host, first + host * switches / hosts);
	return first;
}

static void star(struct topology *t)
{
	add_edge(t, count(t, "hosts", 2, TC_LOSSLESS_MAX_PORTS), "sw", 1);
}

static void dumbbell(struct topology *t)
{
	u32 left = add_edge(t, count(t, "hosts", 2, MAX_HOSTS), "sw", 2);

	topology_add_link(t, t->doc, left, left + 1);
}

static void ring(struct topology *t)
{
	u32 n = count(t, "switches", 3, MAX_SWITCHES);
	u32 first = add_edge(t, count_or(t, "hosts", n, MAX_HOSTS, n), "sw", n);

	for (u32 i = 0; i < n; i++)
		topology_add_link(t, t->doc, first + i, first + (i + 1) % n);
}

static void leaf_spine(struct topology *t)
{
	u32 leaves = count(t, "leaves", 1, MAX_SWITCHES),
	    spines = count(t, "spines", 1, MAX_SWITCHES);
	u32 parallel = count_or(t, "parallel", 1, 64, 1);
	u32 leaf = add_edge(t, count(t, "hosts", leaves, MAX_HOSTS), "leaf", leaves);
	u32 spine = add_nodes(t, "spine", spines, true);

	for (u32 l = 0; l < leaves && !*t->error; l++)
		for (u32 i = 0; i < spines * parallel; i++)
			topology_add_link(t, t->doc, leaf + l, spine + i / parallel);
}

static void fat_tree(struct topology *t)
{
	u32 k = count(t, "k", 2, MAX_FAT_TREE_K), half = k / 2, n = k * half;
	u32 edge, agg, core;

	if (k % 2)
		doc_fail(t->error, doc_get(t->doc, "k"), "k must be even");
	edge = add_edge(t, count_or(t, "hosts", n, MAX_HOSTS, n * half), "edge", n);
	agg = add_nodes(t, "agg", n, true);
	core = add_nodes(t, "core", half * half, true);

	for (u32 e = 0; e < n; e++)
		for (u32 i = 0; i < half; i++)
			topology_add_link(t, t->doc, edge + e, agg + e / half * half + i);
	for (u32 a = 0; a < n; a++)
		for (u32 i = 0; i < half; i++)
			topology_add_link(t, t->doc, agg + a, core + a % half * half + i);
}

const struct generator generators[] = {
	{ "star", { "hosts" }, star },
	{ "dumbbell", { "hosts" }, dumbbell },
	{ "ring", { "hosts", "switches" }, ring },
	{ "leaf-spine", { "hosts", "leaves", "spines", "parallel" }, leaf_spine },
	{ "fat-tree", { "hosts", "k" }, fat_tree },
	{}
};
