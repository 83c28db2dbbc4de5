// SPDX-License-Identifier: GPL-2.0
/* Changes to a fabric that is running. */

#include "link.h"
#include "nic.h"
#include "qdisc.h"

static bool same_route(const struct route *a, const struct route *b)
{
	return a->prefix == b->prefix && a->length == b->length && a->n_hops == b->n_hops &&
	       (!a->n_hops || !memcmp(a->hops, b->hops, a->n_hops * sizeof(*a->hops)));
}

static bool same_table(const struct route_table *a, const struct route_table *b)
{
	if (a->n_routes != b->n_routes)
		return false;
	for (u32 i = 0; i < a->n_routes; i++)
		if (!same_route(&a->routes[i], &b->routes[i]))
			return false;
	return true;
}

/* Hosts keep their routes: without one a send fails, where a real NIC would try again. */
bool fabric_reroute(struct fabric *fabric, GError **error)
{
	const struct scenario *scenario = fabric->scenario;
	g_autofree bool *unusable = g_new(bool, scenario->n_links);

	AUTO_FREE(routes) old = fabric->routes;

	for (u32 link = 0; link < scenario->n_links; link++)
		unusable[link] = fabric->link_down[link] || fabric->link_shut[link];
	fabric->routes = routes_compute(scenario, unusable);
	for (u32 i = 0; i < scenario->n_switches; i++) {
		u32 node = scenario->switches[i];
		const struct route_table *table = &fabric->routes->tables[node];

		if (!same_table(table, &old->tables[node]) &&
		    !link_set_routes(fabric, node, table, &old->tables[node], error))
			return fabric_node_failed(fabric, node, error);
	}
	return true;
}

static bool set_link(struct fabric *fabric, u32 link, bool down, GError **error)
{
	u32 end = fabric_cut_end(fabric, link);

	fabric->link_down[link] = down;
	return (down ? link_stop(fabric, end, error) : link_start(fabric, end, error)) &&
	       link_settle(fabric, end, error) && link_settle(fabric, port_peer(end), error);
}

static bool change_port(struct fabric *fabric, const struct port_change *change, bool *rewired,
			GError **error)
{
	const struct port_settings *before = &change->before, *after = &change->after;
	u32 link = port_link(change->port);

	if (before->mtu != after->mtu && !link_set_mtu(fabric, change->port, after->mtu, error))
		return false;
	if (before->given != after->given && !qdisc_set(fabric, change->port, after->given, error))
		return false;
	if (before->down == after->down || after->down == fabric->link_down[link])
		return true;

	if (!fabric->routes)
		fabric->routes = routes_compute(fabric->scenario, fabric->link_down);
	*rewired = true;
	return set_link(fabric, link, after->down, error);
}

static bool pool_changes(const struct node_change *change)
{
	return change->before.pool != change->after.pool ||
	       change->before.shared_headroom != change->after.shared_headroom;
}

/* Neither the old pool nor the new need hold a mixture of old and new ports. */
static bool loosen_pool(struct fabric *fabric, const struct node_change *change, GError **error)
{
	return !pool_changes(change) ||
	       qdisc_set_pool(fabric, change->node, TC_LOSSLESS_AUTO,
			      change->before.shared_headroom, error);
}

static bool change_node(struct fabric *fabric, const struct node_change *change, GError **error)
{
	const struct node_settings *after = &change->after;

	if (fabric->scenario->nodes[change->node].is_switch)
		return !pool_changes(change) ||
		       qdisc_set_pool(fabric, change->node, after->pool, after->shared_headroom,
				      error);
	return change->before.nic == after->nic ||
	       nic_write(fabric, change->node, after->nic->setting, after->nic->n, error);
}

bool fabric_apply(struct fabric *fabric, const struct change *change, GError **error)
{
	bool rewired = false;

	for (u32 i = 0; i < change->n_nodes; i++)
		if (!loosen_pool(fabric, &change->nodes[i], error))
			return fabric_node_failed(fabric, change->nodes[i].node, error);
	for (u32 i = 0; i < change->n_ports; i++)
		if (!change_port(fabric, &change->ports[i], &rewired, error))
			return fabric_port_failed(fabric, change->ports[i].port, error);
	for (u32 i = 0; i < change->n_nodes; i++)
		if (!change_node(fabric, &change->nodes[i], error))
			return fabric_node_failed(fabric, change->nodes[i].node, error);
	return !rewired || fabric_reroute(fabric, error);
}
