// SPDX-License-Identifier: GPL-2.0

#include <errno.h>
#include <sys/mman.h>

#include "endpoint.h"

#define SMALLEST_BUFFER_LOG	12
#define RETRIES			7
#define RNR_TIMER		12
#define HOP_LIMIT		255

static struct ibv_cq *create_cq(struct endpoint *endpoint, u64 entries,
				struct ibv_comp_channel *channel)
{
	struct ibv_device_attr device;

	errno = ibv_query_device(endpoint->context, &device);
	if (errno)
		return NULL;
	return ibv_create_cq(endpoint->context, (int)CLAMP(entries, 1, (u64)device.max_cqe), NULL,
			     channel, 0);
}

static bool create_queues(struct endpoint *endpoint, const struct endpoint_needs *needs)
{
	endpoint->channel = ibv_create_comp_channel(endpoint->context);
	if (!endpoint->channel)
		return false;
	endpoint->sends = create_cq(endpoint, needs->sends, endpoint->channel);
	if (!endpoint->sends)
		return false;
	endpoint->receives = create_cq(endpoint, needs->receives, NULL);
	return endpoint->receives && !ibv_req_notify_cq(endpoint->sends, 0);
}

static void buffer_free(void *data)
{
	struct buffer *buffer = data;
	size_t size = buffer->mr->length;
	void *pages = buffer->mr->addr;

	ibv_dereg_mr(buffer->mr);
	munmap(pages, size);
	g_free(buffer);
}

bool endpoint_open(struct endpoint *endpoint, const struct fabric *fabric, u32 node,
		   const struct endpoint_needs *needs, const struct payload *payload,
		   GError **error)
{
	endpoint->context = nic_open(fabric, node, &endpoint->gid, error);
	if (!endpoint->context)
		return false;
	endpoint->buffers = g_ptr_array_new_with_free_func(buffer_free);
	endpoint->pd = ibv_alloc_pd(endpoint->context);
	if (!endpoint->pd || !create_queues(endpoint, needs))
		return system_fail(error, "cannot create completion queues");
	endpoint->payload = ibv_reg_mr(endpoint->pd, payload->bytes, payload->size,
				       IBV_ACCESS_REMOTE_READ);
	return endpoint->payload || system_fail(error, "cannot register memory");
}

void endpoint_close(struct endpoint *endpoint)
{
	g_clear_pointer(&endpoint->buffers, g_ptr_array_unref);
	g_clear_pointer(&endpoint->payload, ibv_dereg_mr);
	g_clear_pointer(&endpoint->receives, ibv_destroy_cq);
	g_clear_pointer(&endpoint->sends, ibv_destroy_cq);
	g_clear_pointer(&endpoint->channel, ibv_destroy_comp_channel);
	g_clear_pointer(&endpoint->pd, ibv_dealloc_pd);
	g_clear_pointer(&endpoint->context, ibv_close_device);
}

static u32 size_log(u64 length)
{
	return MAX(g_bit_storage(length - 1), SMALLEST_BUFFER_LOG);
}

static struct buffer *buffer_new(struct endpoint *endpoint, size_t size, GError **error)
{
	void *pages = pages_alloc(size);
	struct ibv_mr *mr = NULL;
	struct buffer *buffer;

	if (pages)
		mr = ibv_reg_mr(endpoint->pd, pages, size,
				IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE);
	if (!mr) {
		system_fail(error, "cannot register a buffer of %zu bytes", size);
		if (pages)
			munmap(pages, size);
		return NULL;
	}
	buffer = g_new0(struct buffer, 1);
	buffer->mr = mr;
	g_ptr_array_add(endpoint->buffers, buffer);
	return buffer;
}

struct buffer *endpoint_take_buffer(struct endpoint *endpoint, u64 length, GError **error)
{
	struct buffer **spare = &endpoint->spare[size_log(length)];
	struct buffer *buffer = *spare;

	if (!buffer)
		return buffer_new(endpoint, BIT(size_log(length)), error);
	*spare = buffer->next;
	buffer->next = NULL;
	return buffer;
}

void endpoint_return_buffer(struct endpoint *endpoint, struct buffer *buffer)
{
	struct buffer **spare = &endpoint->spare[size_log(buffer->mr->length)];

	buffer->next = *spare;
	*spare = buffer;
}

static struct ibv_qp *create_qp(struct endpoint *endpoint, u32 sends, u32 receives)
{
	struct ibv_qp_init_attr attr = {
		.qp_type = IBV_QPT_RC,
		.send_cq = endpoint->sends,
		.recv_cq = endpoint->receives,
		.cap = { .max_send_wr = sends, .max_recv_wr = receives,
			 .max_send_sge = 1, .max_recv_sge = 1 },
	};

	return ibv_create_qp(endpoint->pd, &attr);
}

static bool make_ready(struct ibv_qp *qp, const struct endpoint *own, const struct ibv_qp *far_qp,
		       const struct endpoint *far, const struct qp_shape *shape)
{
	static const struct {
		enum ibv_qp_state state;
		int mask;
	} steps[] = {
		{ IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS },
		{ IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
			       IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER },
		{ IBV_QPS_RTS, IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
			       IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC },
	};
	struct ibv_qp_attr attr = {
		.port_num = NIC_PORT,
		.qp_access_flags = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ,
		.path_mtu = IBV_MTU_256 + g_bit_nth_msf(shape->mtu / 256, -1),
		.dest_qp_num = far_qp->qp_num,
		.max_dest_rd_atomic = shape->reads,
		.max_rd_atomic = shape->reads,
		.min_rnr_timer = RNR_TIMER,
		.timeout = shape->timeout,
		.retry_cnt = RETRIES,
		.rnr_retry = RETRIES,
		.ah_attr = {
			.is_global = 1,
			.port_num = NIC_PORT,
			.grh = { .dgid = far->gid.gid, .sgid_index = own->gid.gid_index,
				 .hop_limit = HOP_LIMIT, .traffic_class = shape->tclass },
		},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
		attr.qp_state = steps[i].state;
		errno = ibv_modify_qp(qp, &attr, IBV_QP_STATE | steps[i].mask);
		if (errno)
			return false;
	}
	return true;
}

bool endpoints_connect(struct endpoint *const ends[2], struct ibv_qp *qps[2],
		       const struct qp_shape *shape, GError **error)
{
	qps[0] = create_qp(ends[0], shape->sends, 1);
	if (qps[0])
		qps[1] = create_qp(ends[1], 1, MAX(shape->receives, 1));
	if (!qps[0] || !qps[1])
		return system_fail(error, "cannot create a queue pair");
	if (!make_ready(qps[0], ends[0], qps[1], ends[1], shape) ||
	    !make_ready(qps[1], ends[1], qps[0], ends[0], shape))
		return system_fail(error, "cannot connect a queue pair");
	return true;
}
