/* SPDX-License-Identifier: GPL-2.0 */
/* How long a flow would take if it had the fabric to itself. Pure arithmetic. */
#ifndef ROCELAB_PATH_H
#define ROCELAB_PATH_H

#include "scenario/routes.h"

struct path {
	u32 hops;		/* links; 0 if there is no route */
	u64 rate;		/* of the slowest of them, in bytes a second */
	u64 depth;		/* bytes in flight that make its pauses reach the sender */
	u64 delay[2];		/* of all the cables: out, and back */
	double ns_per_byte[2];	/* to send a byte on each link in turn */
};

/* The routes with every link up. */
struct routes *path_routes(const struct scenario *scenario);

struct path path_find(const struct routes *routes, const struct scenario *scenario, u32 src,
		      u32 dst);

/* From posting one message of @bytes to its completion, or to a datagram stream's arrival. */
u64 path_ideal_ns(const struct path *path, enum operation op, u64 bytes, u32 mtu);

/* What a datagram of @payload bytes takes on the wire, with preamble and gap. */
u64 udp_wire_bytes(u64 payload);

#endif
