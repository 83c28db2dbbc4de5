// SPDX-License-Identifier: GPL-2.0
/* Graphviz DOT topologies, as Cumulus's PTM and topology converter use them. */

#include <cgraph.h>
#include <setjmp.h>
#include <stdlib.h>

#include "graph.h"
#include "scenario/keys.h"

/* Nodes, edges and subgraphs. */
#define MAX_OBJECTS	(4 * MAX_CABLES)

/* cgraph's callbacks take no argument of ours. */
static GString *complaint;
static jmp_buf too_many;
static u32 n_objects;

static int keep_complaint(char *text)
{
	g_string_append(complaint, text);
	return 0;
}

/* "{a b ...} -- {c d ...}" makes a short file a huge graph, and cgraph has no way to stop. */
static void count_object(void *state, int type, void *object)
{
	if (++n_objects > MAX_OBJECTS)
		longjmp(too_many, 1);
}

static bool check_depth(struct import *import)
{
	const char *text = import->input->text;
	int depth = 0;

	for (const char *at = text; *at; at++) {
		depth = MAX(depth + (*at == '{') - (*at == '}'), 0);
		if (depth > DOC_MAX_DEPTH)
			return import_fail(import, input_line_at(text, at - text),
					   "nested deeper than the limit of %d", DOC_MAX_DEPTH);
	}
	return true;
}

/* agread() stops after one graph, and would say nothing of the rest of @file. */
static Agraph_t *read_first(struct import *import, FILE *file, Agdisc_t *discipline)
{
	Agraph_t *first = agread(file, discipline);
	u32 others = 0;

	for (Agraph_t *dot; first && (dot = agread(file, discipline)); others++)
		agclose(dot);
	if (others)
		import_note(import, 0, "only the first of the file's %u graphs is taken", others + 1);
	return first;
}

static Agraph_t *read_counted(struct import *import, FILE *file)
{
	static Agiddisc_t ids;
	static Agdisc_t discipline;

	ids = AgIdDisc;
	ids.idregister = count_object;
	discipline = AgDefaultDisc;
	discipline.id = &ids;
	n_objects = 0;
	if (!setjmp(too_many))
		return read_first(import, file, &discipline);
	import_fail(import, 1, "the graph has more than the limit of %d nodes and edges",
		    MAX_OBJECTS);
	return NULL;
}

static Agraph_t *parse(struct import *import)
{
	FILE *file = fmemopen(import->input->text, strlen(import->input->text), "r");
	g_autoptr(GString) message = g_string_new(NULL);
	const char *line;
	Agraph_t *dot;

	if (!file)
		g_error("out of memory");
	complaint = message;
	agseterrf(keep_complaint);
	agreadline(1);
	dot = read_counted(import, file);
	agseterrf(NULL);
	complaint = NULL;
	fclose(file);

	line = strstr(message->str, "line ");
	g_strdelimit(g_strchomp(message->str), "\n", ' ');
	if (!dot || agreseterrors() > AGWARN)
		import_fail(import, line ? strtoul(line + strlen("line "), NULL, 10) : 1,
			    "not valid DOT: %s", message->str);
	else if (message->len)
		import_note(import, 0, "%s", message->str);
	return dot;
}

/* NULL when it is absent or empty. */
static const char *attribute(void *object, const char *name)
{
	const char *value = agget(object, (char *)name);

	return value && *value ? value : NULL;
}

static enum node_kind kind_of(Agnode_t *node)
{
	const char *function = attribute(node, "function") ?: attribute(node, "role");

	if (function && !same_word(function, "fake"))
		return node_kind_of(function) ?: NODE_SWITCH;
	return node_kind_of(agnameof(node));
}

static int by_sequence(const void *a, const void *b)
{
	return (int)AGSEQ(*(Agedge_t *const *)a) - (int)AGSEQ(*(Agedge_t *const *)b);
}

/* A port may end in a compass point, which only says where the edge is drawn. */
static char *port_name(const char *port)
{
	const char *const *points = WORDS("n", "ne", "e", "se", "s", "sw", "w", "nw", "c", "_");
	const char *colon = port ? strrchr(port, ':') : NULL;

	if (!port || !g_strv_contains(points, colon ? colon + 1 : port))
		return g_strdup(port);
	return colon && colon > port ? g_strndup(port, colon - port) : NULL;
}

static const char *const link_keys[] = { "rate", "cable", "delay", NULL };

/* cgraph keeps no lines, so the line of a bad value is looked for in the text. */
static void add_setting(struct import *import, struct doc *link, const struct key *key,
			const char *value)
{
	struct doc *item = doc_add_text(link, key->name, "%s", value);
	const char *text = import->input->text;
	g_autoptr(GError) error = NULL;
	const char *at;

	doc_number(item, &key->range, &error);
	if (!error)
		return;
	at = strstr(strstr(text, key->name) ?: text, value);
	item->line = at ? input_line_at(text, at - text) : 1;
	doc_number(item, &key->range, import->error);
}

/* In the order of the file, which decides the link that a host's NIC is on. */
static void add_links(struct import *import, struct graph *graph, Agraph_t *dot)
{
	g_autoptr(GPtrArray) edges = g_ptr_array_new();

	for (Agnode_t *node = agfstnode(dot); node; node = agnxtnode(dot, node))
		for (Agedge_t *edge = agfstout(dot, node); edge; edge = agnxtout(dot, edge))
			g_ptr_array_add(edges, edge);
	g_ptr_array_sort(edges, by_sequence);

	for (u32 i = 0; i < edges->len && !*import->error; i++) {
		Agedge_t *edge = edges->pdata[i];
		g_autofree char *tail = g_strdup(agnameof(agtail(edge)));
		const char *const *nodes = WORDS(tail, agnameof(aghead(edge)));
		g_autofree char *tail_port = port_name(attribute(edge, "tailport"));
		g_autofree char *head_port = port_name(attribute(edge, "headport"));
		struct doc *settings = graph_add_link(graph, nodes, WORDS(tail_port, head_port), 0);

		for (const struct key *key = port_keys; key->name; key++)
			if (g_strv_contains(link_keys, key->name) && attribute(edge, key->name))
				add_setting(import, settings, key, attribute(edge, key->name));
	}
}

static void note_attributes(struct import *import, Agraph_t *dot)
{
	const char *const *used = WORDS("function", "role", "tailport", "headport", "shape",
					"label");
	g_autoptr(GPtrArray) unused = g_ptr_array_new();

	for (int kind = AGRAPH; kind <= AGEDGE; kind++)
		for (Agsym_t *sym = agnxtattr(dot, kind, NULL); sym;
		     sym = agnxtattr(dot, kind, sym))
			if (!g_strv_contains(used, sym->name) &&
			    (kind != AGEDGE || !g_strv_contains(link_keys, sym->name)))
				g_ptr_array_add(unused, sym->name);
	import_note_names(import, "attributes left out", unused);
	if (!agattr(dot, AGEDGE, "rate", NULL))
		import_note(import, 0, "no edge has a rate, so links are 100G");
}

void import_dot(struct import *import)
{
	Agraph_t *dot = check_depth(import) ? parse(import) : NULL;
	AUTO_FREE(graph) graph = graph_new(import);

	if (!dot)
		return;
	for (Agnode_t *node = agfstnode(dot); node && !*import->error; node = agnxtnode(dot, node))
		graph_add_node(graph, agnameof(node), kind_of(node), 0);
	add_links(import, graph, dot);
	note_attributes(import, dot);
	graph_finish(graph);
	agclose(dot);
}

static void set_attribute(void *object, const char *name, const char *value)
{
	agsafeset(object, (char *)name, (char *)value, "");
}

/* DOT cannot quote a backslash before a quote or at the end, and splits ports at colons. */
static char *dot_name(const char *name, const char *stand_in)
{
	return (char *)(strpbrk(name, "\\:") || *name == '%' ? stand_in : name);
}

static Agnode_t *export_node(Agraph_t *dot, const struct node *node)
{
	static const char *const functions[] = { "host", "leaf", "spine", "superspine" };
	Agnode_t *drawn = agnode(dot, dot_name(node->name, node->id), 1);

	set_attribute(drawn, "function", functions[MIN(node->tier, G_N_ELEMENTS(functions) - 1)]);
	set_attribute(drawn, "shape", node->is_switch ? "box" : "ellipse");
	return drawn;
}

static void export_link(Agraph_t *dot, const struct scenario *s, Agnode_t **nodes, u32 link)
{
	const struct port *tail = &s->ports[(size_t)link * 2], *head = tail + 1;
	g_autofree char *key = g_strdup_printf("%u", link);
	/* Without a key of its own, a parallel link would be taken for the same edge. */
	Agedge_t *edge = agedge(dot, nodes[tail->node], nodes[head->node], key, 1);
	struct lossless_settings force;

	port_settings_resolve(&force, &tail->settings);
	set_attribute(edge, "tailport", dot_name(tail->name, tail->ifname));
	set_attribute(edge, "headport", dot_name(head->name, head->ifname));
	set_attribute(edge, "rate", UNIT_TEXT(UNIT_RATE, force.rate));
	set_attribute(edge, "delay", UNIT_TEXT(UNIT_TIME, force.delay));
}

char *export_dot(const struct scenario *scenario)
{
	g_autofree Agnode_t **nodes = g_new(Agnode_t *, scenario->n_nodes);
	Agraph_t *dot = agopen("fabric", Agundirected, NULL);
	char *text = NULL;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	if (!out)
		g_error("out of memory");
	for (u32 i = 0; i < scenario->n_nodes; i++)
		nodes[i] = export_node(dot, &scenario->nodes[i]);
	for (u32 link = 0; link < scenario->n_links; link++)
		export_link(dot, scenario, nodes, link);
	agwrite(dot, out);
	agclose(dot);
	fclose(out);
	return text;
}
