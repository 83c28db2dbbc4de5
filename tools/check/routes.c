// SPDX-License-Identifier: GPL-2.0
/* Whether the routes join every host, and can deadlock, now or after one link fails. */

#include "checker.h"
#include "dependencies.h"

#define MAX_CYCLES		4
#define MAX_PORTS_LISTED	16
/* In arcs looked at: about a second. */
#define MAX_WORK		150000000

struct router {
	struct checker *checker;
	struct paths *paths;
	u32 *host;		/* one of each switch's, or NO_INDEX */
	bool *has_host, *pausable;
	GArray **rerouted;	/* by link: the targets whose distances its failure changes */
};

static void report_unreachable(struct checker *c, u32 src, u32 dst, u32 pairs)
{
	const struct scenario *s = c->scenario;
	struct finding *finding;

	finding = report(c, KIND_UNREACHABLE, s->nodes[src].ports[0], "%s has no route to %s.",
			 s->nodes[src].name, s->nodes[dst].name);
	if (pairs > 1)
		g_string_append_printf(finding->message, " In all, %u pairs of switches lack one.",
				       pairs);
	for (u32 port = 0; port < s->n_ports; port++)
		if (s->ports[port].settings.down)
			finding_fix_on(c->findings, finding, s->ports[port].node,
				       "ip link set dev %s up", s->ports[port].ifname);
	if (!finding->fix->len)
		finding_fix(finding, s->routing == ROUTING_SHORTEST ?
					     "# add a link between them" :
					     "# set \"routing: shortest\"");
}

/* A host that is cut off, or wired straight to another, or NO_INDEX. */
static u32 find_hosts(struct router *r)
{
	const struct scenario *s = r->checker->scenario;
	u32 lonely = NO_INDEX;

	memset(r->host, 0xff, s->n_switches * sizeof(u32));
	for (u32 i = s->n_hosts; i-- > 0;) {
		u32 host = s->hosts[i], sw = host_switch(s, host);

		if (!carries_roce(r->checker, s->nodes[host].ports[0]) ||
		    (sw == NO_INDEX && s->n_hosts > 2))
			lonely = host;
		if (sw != NO_INDEX) {
			r->host[sw] = host;
			r->has_host[sw] = true;
		}
	}
	return lonely;
}

/* A failure lengthens a path only if it takes some switch's only next hop. */
static void note_sole_hops(struct router *r, u32 target)
{
	for (u32 sw = 0; sw < r->checker->scenario->n_switches; sw++) {
		u32 n = 0, link = 0;

		for_each_arc(arc, r->paths, sw) {
			if (paths_uses(r->paths, arc) && !n++)
				link = port_link(arc->port);
		}
		if (n != 1)
			continue;
		if (!r->rerouted[link])
			r->rerouted[link] = g_array_new(FALSE, FALSE, sizeof(u32));
		g_array_append_val(r->rerouted[link], target);
	}
}

static void survey(struct router *r)
{
	const struct scenario *s = r->checker->scenario;
	u32 src = find_hosts(r), dst = NO_INDEX, pairs = 0;

	if (src != NO_INDEX && s->n_hosts > 1)
		report_unreachable(r->checker, src,
				   s->hosts[src == s->hosts[0] ? s->n_hosts - 1 : 0], 1);
	for (u32 target = 0; target < s->n_switches; target++) {
		if (!r->has_host[target])
			continue;
		paths_search(r->paths, target);
		if (s->routing != ROUTING_UP_DOWN)
			note_sole_hops(r, target);
		for (u32 sw = 0; sw < s->n_switches; sw++) {
			if (r->has_host[sw] && r->paths->distance[sw] == UNREACHABLE && !pairs++) {
				src = r->host[sw];
				dst = r->host[target];
			}
		}
	}
	if (pairs)
		report_unreachable(r->checker, src, dst, pairs);
}

static bool has_roce_pfc(const struct checker *c, u32 port)
{
	for_each_bit(prio, roce_prios(c, port)) {
		if (c->force[port]->prio[prio].pfc)
			return true;
	}
	return false;
}

/* Takes @cycle. */
static void report_cycle(struct checker *c, GArray *cycle, u32 failed_link)
{
	const struct scenario *s = c->scenario;
	g_autoptr(GString) text = g_string_new(NULL);
	u32 first = g_array_index(cycle, u32, 0);
	struct finding *finding;

	if (failed_link != NO_INDEX)
		g_string_printf(text, "If the link from %s:%s to %s:%s fails, routes",
				PLACE(s, 2UL * failed_link), PLACE(s, 2UL * failed_link + 1));
	else
		g_string_assign(text, "Routes");
	g_string_append_printf(text, " make %u buffers wait on each other in a cycle:", cycle->len);
	for (u32 i = 0; i < MIN(cycle->len, MAX_PORTS_LISTED); i++)
		g_string_append_printf(text, " %s:%s ->", PLACE(s, g_array_index(cycle, u32, i)));

	finding = report(c, KIND_DEADLOCK, first, "%s%s back to the first. PFC can deadlock there.",
			 text->str, cycle->len > MAX_PORTS_LISTED ? " ... ->" : "");
	finding->cycle = cycle;
	finding->weight = failed_link == NO_INDEX;
	if (paths_have_tiers(s))
		finding_fix(finding, "# set \"routing: up-down\"");
	else if (s->routing == ROUTING_CLOCKWISE)
		finding_fix(finding, "# set \"routing: shortest\"");
	else
		finding_fix_on(c->findings, finding, s->ports[first].node,
			       "ip link set dev %s down", s->ports[first].ifname);
}

static GArray *find_cycle(struct router *r, struct dependencies *d)
{
	dependencies_clear(d);
	for (u32 target = 0; target < r->checker->scenario->n_switches; target++)
		if (r->has_host[target])
			dependencies_add(d, target);
	return dependencies_find_cycle(d);
}

/*
 * @all holds every dependency seen so far, with or without a failure. While it
 * has no cycle, no one failure has either, and the full search can be spared.
 */
static void try_failures(struct router *r, struct dependencies *all)
{
	AUTO_FREE(dependencies) exact = dependencies_new(r->paths, r->has_host, r->pausable);
	const struct scenario *s = r->checker->scenario;
	bool all_is_cyclic = false;

	for (u32 link = 0, found = 0; link < s->n_links && found < MAX_CYCLES; link++) {
		const GArray *targets = r->rerouted[link];
		g_autoptr(GArray) possible = NULL;
		GArray *cycle = NULL;
		bool grew = false;

		if (!targets)
			continue;
		if (all->work + exact->work > MAX_WORK) {
			fprintf(stderr,
				"rocelab: note: %s %u of %u links were tried for deadlock\n",
				"the fabric is large, so failures of only the first", link,
				s->n_links);
			return;
		}
		r->paths->link_down[link] = true;
		for (u32 i = 0; i < targets->len && !all_is_cyclic; i++)
			grew |= dependencies_add(all, g_array_index(targets, u32, i));
		possible = grew ? dependencies_find_cycle(all) : NULL;
		all_is_cyclic |= !!possible;
		if (all_is_cyclic)
			cycle = find_cycle(r, exact);
		r->paths->link_down[link] = false;
		if (cycle) {
			report_cycle(r->checker, cycle, link);
			found++;
		}
	}
}

static void check_cycles(struct router *r)
{
	AUTO_FREE(dependencies) d = dependencies_new(r->paths, r->has_host, r->pausable);
	GArray *cycle;

	for (u32 i = 0; i < r->paths->n_arcs; i++)
		r->pausable[i] = has_roce_pfc(r->checker, r->paths->arcs[i].port) &&
				 has_roce_pfc(r->checker, port_peer(r->paths->arcs[i].port));
	cycle = find_cycle(r, d);
	if (cycle)
		report_cycle(r->checker, cycle, NO_INDEX);
	else
		try_failures(r, d);
}

void check_routes(struct checker *c)
{
	const struct scenario *s = c->scenario;
	AUTO_FREE(paths) paths = paths_new(s, NULL);
	g_autofree bool *has_host = g_new0(bool, s->n_switches);
	g_autofree bool *pausable = g_new0(bool, paths->n_arcs);
	g_autofree GArray **rerouted = g_new0(GArray *, s->n_links);
	g_autofree u32 *host = g_new(u32, s->n_switches + 1);
	struct router r = { c, paths, host, has_host, pausable, rerouted };

	survey(&r);
	/* Up-down routes have no valley, whatever fails, and so no cycle. */
	if (s->routing != ROUTING_UP_DOWN)
		check_cycles(&r);
	for (u32 link = 0; link < s->n_links; link++)
		g_clear_pointer(&rerouted[link], g_array_unref);
}
