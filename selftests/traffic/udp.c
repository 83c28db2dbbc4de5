// SPDX-License-Identifier: GPL-2.0
/* Numbered, timed datagrams, and what became of them. */
#include <err.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/udp.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "traffic.h"

#define BATCH		64
#define MAX_SLOTS	1024
#define HEADERS_IPV4	42
#define HEADERS_IPV6	62
#define WIRE_OVERHEAD	24	/* FCS, preamble and gap */
#define ECN_MASK	3

struct stamp {
	int64_t number;
	int64_t sent_at;
};

struct udp {
	bool ipv6;
	int64_t payload;
	int64_t highest, reordered, remarked, ecn[ECN_MASK + 1];
	int64_t first, last, gap, gap_end, latency_min, latency_max;
	int64_t slots[MAX_SLOTS];
};

static int64_t wire_bits(const struct actor *actor)
{
	return (actor->size + WIRE_OVERHEAD) * 8;
}

static void udp_open(struct actor *actor)
{
	struct udp *udp = allocate(sizeof(*udp));

	actor->state = udp;
	open_ip_sockets(actor, SOCK_DGRAM);
	udp->ipv6 = strchr(actor->address, ':');
	udp->payload = actor->size - (udp->ipv6 ? HEADERS_IPV6 : HEADERS_IPV4);
	udp->latency_min = NEVER;
	if (udp->payload < (int64_t)sizeof(struct stamp) || actor->size > MAX_FRAME ||
	    actor->segments < 1 || actor->segments > BATCH)
		errx(2, "%s: size or segments is out of range", actor->name);
	if (actor->rate)
		actor->every = wire_bits(actor) * NSEC_PER_SEC / actor->rate;
	if (actor->segments > 1)
		set_option(actor->tx, IPPROTO_UDP, UDP_SEGMENT, udp->payload);

	want_timestamps(actor->rx);
	if (udp->ipv6)
		set_option(actor->rx, IPPROTO_IPV6, IPV6_RECVTCLASS, 1);
	else
		set_option(actor->rx, IPPROTO_IP, IP_RECVTOS, 1);
}

static int64_t udp_send(struct actor *actor, int64_t count)
{
	static char padding[MAX_FRAME];
	const struct udp *udp = actor->state;
	struct mmsghdr messages[BATCH] = {};
	struct iovec parts[BATCH][2];
	struct stamp stamps[BATCH];
	int64_t time = now();
	int done;

	count = MIN(count, BATCH / actor->segments * actor->segments);
	for (int i = 0; i < count; i++) {
		struct msghdr *message = &messages[i / actor->segments].msg_hdr;

		stamps[i] = (struct stamp){ actor->sent + i, time };
		parts[i][0] = (struct iovec){ &stamps[i], sizeof(stamps[i]) };
		parts[i][1] = (struct iovec){ padding, udp->payload - sizeof(stamps[i]) };
		if (!message->msg_iov)
			message->msg_iov = parts[i];
		message->msg_iovlen += 2;
	}
	done = sendmmsg(actor->tx, messages, howmany(count, actor->segments), 0);
	if (done < 0)
		send_failed(actor);
	return MIN(MAX(done, 0) * actor->segments, count);
}

static void note_time(struct actor *actor, int64_t sent_at, int64_t time)
{
	struct udp *udp = actor->state;

	if (!actor->received) {
		udp->first = time;
	} else if (time - udp->last > udp->gap) {
		udp->gap = time - udp->last;
		udp->gap_end = time;
	}
	udp->last = time;
	udp->latency_min = MIN(udp->latency_min, time - sent_at);
	udp->latency_max = MAX(udp->latency_max, time - sent_at);
	if (actor->slot && time >= 0 && time / actor->slot < MAX_SLOTS)
		udp->slots[time / actor->slot]++;
}

static void note_arrival(struct actor *actor, const struct stamp *stamp, struct msghdr *message)
{
	struct udp *udp = actor->state;
	int tos = udp->ipv6 ? *(int *)find_control(message, IPPROTO_IPV6, IPV6_TCLASS) :
			      *(uint8_t *)find_control(message, IPPROTO_IP, IP_TOS);

	note_time(actor, stamp->sent_at,
		  since_start(find_control(message, SOL_SOCKET, SCM_TIMESTAMPNS)));
	udp->reordered += actor->received && stamp->number <= udp->highest;
	udp->highest = MAX(udp->highest, stamp->number);
	udp->remarked += (tos & ~ECN_MASK) != (actor->tos & ~ECN_MASK);
	udp->ecn[tos & ECN_MASK]++;
	actor->received++;
}

static bool udp_receive(struct actor *actor)
{
	int64_t before = actor->received;
	int count;

	do {
		_Alignas(struct cmsghdr) char control[BATCH][128];
		struct mmsghdr messages[BATCH];
		struct stamp stamps[BATCH];
		struct iovec parts[BATCH];

		for (int i = 0; i < BATCH; i++) {
			parts[i] = (struct iovec){ &stamps[i], sizeof(stamps[i]) };
			messages[i].msg_hdr = (struct msghdr){
				.msg_iov = &parts[i], .msg_iovlen = 1,
				.msg_control = control[i], .msg_controllen = sizeof(control[i]),
			};
		}
		count = recvmmsg(actor->rx, messages, BATCH, 0, NULL);
		for (int i = 0; i < count; i++)
			note_arrival(actor, &stamps[i], &messages[i].msg_hdr);
	} while (count == BATCH);
	return actor->received != before;
}

/* A loss of our own making must not pass for the fabric's. */
static void check_no_overflow(const struct actor *actor)
{
	uint32_t memory[SK_MEMINFO_VARS];
	socklen_t size = sizeof(memory);

	if (getsockopt(actor->rx, SOL_SOCKET, SO_MEMINFO, memory, &size))
		err(1, "SO_MEMINFO");
	if (memory[SK_MEMINFO_DROPS])
		errx(1, "%s: the receiving socket dropped %u", actor->name,
		     memory[SK_MEMINFO_DROPS]);
}

static void report_numbered(const struct actor *actor, const char *key, const int64_t *values,
			    int64_t count)
{
	char name[32];

	for (int i = 0; i < count; i++) {
		snprintf(name, sizeof(name), "%s.%d", key, i);
		report(actor, name, values[i]);
	}
}

static void udp_report(const struct actor *actor)
{
	const struct udp *udp = actor->state;
	double seconds = (double)(udp->last - udp->first) / NSEC_PER_SEC;

	check_no_overflow(actor);
	report(actor, "lost", actor->sent - actor->received);
	report(actor, "reordered", udp->reordered);
	report(actor, "remarked", udp->remarked);
	report_numbered(actor, "ecn", udp->ecn, ECN_MASK + 1);
	if (actor->slot) {
		int64_t begun = now() / actor->slot + 1;

		report_numbered(actor, "slot", udp->slots, MIN(begun, MAX_SLOTS));
	}
	if (!actor->received)
		return;
	report(actor, "first", udp->first);
	report(actor, "last", udp->last);
	report(actor, "gap", udp->gap);
	report(actor, "gap_end", udp->gap_end);
	report(actor, "latency_min", udp->latency_min);
	report(actor, "latency_max", udp->latency_max);
	if (seconds > 0)
		report(actor, "rate", (actor->received - 1) * wire_bits(actor) / seconds);
}

const struct kind udp_kind = {
	.name = "udp",
	.open = udp_open,
	.send = udp_send,
	.receive = udp_receive,
	.report = udp_report,
};
