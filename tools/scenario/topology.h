/* SPDX-License-Identifier: GPL-2.0 */
/* Adding nodes and links to a scenario, for the generators and for explicit topologies. */
#ifndef ROCELAB_TOPOLOGY_H
#define ROCELAB_TOPOLOGY_H

#include "build.h"

/* Errors are sticky: after one, nothing more is added. */
struct topology {
	struct scenario *scenario;
	const struct doc *doc;
	GArray *nodes, *ports;
	struct port_settings host_link;		/* for links that end at a host */
	struct port_settings uplink;		/* for links between switches */
	GError **error;
};

u32 topology_add_node(struct topology *t, const struct doc *at, const char *name, bool is_switch);

/* Returns the link's first port. Ports get their names later. */
u32 topology_add_link(struct topology *t, const struct doc *at, u32 a, u32 b);

struct generator {
	const char *kind;
	const char *keys[5];
	void (*generate)(struct topology *t);
};

/* Ends with a NULL kind. */
extern const struct generator generators[];

#endif
