// SPDX-License-Identifier: GPL-2.0
/* A frame given in hexadecimal, sent as it is. */
#include <err.h>
#include <linux/if_packet.h>
#include <stdlib.h>
#include <string.h>

#include "traffic.h"

struct frame {
	int64_t first, last;
	uint8_t bytes[];
};

static void frame_open(struct actor *actor)
{
	size_t digits = actor->hex ? strlen(actor->hex) : 0;
	struct frame *frame;

	if (!digits || digits % 2 || strspn(actor->hex, "0123456789abcdef") != digits)
		errx(2, "%s: hex= needs pairs of lower-case digits", actor->name);
	actor->size = digits / 2;
	frame = allocate(sizeof(*frame) + actor->size);
	for (int i = 0; i < actor->size; i++) {
		char pair[] = { actor->hex[2L * i], actor->hex[2L * i + 1], 0 };

		frame->bytes[i] = strtoul(pair, NULL, 16);
	}
	actor->state = frame;

	actor->tx = packet_socket_in(actor->from, actor->device, 0);
	/* No queue holds back a MAC's own frames. */
	set_option(actor->tx, SOL_PACKET, PACKET_QDISC_BYPASS, !actor->queued);
}

static int64_t frame_send(struct actor *actor, int64_t count)
{
	struct frame *frame = actor->state;

	frame->last = now();
	if (!actor->sent)
		frame->first = frame->last;
	if (send(actor->tx, frame->bytes, actor->size, 0) < 0) {
		send_failed(actor);
		return 0;
	}
	/* Nothing is waited for. */
	actor->received++;
	return 1;
}

static void frame_report(const struct actor *actor)
{
	const struct frame *frame = actor->state;

	report(actor, "first", frame->first);
	report(actor, "last", frame->last);
}

const struct kind frame_kind = {
	.name = "frame",
	.open = frame_open,
	.send = frame_send,
	.report = frame_report,
};
