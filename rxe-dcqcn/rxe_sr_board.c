// SPDX-License-Identifier: GPL-2.0
/*
 * Which packets are in flight, delivered or lost.
 *
 * A packet is lost once one sent after it has arrived and the reordering window
 * has passed, as in RACK (RFC 8985). That goes by transmissions, not numbers,
 * so it finds a lost resend too. A timeout resends one packet: if the rest were
 * only slow, little is wasted, and if not, its arrival shows them to be lost.
 */
#include <linux/minmax.h>
#include <linux/time64.h>

#include "rxe_sr_board.h"

/* With so few in flight no later packet may show a loss, so the short timeout applies. */
#define SR_FEW_PACKETS		3
/* A full queue can drop many probes in a row, so the timeout doubles only after this many. */
#define SR_TIMEOUTS_PER_STEP	8
#define SR_MAX_STEPS		16U
/* Trimmed headers have priority, so endless prompt resends could starve the data. */
#define SR_PROMPT_ATTEMPTS	2

/* @board has its slots, all empty, and at least @span of them. */
void sr_board_start(struct sr_board *board, u32 first, u32 span)
{
	*board = (struct sr_board) {
		.slots = board->slots,
		.mask = board->mask,
		.span = span,
		.oldest = first,
		.next = first,
	};
	INIT_LIST_HEAD(&board->flying);
	INIT_LIST_HEAD(&board->lost);
}

static void launch(struct sr_board *board, struct sr_packet *packet, u64 now)
{
	if (!board->flying_packets++)
		board->timer_start = now;
	board->flying_bytes += packet->bytes;
	packet->lost = false;
	packet->sent = now;
	packet->order = ++board->order;
	list_add_tail(&packet->node, &board->flying);
}

static void unlist(struct sr_board *board, struct sr_packet *packet)
{
	list_del(&packet->node);
	if (packet->lost)
		return;
	board->flying_bytes -= packet->bytes;
	board->flying_packets--;
}

static struct sr_packet *lose(struct sr_board *board, struct sr_packet *packet)
{
	unlist(board, packet);
	packet->lost = true;
	list_add_tail(&packet->node, &board->lost);
	return packet;
}

/* There must be room. */
void sr_board_add(struct sr_board *board, struct sr_packet *packet, u32 bytes, u64 now)
{
	if (board->next == board->oldest)
		board->progress = now;
	*packet = (struct sr_packet) { .number = board->next++, .bytes = bytes };
	board->slots[packet->number & board->mask] = packet;
	launch(board, packet, now);
}

void sr_board_resend(struct sr_board *board, struct sr_packet *packet, u64 now)
{
	unlist(board, packet);
	packet->attempt += packet->attempt < SR_LAST_ATTEMPT;
	launch(board, packet, now);
}

/* The undelivered packet that @record speaks of, or NULL. */
struct sr_packet *sr_board_find(const struct sr_board *board, u32 record)
{
	u32 distance = sr_distance(record, board->oldest);

	return distance < board->next - board->oldest ? board->slots[record & board->mask] : NULL;
}

/* Whether @record is surely of the last transmission of @packet. */
bool sr_packet_matches(const struct sr_packet *packet, u32 record)
{
	return sr_attempt(record) == packet->attempt && packet->attempt != SR_LAST_ATTEMPT;
}

static void take(struct sr_board *board, struct sr_packet *packet, u64 now)
{
	unlist(board, packet);
	board->slots[packet->number & board->mask] = NULL;
	board->progress = now;
	board->timer_start = now;
	board->timeouts = 0;
}

/* @packet is the caller's again. */
void sr_board_delivered(struct sr_board *board, struct sr_packet *packet, u32 record, u64 now)
{
	if (sr_packet_matches(packet, record) &&
	    (int)(packet->order - board->delivered_order) > 0) {
		board->delivered_order = packet->order;
		board->delivered_after = now - packet->sent;
	}
	take(board, packet, now);
}

void sr_board_trimmed(struct sr_board *board, struct sr_packet *packet)
{
	if (packet->attempt < SR_PROMPT_ATTEMPTS)
		lose(board, packet);
}

/* Everything before @number has arrived. Hands back one such packet a call, then NULL. */
struct sr_packet *sr_board_take_before(struct sr_board *board, u32 number, u64 now)
{
	while (board->oldest != board->next && sr_distance(number, board->oldest) > 0) {
		struct sr_packet *packet = board->slots[board->oldest++ & board->mask];

		if (packet) {
			take(board, packet, now);
			return packet;
		}
	}
	return NULL;
}

static u64 overtaken_at(const struct sr_board *board, const struct sr_timing *timing)
{
	const struct sr_packet *packet = sr_first_of(&board->flying);

	if (!packet || (int)(board->delivered_order - packet->order) <= 0)
		return SR_NEVER;
	return packet->sent + board->delivered_after + timing->reorder_window;
}

static u64 timeout_at(const struct sr_board *board, const struct sr_timing *timing)
{
	bool few = board->flying_packets <= SR_FEW_PACKETS || board->timeouts;
	u64 rto = max(few ? timing->rto_low : timing->rto_high, 2 * board->delivered_after);
	u64 backed_off = rto << min(board->timeouts / SR_TIMEOUTS_PER_STEP, SR_MAX_STEPS);

	if (!board->flying_packets)
		return SR_NEVER;
	return board->timer_start + min(backed_off, rto + NSEC_PER_SEC);
}

/* Marks one overtaken packet as lost and returns it, or NULL if there is none. */
struct sr_packet *sr_board_overtaken(struct sr_board *board, const struct sr_timing *timing,
				     u64 now)
{
	if (now < overtaken_at(board, timing))
		return NULL;
	return lose(board, sr_first_of(&board->flying));
}

/* If the timeout has passed, marks a packet as lost and returns it. */
struct sr_packet *sr_board_timed_out(struct sr_board *board, const struct sr_timing *timing,
				     u64 now)
{
	if (now < timeout_at(board, timing))
		return NULL;
	board->timeouts++;
	board->timer_start = now;
	return lose(board, sr_first_of(&board->flying));
}

/* When one of the two above will next find something. */
u64 sr_board_deadline(const struct sr_board *board, const struct sr_timing *timing)
{
	return min(overtaken_at(board, timing), timeout_at(board, timing));
}
