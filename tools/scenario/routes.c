// SPDX-License-Identifier: GPL-2.0
/* Route tables: each switch's next hops towards each block of hosts, with equal ones merged. */

#include "build.h"
#include "paths.h"
#include "routes.h"

/* Shared, so equal sets have equal pointers. NULL is the empty set. */
struct hop_set {
	u32 n;
	u32 uses;
	u32 ports[];
};

struct block {
	u32 sw;
	u32 prefix;
	u8 length;
};

static guint hash_hops(const void *key)
{
	const struct hop_set *set = key;
	guint hash = 0;

	for (u32 i = 0; i < set->n; i++)
		hash = hash * 31 + set->ports[i];
	return hash;
}

static gboolean equal_hops(const void *a, const void *b)
{
	const struct hop_set *left = a, *right = b;

	return left->n == right->n && !memcmp(left->ports, right->ports, left->n * sizeof(u32));
}

static void *own(struct routes *routes, void *memory)
{
	g_ptr_array_add(routes->owned, memory);
	return memory;
}

static struct hop_set *share_hops(struct routes *routes, GHashTable *sets,
				  const struct hop_set *wanted)
{
	struct hop_set *set = g_hash_table_lookup(sets, wanted);

	if (!set) {
		set = own(routes, g_memdup2(wanted, sizeof(*wanted) + wanted->n * sizeof(u32)));
		g_hash_table_add(sets, set);
	}
	set->uses++;
	return set;
}

/* Each switch's hops towards each block, switch by switch. */
static struct hop_set **find_hops(struct routes *routes, struct paths *paths, const GArray *blocks)
{
	g_autofree struct hop_set *hops = g_malloc0(sizeof(*hops) + paths->n_arcs * sizeof(u32));
	g_autoptr(GHashTable) sets = g_hash_table_new(hash_hops, equal_hops);
	size_t n_switches = paths->scenario->n_switches;
	struct hop_set **found = g_new0(struct hop_set *, n_switches * blocks->len + 1);

	for (u32 b = 0; b < blocks->len; b++) {
		paths_search(paths, g_array_index(blocks, struct block, b).sw);
		for (size_t sw = 0; sw < n_switches; sw++) {
			hops->n = 0;
			for_each_arc(arc, paths, sw)
				if (paths_uses(paths, arc))
					hops->ports[hops->n++] = arc->port;
			if (hops->n)
				found[sw * blocks->len + b] = share_hops(routes, sets, hops);
		}
	}
	return found;
}

/* The commonest set that leads up. Only these become defaults, so that stray packets never loop. */
static const struct hop_set *default_hops(const struct scenario *s, struct hop_set **hops, u32 n)
{
	const struct hop_set *best = NULL;

	for (u32 b = 0; b < n; b++) {
		bool leads_up = hops[b] && hops[b]->uses > (best ? best->uses : 0);

		for (u32 i = 0; leads_up && i < hops[b]->n; i++)
			leads_up = s->nodes[s->ports[port_peer(hops[b]->ports[i])].node].tier >
				   s->nodes[s->ports[hops[b]->ports[i]].node].tier;
		if (leads_up)
			best = hops[b];
	}
	return best;
}

static struct route route_by(u32 prefix, u8 length, const struct hop_set *set)
{
	return (struct route){ prefix, length, set ? set->n : 0, set ? set->ports : NULL };
}

static bool are_halves(const struct route *low, const struct route *high)
{
	return low->hops == high->hops && low->length == high->length &&
	       (low->prefix ^ high->prefix) == 1U << (32 - low->length);
}

static void fill_table(struct routes *routes, const struct scenario *s, u32 node,
		       struct hop_set **hops, const GArray *blocks)
{
	const struct hop_set *usual = default_hops(s, hops, blocks->len);
	g_autofree struct route *list = g_new(struct route, blocks->len + 1);
	u32 n = 0;

	for (u32 b = 0; b < blocks->len; b++) {
		const struct block *block = &g_array_index(blocks, struct block, b);

		if (hops[b] == usual)
			continue;
		list[n++] = route_by(block->prefix, block->length, hops[b]);
		for (; n > 1 && are_halves(&list[n - 2], &list[n - 1]); n--)
			list[n - 2].length--;
	}
	if (usual)
		list[n++] = route_by(HOST_NETWORK, HOST_NETWORK_LEN, usual);
	routes->tables[node].n_routes = n;
	routes->tables[node].routes = own(routes, g_memdup2(list, n * sizeof(*list)));
}

static void fill_hosts(struct routes *routes, const struct paths *paths)
{
	const struct scenario *s = paths->scenario;
	struct route *list = own(routes, g_new(struct route, s->n_hosts));

	for (u32 i = 0; i < s->n_hosts; i++) {
		const u32 *nic = s->nodes[s->hosts[i]].ports;

		list[i] = (struct route){ HOST_NETWORK, HOST_NETWORK_LEN, 1, nic };
		if (!paths->link_down[port_link(*nic)])
			routes->tables[s->hosts[i]] = (struct route_table){ 1, &list[i] };
	}
}

struct routes *routes_compute(const struct scenario *scenario, const bool *link_down)
{
	g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(struct block));
	AUTO_FREE(paths) paths = paths_new(scenario, link_down);
	struct routes *routes = g_new0(struct routes, 1);
	g_autofree struct hop_set **hops = NULL;

	routes->owned = g_ptr_array_new_with_free_func(g_free);
	routes->tables = own(routes, g_new0(struct route_table, scenario->n_nodes));
	for (u32 sw = 0; sw < scenario->n_switches; sw++) {
		struct block block = { .sw = sw };

		if (switch_prefix(scenario, scenario->switches[sw], &block.prefix, &block.length))
			g_array_append_val(blocks, block);
	}

	hops = find_hops(routes, paths, blocks);
	for (size_t sw = 0; sw < scenario->n_switches; sw++)
		fill_table(routes, scenario, scenario->switches[sw], hops + sw * blocks->len,
			   blocks);
	fill_hosts(routes, paths);
	return routes;
}

void routes_free(struct routes *routes)
{
	g_ptr_array_unref(routes->owned);
	g_free(routes);
}

const struct route *routes_lookup(const struct routes *routes, u32 node, u32 address)
{
	const struct route_table *table = &routes->tables[node];
	const struct route *best = NULL;

	for (u32 i = 0; i < table->n_routes; i++) {
		const struct route *route = &table->routes[i];

		if (!((route->prefix ^ address) >> (32 - route->length)) &&
		    (!best || route->length > best->length))
			best = route;
	}
	return best;
}

bool routes_path(const struct routes *routes, const struct scenario *scenario, u32 src, u32 dst,
		 GArray *ports)
{
	u32 last = port_peer(scenario->nodes[dst].ports[0]);
	u32 address = host_port(scenario, dst)->address;

	g_array_set_size(ports, 0);
	for (u32 node = src; node != scenario->ports[last].node;) {
		const struct route *route = routes_lookup(routes, node, address);

		if (!route || !route->n_hops)
			return false;
		g_array_append_val(ports, route->hops[0]);
		node = scenario->ports[port_peer(route->hops[0])].node;
		if (!scenario->nodes[node].is_switch)
			return false;
	}
	g_array_append_val(ports, last);
	return routes->tables[dst].n_routes &&
	       (ports->len > 1 || scenario->nodes[src].ports[0] == last);
}
