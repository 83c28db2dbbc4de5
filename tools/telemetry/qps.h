/* SPDX-License-Identifier: GPL-2.0 */
/* What congestion control allows each queue pair, as "rdma resource show qp -dd" has it. */
#ifndef ROCELAB_QPS_H
#define ROCELAB_QPS_H

#include "fabric/fabric.h"

struct qp_state {
	u32 qpn;
	u64 rate;			/* bits a second */
	u64 alpha;
};

/* Adds a host's queue pairs to @qps. */
bool qps_read(const struct fabric *fabric, u32 node, GArray *qps, GError **error);

#endif
