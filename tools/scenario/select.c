// SPDX-License-Identifier: GPL-2.0
/* Finding nodes and ports by name, range or wildcard. */

#include <stdlib.h>

#include "build.h"

struct picker {
	struct scenario *scenario;
	struct selection *selection;
	const struct doc *at;
	GHashTable *seen;	/* nodes as 2n, ports as 2n + 1 */
	bool hosts_only, whole_nodes;
	u32 matches;
	GError **error;
};

static u32 lookup(GHashTable *table, const char *name)
{
	void *index;

	return g_hash_table_lookup_extended(table, name, NULL, &index) ? GPOINTER_TO_UINT(index) :
									 NO_INDEX;
}

u32 scenario_find_node(const struct scenario *scenario, const char *name)
{
	return lookup(scenario->node_by_name, name);
}

char *port_key(u32 node, const char *name)
{
	return g_strdup_printf("%u:%s", node, name);
}

u32 scenario_find_port(const struct scenario *scenario, u32 node, const char *name)
{
	g_autofree char *key = port_key(node, name);

	return lookup(scenario->port_by_name, key);
}

u32 split_endpoint(const struct scenario *scenario, const char *text, const char **port)
{
	g_autofree char *name = g_strndup(text, 2 * MAX_NAME_BYTES + 2);
	u32 node = scenario_find_node(scenario, name);

	/* Either name may hold a colon itself. */
	*port = NULL;
	while (node == NO_INDEX && strchr(name, ':')) {
		*strrchr(name, ':') = '\0';
		*port = text + strlen(name) + 1;
		node = scenario_find_node(scenario, name);
	}
	return node;
}

bool fail_unknown_node(const struct scenario *scenario, const struct doc *at, const char *name,
		       GError **error)
{
	g_autofree const char **names = g_new0(const char *, scenario->n_nodes + 1);

	for (u32 i = 0; i < scenario->n_nodes; i++)
		names[i] = scenario->nodes[i].name;
	return doc_fail_unknown(error, at, "node", name, names);
}

/* Wildcards, and at most one range of numbers such as [1-8]. */
static bool matches(const char *pattern, const char *name)
{
	const char *open = strchr(pattern, '[');
	size_t stem = open ? open - pattern : 0;
	unsigned long first, last, number;
	char *end, *rest;

	if (!open)
		return g_pattern_match_simple(pattern, name);
	first = strtoul(open + 1, &end, 10);
	if (*end != '-')
		return false;
	last = strtoul(end + 1, &end, 10);
	if (*end != ']' || strncmp(pattern, name, stem) != 0 || !g_ascii_isdigit(name[stem]))
		return false;
	number = strtoul(name + stem, &rest, 10);
	return number >= first && number <= last && g_pattern_match_simple(end + 1, rest);
}

static bool node_matches(const char *pattern, const struct node *node)
{
	if (same_word(pattern, "all"))
		return true;
	if (same_word(pattern, "hosts"))
		return !node->is_switch;
	if (same_word(pattern, "switches"))
		return node->is_switch;
	return matches(pattern, node->name);
}

static void pick_port(struct picker *p, u32 port)
{
	p->matches++;
	if (g_hash_table_add(p->seen, GUINT_TO_POINTER(2 * port + 1)))
		g_array_append_val(p->selection->ports, port);
}

static void pick(struct picker *p, u32 index, const char *ports)
{
	const struct node *node = &p->scenario->nodes[index];
	u32 exact = ports ? scenario_find_port(p->scenario, index, ports) : NO_INDEX;

	if (!ports) {
		p->matches++;
		if (g_hash_table_add(p->seen, GUINT_TO_POINTER(2 * index)))
			g_array_append_val(p->selection->nodes, index);
	}
	if (exact != NO_INDEX) {
		pick_port(p, exact);
		return;
	}
	if (p->whole_nodes || !scenario_spend(p->scenario, p->at, node->n_ports, p->error))
		return;
	for (u32 i = 0; i < node->n_ports; i++)
		if (!ports || matches(ports, p->scenario->ports[node->ports[i]].name))
			pick_port(p, node->ports[i]);
}

static void pick_by_pattern(struct picker *p, const char *text)
{
	const struct scenario *scenario = p->scenario;
	g_auto(GStrv) parts = g_strsplit(text, ":", 2);
	bool any_node = false;

	if (!*text || strlen(text) > 2 * MAX_NAME_BYTES + 1) {
		doc_fail(p->error, p->at, "\"%s\" is not a node's name", text);
		return;
	}
	scenario_spend(p->scenario, p->at, scenario->n_nodes, p->error);
	for (u32 i = 0; i < scenario->n_nodes && !*p->error; i++) {
		if (!node_matches(parts[0], &scenario->nodes[i]))
			continue;
		any_node = true;
		if (!p->hosts_only || !scenario->nodes[i].is_switch)
			pick(p, i, parts[1]);
	}
	if (!any_node)
		fail_unknown_node(scenario, p->at, parts[0], p->error);
}

static void pick_by_name(struct picker *p, const char *text)
{
	const char *ports;
	u32 node = split_endpoint(p->scenario, text, &ports);

	p->matches = 0;
	if (node == NO_INDEX)
		pick_by_pattern(p, text);
	else if (!p->hosts_only || !p->scenario->nodes[node].is_switch)
		pick(p, node, ports);

	if (p->whole_nodes && p->selection->ports->len)
		doc_fail(p->error, p->at, "\"%s\" is a port; name a node here", text);
	if (!p->matches)
		doc_fail(p->error, p->at, "\"%s\" names no %s", text,
			 p->hosts_only ? "host" : "port");
}

static bool pick_all(struct picker *p, const struct doc *names)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	p->seen = seen;
	p->selection->nodes = g_array_new(FALSE, FALSE, sizeof(u32));
	p->selection->ports = g_array_new(FALSE, FALSE, sizeof(u32));
	if (names && !doc_count(names))
		doc_fail(p->error, names, "%s names nothing", names->key);
	for (u32 i = 0; i < doc_count(names) && !*p->error; i++) {
		p->at = doc_item(names, i);
		pick_by_name(p, doc_text(p->at, p->error));
	}
	return !*p->error;
}

void selection_clear(struct selection *selection)
{
	g_clear_pointer(&selection->nodes, g_array_unref);
	g_clear_pointer(&selection->ports, g_array_unref);
}

bool select_any(struct scenario *scenario, const struct doc *names, struct selection *selection,
		GError **error)
{
	struct picker p = { .scenario = scenario, .selection = selection, .error = error };

	return pick_all(&p, names);
}

GArray *select_nodes(struct scenario *scenario, const struct doc *names, bool hosts_only,
		     GError **error)
{
	AUTO_SELECTION selection = {};
	struct picker p = {
		.scenario = scenario,
		.selection = &selection,
		.hosts_only = hosts_only,
		.whole_nodes = true,
		.error = error,
	};

	return pick_all(&p, names) ? g_steal_pointer(&selection.nodes) : NULL;
}
