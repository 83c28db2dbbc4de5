/* SPDX-License-Identifier: GPL-2.0 */
/* The arithmetic of an Ethernet link. Pure, and built into the tools as well. */
#ifndef _LOSSLESS_ARITH_H
#define _LOSSLESS_ARITH_H

#include <linux/if_ether.h>
#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/pkt_sched_lossless.h>
#include <linux/time64.h>

/* Preamble, start delimiter and the gap between frames. */
#define LOSSLESS_FRAME_GAP	20
#define LOSSLESS_VLAN_TAG	4
/* A pause quantum is 512 bit times. */
#define LOSSLESS_QUANTUM	64
#define LOSSLESS_MAX_QUANTA	0xffff
/* 802.1Qbb gives a port 614.4 ns to obey a PFC frame. */
#define LOSSLESS_REACTION_PS	614400

/* The largest frame that a port buffers, without its FCS. */
static inline u32 lossless_max_frame(u32 mtu)
{
	return mtu + ETH_HLEN + LOSSLESS_VLAN_TAG;
}

/* The byte times for which a frame of @len bytes occupies the link. */
static inline u32 lossless_wire_len(u32 len)
{
	return max_t(u32, len, ETH_ZLEN) + ETH_FCS_LEN + LOSSLESS_FRAME_GAP;
}

/*
 * x86's mul_u64_u64_div_u64() overwrites its divisor if the compiler knows it to
 * equal the first argument. Never pass a constant second as @ns.
 */
static inline u64 lossless_bytes_in(u64 ns, u64 rate)
{
	return mul_u64_u64_div_u64(ns, rate, NSEC_PER_SEC);
}

static inline u64 lossless_time_for(u64 bytes, u64 rate)
{
	return mul_u64_u64_div_u64(bytes, NSEC_PER_SEC, rate);
}

/*
 * 802.1Qbb's delay value, in bytes: what can still arrive once a port has
 * decided to send XOFF. It waits for its own frame in progress, the PFC frame
 * crosses, the peer reacts and finishes its frame, and that frame crosses back.
 */
static inline u64 lossless_delay_value(u64 rate, u64 round_trip_ps, u32 frame)
{
	return 2ULL * lossless_wire_len(frame) + lossless_wire_len(ETH_ZLEN) +
	       mul_u64_u64_div_u64(round_trip_ps + LOSSLESS_REACTION_PS, rate, PSEC_PER_SEC);
}

/* The chance, out of TC_LOSSLESS_ONE, that a queue of @depth bytes marks a packet. */
static inline u32 lossless_mark_probability(u64 depth, u64 low, u64 high, u32 at_high)
{
	if (depth <= low)
		return 0;
	if (depth > high)
		return TC_LOSSLESS_ONE;
	/* Both factors are at most 2^30. */
	return div64_u64((depth - low) * at_high, high - low);
}

static inline u64 lossless_dynamic_threshold(u64 alpha, u64 unused)
{
	return mul_u64_u64_div_u64(alpha, unused, TC_LOSSLESS_ONE);
}

/*
 * A small frame at 800 Gbit/s takes under a nanosecond, so a link's clock
 * carries a fraction. With 24 bits of it a rate is exact to 0.01% at
 * TC_LOSSLESS_MAX_RATE, and 64 KB fit 64 bits at TC_LOSSLESS_MIN_RATE.
 */
#define LOSSLESS_CLOCK_SHIFT	24

struct lossless_clock {
	u64 ns;
	u32 fraction;
};

/* The time of one byte in a clock's fractions, rounded up so as never to exceed @rate. */
static inline u64 lossless_byte_time(u64 rate)
{
	return div64_u64(((u64)NSEC_PER_SEC << LOSSLESS_CLOCK_SHIFT) + rate - 1, rate);
}

static inline void lossless_clock_add_frame(struct lossless_clock *clock, u32 len, u64 byte_time)
{
	u64 fractions = clock->fraction + lossless_wire_len(len) * byte_time;

	clock->ns += fractions >> LOSSLESS_CLOCK_SHIFT;
	clock->fraction = fractions & (BIT(LOSSLESS_CLOCK_SHIFT) - 1);
}

static inline void lossless_clock_idle_until(struct lossless_clock *clock, u64 ns)
{
	if (clock->ns < ns)
		*clock = (struct lossless_clock){ .ns = ns };
}

static inline u64 lossless_pause_time(u16 quanta, u64 byte_time)
{
	return mul_u64_u32_shr(byte_time, quanta * LOSSLESS_QUANTUM, LOSSLESS_CLOCK_SHIFT);
}

#endif
