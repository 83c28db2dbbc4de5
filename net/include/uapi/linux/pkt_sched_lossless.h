/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * Netlink interface of the lossless qdisc. Sizes are bytes, times nanoseconds
 * and rates bytes a second.
 *
 * Every number is an NLA_UINT: four or eight bytes, aligned to four. A request
 * changes only what it names. A dump gives the values in force.
 */
#ifndef _UAPI_LINUX_PKT_SCHED_LOSSLESS_H
#define _UAPI_LINUX_PKT_SCHED_LOSSLESS_H

#include <linux/types.h>

#define TC_LOSSLESS_PRIOS	8
#define TC_LOSSLESS_DSCPS	64

/* For any number: go back to the default. */
#define TC_LOSSLESS_AUTO	(~0ULL)
/* In TCA_LOSSLESS_DSCP_MAP: leave this DSCP as it is. */
#define TC_LOSSLESS_DSCP_KEEP	0xff
/* 1.0, for probabilities and alpha. */
#define TC_LOSSLESS_ONE		1000000000ULL

#define TC_LOSSLESS_MIN_RATE	1000ULL			/* 8 kbit/s */
#define TC_LOSSLESS_MAX_RATE	1250000000000ULL	/* 10 Tbit/s */
#define TC_LOSSLESS_MAX_DELAY	1000000000ULL		/* 1 s */
#define TC_LOSSLESS_MAX_SIZE	(1ULL << 30)		/* of one threshold */
#define TC_LOSSLESS_MAX_POOL	0xffffffffULL
#define TC_LOSSLESS_MIN_TIME	1000ULL			/* of a watchdog */
#define TC_LOSSLESS_MAX_TIME	3600000000000ULL
#define TC_LOSSLESS_MAX_ALPHA	(128 * TC_LOSSLESS_ONE)
#define TC_LOSSLESS_MAX_WEIGHT	100
#define TC_LOSSLESS_MAX_PORTS	4096			/* in one namespace */

#define TC_LOSSLESS_NS_PER_METRE 5

enum tc_lossless_trust {
	TC_LOSSLESS_TRUST_DSCP,
	TC_LOSSLESS_TRUST_PCP,
};

enum tc_lossless_ecn_at {
	TC_LOSSLESS_ECN_AT_ENQUEUE,
	TC_LOSSLESS_ECN_AT_DEQUEUE,
};

enum tc_lossless_balance {
	TC_LOSSLESS_BALANCE_ECMP,
	TC_LOSSLESS_BALANCE_FLOWLET,
	TC_LOSSLESS_BALANCE_GLOBAL,
};

enum tc_lossless_wd_action {
	TC_LOSSLESS_WD_OFF,
	TC_LOSSLESS_WD_DROP,
	TC_LOSSLESS_WD_FORWARD,
	TC_LOSSLESS_WD_ALERT,
	TC_LOSSLESS_WD_DISABLE,
};

/* In TCA_OPTIONS */
enum {
	TCA_LOSSLESS_UNSPEC,
	TCA_LOSSLESS_PORT,		/* nest: TCA_LOSSLESS_PORT_* */
	TCA_LOSSLESS_PRIO,		/* nest: TCA_LOSSLESS_PRIO_*, once for each priority */
	TCA_LOSSLESS_DSCP_MAP,		/* __u8[TC_LOSSLESS_DSCPS]: priorities */
	TCA_LOSSLESS_POOL,		/* of the namespace; dumped unless it is auto */
	TCA_LOSSLESS_SHARED_HEADROOM,	/* of the namespace; 0: each port has its own */
	TCA_LOSSLESS_DEFAULTS,		/* flag: start from the port's defaults */
	TCA_LOSSLESS_CLEAR_PEAKS,	/* flag */
	TCA_LOSSLESS_CLEAR_WATCHDOG,	/* flag: end every watchdog action */
	TCA_LOSSLESS_EVENT,		/* nest: TCA_LOSSLESS_EVENT_*, in notifications */
	TCA_LOSSLESS_XOFF_NOW,		/* __u32[TC_LOSSLESS_PRIOS]: dumped, as alpha moves them */
	TCA_LOSSLESS_SHOWN,		/* dumped: mask of the priorities in use or with settings */
	__TCA_LOSSLESS_MAX
};

#define TCA_LOSSLESS_MAX (__TCA_LOSSLESS_MAX - 1)

enum {
	TCA_LOSSLESS_PORT_UNSPEC,
	TCA_LOSSLESS_PORT_RATE,
	TCA_LOSSLESS_PORT_DELAY,	/* one way */
	TCA_LOSSLESS_PORT_TRUST,	/* enum tc_lossless_trust */
	TCA_LOSSLESS_PORT_ECN_AT,	/* enum tc_lossless_ecn_at */
	TCA_LOSSLESS_PORT_WD_ACTION,	/* enum tc_lossless_wd_action */
	TCA_LOSSLESS_PORT_WD_DETECT,
	TCA_LOSSLESS_PORT_WD_RESTORE,
	TCA_LOSSLESS_PORT_RX_RATE,	/* 0: stopped; auto: no limit, and not dumped */
	TCA_LOSSLESS_PORT_STORM_TIME,	/* stall after which the NIC stops pausing; 0: never */
	TCA_LOSSLESS_PORT_LOSS,		/* probability that the cable ruins a frame */
	TCA_LOSSLESS_PORT_CORRECTED,	/* probability of an error that FEC repairs */
	TCA_LOSSLESS_PORT_SEED,		/* 32 bits; auto: random, and not dumped */
	TCA_LOSSLESS_PORT_TRIM,		/* 0 or 1 */
	TCA_LOSSLESS_PORT_TRIM_DSCP,
	TCA_LOSSLESS_PORT_BALANCE,	/* enum tc_lossless_balance */
	TCA_LOSSLESS_PORT_FLOWLET_GAP,
	__TCA_LOSSLESS_PORT_MAX
};

#define TCA_LOSSLESS_PORT_MAX (__TCA_LOSSLESS_PORT_MAX - 1)

/* A dump leaves out what does not apply, such as the xoff of a lossy priority. */
enum {
	TCA_LOSSLESS_PRIO_UNSPEC,
	TCA_LOSSLESS_PRIO_INDEX,	/* 0 to 7, required */
	TCA_LOSSLESS_PRIO_PFC,		/* 0 or 1 */
	TCA_LOSSLESS_PRIO_XOFF,
	TCA_LOSSLESS_PRIO_XON,
	TCA_LOSSLESS_PRIO_XON_OFFSET,	/* XON also at this far below the XOFF threshold */
	TCA_LOSSLESS_PRIO_HEADROOM,
	TCA_LOSSLESS_PRIO_RESERVED,
	TCA_LOSSLESS_PRIO_ALPHA,	/* dynamic threshold; 0: static */
	TCA_LOSSLESS_PRIO_LIMIT,
	TCA_LOSSLESS_PRIO_ECN,		/* 0 or 1 */
	TCA_LOSSLESS_PRIO_ECN_MIN,
	TCA_LOSSLESS_PRIO_ECN_MAX,
	TCA_LOSSLESS_PRIO_ECN_PROB,
	TCA_LOSSLESS_PRIO_WEIGHT,	/* 0: strict */
	__TCA_LOSSLESS_PRIO_MAX
};

#define TCA_LOSSLESS_PRIO_MAX (__TCA_LOSSLESS_PRIO_MAX - 1)

enum tc_lossless_event {
	TC_LOSSLESS_EVENT_DETECT,
	TC_LOSSLESS_EVENT_RESTORE,
};

enum {
	TCA_LOSSLESS_EVENT_UNSPEC,
	TCA_LOSSLESS_EVENT_TYPE,	/* enum tc_lossless_event */
	TCA_LOSSLESS_EVENT_PRIO,
	__TCA_LOSSLESS_EVENT_MAX
};

#define TCA_LOSSLESS_EVENT_MAX (__TCA_LOSSLESS_EVENT_MAX - 1)

/* In TCA_STATS_APP. A number that is left out is zero. */
enum {
	TCA_LOSSLESS_STATS_UNSPEC,
	TCA_LOSSLESS_STATS_PRIO,		/* nest: TCA_LOSSLESS_COUNTER_*, eight in order */
	TCA_LOSSLESS_STATS_POOL_SIZE,
	TCA_LOSSLESS_STATS_POOL_RESERVED,	/* set aside for reserves and headroom */
	TCA_LOSSLESS_STATS_POOL_USED,
	TCA_LOSSLESS_STATS_POOL_PEAK,
	TCA_LOSSLESS_STATS_POOL_HEADROOM_USED,
	TCA_LOSSLESS_STATS_POOL_HEADROOM_PEAK,
	TCA_LOSSLESS_STATS_CONTROL_IGNORED,	/* short or foreign MAC control frames */
	TCA_LOSSLESS_STATS_LATE_NS,		/* link time lost to a late CPU */
	TCA_LOSSLESS_STATS_LATE_FRAMES,		/* kept past headroom because a CPU was late */
	TCA_LOSSLESS_STATS_FEC_CORRECTED,	/* frames sent with an error that was repaired */
	TCA_LOSSLESS_STATS_FEC_UNCORRECTED,	/* frames sent that the cable ruined */
	TCA_LOSSLESS_STATS_STORMS_PREVENTED,
	TCA_LOSSLESS_STATS_DISABLED,		/* 1 while the watchdog keeps the port down */
	__TCA_LOSSLESS_STATS_MAX
};

#define TCA_LOSSLESS_STATS_MAX (__TCA_LOSSLESS_STATS_MAX - 1)

enum {
	TCA_LOSSLESS_COUNTER_UNSPEC,
	/* Egress */
	TCA_LOSSLESS_COUNTER_PACKETS,
	TCA_LOSSLESS_COUNTER_BYTES,
	TCA_LOSSLESS_COUNTER_DROPS,		/* any cause */
	TCA_LOSSLESS_COUNTER_TRIMMED,		/* in place of a drop */
	TCA_LOSSLESS_COUNTER_ECN_MARKED,
	TCA_LOSSLESS_COUNTER_EGRESS_BYTES,	/* queued now */
	TCA_LOSSLESS_COUNTER_EGRESS_PEAK,
	TCA_LOSSLESS_COUNTER_PAUSE_RX,		/* XOFF frames */
	TCA_LOSSLESS_COUNTER_PAUSED_NS,
	TCA_LOSSLESS_COUNTER_PAUSED,		/* 1 while the queue is paused */
	TCA_LOSSLESS_COUNTER_WD_EVENTS,		/* storms detected */
	TCA_LOSSLESS_COUNTER_WD_RESTORES,
	TCA_LOSSLESS_COUNTER_WD_DROPS,
	/* Ingress */
	TCA_LOSSLESS_COUNTER_RX_PACKETS,
	TCA_LOSSLESS_COUNTER_RX_BYTES,
	TCA_LOSSLESS_COUNTER_RX_DROPS,		/* by a slow NIC or a disabled port */
	TCA_LOSSLESS_COUNTER_HEADROOM_DROPS,
	TCA_LOSSLESS_COUNTER_INGRESS_BYTES,	/* charged now */
	TCA_LOSSLESS_COUNTER_INGRESS_PEAK,
	TCA_LOSSLESS_COUNTER_HEADROOM_PEAK,
	TCA_LOSSLESS_COUNTER_THRESHOLD,		/* the XOFF threshold now */
	TCA_LOSSLESS_COUNTER_PAUSE_TX,		/* XOFF frames */
	TCA_LOSSLESS_COUNTER_PAUSING_NS,	/* time for which XOFF has stood */
	TCA_LOSSLESS_COUNTER_PAUSING,		/* 1 while XOFF stands */
	__TCA_LOSSLESS_COUNTER_MAX
};

#define TCA_LOSSLESS_COUNTER_MAX (__TCA_LOSSLESS_COUNTER_MAX - 1)

#endif
