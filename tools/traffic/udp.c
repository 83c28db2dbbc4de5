// SPDX-License-Identifier: GPL-2.0
/*
 * A timer sends a burst, and on the same tick takes what has arrived. A wake-up
 * for each datagram would cost more than carrying it.
 */

#include <errno.h>
#include <netinet/in.h>
#include <unistd.h>

#include "arith.h"
#include "payload.h"
#include "udp.h"

#define MAX_BURST	64
#define BURST_NS	NSEC_PER_MSEC
#define MAX_DATAGRAM	65507
#define RECEIVE_BUFFER	(64 * 1024 * 1024)
/* What has not come after this much silence, beyond the path's own time, counts as lost. */
#define LINGER_NS	(10 * NSEC_PER_MSEC)
/* Fixed ports, so that equal runs hash alike. */
#define FIRST_PORT	16384
#define PORTS		16384

struct udp {
	struct traffic *traffic;
	struct payload payload;
	u8 *scratch;			/* a burst of received datagrams */
	GHashTable *streams;
};

struct stream {
	struct udp *udp;
	struct transfer *transfer;
	int sender, receiver;
	const u8 *datagram;
	u32 size, burst;
	u64 rate;			/* on the wire */
	u64 bursts;			/* that have been due */
	u64 last_news;			/* when one last left or came */
	bool corrupt;
};

static void stream_free(void *data)
{
	struct stream *stream = data;

	close(stream->sender);
	close(stream->receiver);
	g_free(stream);
}

struct udp *udp_new(struct traffic *traffic)
{
	struct udp *udp = g_new0(struct udp, 1);

	udp->traffic = traffic;
	udp->streams = g_hash_table_new_full(NULL, NULL, stream_free, NULL);
	return udp;
}

void udp_free(struct udp *udp)
{
	g_hash_table_unref(udp->streams);
	payload_clear(&udp->payload);
	g_free(udp->scratch);
	g_free(udp);
}

u32 udp_datagram_size(const struct scenario *scenario, const struct job *job)
{
	return MIN(job->message ?: scenario->mtu, MAX_DATAGRAM);
}

static u64 bursts_ns(const struct stream *stream, u64 bursts)
{
	return lossless_time_for(bursts * stream->burst * udp_wire_bytes(stream->size), stream->rate);
}

/* A full socket means that the NIC is paused or busy: those datagrams are never sent. */
static void send_burst(struct stream *stream)
{
	u64 left = transfer_remaining(stream->transfer);
	struct mmsghdr messages[MAX_BURST];
	struct iovec data[MAX_BURST];
	u32 n = 0;
	int sent;

	for (; n < stream->burst && left; n++) {
		data[n] = (struct iovec){ (void *)stream->datagram, MIN(stream->size, left) };
		messages[n] = (struct mmsghdr){ .msg_hdr = { .msg_iov = &data[n], .msg_iovlen = 1 } };
		left -= data[n].iov_len;
	}
	sent = sendmmsg(stream->sender, messages, n, 0);
	for (int i = 0; i < sent; i++)
		stream->transfer->sent += messages[i].msg_len;
	if (sent > 0)
		stream->last_news = loop_now(stream->udp->traffic->loop);
}

/* True if there may be more. */
static bool receive_burst(struct stream *stream)
{
	struct mmsghdr messages[MAX_BURST];
	struct iovec data[MAX_BURST];
	u64 bytes = 0;
	int n;

	for (size_t i = 0; i < MAX_BURST; i++) {
		data[i] = (struct iovec){ stream->udp->scratch + i * stream->size, stream->size };
		messages[i] = (struct mmsghdr){ .msg_hdr = { .msg_iov = &data[i], .msg_iovlen = 1 } };
	}
	n = recvmmsg(stream->receiver, messages, MAX_BURST, 0, NULL);
	if (n <= 0)
		return false;
	for (int i = 0; i < n; i++) {
		stream->corrupt |= memcmp(data[i].iov_base, stream->datagram, messages[i].msg_len) != 0;
		bytes += messages[i].msg_len;
	}
	transfer_arrived(stream->transfer, bytes, n);
	stream->last_news = stream->transfer->end;
	return n == MAX_BURST;
}

static void end_stream(struct stream *stream, const char *failure)
{
	struct transfer *transfer = stream->transfer;

	/* What was lost at the end took its time too. */
	if (transfer->flow->duration && !transfer->flow->bytes)
		transfer->end = MAX(transfer->end, transfer->start + transfer->flow->duration);
	g_hash_table_remove(stream->udp->streams, stream);
	transfer_end(transfer, failure);
}

static void tick(void *data)
{
	struct stream *stream = data;
	struct transfer *transfer = stream->transfer;
	struct loop *loop = stream->udp->traffic->loop;
	u64 patience = LINGER_NS + path_ideal_ns(&transfer->path, OP_UDP,
						 (u64)stream->size * MAX_BURST, stream->size);
	u64 now = loop_now(loop);
	u64 stall_at = stream->last_news + bursts_ns(stream, 1) + patience + STALL_NS;

	while (receive_burst(stream))
		continue;

	if (stream->corrupt) {
		end_stream(stream, "the data that arrived is not the data that was sent");
	} else if (!transfer->flow->duration && now > stall_at) {
		end_stream(stream, STALLED);
	} else if (transfer_remaining(transfer)) {
		send_burst(stream);
		/* A sender that is held up asks less and less often. */
		stream->bursts += 1 + (now - stream->last_news) / 8 / MAX(bursts_ns(stream, 1), 1);
		loop_at(loop, transfer->start + bursts_ns(stream, stream->bursts), tick, stream);
	} else if (transfer->bytes < transfer->sent && now < stream->last_news + patience) {
		loop_at(loop, now + MAX(bursts_ns(stream, 1), now - stream->last_news) / 8 + 1, tick,
			stream);
	} else {
		end_stream(stream, NULL);
	}
}

static struct sockaddr_in address_at(const struct transfer *transfer, u32 node)
{
	const struct traffic *traffic = transfer->traffic;

	return (struct sockaddr_in){
		.sin_family = AF_INET,
		.sin_port = htons(FIRST_PORT + (transfer - traffic->transfers) % PORTS),
		.sin_addr.s_addr = htonl(host_port(traffic->scenario, node)->address),
	};
}

static bool set_option(int socket, int level, int name, int value)
{
	return !setsockopt(socket, level, name, &value, sizeof(value));
}

static bool open_socket(const struct transfer *transfer, u32 node, u32 far_node, int *fd,
			GError **error)
{
	struct sockaddr_in own = address_at(transfer, node), far = address_at(transfer, far_node);
	const struct fabric *fabric = transfer->traffic->fabric;

	if (!fabric_enter(fabric, node, error))
		return fabric_node_failed(fabric, node, error);
	*fd = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	fabric_leave(fabric);
	if (*fd >= 0 && set_option(*fd, SOL_SOCKET, SO_REUSEADDR, 1) &&
	    !bind(*fd, (struct sockaddr *)&own, sizeof(own)) &&
	    !connect(*fd, (struct sockaddr *)&far, sizeof(far)))
		return true;
	system_fail(error, "cannot open a UDP socket");
	return fabric_node_failed(fabric, node, error);
}

static bool open_sockets(struct stream *stream, GError **error)
{
	const struct flow *flow = stream->transfer->flow;
	/* Two bursts, with what the kernel adds to each datagram. */
	int queue = (int)(2 * stream->burst * (stream->size + 512));

	if (!open_socket(stream->transfer, flow->src, flow->dst, &stream->sender, error) ||
	    !open_socket(stream->transfer, flow->dst, flow->src, &stream->receiver, error))
		return false;
	return (set_option(stream->sender, IPPROTO_IP, IP_TOS, flow->tclass) &&
		set_option(stream->sender, SOL_SOCKET, SO_SNDBUFFORCE, queue) &&
		set_option(stream->receiver, SOL_SOCKET, SO_RCVBUFFORCE, RECEIVE_BUFFER)) ||
	       system_fail(error, "cannot set up a UDP socket");
}

bool udp_start(struct udp *udp, struct transfer *transfer, GError **error)
{
	const struct scenario *scenario = udp->traffic->scenario;
	u64 line_rate = host_port(scenario, transfer->flow->src)->settings.given->rate;
	struct stream *stream;

	if (!udp->scratch) {
		udp->scratch = g_malloc((size_t)MAX_BURST * MAX_DATAGRAM);
		if (!payload_init(&udp->payload, MAX_DATAGRAM))
			return system_fail(error, "cannot allocate the data to send");
	}

	stream = g_new(struct stream, 1);
	*stream = (struct stream){
		.udp = udp, .transfer = transfer, .sender = -1, .receiver = -1,
		.datagram = payload_next(&udp->payload, NULL),
		.size = udp_datagram_size(scenario, transfer->job),
		.rate = transfer->job->rate ?: line_rate,
		.last_news = transfer->start,
	};
	stream->burst = CLAMP(stream->rate / (NSEC_PER_SEC / BURST_NS) / stream->size, 1, MAX_BURST);
	g_hash_table_add(udp->streams, stream);
	if (!open_sockets(stream, error))
		return false;
	tick(stream);
	return true;
}
