// SPDX-License-Identifier: GPL-2.0
/*
 * Both ends of every flow are in this process. So when the requester's batch
 * completes, the bytes are compared where they landed, and the buffer is used
 * again: no message of our own crosses the fabric.
 */

#include <errno.h>

#include "endpoint.h"
#include "fabric/progress.h"
#include "verbs.h"
#include "window.h"

/* Beyond this many, connections are made when needed and closed some time after. */
#define IDLE_CONNECTIONS	4096
/* 67 ms, as in perftest. */
#define USUAL_QP_TIMEOUT	14
#define MAX_READS		128
#define POLL_AT_ONCE		32

enum { REQUESTER, RESPONDER };

struct host {
	struct verbs *verbs;
	struct endpoint endpoint;
	struct endpoint_needs needs;
	u32 leaving;			/* flows whose data it is sending */
};

struct connection {
	struct ibv_qp *qps[2];
	u32 depth;			/* in batches */
	struct transfer *transfer;	/* NULL between flows */
	struct buffer *oldest, *newest;	/* the batches that are posted */
	u32 batches;
	u64 posted;
	u32 received;			/* SENDs that completed and are not yet accounted for */
};

struct verbs {
	struct traffic *traffic;
	struct payload payload;
	struct host *hosts;		/* by node */
	struct connection *connections;
	GQueue finished;		/* connections that no flow will use again */
	u64 posted;
};

struct verbs *verbs_new(struct traffic *traffic)
{
	struct verbs *verbs = g_new0(struct verbs, 1);

	verbs->traffic = traffic;
	verbs->hosts = g_new0(struct host, traffic->scenario->n_nodes);
	verbs->connections = g_new0(struct connection, traffic->scenario->n_connections);
	return verbs;
}

static void disconnect(struct connection *connection)
{
	g_clear_pointer(&connection->qps[REQUESTER], ibv_destroy_qp);
	g_clear_pointer(&connection->qps[RESPONDER], ibv_destroy_qp);
}

void verbs_free(struct verbs *verbs)
{
	const struct scenario *scenario = verbs->traffic->scenario;

	for (u32 i = 0; i < scenario->n_connections; i++)
		disconnect(&verbs->connections[i]);
	for (u32 node = 0; node < scenario->n_nodes; node++)
		endpoint_close(&verbs->hosts[node].endpoint);
	payload_clear(&verbs->payload);
	g_queue_clear(&verbs->finished);
	g_free(verbs->connections);
	g_free(verbs->hosts);
	g_free(verbs);
}

u64 verbs_posted(const struct verbs *verbs)
{
	return verbs->posted;
}

static u32 node_at(const struct transfer *transfer, int end)
{
	return (transfer->job->op == OP_READ) == (end == REQUESTER) ? transfer->flow->dst :
								      transfer->flow->src;
}

static struct endpoint *endpoint_of(struct verbs *verbs, u32 node)
{
	return &verbs->hosts[node].endpoint;
}

static struct window window_of(const struct transfer *transfer, u32 sharers)
{
	return window_for(transfer->traffic->scenario, transfer->job, &transfer->path, sharers);
}

static struct qp_shape shape_of(const struct transfer *transfer)
{
	struct window window = window_of(transfer, 1);
	u32 requests = window.batches * (u32)(window.batch / window.message);

	return (struct qp_shape){
		.sends = requests,
		.receives = transfer->job->op == OP_SEND ? requests : 0,
		.reads = transfer->job->op == OP_READ ? MIN(requests, MAX_READS) : 1,
		.tclass = transfer->flow->tclass,
		.timeout = transfer->traffic->scenario->qp_timeout ?: USUAL_QP_TIMEOUT,
		.mtu = transfer->traffic->scenario->mtu,
	};
}

static bool connect_once(struct verbs *verbs, const struct transfer *transfer, GError **error)
{
	struct connection *connection = &verbs->connections[transfer->flow->connection];
	struct endpoint *const ends[] = {
		endpoint_of(verbs, node_at(transfer, REQUESTER)),
		endpoint_of(verbs, node_at(transfer, RESPONDER)),
	};
	struct qp_shape shape = shape_of(transfer);

	connection->depth = window_of(transfer, 1).batches;
	return connection->qps[REQUESTER] ||
	       endpoints_connect(ends, connection->qps, &shape, error) ||
	       fabric_node_failed(verbs->traffic->fabric, transfer->flow->src, error);
}

static void finish(struct verbs *verbs, struct connection *connection, const char *failure)
{
	struct transfer *transfer = g_steal_pointer(&connection->transfer);

	verbs->hosts[transfer->flow->src].leaving--;
	/* After a failure, packets may still land in the buffers, so those are not used again. */
	verbs->posted -= connection->posted;
	if (!failure && !transfer->next_on_connection)
		g_queue_push_tail(&verbs->finished, connection);
	if (verbs->finished.length > IDLE_CONNECTIONS)
		disconnect(g_queue_pop_head(&verbs->finished));
	transfer_end(transfer, failure);
}

/* The work requests of one batch. */
struct batch {
	struct ibv_send_wr sends[MAX_MESSAGES_PER_BATCH];
	struct ibv_recv_wr receives[MAX_MESSAGES_PER_BATCH];
	struct ibv_sge from[MAX_MESSAGES_PER_BATCH], to[MAX_MESSAGES_PER_BATCH];
};

static void add_message(struct batch *batch, const struct transfer *transfer,
			const struct ibv_mr *source, struct buffer *buffer, u64 offset, u32 length)
{
	static const enum ibv_wr_opcode opcodes[] = {
		[OP_WRITE] = IBV_WR_RDMA_WRITE, [OP_READ] = IBV_WR_RDMA_READ, [OP_SEND] = IBV_WR_SEND,
	};
	bool last = offset + length == buffer->length, reading = transfer->job->op == OP_READ;
	u32 i = buffer->messages++, mtu = transfer->traffic->scenario->mtu;
	struct ibv_sge *from = &batch->from[i], *to = &batch->to[i];

	*from = (struct ibv_sge){ (uintptr_t)buffer->expected + offset, length, source->lkey };
	*to = (struct ibv_sge){ (uintptr_t)buffer->mr->addr + offset, length, buffer->mr->lkey };
	batch->sends[i] = (struct ibv_send_wr){
		.wr_id = transfer->flow->connection,
		.next = last ? NULL : &batch->sends[i + 1],
		.sg_list = reading ? to : from,
		.num_sge = 1,
		.opcode = opcodes[transfer->job->op],
		.send_flags = last ? IBV_SEND_SIGNALED : 0,
		.wr.rdma = { reading ? from->addr : to->addr,
			     reading ? source->rkey : buffer->mr->rkey },
	};
	batch->receives[i] = (struct ibv_recv_wr){
		.wr_id = transfer->flow->connection,
		.next = last ? NULL : &batch->receives[i + 1],
		.sg_list = to,
		.num_sge = 1,
	};
	buffer->packets += (length + mtu - 1) / mtu;
}

static bool post_batch(struct verbs *verbs, struct connection *connection, struct buffer *buffer,
		       u64 message, GError **error)
{
	const struct transfer *transfer = connection->transfer;
	const struct ibv_mr *source = endpoint_of(verbs, transfer->flow->src)->payload;
	struct ibv_recv_wr *bad_receive;
	struct ibv_send_wr *bad_send;
	struct batch batch;
	int failure = 0;

	buffer->expected = payload_next(&verbs->payload, buffer->expected);
	buffer->messages = 0;
	buffer->packets = 0;
	for (u64 offset = 0; offset < buffer->length; offset += message)
		add_message(&batch, transfer, source, buffer, offset,
			    MIN(message, buffer->length - offset));

	if (transfer->job->op == OP_SEND)
		failure = ibv_post_recv(connection->qps[RESPONDER], batch.receives, &bad_receive);
	errno = failure ?: ibv_post_send(connection->qps[REQUESTER], batch.sends, &bad_send);
	return !errno || system_fail(error, "cannot post a work request");
}

static bool send_batch(struct verbs *verbs, struct connection *connection,
		       const struct window *window, GError **error)
{
	struct transfer *transfer = connection->transfer;
	u64 length = MIN(window->batch, transfer_remaining(transfer));
	struct buffer *buffer = endpoint_take_buffer(endpoint_of(verbs, transfer->flow->dst),
						     length, error);

	if (!buffer)
		return false;
	buffer->length = length;
	*(connection->batches++ ? &connection->newest->next : &connection->oldest) = buffer;
	connection->newest = buffer;
	connection->posted += length;
	verbs->posted += length;
	transfer->sent += length;
	return post_batch(verbs, connection, buffer, window->message, error);
}

static void fill_window(void *data)
{
	struct transfer *transfer = data;
	struct traffic *traffic = transfer->traffic;
	struct verbs *verbs = traffic->verbs;
	struct connection *connection = &verbs->connections[transfer->flow->connection];
	struct window window = window_of(transfer, verbs->hosts[transfer->flow->src].leaving);
	GError *error = NULL;

	while (transfer_remaining(transfer) && connection->batches < connection->depth &&
	       connection->posted < window.bytes + window.batch) {
		if (!send_batch(verbs, connection, &window, &error)) {
			fabric_node_failed(traffic->fabric, transfer->flow->dst, &error);
			loop_fail(traffic->loop, error);
			return;
		}
	}
	if (!connection->batches)
		finish(verbs, connection, NULL);
}

bool verbs_start(struct verbs *verbs, struct transfer *transfer, GError **error)
{
	if (!connect_once(verbs, transfer, error))
		return false;
	verbs->connections[transfer->flow->connection].transfer = transfer;
	verbs->hosts[transfer->flow->src].leaving++;
	/* After the others that start now, so that it knows how many share its host. */
	loop_at(verbs->traffic->loop, 0, fill_window, transfer);
	return true;
}

/* The responder completes a SEND before it acknowledges it. */
static bool take_receives(struct verbs *verbs, struct connection *connection, u32 messages)
{
	struct ibv_cq *cq = endpoint_of(verbs, connection->transfer->flow->dst)->receives;
	struct ibv_wc completion;

	while (connection->received < messages && ibv_poll_cq(cq, 1, &completion) > 0)
		verbs->connections[completion.wr_id].received +=
			completion.status == IBV_WC_SUCCESS;
	if (connection->received < messages)
		return false;
	connection->received -= messages;
	return true;
}

/* Returns what is wrong with the oldest batch, or NULL. */
static const char *accept_batch(struct verbs *verbs, struct connection *connection)
{
	struct transfer *transfer = connection->transfer;
	struct buffer *buffer = connection->oldest;

	if (transfer->job->op == OP_SEND && !take_receives(verbs, connection, buffer->messages))
		return "a SEND was acknowledged but not received";
	if (memcmp(buffer->mr->addr, buffer->expected, buffer->length) != 0)
		return "the data that arrived is not the data that was sent";

	connection->oldest = buffer->next;
	connection->batches--;
	connection->posted -= buffer->length;
	verbs->posted -= buffer->length;
	transfer_arrived(transfer, buffer->length, buffer->packets);
	endpoint_return_buffer(endpoint_of(verbs, transfer->flow->dst), buffer);
	return NULL;
}

static void complete(struct verbs *verbs, const struct ibv_wc *completion)
{
	struct connection *connection = &verbs->connections[completion->wr_id];
	const char *failure;

	/* The rest of a failed flow's requests are flushed. */
	if (!connection->transfer)
		return;
	failure = completion->status == IBV_WC_SUCCESS ? accept_batch(verbs, connection) :
							 ibv_wc_status_str(completion->status);
	if (failure)
		finish(verbs, connection, failure);
	else
		fill_window(connection->transfer);
}

static void on_completions(void *data)
{
	struct host *host = data;
	struct ibv_wc completions[POLL_AT_ONCE];
	struct ibv_cq *cq;
	void *context;
	int n;

	if (ibv_get_cq_event(host->endpoint.channel, &cq, &context))
		return;
	ibv_ack_cq_events(cq, 1);
	ibv_req_notify_cq(cq, 0);
	while ((n = ibv_poll_cq(cq, POLL_AT_ONCE, completions)) > 0)
		for (int i = 0; i < n; i++)
			complete(host->verbs, &completions[i]);
}

/* Returns the longest batch. */
static u64 count_needs(struct verbs *verbs)
{
	const struct traffic *traffic = verbs->traffic;
	u64 longest = 0;

	for (u32 i = 0; i < traffic->scenario->n_flows; i++) {
		const struct transfer *transfer = &traffic->transfers[i];
		struct qp_shape shape = shape_of(transfer);

		if (transfer->job->op == OP_UDP)
			continue;
		verbs->hosts[transfer->flow->src].verbs = verbs;
		verbs->hosts[transfer->flow->dst].verbs = verbs;
		longest = MAX(longest, MIN(window_of(transfer, 1).batch,
					   transfer->flow->bytes ?: U64_MAX));
		if (transfer->next_on_connection)
			continue;
		verbs->hosts[node_at(transfer, REQUESTER)].needs.sends += shape.sends;
		verbs->hosts[node_at(transfer, RESPONDER)].needs.receives += shape.receives;
	}
	return longest;
}

static bool open_hosts(struct verbs *verbs, GError **error)
{
	const struct traffic *traffic = verbs->traffic;

	for (u32 node = 0; node < traffic->scenario->n_nodes; node++) {
		struct host *host = &verbs->hosts[node];

		progress_show("Opening devices", node, traffic->scenario->n_nodes);
		if (!host->verbs)
			continue;
		if (!endpoint_open(&host->endpoint, traffic->fabric, node, &host->needs,
				   &verbs->payload, error))
			return fabric_node_failed(traffic->fabric, node, error);
		loop_watch(traffic->loop, host->endpoint.channel->fd, on_completions, host);
	}
	return true;
}

bool verbs_prepare(struct verbs *verbs, GError **error)
{
	const struct traffic *traffic = verbs->traffic;
	const struct scenario *scenario = traffic->scenario;

	if (!payload_init(&verbs->payload, count_needs(verbs)))
		return system_fail(error, "cannot allocate the data to send");
	if (!open_hosts(verbs, error))
		return false;

	for (u32 i = 0; i < scenario->n_flows; i++) {
		const struct transfer *transfer = &traffic->transfers[i];
		bool early = scenario->n_connections <= IDLE_CONNECTIONS || !transfer->flow->start;

		progress_show("Connecting", i, scenario->n_flows);
		if (early && transfer->job->op != OP_UDP && !connect_once(verbs, transfer, error))
			return false;
	}
	return true;
}
