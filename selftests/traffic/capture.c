// SPDX-License-Identifier: GPL-2.0
/* The frames of one Ethernet type that arrive at a device, counted and saved as pcap. */
#include <err.h>
#include <linux/filter.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <stdio.h>

#include "traffic.h"

#define PCAP_MAGIC_NANOSECONDS	0xa1b23c4d
#define PCAP_ETHERNET		1

struct pcap_header {
	uint32_t magic;
	uint16_t major, minor;
	uint32_t reserved[2], snap_length, link_type;
};

struct capture {
	FILE *file;
	int64_t count, tagged, first, last;
};

static void keep_only(int fd, uint32_t type)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_H | BPF_ABS, 2 * ETH_ALEN),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, type, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, MAX_FRAME),
		BPF_STMT(BPF_RET | BPF_K, 0),
	};
	struct sock_fprog program = { sizeof(code) / sizeof(code[0]), code };

	if (setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof(program)))
		err(1, "SO_ATTACH_FILTER");
}

static void capture_open(struct actor *actor)
{
	const struct pcap_header header = {
		PCAP_MAGIC_NANOSECONDS, 2, 4, {}, MAX_FRAME, PCAP_ETHERNET
	};
	struct capture *capture = allocate(sizeof(*capture));

	actor->state = capture;
	/* Only a socket for every type sees a frame before the qdisc's hook consumes it. */
	actor->rx = packet_socket_in(actor->to, actor->device, ETH_P_ALL);
	keep_only(actor->rx, actor->type);
	want_timestamps(actor->rx);
	set_option(actor->rx, SOL_PACKET, PACKET_IGNORE_OUTGOING, 1);
	set_option(actor->rx, SOL_PACKET, PACKET_AUXDATA, 1);

	capture->file = fopen(actor->file ?: "/dev/null", "w");
	if (!capture->file)
		err(1, "%s", actor->file);
	fwrite(&header, sizeof(header), 1, capture->file);
}

static void save(struct capture *capture, struct msghdr *message, uint32_t length)
{
	const struct tpacket_auxdata *about = find_control(message, SOL_PACKET, PACKET_AUXDATA);
	const struct timespec *time = find_control(message, SOL_SOCKET, SCM_TIMESTAMPNS);
	const uint32_t record[] = { time->tv_sec, time->tv_nsec, length, about->tp_len };

	fwrite(record, sizeof(record), 1, capture->file);
	fwrite(message->msg_iov->iov_base, length, 1, capture->file);
	/* The kernel has taken any VLAN tag out of the bytes. */
	capture->tagged += !!(about->tp_status & TP_STATUS_VLAN_VALID);
	capture->last = since_start(time);
	if (!capture->count++)
		capture->first = capture->last;
}

/* Frames that go on for ever, such as a storm's, are no reason to linger. */
static bool capture_receive(struct actor *actor)
{
	static char frame[MAX_FRAME];
	struct capture *capture = actor->state;

	while (capture->count < actor->count) {
		_Alignas(struct cmsghdr) char control[256];
		struct iovec part = { frame, sizeof(frame) };
		struct msghdr message = {
			.msg_iov = &part, .msg_iovlen = 1,
			.msg_control = control, .msg_controllen = sizeof(control),
		};
		ssize_t length = recvmsg(actor->rx, &message, 0);

		if (length < 0)
			break;
		save(capture, &message, length);
	}
	return false;
}

static void capture_report(const struct actor *actor)
{
	const struct capture *capture = actor->state;

	if (fclose(capture->file))
		err(1, "%s", actor->file);
	report(actor, "frames", capture->count);
	report(actor, "tagged", capture->tagged);
	report(actor, "first", capture->first);
	report(actor, "last", capture->last);
}

const struct kind capture_kind = {
	.name = "capture",
	.open = capture_open,
	.receive = capture_receive,
	.report = capture_report,
};
