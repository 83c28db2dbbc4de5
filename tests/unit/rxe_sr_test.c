// SPDX-License-Identifier: GPL-2.0
/* The scoreboard and the reordering buffer, alone and joined by a seeded bad path. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <cmocka.h>

#include "../../rxe-dcqcn/rxe_sr_board.h"
#include "../../rxe-dcqcn/rxe_sr_order.h"

#define SLOTS		64
#define PACKETS		1500
#define WINDOW		12
#define DELAY		5
#define WHEEL		128	/* longer than any delay */
#define AT_ONCE		32

static const struct sr_timing timing = { .reorder_window = 20, .rto_low = 100, .rto_high = 320 };

/* A packet has one record, its tag. A report has any number. */
struct frame {
	bool is_report;
	u32 expected, count, records[SR_MAX_RECORDS];
	struct sr_packet *packet;
};

static struct world {
	struct sr_board board;
	struct sr_order order;
	struct sr_packet *sent[SLOTS], packets[PACKETS];
	void *held[SLOTS];
	u64 now;
	u32 loss, doubling, trimming, jitter;	/* the first three in percent */
	u32 added, handed_on, released, holding, resends, dropped;
	bool is_released[PACKETS];
	u32 due_count[WHEEL];
	struct frame due[WHEEL][AT_ONCE];
} w;

static void start(u32 first, u32 span)
{
	memset(&w, 0, offsetof(struct world, due));
	w.board = (struct sr_board){ .slots = w.sent, .mask = SLOTS - 1 };
	w.order = (struct sr_order){ .slots = w.held, .mask = SLOTS - 1, .span = span,
				     .expected = first };
	sr_board_start(&w.board, first, span);
}

static struct sr_packet *add(void)
{
	sr_board_add(&w.board, &w.packets[w.added], 1000, w.now);
	return &w.packets[w.added++];
}

static bool chance(u32 percent)
{
	return lrand48() % 100 < percent;
}

static void transmit(const struct frame *frame)
{
	if (chance(w.loss)) {
		w.dropped += !frame->is_report;
		return;
	}
	for (int copies = 1 + chance(w.doubling); copies; copies--) {
		u32 slot = (w.now + DELAY + lrand48() % (w.jitter + 1)) % WHEEL;

		assert_true(w.due_count[slot] < AT_ONCE);
		w.due[slot][w.due_count[slot]++] = *frame;
	}
}

static void send_packet(struct sr_packet *packet)
{
	u32 record = sr_packet_tag(packet) & SR_RECORD_TAG_MASK;

	transmit(&(struct frame){ .packet = packet,
				  .records = { record | chance(w.trimming) * SR_RECORD_TRIMMED } });
}

static void report(void)
{
	struct frame frame = { .is_report = true, .expected = w.order.expected & SR_NUMBER_MASK };

	frame.count = sr_order_report(&w.order, frame.records);
	transmit(&frame);
}

static void receive_packet(const struct frame *frame)
{
	struct sr_packet *packet;

	if (frame->records[0] & SR_RECORD_TRIMMED) {
		sr_order_note(&w.order, frame->records[0]);
	} else {
		enum sr_arrival arrival = sr_order_put(&w.order, frame->records[0], frame->packet);

		assert_int_not_equal(arrival, SR_TOO_FAR);
		w.holding += arrival == SR_KEPT;
	}
	for (; (packet = sr_order_take(&w.order)); w.holding--)
		assert_ptr_equal(packet, &w.packets[w.handed_on++]);
	assert_true(w.holding < w.order.span);
	if (sr_order_must_report(&w.order))
		report();
}

/* The sender may forget a packet once, and only when the receiver has it. */
static void release(struct sr_packet *packet)
{
	size_t index = packet - w.packets;

	assert_true(index < w.handed_on || w.held[packet->number % SLOTS] == packet);
	assert_false(w.is_released[index]);
	w.is_released[index] = true;
	w.released++;
}

static void receive_report(const struct frame *frame)
{
	struct sr_packet *packet;

	for (u32 i = 0; i < frame->count; i++) {
		u32 record = frame->records[i];

		packet = sr_board_find(&w.board, record);
		if (packet && !(record & SR_RECORD_TRIMMED)) {
			sr_board_delivered(&w.board, packet, record, w.now);
			release(packet);
		} else if (packet && !packet->lost && sr_packet_matches(packet, record)) {
			sr_board_trimmed(&w.board, packet);
		}
	}
	while ((packet = sr_board_take_before(&w.board, frame->expected, w.now)))
		release(packet);
}

static void send_one(void)
{
	struct sr_packet *packet;

	while (sr_board_overtaken(&w.board, &timing, w.now))
		;
	sr_board_timed_out(&w.board, &timing, w.now);
	assert_true(sr_board_deadline(&w.board, &timing) > w.now);

	packet = sr_board_first_lost(&w.board);
	if (packet) {
		sr_board_resend(&w.board, packet, w.now);
		w.resends++;
		send_packet(packet);
	} else if (w.added < PACKETS && w.board.flying_packets < WINDOW && sr_board_room(&w.board)) {
		send_packet(add());
	}
}

static void run(void)
{
	for (; w.released < PACKETS; w.now++) {
		u32 slot = w.now % WHEEL;

		assert_true(w.now < 1000ULL * PACKETS);
		for (u32 i = 0; i < w.due_count[slot]; i++)
			(w.due[slot][i].is_report ? receive_report : receive_packet)(&w.due[slot][i]);
		w.due_count[slot] = 0;
		if (w.order.fresh && w.now % 4 == 0)
			report();
		send_one();
	}
	assert_int_equal(w.handed_on, PACKETS);
	assert_int_equal(w.board.flying_bytes, 0);
}

static void every_packet_is_handed_on_once_and_in_order(void **state)
{
	for (int seed = 0; seed < 300; seed++) {
		srand48(seed);
		/* Wraps at 24 bits, and for odd seeds at 32 too. */
		start((seed % 2 ? U32_MAX : SR_NUMBER_MASK) - lrand48() % PACKETS,
		      SR_MIN_SPAN + lrand48() % (SLOTS - SR_MIN_SPAN + 1));
		w.loss = lrand48() % 40;
		w.doubling = lrand48() % 30;
		w.trimming = lrand48() % 20;
		w.jitter = lrand48() % 100;
		run();
	}
}

static void only_holes_are_resent(void **state)
{
	srand48(1);
	start(0, SLOTS);
	w.loss = 2;
	run();
	assert_true(w.dropped > 10);
	assert_in_range(w.resends, w.dropped, w.dropped + 2);
}

static void reordering_is_loss_only_past_the_window(void **state)
{
	for (int past = 0; past < 2; past++) {
		srand48(1);
		start(0, SLOTS);
		w.jitter = past ? 60 : 8;
		run();
		assert_int_equal(w.resends > 0, past);
	}
}

static void deliver(struct sr_packet *packet, u64 now)
{
	sr_board_delivered(&w.board, packet, sr_packet_tag(packet), now);
}

static void a_lost_resend_is_found_without_a_timeout(void **state)
{
	struct sr_packet *hole;

	start(0, SLOTS);
	hole = add();
	for (int attempt = 1; attempt <= 2; attempt++) {
		deliver(add(), w.now + 10);
		assert_int_equal(w.board.flying_bytes, 1000);
		assert_null(sr_board_overtaken(&w.board, &timing, w.now + 29));
		w.now += 30;
		assert_ptr_equal(sr_board_overtaken(&w.board, &timing, w.now), hole);
		sr_board_resend(&w.board, hole, w.now);
	}
	assert_int_equal(w.board.timeouts, 0);
}

static void the_timeout_is_short_with_few_in_flight(void **state)
{
	start(0, SLOTS);
	assert_int_equal(sr_board_deadline(&w.board, &timing), SR_NEVER);
	for (int flying = 1; flying <= 4; flying++) {
		add();
		assert_int_equal(sr_board_deadline(&w.board, &timing), flying <= 3 ? 100 : 320);
	}
}

static void numbers_outside_the_span_touch_nothing(void **state)
{
	start(100, 32);
	add();
	assert_null(sr_board_find(&w.board, 100 + SLOTS));
	assert_null(sr_board_find(&w.board, 100 - SLOTS));
	assert_int_equal(sr_order_put(&w.order, 132, &w), SR_TOO_FAR);
	assert_int_equal(sr_order_put(&w.order, 100 - SLOTS, &w), SR_DUPLICATE);
	assert_null(sr_order_take(&w.order));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_packet_is_handed_on_once_and_in_order),
		cmocka_unit_test(only_holes_are_resent),
		cmocka_unit_test(reordering_is_loss_only_past_the_window),
		cmocka_unit_test(a_lost_resend_is_found_without_a_timeout),
		cmocka_unit_test(the_timeout_is_short_with_few_in_flight),
		cmocka_unit_test(numbers_outside_the_span_touch_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
