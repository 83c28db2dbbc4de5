// SPDX-License-Identifier: GPL-2.0
/* A device's parameters in force: those given, and defaults that follow its link. */
#include <linux/ethtool.h>
#include <linux/sizes.h>
#include <net/sch_lossless.h>

#include "rxe.h"

#define RXE_CC_UNKNOWN_RATE	1000000000ULL
#define RXE_CC_FRAME_BITS	(1538ULL * 8)

/* The window covers a round trip over eight links like ours, and a queue past XOFF. */
#define RXE_CC_WINDOW_DELAYS	16
#define RXE_CC_WINDOW_TICKS	128
/* An ACK may wait behind the whole windows of this many other senders. */
#define RXE_CC_TIMEOUT_WINDOWS	32

#define RXE_CC_QUEUE_BITS_PER_PACKET	2000000000ULL	/* of link rate: about 4 us in all */
#define RXE_CC_QUEUE_MIN	8ULL
#define RXE_CC_QUEUE_MAX	64ULL

/* Selective repeat: four times a round trip over twelve links, and IRN's timeouts. */
#define RXE_CC_SELECTIVE_DELAYS	64
#define RXE_CC_RTO_LOW_TICKS	100
#define RXE_CC_RTO_HIGH_TICKS	320
#define RXE_CC_REORDER_TICKS	8
#define RXE_CC_SPRAYED_TICKS	96	/* one path's queue may be far longer than another's */

const struct rxe_cc_ops rxe_none_ops;

#define OPS(word)	&rxe_##word##_ops,

const struct rxe_cc_ops *const rxe_cc_algorithms[RXE_CC_ALGORITHMS] = { RXE_CC_FOR_EACH(OPS) };
static const char *const algorithm_names[] = { RXE_CC_FOR_EACH(RXE_CC_NAME) };

static const char *const recovery_names[] = {
	[RXE_GO_BACK_N]	= "go-back-n",
	[RXE_SELECTIVE]	= "selective",
};

static const char *const switch_names[] = { "off", "on" };

#define PARAM(...) RXE_CC_PARAM(struct rxe_cc_config, __VA_ARGS__)

static const struct rxe_cc_param core_params[] = {
	PARAM(algorithm, .words = algorithm_names, .max = RXE_CC_ALGORITHMS - 1),
	PARAM(traffic_class, RXE_CC_INTEGER(0, 255), .optional = true),
	PARAM(cnp_dscp, RXE_CC_INTEGER(0, 63)),
	PARAM(cnp_802p_prio, RXE_CC_INTEGER(0, 7)),
	PARAM(tx_window, RXE_CC_INTEGER(1, SZ_1G)),
	PARAM(tx_queue_limit, RXE_CC_INTEGER(1, SZ_64K)),
	PARAM(min_ack_timeout, RXE_CC_TIME(0)),
	PARAM(recovery, .words = recovery_names, .max = ARRAY_SIZE(recovery_names) - 1),
	PARAM(spray, .words = switch_names, .max = ARRAY_SIZE(switch_names) - 1),
	PARAM(reorder_window, RXE_CC_TIME(0)),
	PARAM(reorder_buffer, RXE_CC_INTEGER(1, SZ_1G)),
	PARAM(bdp, RXE_CC_INTEGER(0, SZ_1G)),
	PARAM(rto_low, RXE_CC_TIME(NSEC_PER_USEC)),
	PARAM(rto_high, RXE_CC_TIME(NSEC_PER_USEC)),
};

/* Spraying and algorithms that need feedback bring selective repeat with them. */
static void selective_defaults(struct rxe_cc_config *config, const struct rxe_cc_config *given,
			       const struct rxe_cc_link *link)
{
	u64 span_time = RXE_CC_SELECTIVE_DELAYS * link->delay + RXE_CC_WINDOW_TICKS * link->tick;
	u64 span = mul_u64_u64_div_u64(link->rate, span_time, 8 * NSEC_PER_SEC);
	u64 round_trip = RXE_CC_WINDOW_DELAYS * link->delay;
	bool spray = given->spray == 1;

	/* DCQCN would slow the whole flow for a mark on one of its paths. */
	if (spray)
		config->algorithm = RXE_CC_ID_nscc;
	if (spray ||
	    (given->algorithm != RXE_CC_AUTO && rxe_cc_algorithms[given->algorithm]->feedback))
		config->recovery = RXE_SELECTIVE;
	config->reorder_window = (spray ? RXE_CC_SPRAYED_TICKS : RXE_CC_REORDER_TICKS) * link->tick;
	config->reorder_buffer = min_t(u64, spray ? 2 * span : span, SZ_1G);
	config->rto_low = round_trip + RXE_CC_RTO_LOW_TICKS * link->tick;
	config->rto_high = round_trip + RXE_CC_RTO_HIGH_TICKS * link->tick;

	if ((given->recovery == RXE_CC_AUTO ? config->recovery : given->recovery) == RXE_SELECTIVE)
		config->tx_window = config->reorder_buffer;
}

static void core_defaults(void *values, const void *given, const struct rxe_cc_link *link)
{
	u64 window_time = RXE_CC_WINDOW_DELAYS * link->delay + RXE_CC_WINDOW_TICKS * link->tick;
	u64 window = mul_u64_u64_div_u64(link->rate, window_time, 8 * NSEC_PER_SEC);
	/* A real NIC frees packets in batches, long after it sent them. */
	u64 queue = link->emulated ? div64_u64(link->rate, RXE_CC_QUEUE_BITS_PER_PACKET) :
				     RXE_CC_QUEUE_MAX;

	*(struct rxe_cc_config *)values = (struct rxe_cc_config) {
		.algorithm = RXE_CC_DCQCN,
		.traffic_class = RXE_CC_AUTO,
		.cnp_dscp = 48,
		.cnp_802p_prio = 6,
		.tx_window = min_t(u64, window, SZ_1G),
		.tx_queue_limit = clamp(queue, RXE_CC_QUEUE_MIN, RXE_CC_QUEUE_MAX),
		.min_ack_timeout = RXE_CC_TIMEOUT_WINDOWS * window_time,
	};
	selective_defaults(values, given, link);
}

const struct rxe_cc_param_set *rxe_cc_param_set(unsigned int set)
{
	static const struct rxe_cc_param_set core = {
		.params = core_params,
		.count = ARRAY_SIZE(core_params),
		.defaults = core_defaults,
	};

	return set == RXE_CC_CORE ? &core : &rxe_cc_algorithms[set]->set;
}

static void resolve_set(struct rxe_cc_dev *cc, unsigned int set)
{
	u64 defaults[RXE_CC_MAX_PARAMS] = {};
	const u64 *given = cc->given[set];

	if (!rxe_cc_param_set(set)->count)
		return;

	rxe_cc_param_set(set)->defaults(defaults, given, &cc->link);
	for (int i = 0; i < RXE_CC_MAX_PARAMS; i++)
		WRITE_ONCE(cc->values[set][i], given[i] == RXE_CC_AUTO ? defaults[i] : given[i]);
}

static void set_link(struct rxe_cc_dev *cc, struct rxe_cc_link link)
{
	link.tick = max_t(u64, div64_u64(RXE_CC_FRAME_BITS * NSEC_PER_SEC, link.rate),
			  NSEC_PER_USEC);

	guard(spinlock_bh)(&cc->lock);
	cc->link = link;
	for (int set = 0; set < RXE_CC_SETS; set++)
		resolve_set(cc, set);
}

/* A qdisc tells nobody of a change, so this is called before the parameters are used. */
void rxe_cc_follow_link(struct rxe_dev *rxe, struct net_device *ndev)
{
	struct rxe_cc_dev *cc = &rxe->cc;
	struct rxe_cc_link link = { .rate = READ_ONCE(cc->ndev_rate) };
	const struct lossless_link_info *info;
	u64 rate;

	rcu_read_lock();
	info = lossless_link_info(ndev);
	rate = info ? READ_ONCE(info->rate) : 0;
	if (rate) {
		link.rate = rate * 8;
		link.delay = READ_ONCE(info->delay);
		link.emulated = true;
	}
	rcu_read_unlock();

	/* A torn read only causes an update too many. */
	if (unlikely(data_race(link.rate != cc->link.rate || link.delay != cc->link.delay ||
			       link.emulated != cc->link.emulated)))
		set_link(cc, link);
}

/* Needs RTNL and the lock of @ndev's operations. Its notifiers hold both. */
void rxe_cc_read_speed(struct rxe_dev *rxe, struct net_device *ndev)
{
	struct ethtool_link_ksettings settings;
	u64 rate = RXE_CC_UNKNOWN_RATE;

	if (!netif_get_link_ksettings(ndev, &settings) && (int)settings.base.speed > 0)
		rate = settings.base.speed * 1000000ULL;
	WRITE_ONCE(rxe->cc.ndev_rate, rate);
}

void rxe_cc_give(struct rxe_dev *rxe, unsigned int set, unsigned int index, u64 value)
{
	guard(spinlock_bh)(&rxe->cc.lock);
	rxe->cc.given[set][index] = value;
	resolve_set(&rxe->cc, set);
}

/* The core holds @ndev until the last queue pair is gone. */
void rxe_cc_init_dev(struct rxe_dev *rxe, struct net_device *ndev)
{
	spin_lock_init(&rxe->cc.lock);
	rxe->cc.ndev = ndev;
	for (int set = 0; set < RXE_CC_SETS; set++)
		memset64(rxe->cc.given[set], RXE_CC_AUTO, RXE_CC_MAX_PARAMS);

	rtnl_lock();
	netdev_lock_ops(ndev);
	rxe_cc_read_speed(rxe, ndev);
	netdev_unlock_ops(ndev);
	rtnl_unlock();
	rxe_cc_follow_link(rxe, ndev);
}
