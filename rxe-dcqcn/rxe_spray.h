/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Per-packet spraying after REPS (recycled entropy packet spraying). Switches
 * hash the UDP source port, so each value of it, an entropy, stands for a path.
 * One whose packet arrived unmarked is used once more; failing that, a random
 * one is tried. After a loss only those that have worked are used, for a while.
 *
 * Free of the kernel so that tests can run it.
 */
#ifndef RXE_SPRAY_H
#define RXE_SPRAY_H

#include <linux/math64.h>

/* More than REPS's 8, because one report can bring 32. */
#define RXE_SPRAY_RING		64U
#define RXE_SPRAY_ENTROPIES	0x4000U

struct rxe_spray {
	u16 good[RXE_SPRAY_RING];
	u32 head;		/* where the next goes */
	u32 known;		/* how many the ring has */
	u32 unused;		/* how many of them, the newest, were not used again yet */
	u32 random;
	u64 frozen_until;	/* ns */
};

/* The generator is Numerical Recipes' linear congruential one, whose high bits are good. */
static inline u32 rxe_spray_random(struct rxe_spray *spray, u32 below)
{
	spray->random = spray->random * 1664525 + 1013904223;
	return (u64)spray->random * below >> 32;
}

static inline u16 rxe_spray_recent(const struct rxe_spray *spray, u32 age)
{
	return spray->good[(spray->head - age) % RXE_SPRAY_RING];
}

/* For a packet whose fate nobody will report. */
static inline u16 rxe_spray_safest(struct rxe_spray *spray)
{
	return spray->known ? rxe_spray_recent(spray, 1) :
			      rxe_spray_random(spray, RXE_SPRAY_ENTROPIES);
}

static inline u16 rxe_spray_next(struct rxe_spray *spray, u64 now)
{
	if (spray->unused)
		return rxe_spray_recent(spray, spray->unused--);
	if (spray->known && now < spray->frozen_until)
		return rxe_spray_recent(spray, 1 + rxe_spray_random(spray, spray->known));
	return rxe_spray_random(spray, RXE_SPRAY_ENTROPIES);
}

static inline void rxe_spray_worked(struct rxe_spray *spray, u16 entropy)
{
	spray->good[spray->head++ % RXE_SPRAY_RING] = entropy;
	spray->known += spray->known < RXE_SPRAY_RING;
	spray->unused += spray->unused < RXE_SPRAY_RING;
}

static inline void rxe_spray_freeze(struct rxe_spray *spray, u64 until)
{
	spray->frozen_until = until;
}

/* When nothing arrives any more, what once worked may be what has failed. */
static inline void rxe_spray_forget(struct rxe_spray *spray)
{
	spray->known = 0;
	spray->unused = 0;
}

#endif
