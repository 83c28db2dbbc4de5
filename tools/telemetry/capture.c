// SPDX-License-Identifier: GPL-2.0

#include <arpa/inet.h>
#include <errno.h>
#include <linux/if_packet.h>
#include <linux/time64.h>
#include <sys/socket.h>
#include <unistd.h>

#include "capture.h"
#include "cli/cli.h"
#include "scenario/input.h"

#define PCAP_NANOSECOND_MAGIC	0xa1b23c4d
#define LINKTYPE_ETHERNET	1

#define BATCH			64
#define SOCKET_BYTES		(64 << 20)
/* A busy link is drained each time that it could have sent this much, not at every frame. */
#define DRAIN_BYTES		(512 << 10)
#define LONGEST_DRAIN_NS	(10 * NSEC_PER_MSEC)

struct capture {
	struct loop *loop;
	int socket;
	FILE *out;
	u32 snaplen;
	u64 drain_ns, frames, limit;
	u64 wall_offset;		/* CLOCK_REALTIME less CLOCK_MONOTONIC */
	u8 *room;			/* for one batch */
};

bool capture_check_snaplen(int snaplen, GError **error)
{
	return (snaplen >= ETH_HLEN && snaplen <= WHOLE_FRAME) ||
	       fail_at(error, NULL, 0, "--snaplen takes %d to %d bytes", ETH_HLEN, WHOLE_FRAME);
}

u32 capture_find_port(const struct scenario *scenario, const char *link, GError **error)
{
	const char *name;
	u32 index = split_endpoint(scenario, link, &name), port;
	const struct node *node;

	if (index == NO_INDEX) {
		fail_at(error, NULL, 0, "cannot capture on \"%s\": there is no such node", link);
		return NO_INDEX;
	}
	node = &scenario->nodes[index];
	if (!name && node->n_ports == 1)
		return node->ports[0];
	port = name ? scenario_find_port(scenario, index, name) : NO_INDEX;
	if (port == NO_INDEX)
		fail_at(error, NULL, 0,
			"cannot capture on \"%s\": name one of its ports, such as %s:%s", link,
			node->name, scenario->ports[node->ports[0]].name);
	return port;
}

static u64 nanoseconds(const struct timespec *time)
{
	return (u64)time->tv_sec * NSEC_PER_SEC + time->tv_nsec;
}

static u64 wall_offset(void)
{
	struct timespec wall, monotonic;

	clock_gettime(CLOCK_MONOTONIC, &monotonic);
	clock_gettime(CLOCK_REALTIME, &wall);
	return nanoseconds(&wall) - nanoseconds(&monotonic);
}

static void write_frame(struct capture *capture, const struct mmsghdr *frame)
{
	/* The stamp is the only control message that was asked for. */
	const struct cmsghdr *stamp = frame->msg_hdr.msg_control;
	u64 epoch = loop_epoch(capture->loop) + capture->wall_offset;
	u64 time = MAX(nanoseconds((const struct timespec *)CMSG_DATA(stamp)), epoch) - epoch;
	const u32 header[] = {
		time / NSEC_PER_SEC, time % NSEC_PER_SEC,
		MIN(frame->msg_len, capture->snaplen), frame->msg_len,
	};

	fwrite(header, sizeof(header), 1, capture->out);
	fwrite(frame->msg_hdr.msg_iov->iov_base, 1, header[2], capture->out);
	if (++capture->frames == capture->limit)
		loop_stop(capture->loop);
}

/* Returns how many frames there were. */
static int drain_batch(struct capture *capture)
{
	union {
		char bytes[CMSG_SPACE(sizeof(struct timespec))];
		size_t alignment;
	} stamps[BATCH];
	struct mmsghdr frames[BATCH];
	struct iovec rooms[BATCH];
	u32 wanted = MIN(BATCH, capture->limit - capture->frames);
	int n;

	for (size_t i = 0; i < BATCH; i++) {
		rooms[i] = (struct iovec){ capture->room + i * capture->snaplen, capture->snaplen };
		frames[i].msg_hdr = (struct msghdr){
			.msg_iov = &rooms[i], .msg_iovlen = 1,
			.msg_control = &stamps[i], .msg_controllen = sizeof(stamps[i]),
		};
	}
	/* That the link went down is reported once, ahead of the frames that came before. */
	do
		n = recvmmsg(capture->socket, frames, wanted, MSG_DONTWAIT | MSG_TRUNC, NULL);
	while (n < 0 && errno == ENETDOWN);
	for (int i = 0; i < n; i++)
		write_frame(capture, &frames[i]);
	return n;
}

static bool drain(struct capture *capture, GError **error)
{
	while (drain_batch(capture) == BATCH)
		continue;
	return (!fflush(capture->out) && !ferror(capture->out)) ||
	       system_fail(error, "cannot write the capture");
}

static void on_frame(void *data);

static void on_timer(void *data)
{
	struct capture *capture = data;
	u64 before = capture->frames;
	GError *error = NULL;

	if (!drain(capture, &error))
		loop_fail(capture->loop, error);
	else if (capture->frames == before)
		loop_watch(capture->loop, capture->socket, on_frame, capture);
	else
		loop_at(capture->loop, loop_now(capture->loop) + capture->drain_ns, on_timer,
			capture);
}

static void on_frame(void *data)
{
	struct capture *capture = data;

	loop_unwatch(capture->loop, capture->socket);
	loop_at(capture->loop, loop_now(capture->loop) + capture->drain_ns, on_timer, capture);
}

static bool open_socket(struct capture *capture, const struct fabric *fabric, u32 port,
			GError **error)
{
	const struct sockaddr_ll device = {
		.sll_family = AF_PACKET,
		.sll_protocol = htons(ETH_P_ALL),
		.sll_ifindex = port_ifindex(port),
	};
	const int on = 1, bytes = SOCKET_BYTES;
	int fd;

	if (!fabric_enter(fabric, fabric->scenario->ports[port].node, error))
		return false;
	fd = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0);
	fabric_leave(fabric);
	capture->socket = fd;
	if (fd >= 0 && !setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &bytes, sizeof(bytes)) &&
	    !setsockopt(fd, SOL_SOCKET, SO_TIMESTAMPNS, &on, sizeof(on)) &&
	    !bind(fd, (const struct sockaddr *)&device, sizeof(device)))
		return true;
	system_fail(error, "cannot capture");
	return fabric_port_failed(fabric, port, error);
}

struct capture *capture_new(const struct fabric *fabric, u32 port, struct loop *loop, u32 snaplen,
			    FILE *out, GError **error)
{
	const struct {
		u32 magic;
		u16 major, minor;
		u32 unused[2], snaplen, link_type;
	} header = { PCAP_NANOSECOND_MAGIC, 2, 4, {}, snaplen, LINKTYPE_ETHERNET };
	u64 rate = fabric->scenario->ports[port].settings.given->rate;

	AUTO_FREE(capture) capture = g_new(struct capture, 1);

	*capture = (struct capture){
		.loop = loop, .socket = -1, .out = out, .snaplen = snaplen, .limit = U64_MAX,
		.drain_ns = MIN((u64)DRAIN_BYTES * NSEC_PER_SEC / rate, LONGEST_DRAIN_NS),
		.wall_offset = wall_offset(),
		.room = g_malloc_n(BATCH, snaplen),
	};
	if (!open_socket(capture, fabric, port, error))
		return NULL;
	fwrite(&header, sizeof(header), 1, out);
	fflush(out);
	loop_watch(loop, capture->socket, on_frame, capture);
	return g_steal_pointer(&capture);
}

void capture_free(struct capture *capture)
{
	if (capture->socket >= 0)
		close(capture->socket);
	g_free(capture->room);
	g_free(capture);
}

void capture_limit(struct capture *capture, u64 frames)
{
	capture->limit = frames;
}

static void check_link(void *data)
{
	struct capture *capture = data;
	struct sockaddr_ll device = {};
	socklen_t size = sizeof(device);

	if (!getsockname(capture->socket, (struct sockaddr *)&device, &size) &&
	    device.sll_ifindex < 0)
		loop_stop(capture->loop);
	else
		capture_end_with_link(capture);
}

/* A socket hears that its device is down, but not that it has gone. */
void capture_end_with_link(struct capture *capture)
{
	loop_at(capture->loop, loop_now(capture->loop) + NSEC_PER_SEC, check_link, capture);
}

bool capture_finish(struct capture *capture, u64 *missed, GError **error)
{
	struct tpacket_stats stats = {};
	socklen_t size = sizeof(stats);

	getsockopt(capture->socket, SOL_PACKET, PACKET_STATISTICS, &stats, &size);
	*missed = stats.tp_drops;
	return drain(capture, error);
}
