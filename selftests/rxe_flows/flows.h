/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RXE_FLOWS_H
#define RXE_FLOWS_H

#include <stdbool.h>
#include <stdint.h>
#include <infiniband/verbs.h>

#define MAX_HOSTS	64

/* What KEY=VALUE words set. */
struct settings {
	uint64_t bytes, size, depth, copies, tclass, timeout, retries, rnr_retries, psn, ipv6, uc;
	uint64_t mtu, warm_us, time_us, gated;
};

struct host {
	const char *name;
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_comp_channel *channel;
	struct ibv_cq *cq;
};

/* One end of a flow, with room for "depth" messages. */
struct end {
	struct host *host;
	struct ibv_qp *qp;
	struct ibv_mr *mr;
	struct ibv_gid_entry gid;
};

struct flow {
	struct settings set;
	enum ibv_wr_opcode verb;
	struct end source, sink;
	uint64_t posted, sent, received, checked;	/* messages */
	uint64_t corrupt, counted_bytes, end_ns;
	enum ibv_wc_status status;
};

extern struct host hosts[MAX_HOSTS];
extern int host_count;

struct host *host_open(const char *name);
void connect_end(struct end *end, const struct end *peer, const struct settings *set);
void flow_connect(struct flow *flow);
void flow_post(struct flow *flow);
void flow_complete(const struct ibv_wc *wc, uint64_t now);
bool flow_is_over(const struct flow *flow);

#endif
