// SPDX-License-Identifier: GPL-2.0
/*
 * Paths between switches. Up-down routing goes down wherever that reaches the
 * target, and otherwise up by the shortest way. A packet that has gone down is
 * at a switch that can go down again, so no path has a valley, and buffers
 * cannot wait on each other in a circle.
 */

#include "build.h"
#include "paths.h"

u32 host_switch(const struct scenario *scenario, u32 host)
{
	u32 port = port_peer(scenario->nodes[host].ports[0]);
	const struct node *peer = &scenario->nodes[scenario->ports[port].node];

	return peer->is_switch ? peer->number : NO_INDEX;
}

static int by_tier_descending(const void *a, const void *b, void *tiers)
{
	const u32 *tier = tiers;

	return (int)tier[*(const u32 *)b] - (int)tier[*(const u32 *)a];
}

static void add_arcs(struct paths *paths, const struct node *node)
{
	const struct scenario *s = paths->scenario;

	for (u32 i = 0; i < node->n_ports; i++) {
		const struct node *peer = &s->nodes[s->ports[port_peer(node->ports[i])].node];

		if (peer->is_switch)
			paths->arcs[paths->n_arcs++] =
				(struct arc){ node->ports[i], node->number, peer->number };
	}
}

struct paths *paths_new(const struct scenario *scenario, const bool *link_down)
{
	struct paths *paths = g_new0(struct paths, 1);
	u32 n = scenario->n_switches;

	paths->scenario = scenario;
	paths->routing = scenario->routing;
	paths->link_down = g_new0(bool, scenario->n_links);
	paths->arcs = g_new0(struct arc, scenario->n_ports);
	paths->first_arc = g_new0(u32, n + 1);
	paths->tier = g_new(u32, n);
	paths->distance = g_new(u32, n);
	paths->queue = g_new(u32, n);
	paths->top_down = g_new(u32, n);

	for (u32 port = 0; port < scenario->n_ports; port += 2)
		paths->link_down[port_link(port)] = link_down ? link_down[port_link(port)] :
								scenario->ports[port].settings.down;
	for (u32 sw = 0; sw < n; sw++) {
		const struct node *node = &scenario->nodes[scenario->switches[sw]];

		add_arcs(paths, node);
		paths->first_arc[sw + 1] = paths->n_arcs;
		paths->tier[sw] = node->tier;
		paths->top_down[sw] = sw;
	}
	g_qsort_with_data(paths->top_down, (int)n, sizeof(u32), by_tier_descending, paths->tier);
	return paths;
}

void paths_free(struct paths *paths)
{
	g_free(paths->link_down);
	g_free(paths->arcs);
	g_free(paths->first_arc);
	g_free(paths->tier);
	g_free(paths->distance);
	g_free(paths->queue);
	g_free(paths->top_down);
	g_free(paths);
}

static bool is_up(const struct paths *paths, const struct arc *arc)
{
	return !paths->link_down[port_link(arc->port)];
}

/* Whether a packet may cross @arc backwards, on its way down if there are tiers. */
static bool may_arrive_by(const struct paths *paths, const struct arc *arc)
{
	if (paths->routing == ROUTING_UP_DOWN)
		return paths->tier[arc->to] > paths->tier[arc->from];
	return paths->routing == ROUTING_SHORTEST || arc->port % 2;
}

static void search_upward(struct paths *paths)
{
	for (u32 i = 0; i < paths->scenario->n_switches; i++) {
		u32 sw = paths->top_down[i], nearest = UNREACHABLE;

		if (paths->distance[sw] != UNREACHABLE)
			continue;
		for_each_arc(arc, paths, sw)
			if (is_up(paths, arc) && paths->tier[arc->to] > paths->tier[sw])
				nearest = MIN(nearest, paths->distance[arc->to]);
		if (nearest != UNREACHABLE)
			paths->distance[sw] = nearest + 1;
	}
}

void paths_search(struct paths *paths, u32 target)
{
	u32 n = 0;

	memset(paths->distance, 0xff, paths->scenario->n_switches * sizeof(u32));
	paths->distance[target] = 0;
	paths->queue[n++] = target;
	for (u32 head = 0; head < n; head++) {
		for_each_arc(arc, paths, paths->queue[head]) {
			if (paths->distance[arc->to] != UNREACHABLE || !is_up(paths, arc) ||
			    !may_arrive_by(paths, arc))
				continue;
			paths->distance[arc->to] = paths->distance[arc->from] + 1;
			paths->queue[n++] = arc->to;
		}
	}
	if (paths->routing == ROUTING_UP_DOWN)
		search_upward(paths);
}

bool paths_uses(const struct paths *paths, const struct arc *arc)
{
	u32 here = paths->distance[arc->from], there = paths->distance[arc->to];

	if (there == UNREACHABLE || here != there + 1 || !is_up(paths, arc))
		return false;
	if (paths->routing != ROUTING_UP_DOWN)
		return paths->routing == ROUTING_SHORTEST || arc->port % 2 == 0;
	/* Targets are on tier 1, so this distance means that the way is straight down. */
	if (here == paths->tier[arc->from] - 1)
		return paths->tier[arc->to] < paths->tier[arc->from];
	return paths->tier[arc->to] > paths->tier[arc->from];
}

bool paths_have_tiers(const struct scenario *scenario)
{
	g_autofree bool *none_down = g_new0(bool, scenario->n_links);
	g_autofree bool *has_nic = g_new0(bool, scenario->n_switches + 1);
	AUTO_FREE(paths) paths = paths_new(scenario, none_down);

	for (u32 i = 0; i < scenario->n_hosts; i++)
		has_nic[MIN(host_switch(scenario, scenario->hosts[i]), scenario->n_switches)] =
			true;
	paths->routing = ROUTING_UP_DOWN;
	for (u32 target = 0; target < scenario->n_switches; target++) {
		if (!has_nic[target])
			continue;
		paths_search(paths, target);
		for (u32 sw = 0; sw < scenario->n_switches; sw++)
			if (has_nic[sw] && paths->distance[sw] == UNREACHABLE)
				return false;
	}
	return true;
}

bool routing_choose(struct scenario *scenario, GError **error)
{
	const char *const *words = WORDS("up-down", "shortest", "clockwise", "auto");
	int choice = doc_get_choice(scenario->doc, "routing", words, ROUTING_CLOCKWISE + 1, error);

	if (choice > ROUTING_CLOCKWISE)
		choice = scenario->n_hosts && paths_have_tiers(scenario) ? ROUTING_UP_DOWN :
								    ROUTING_SHORTEST;
	else if (choice == ROUTING_UP_DOWN && !*error && !paths_have_tiers(scenario))
		doc_fail(error, doc_get(scenario->doc, "routing"),
			 "up-down routing cannot join every host of this topology; try shortest");
	scenario->routing = choice;
	return !*error;
}
