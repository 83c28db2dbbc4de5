/* SPDX-License-Identifier: GPL-2.0 */
/* When a flow's next packet is due. Free of the kernel so that tests can run it. */
#ifndef RXE_PACER_H
#define RXE_PACER_H

#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/time64.h>

/* The most packets by which a flow that was kept waiting may catch up. */
#define RXE_PACER_BURST		8ULL
/* A packet takes 11 ns at 800 Gbit/s, so fractions of a nanosecond count. */
#define RXE_PACER_SHIFT		10

struct rxe_pacer {
	u64 due;	/* ns */
	u64 credit;	/* ns that the flow may lag behind the clock and still make up */
	u32 fraction;	/* of a nanosecond past due */
	bool waited;	/* the next packet was ready, but had to wait */
};

/*
 * Account for a packet of @bytes sent at @now, at @rate bit/s. Time lost to a
 * late timer or a busy port is made up; time spent idle is not.
 */
static inline void rxe_pacer_sent(struct rxe_pacer *pacer, u32 bytes, u64 rate, u64 now)
{
	/* Fits for packets of up to 2 MB. */
	u64 gap = div64_u64(((u64)bytes * 8 * NSEC_PER_SEC) << RXE_PACER_SHIFT, rate);
	u64 late = now > pacer->due ? now - pacer->due : 0;

	if (pacer->waited)
		pacer->credit = late;
	pacer->waited = false;
	pacer->credit = min(pacer->credit, (gap * RXE_PACER_BURST) >> RXE_PACER_SHIFT);
	if (late > pacer->credit) {
		pacer->due = now - pacer->credit;
		pacer->fraction = 0;
	}

	gap += pacer->fraction;
	pacer->due += gap >> RXE_PACER_SHIFT;
	pacer->fraction = gap & ((1 << RXE_PACER_SHIFT) - 1);
}

#endif
