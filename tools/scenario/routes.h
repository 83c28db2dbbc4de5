/* SPDX-License-Identifier: GPL-2.0 */
/* Every node's routes to the hosts, beyond those that its own addresses give it. */
#ifndef ROCELAB_ROUTES_H
#define ROCELAB_ROUTES_H

#include "scenario.h"

struct route {
	u32 prefix;
	u8 length;
	u32 n_hops;		/* 0: an unreachable route */
	const u32 *hops;	/* egress ports; each gateway is the address of the port's peer */
};

struct route_table {
	u32 n_routes;
	const struct route *routes;	/* the longest match wins */
};

struct routes {
	struct route_table *tables;	/* by node */
	GPtrArray *owned;
};

/* @link_down is by link. With NULL, the links are as the scenario starts. */
struct routes *routes_compute(const struct scenario *scenario, const bool *link_down);
void routes_free(struct routes *routes);
DEFINE_AUTO_FREE(routes)

/* NULL when none matches. A host on one of the node's own links needs no route. */
const struct route *routes_lookup(const struct routes *routes, u32 node, u32 address);

/* The ports by which the first of the equal paths leaves each node. False if there is none. */
bool routes_path(const struct routes *routes, const struct scenario *scenario, u32 src, u32 dst,
		 GArray *ports);

#endif
