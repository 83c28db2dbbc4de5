// SPDX-License-Identifier: GPL-2.0
/* Takes a queue pair through the error and reset states. */
#include <err.h>
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

#include "rxe_flows/flows.h"

#define QUIET_MS	20
#define READ_BYTES	1000000	/* 80 ms at 100 Mbit/s */

static const char usage[] =
	"Usage: rxe_states last_wqe|idle|reuse|hurry DEVICE DEVICE\n"
	"  last_wqe  fails a queue pair on an SRQ, and prints the events after each step\n"
	"  idle      resets one during a READ, and leaves it idle for a second\n"
	"  reuse     resets one during a READ, and prints the result of fetching 42\n"
	"  hurry     fails, resets and connects one with no pause between";

static void move(struct ibv_qp *qp, enum ibv_qp_state state)
{
	struct ibv_qp_attr attr = { .qp_state = state, .port_num = 1 };
	int init_mask = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS;

	errno = ibv_modify_qp(qp, &attr, IBV_QP_STATE | (state == IBV_QPS_INIT ? init_mask : 0));
	if (errno)
		err(2, "cannot take a queue pair to state %d", state);
}

static void reset_ends(struct flow *flow)
{
	move(flow->source.qp, IBV_QPS_RESET);
	move(flow->sink.qp, IBV_QPS_RESET);
}

static void connect_ends(struct flow *flow)
{
	connect_end(&flow->source, &flow->sink, &flow->set);
	connect_end(&flow->sink, &flow->source, &flow->set);
}

static void post(struct end *end, struct ibv_send_wr *wr, uint32_t length)
{
	struct ibv_sge sge = { (uintptr_t)end->mr->addr, length, end->mr->lkey };
	struct ibv_send_wr whole = *wr, *bad;

	whole.sg_list = &sge;
	whole.num_sge = 1;
	if (ibv_post_send(end->qp, &whole, &bad))
		errx(2, "cannot post a request");
	poll(NULL, 0, QUIET_MS);
}

static int last_wqe_events(struct ibv_qp *qp)
{
	struct pollfd fd = { qp->context->async_fd, POLLIN, 0 };
	struct ibv_async_event event;
	int count = 0;

	while (poll(&fd, 1, QUIET_MS) > 0) {
		if (ibv_get_async_event(qp->context, &event))
			err(2, "cannot read an event");
		count += event.event_type == IBV_EVENT_QP_LAST_WQE_REACHED && event.element.qp == qp;
		ibv_ack_async_event(&event);
	}
	return count;
}

static void put_on_srq(struct end *end)
{
	struct ibv_srq_init_attr srq = { .attr = { .max_wr = 1, .max_sge = 1 } };
	struct ibv_qp_init_attr init = {
		.send_cq = end->host->cq,
		.recv_cq = end->host->cq,
		.srq = ibv_create_srq(end->host->pd, &srq),
		.cap = { .max_send_wr = 1, .max_send_sge = 1 },
		.qp_type = IBV_QPT_RC,
	};

	end->qp = ibv_create_qp(end->host->pd, &init);
	if (!init.srq || !end->qp)
		err(2, "cannot make a queue pair on an SRQ");
}

/* A request from the peer, and a second move to the error state, each run the responder again. */
static void last_wqe(struct flow *flow)
{
	struct ibv_qp *qp;

	put_on_srq(&flow->sink);
	qp = flow->sink.qp;
	for (int life = 0; life < 2; life++) {
		reset_ends(flow);
		connect_ends(flow);
		printf("%sready %d", life ? "; " : "", last_wqe_events(qp));
		move(qp, IBV_QPS_ERR);
		printf(", failed %d", last_wqe_events(qp));
		post(&flow->source, &(struct ibv_send_wr) { .opcode = IBV_WR_SEND }, 1);
		move(qp, IBV_QPS_ERR);
		printf(", later %d", last_wqe_events(qp));
	}
	putchar('\n');
}

/* Leaves the queue pair reset, with part of a READ's responses still to come. */
static void abandon_read(struct flow *flow)
{
	struct ibv_send_wr wr = {
		.opcode = IBV_WR_RDMA_READ,
		.wr.rdma = { (uintptr_t)flow->sink.mr->addr, flow->sink.mr->rkey },
	};
	struct ibv_wc wc;

	post(&flow->source, &wr, READ_BYTES);
	reset_ends(flow);
	poll(NULL, 0, QUIET_MS);
	if (ibv_poll_cq(flow->source.host->cq, 1, &wc))
		errx(2, "the READ ended before the reset");
}

static void idle(struct flow *flow)
{
	abandon_read(flow);
	move(flow->source.qp, IBV_QPS_INIT);
	poll(NULL, 0, 1000);
}

/* An atomic's response, unlike an ACK, may not come between those of a READ. */
static void reuse(struct flow *flow)
{
	struct ibv_send_wr wr = {
		.opcode = IBV_WR_ATOMIC_FETCH_AND_ADD,
		.wr.atomic = { (uintptr_t)flow->sink.mr->addr, .rkey = flow->sink.mr->rkey },
	};
	struct ibv_wc wc;

	abandon_read(flow);
	connect_ends(flow);
	*(uint64_t *)flow->sink.mr->addr = 42;
	post(&flow->source, &wr, sizeof(uint64_t));
	if (ibv_poll_cq(flow->source.host->cq, 1, &wc) != 1)
		errx(1, "the atomic did not complete");
	printf("%s, %lu\n", ibv_wc_status_str(wc.status), *(uint64_t *)flow->source.mr->addr);
}

/* Each reset comes while the tasks that the step before scheduled have yet to run. */
static void hurry(struct flow *flow)
{
	for (int i = 0; i < 100; i++) {
		move(flow->source.qp, IBV_QPS_ERR);
		reset_ends(flow);
		connect_ends(flow);
	}
}

int main(int argc, char **argv)
{
	/* The timeout is 268 ms. */
	struct flow flow = { .set = {
		.depth = 1, .size = READ_BYTES, .timeout = 16, .retries = 7, .mtu = IBV_MTU_1024,
	} };

	if (argc != 4)
		errx(2, "%s", usage);
	flow.source.host = host_open(argv[2]);
	flow.sink.host = host_open(argv[3]);
	flow_connect(&flow);

	if (!strcmp(argv[1], "last_wqe"))
		last_wqe(&flow);
	else if (!strcmp(argv[1], "idle"))
		idle(&flow);
	else if (!strcmp(argv[1], "reuse"))
		reuse(&flow);
	else if (!strcmp(argv[1], "hurry"))
		hurry(&flow);
	else
		errx(2, "%s", usage);
	return 0;
}
