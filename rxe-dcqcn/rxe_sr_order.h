/* SPDX-License-Identifier: GPL-2.0 */
/* The receiver's reordering buffer. Free of the kernel so that tests can run it. */
#ifndef RXE_SR_ORDER_H
#define RXE_SR_ORDER_H

#include "rxe_sr_wire.h"

struct sr_order {
	void **slots;			/* by number */
	u32 mask;
	u32 span;			/* at most mask + 1 */
	u32 expected;
	u32 records[SR_MAX_RECORDS];	/* of the last arrivals, a ring */
	u32 head;			/* where the next goes */
	u32 known;			/* how many the ring has */
	u32 fresh;			/* how many of them were never reported */
};

enum sr_arrival {
	SR_KEPT,
	SR_DUPLICATE,
	SR_TOO_FAR,
};

/* Half of a report is left for records that the one before had. */
static inline bool sr_order_must_report(const struct sr_order *order)
{
	return order->fresh >= SR_MAX_RECORDS / 2;
}

void sr_order_note(struct sr_order *order, u32 record);
enum sr_arrival sr_order_put(struct sr_order *order, u32 record, void *packet);
void *sr_order_take(struct sr_order *order);
u32 sr_order_report(struct sr_order *order, u32 records[SR_MAX_RECORDS]);

#endif
