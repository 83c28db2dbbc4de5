/* SPDX-License-Identifier: GPL-2.0 */
/* The sender's scoreboard. Free of the kernel so that tests can run it. Times are in ns. */
#ifndef RXE_SR_BOARD_H
#define RXE_SR_BOARD_H

#include <linux/list.h>

#include "rxe_sr_wire.h"

#define SR_NEVER	(~0ULL)

struct sr_packet {
	struct list_head node;
	u64 sent;
	u32 number;
	u32 order;	/* of its last transmission, among all */
	u16 bytes;
	u16 entropy;
	u8 attempt;
	bool lost;
};

struct sr_board {
	struct sr_packet **slots;	/* by number; NULL once delivered */
	u32 mask;
	u32 span;
	u32 oldest;			/* the receiver has everything before it */
	u32 next;
	struct list_head flying;	/* in the order sent */
	struct list_head lost;		/* to be sent again */
	u32 flying_bytes;
	u32 flying_packets;
	u32 order;			/* of the last transmission */
	u32 delivered_order;		/* of the last one known to have arrived */
	u64 delivered_after;		/* how long that took to be known */
	u64 progress;			/* the last delivery, or the first packet after a rest */
	u64 timer_start;
	u32 timeouts;			/* since the last delivery */
};

struct sr_timing {
	u64 reorder_window;
	u64 rto_low;
	u64 rto_high;
};

static inline u32 sr_board_room(const struct sr_board *board)
{
	return board->span - (board->next - board->oldest);
}

static inline struct sr_packet *sr_first_of(const struct list_head *list)
{
	return list_empty(list) ? NULL : list_first_entry(list, struct sr_packet, node);
}

static inline struct sr_packet *sr_board_first_lost(const struct sr_board *board)
{
	return sr_first_of(&board->lost);
}

static inline u32 sr_packet_tag(const struct sr_packet *packet)
{
	return SR_TAG_NUMBERED | packet->attempt << SR_ATTEMPT_SHIFT |
	       (packet->number & SR_NUMBER_MASK);
}

void sr_board_start(struct sr_board *board, u32 first, u32 span);
void sr_board_add(struct sr_board *board, struct sr_packet *packet, u32 bytes, u64 now);
void sr_board_resend(struct sr_board *board, struct sr_packet *packet, u64 now);

struct sr_packet *sr_board_find(const struct sr_board *board, u32 record);
bool sr_packet_matches(const struct sr_packet *packet, u32 record);
void sr_board_delivered(struct sr_board *board, struct sr_packet *packet, u32 record, u64 now);
void sr_board_trimmed(struct sr_board *board, struct sr_packet *packet);
struct sr_packet *sr_board_take_before(struct sr_board *board, u32 number, u64 now);

struct sr_packet *sr_board_overtaken(struct sr_board *board, const struct sr_timing *timing,
				     u64 now);
struct sr_packet *sr_board_timed_out(struct sr_board *board, const struct sr_timing *timing,
				     u64 now);
u64 sr_board_deadline(const struct sr_board *board, const struct sr_timing *timing);

#endif
