/* SPDX-License-Identifier: GPL-2.0 */
/* A host's open RDMA device, and the registered memory that its messages arrive in. */
#ifndef ROCELAB_ENDPOINT_H
#define ROCELAB_ENDPOINT_H

#include "fabric/nic.h"
#include "payload.h"

#define BUFFER_SIZES 32

/* Room for one batch of messages, and what it should come to hold. */
struct buffer {
	struct ibv_mr *mr;
	const u8 *expected;
	u64 length;
	u32 messages;
	u64 packets;
	struct buffer *next;
};

struct endpoint {
	struct ibv_context *context;
	struct ibv_gid_entry gid;
	struct ibv_pd *pd;
	struct ibv_comp_channel *channel;
	struct ibv_cq *sends;		/* raises events on the channel */
	struct ibv_cq *receives;	/* is polled when the sender's completion comes */
	struct ibv_mr *payload;
	struct buffer *spare[BUFFER_SIZES];	/* by the logarithm of their size */
	GPtrArray *buffers;
};

struct endpoint_needs {
	u64 sends, receives;		/* completions that can be due at once */
};

/* Whether or not it fails, endpoint_close() undoes it. */
bool endpoint_open(struct endpoint *endpoint, const struct fabric *fabric, u32 node,
		   const struct endpoint_needs *needs, const struct payload *payload,
		   GError **error);
void endpoint_close(struct endpoint *endpoint);

struct buffer *endpoint_take_buffer(struct endpoint *endpoint, u64 length, GError **error);
void endpoint_return_buffer(struct endpoint *endpoint, struct buffer *buffer);

struct qp_shape {
	u32 sends, receives;
	u8 reads;			/* that may be in flight */
	u8 tclass;
	u8 timeout;			/* 4.096 us times 2 to this power */
	u32 mtu;
};

/* A reliable connection: @qps[0] on @ends[0] has the @shape's sends, and the other its receives. */
bool endpoints_connect(struct endpoint *const ends[2], struct ibv_qp *qps[2],
		       const struct qp_shape *shape, GError **error);

#endif
