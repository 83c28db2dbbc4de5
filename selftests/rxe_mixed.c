// SPDX-License-Identifier: GPL-2.0
/*
 * Both ends of one connection post a seeded mix of every RC verb, and check each
 * result against a model of what in-order, exactly-once execution gives.
 */
#include <err.h>
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "rxe_flows/flows.h"

#define DEPTH		16
#define MESSAGE		6000	/* at most */
#define TARGET		(16 * MESSAGE)
#define STALL_MS	60000

static const char usage[] =
	"Usage: rxe_mixed SEED REQUESTS RECEIVES DEVICE DEVICE\n"
	"Runs twice, with a reset between. Fewer than 16 RECEIVES draw RNR NAKs.";

struct memory {
	uint64_t counter;
	char target[TARGET];
	char local[DEPTH][MESSAGE];
	char inbox[DEPTH][MESSAGE];
};

struct request {
	enum ibv_wr_opcode verb;
	uint32_t offset, length;
	char data[MESSAGE];	/* that is sent, or should come back */
};

struct side {
	struct end *end;
	struct side *peer;
	struct memory *memory;
	unsigned short random[3];
	struct memory model;			/* of the peer's, once all that is posted is done */
	struct request requests[DEPTH];
	uint64_t posted, completed;
	struct request messages[3 * DEPTH];	/* the requests that use up a receive */
	uint64_t sent, received, receives;
};

static uint64_t goal, receive_depth;

static uint32_t below(struct side *side, uint32_t limit)
{
	return nrand48(side->random) % limit;
}

static struct request *message_at(struct side *side, uint64_t n)
{
	return &side->messages[n % (sizeof(side->messages) / sizeof(*side->messages))];
}

static void post_receives(struct side *side)
{
	for (; side->receives < side->received + receive_depth; side->receives++) {
		struct ibv_sge sge = { (uintptr_t)side->memory->inbox[side->receives % DEPTH],
				       MESSAGE, side->end->mr->lkey };
		struct ibv_recv_wr wr = { side->receives, NULL, &sge, 1 }, *bad;

		if (ibv_post_recv(side->end->qp, &wr, &bad))
			errx(2, "cannot post a receive");
	}
}

/* Without a fence, a READ may see a later WRITE. */
static bool overlaps_read(const struct side *side, const struct request *write)
{
	for (uint64_t n = side->completed; n < side->posted; n++) {
		const struct request *read = &side->requests[n % DEPTH];

		if (read->verb == IBV_WR_RDMA_READ && read->offset < write->offset + write->length &&
		    write->offset < read->offset + read->length)
			return true;
	}
	return false;
}

static void invent(struct side *side, struct request *request)
{
	static const enum ibv_wr_opcode verbs[] = {
		IBV_WR_RDMA_WRITE, IBV_WR_RDMA_WRITE_WITH_IMM, IBV_WR_SEND_WITH_IMM,
		IBV_WR_RDMA_READ, IBV_WR_ATOMIC_FETCH_AND_ADD, IBV_WR_ATOMIC_CMP_AND_SWP,
	};

	request->verb = verbs[below(side, sizeof(verbs) / sizeof(*verbs))];
	request->length = 1 + below(side, below(side, 2) ? MESSAGE : 64);
	request->offset = below(side, TARGET - request->length);
	for (uint32_t i = 0; i < request->length; i++)
		request->data[i] = (char)below(side, 256);
}

/* Does @request in the model, and says in @wr where it goes. */
static void apply(struct side *side, struct request *request, struct ibv_send_wr *wr)
{
	char *modelled = side->model.target + request->offset;
	struct memory *remote = side->peer->memory;
	uint32_t rkey = side->peer->end->mr->rkey;
	uint64_t *counter = &side->model.counter;

	wr->wr.rdma.remote_addr = (uintptr_t)remote->target + request->offset;
	wr->wr.rdma.rkey = rkey;
	switch (request->verb) {
	case IBV_WR_RDMA_READ:
		memcpy(request->data, modelled, request->length);
		break;
	case IBV_WR_ATOMIC_FETCH_AND_ADD:
	case IBV_WR_ATOMIC_CMP_AND_SWP:
		request->length = sizeof(*counter);
		memcpy(request->data, counter, request->length);
		wr->wr.atomic.remote_addr = (uintptr_t)&remote->counter;
		wr->wr.atomic.compare_add = wr->opcode == IBV_WR_ATOMIC_CMP_AND_SWP ? *counter : 1;
		wr->wr.atomic.swap = ++*counter;
		wr->wr.atomic.rkey = rkey;
		break;
	case IBV_WR_SEND_WITH_IMM:
		break;
	default:
		wr->send_flags = overlaps_read(side, request) ? IBV_SEND_FENCE : 0;
		memcpy(modelled, request->data, request->length);
	}
}

static void post_request(struct side *side)
{
	struct request *request = &side->requests[side->posted % DEPTH];
	char *local = side->memory->local[side->posted % DEPTH];
	struct ibv_sge sge = { .addr = (uintptr_t)local, .lkey = side->end->mr->lkey };
	struct ibv_send_wr wr = { .wr_id = side->posted, .sg_list = &sge, .num_sge = 1 }, *bad;

	invent(side, request);
	memcpy(local, request->data, request->length);
	wr.opcode = request->verb;
	apply(side, request, &wr);
	sge.length = request->length;
	if (wr.opcode == IBV_WR_SEND_WITH_IMM || wr.opcode == IBV_WR_RDMA_WRITE_WITH_IMM) {
		wr.imm_data = side->sent;
		*message_at(side, side->sent++) = *request;
	}
	if (ibv_post_send(side->end->qp, &wr, &bad))
		errx(2, "cannot post a request");
	side->posted++;
}

static void require(bool holds, const char *what, const struct ibv_wc *wc)
{
	if (!holds)
		errx(1, "completion %lu with opcode %d: %s", wc->wr_id, wc->opcode, what);
}

static void complete(struct side *side, const struct ibv_wc *wc)
{
	const struct request *request;

	require(!wc->status, ibv_wc_status_str(wc->status), wc);
	if (!(wc->opcode & IBV_WC_RECV)) {
		request = &side->requests[wc->wr_id % DEPTH];
		require(wc->wr_id == side->completed++, "out of order", wc);
		require(!memcmp(side->memory->local[wc->wr_id % DEPTH], request->data,
				request->length), "wrong data", wc);
		return;
	}

	request = message_at(side->peer, side->received);
	require(side->received < side->peer->sent, "never sent", wc);
	require(wc->wr_id == side->received && wc->imm_data == side->received, "out of order", wc);
	require(wc->byte_len == request->length, "wrong length", wc);
	require(request->verb != IBV_WR_SEND_WITH_IMM ||
		!memcmp(side->memory->inbox[wc->wr_id % DEPTH], request->data, request->length),
		"wrong data", wc);
	side->received++;
}

static void serve(struct side *side, bool woken)
{
	struct host *host = side->end->host;
	struct ibv_cq *cq;
	struct ibv_wc wc;
	void *context;

	if (woken) {
		if (ibv_get_cq_event(host->channel, &cq, &context) || ibv_req_notify_cq(cq, 0))
			errx(2, "%s has gone", host->name);
		ibv_ack_cq_events(cq, 1);
	}
	while (ibv_poll_cq(host->cq, 1, &wc) == 1)
		complete(side, &wc);
	post_receives(side);
	while (side->posted < goal && side->posted < side->completed + DEPTH)
		post_request(side);
}

static bool is_done(const struct side *side)
{
	return side->completed == goal && side->peer->received == side->sent;
}

static void run(struct side sides[2])
{
	struct pollfd fds[2];

	for (int i = 0; i < 2; i++) {
		fds[i] = (struct pollfd) { sides[i].end->host->channel->fd, POLLIN, 0 };
		sides[i].receives = sides[i].received;
		post_receives(&sides[i]);
	}
	for (;;) {
		for (int i = 0; i < 2; i++)
			serve(&sides[i], fds[i].revents);
		if (is_done(&sides[0]) && is_done(&sides[1]))
			break;
		if (poll(fds, 2, STALL_MS) <= 0)
			errx(1, "stalled after %lu and %lu", sides[0].completed, sides[1].completed);
	}
	for (int i = 0; i < 2; i++)
		if (memcmp(&sides[i].model, sides[i].peer->memory, offsetof(struct memory, local)))
			errx(1, "memory differs from the model");
}

/* The first end is ready again while the second still has the old connection. */
static void reconnect(struct side sides[2], struct settings *set)
{
	struct ibv_qp_attr reset = { .qp_state = IBV_QPS_RESET };

	set->psn ^= 0x800000;
	for (int i = 0; i < 2; i++) {
		errno = ibv_modify_qp(sides[i].end->qp, &reset, IBV_QP_STATE);
		if (errno)
			err(2, "cannot reset");
		connect_end(sides[i].end, sides[i].peer->end, set);
		poll(NULL, 0, 100);
	}
}

int main(int argc, char **argv)
{
	static struct side sides[2];
	struct flow flow = { .set = {
		.depth = DEPTH, .size = sizeof(struct memory) / DEPTH + 1, .tclass = 106,
		.timeout = 14, .retries = 7, .rnr_retries = 7, .psn = 0xffffc0, .mtu = IBV_MTU_1024,
	} };

	if (argc != 6)
		errx(2, "%s", usage);
	goal = strtoul(argv[2], NULL, 0);
	receive_depth = strtoul(argv[3], NULL, 0);
	if (!receive_depth || receive_depth > DEPTH)
		errx(2, "%s", usage);

	flow.source.host = host_open(argv[4]);
	flow.sink.host = host_open(argv[5]);
	flow_connect(&flow);
	for (int i = 0; i < 2; i++) {
		sides[i].end = i ? &flow.sink : &flow.source;
		sides[i].peer = &sides[!i];
		sides[i].memory = sides[i].end->mr->addr;
		sides[i].random[1] = strtoul(argv[1], NULL, 0);
		sides[i].random[2] = i;
	}

	run(sides);
	reconnect(sides, &flow.set);
	goal *= 2;
	run(sides);
	return 0;
}
