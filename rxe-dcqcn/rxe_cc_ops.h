/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that a congestion-control algorithm needs. It fills a struct rxe_cc_ops
 * and is listed in RXE_CC_FOR_EACH. It sees events of RC and UC queue pairs,
 * and answers with a rate to pace them at, a window, or both.
 *
 * Free of the kernel so that tests can run an algorithm.
 */
#ifndef RXE_CC_OPS_H
#define RXE_CC_OPS_H

#include <linux/build_bug.h>

#include "rxe_cc_param.h"

/* Each word of cc/algorithm, whose operations are rxe_WORD_ops. */
#define RXE_CC_FOR_EACH(X)	X(none) X(dcqcn) X(nscc)
#define RXE_CC_NAME(word)	#word,

#define RXE_CC_MAX_PARAMS	24	/* in one set */
#define RXE_CC_PRIV_SIZE	96

/* What defaults follow. */
struct rxe_cc_link {
	u64 rate;	/* bit/s */
	u64 delay;	/* ns, one way */
	u64 tick;	/* ns: the time of a full frame, and at least 1 us */
	bool emulated;	/* by a lossless qdisc */
};

/* A queue pair as its algorithm sees it. */
struct rxe_cc_flow {
	const struct rxe_cc_ops *ops;
	const void *params;
	u64 rate;		/* bit/s on the wire to pace at, or 0 for no pacing */
	u32 window;		/* bytes in flight, or 0 for the path's BDP; set by feedback() */
	bool watch_unmarked;	/* call received() for unmarked packets too */
	bool was_cut;		/* this and the next are the hook's own */
	u64 first_sent;
	u64 priv[RXE_CC_PRIV_SIZE / sizeof(u64)];	/* starts as zeros */
};

/* What selective repeat has measured. Times are in ns. */
struct rxe_cc_path {
	u64 base_rtt;	/* the least round trip, and an allowance for full frames and reports */
	u64 delay;	/* by how much the latest round trip exceeded the least */
	u32 bdp;	/* bytes */
	u32 mtu;
};

enum rxe_cc_fate {
	RXE_CC_DELIVERED,
	RXE_CC_MARKED,		/* and delivered */
	RXE_CC_TRIMMED,
	RXE_CC_LOST,
};

struct rxe_cc_feedback {
	const struct rxe_cc_path *path;
	enum rxe_cc_fate fate;
	u32 bytes;
	u64 sent;	/* when, in ns */
};

/**
 * struct rxe_cc_param_set - a structure of u64s, each a file of cc/
 * @params: the files
 * @count: how many
 * @defaults: fill the whole structure; @given has what was written, or RXE_CC_AUTO
 */
struct rxe_cc_param_set {
	const struct rxe_cc_param *params;
	unsigned int count;
	void (*defaults)(void *values, const void *given, const struct rxe_cc_link *link);
};

/**
 * struct rxe_cc_ops - an algorithm
 * @set: its parameters, which events find at flow->params
 * @sent: a packet of @bytes on the wire goes out. With 0, only time has passed. Optional.
 * @received: data came in. Return true to answer with a CNP. Optional.
 * @cnp: a CNP came in. Optional.
 * @feedback: what became of a packet. Optional. It takes selective repeat, so
 *	a queue pair without that runs DCQCN instead.
 * @alpha: its estimate of congestion, in 1024ths, for display. Optional.
 *
 * Events run under the device's lock, and @now is in ns.
 */
struct rxe_cc_ops {
	struct rxe_cc_param_set set;
	void (*sent)(struct rxe_cc_flow *flow, u32 bytes, u64 now);
	bool (*received)(struct rxe_cc_flow *flow, bool marked, u64 now);
	void (*cnp)(struct rxe_cc_flow *flow, u64 now);
	void (*feedback)(struct rxe_cc_flow *flow, const struct rxe_cc_feedback *packet, u64 now);
	u32 (*alpha)(const struct rxe_cc_flow *flow, u64 now);
};

#define RXE_CC_DECLARE(word)	extern const struct rxe_cc_ops rxe_##word##_ops;
RXE_CC_FOR_EACH(RXE_CC_DECLARE)

#endif
