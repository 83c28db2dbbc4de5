// SPDX-License-Identifier: GPL-2.0
/* Messages: each has contents of its own, which are checked where they land. */
#include <err.h>
#include <errno.h>
#include <string.h>

#include "flows.h"

static uint64_t messages(const struct flow *flow)
{
	return (flow->set.bytes + flow->set.size - 1) / flow->set.size;
}

static char *slot(const struct flow *flow, const struct end *end, uint64_t message)
{
	return (char *)end->mr->addr + message % flow->set.depth * flow->set.size;
}

static void fill(char *data, size_t size)
{
	static uint64_t word;
	size_t whole = size - size % sizeof(word);

	for (size_t i = 0; i < whole; i += sizeof(word)) {
		word += 0x9e3779b97f4a7c15;
		memcpy(data + i, &word, sizeof(word));
	}
	memset(data + whole, (int)(++word | 1), size - whole);
}

static struct ibv_sge sge_of(const struct flow *flow, const struct end *end)
{
	return (struct ibv_sge) {
		.addr = (uintptr_t)slot(flow, end, flow->posted),
		.length = flow->set.size,
		.lkey = end->mr->lkey,
	};
}

static int post_receive(struct flow *flow)
{
	struct ibv_sge sge = sge_of(flow, &flow->sink);
	struct ibv_recv_wr wr = { .wr_id = (uintptr_t)flow, .sg_list = &sge, .num_sge = 1 }, *bad;

	return ibv_post_recv(flow->sink.qp, &wr, &bad);
}

static int post_request(struct flow *flow)
{
	bool read = flow->verb == IBV_WR_RDMA_READ;
	struct end *local = read ? &flow->sink : &flow->source;
	struct end *remote = read ? &flow->source : &flow->sink;
	struct ibv_sge sge = sge_of(flow, local);
	struct ibv_send_wr *bad, wr = {
		.wr_id = (uintptr_t)flow,
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = flow->verb,
		.wr.rdma = { sge_of(flow, remote).addr, remote->mr->rkey },
	};

	return ibv_post_send(local->qp, &wr, &bad);
}

void flow_post(struct flow *flow)
{
	while (flow->posted < messages(flow) && flow->posted - flow->checked < flow->set.depth) {
		fill(slot(flow, &flow->source, flow->posted), flow->set.size);
		errno = (flow->verb == IBV_WR_SEND ? post_receive(flow) : 0) ?: post_request(flow);
		if (errno)
			err(1, "cannot post");
		flow->posted++;
	}
}

static void check(struct flow *flow, uint64_t now)
{
	if (memcmp(slot(flow, &flow->source, flow->checked), slot(flow, &flow->sink, flow->checked),
		   flow->set.size))
		flow->corrupt++;
	flow->checked++;
	if (now > flow->set.warm_us * 1000)
		flow->counted_bytes += flow->set.size;
}

void flow_complete(const struct ibv_wc *wc, uint64_t now)
{
	struct flow *flow = (struct flow *)(uintptr_t)wc->wr_id;

	if (flow->status)
		return;
	flow->end_ns = now;
	flow->status = wc->status;
	if (flow->status)
		return;

	if (wc->opcode == IBV_WC_RECV) {
		flow->received++;
		flow->corrupt += wc->byte_len != flow->set.size;
	} else {
		flow->sent++;
		flow->received += flow->verb != IBV_WR_SEND;
	}
	if (flow->checked < flow->sent && flow->checked < flow->received)
		check(flow, now);
	flow_post(flow);
}

bool flow_is_over(const struct flow *flow)
{
	return flow->status || flow->checked == messages(flow);
}
