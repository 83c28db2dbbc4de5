/* SPDX-License-Identifier: GPL-2.0 */
/* The veth pairs, with their addresses, neighbours and routes. */
#ifndef ROCELAB_LINK_H
#define ROCELAB_LINK_H

#include "fabric.h"

/* Creates the link that has @port, with both ends down. */
bool link_create(struct fabric *fabric, u32 port, GError **error);
bool link_set_mtu(struct fabric *fabric, u32 port, u32 mtu, GError **error);
bool link_add_address(struct fabric *fabric, u32 port, GError **error);
bool link_start_loopback(struct fabric *fabric, u32 node, GError **error);

/* Brings a port up, and tells it its neighbour. */
bool link_start(struct fabric *fabric, u32 port, GError **error);
bool link_stop(struct fabric *fabric, u32 port, GError **error);

/* Returns once the kernel has acted on the port's carrier, which it otherwise does later. */
bool link_settle(struct fabric *fabric, u32 port, GError **error);

/* Installs @table on a node, in place of @old if there is one. */
bool link_set_routes(struct fabric *fabric, u32 node, const struct route_table *table,
		     const struct route_table *old, GError **error);

#endif
