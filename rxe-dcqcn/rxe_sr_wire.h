/* SPDX-License-Identifier: GPL-2.0 */
/* What selective repeat adds to RoCEv2. Documentation/beyond-pfc.md draws it. */
#ifndef RXE_SR_WIRE_H
#define RXE_SR_WIRE_H

#include <linux/math64.h>
#include <linux/types.h>

/*
 * In a numbered packet a tag takes the place of the BTH's PSN and the reserved
 * bits before it, and so survives trimming. The PSN follows the payload.
 */
#define SR_NUMBER_MASK		0x00ffffffU
#define SR_ATTEMPT_SHIFT	24
#define SR_LAST_ATTEMPT		15U	/* stands for any later one too */
#define SR_TAG_NUMBERED		0x10000000U
#define SR_TAG_REPORT		0x20000000U
#define SR_TRAILER_BYTES	4

/* A record of a report is the number and attempt of a tag, and these. */
#define SR_RECORD_TRIMMED	0x40000000U
#define SR_RECORD_MARKED	0x80000000U
#define SR_RECORD_TAG_MASK	(SR_LAST_ATTEMPT << SR_ATTEMPT_SHIFT | SR_NUMBER_MASK)
#define SR_MAX_RECORDS		32U

/* The first of the opcodes that InfiniBand leaves to manufacturers. */
#define SR_OPCODE		0xc0
#define SR_MAGIC		0x5331	/* "S1" */
#define SR_MIN_SPAN		16U
#define SR_MAX_SPAN		0x100000U

enum sr_type {
	SR_HELLO = 1,
	SR_REPORT,
};

#define SR_HELLO_ASKS		0x01
#define SR_HELLO_ANSWERS	0x02

/* Follows a BTH whose PSN is the first number that has not arrived. */
struct sr_message {
	__be16 magic;
	u8 type;
	u8 detail;	/* a hello's flags, or a report's number of records */
	union {
		struct {
			__be32 epoch;	/* differs each time the queue pair is connected */
			__be32 span;	/* how many numbers it takes, from the first missing */
			__be32 time;	/* ns */
			__be32 echo;	/* the time of the hello that this answers */
		} hello;
		struct {
			__be32 delay;	/* ns since the last record's packet came */
			__be32 records[SR_MAX_RECORDS];
		} report;
	};
};

static inline u32 sr_attempt(u32 tag)
{
	return tag >> SR_ATTEMPT_SHIFT & SR_LAST_ATTEMPT;
}

/* How far the number in @tag is past @base: negative if it is before it. */
static inline int sr_distance(u32 tag, u32 base)
{
	return (int)((tag - base) << 8) >> 8;
}

#endif
