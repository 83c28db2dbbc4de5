// SPDX-License-Identifier: GPL-2.0
#include "rxe_sr_order.h"

void sr_order_note(struct sr_order *order, u32 record)
{
	order->records[order->head++ % SR_MAX_RECORDS] = record;
	order->known += order->known < SR_MAX_RECORDS;
	order->fresh++;
}

/* A kept @packet comes back from sr_order_take(). */
enum sr_arrival sr_order_put(struct sr_order *order, u32 record, void *packet)
{
	int distance = sr_distance(record, order->expected);
	void **slot = &order->slots[record & order->mask];

	if (distance >= (int)order->span)
		return SR_TOO_FAR;

	sr_order_note(order, record);
	if (distance < 0 || *slot)
		return SR_DUPLICATE;
	*slot = packet;
	return SR_KEPT;
}

/* The next packet in order, or NULL if it has not come. */
void *sr_order_take(struct sr_order *order)
{
	void **slot = &order->slots[order->expected & order->mask];
	void *packet = *slot;

	*slot = NULL;
	order->expected += !!packet;
	return packet;
}

/*
 * Fills @records, oldest first, and returns how many. Packets that still wait
 * behind a hole are reported again, in case the last report was lost.
 */
u32 sr_order_report(struct sr_order *order, u32 records[SR_MAX_RECORDS])
{
	u32 count = 0;

	for (u32 age = order->known; age; age--) {
		u32 record = order->records[(order->head - age) % SR_MAX_RECORDS];

		if (age <= order->fresh ||
		    (!(record & SR_RECORD_TRIMMED) && sr_distance(record, order->expected) > 0))
			records[count++] = record;
	}
	order->fresh = 0;
	return count;
}
