/* SPDX-License-Identifier: GPL-2.0 */
/* A port's settings and their defaults. Pure, and built into the tools as well. */
#ifndef _LOSSLESS_SETTINGS_H
#define _LOSSLESS_SETTINGS_H

#include <linux/math64.h>
#include <linux/pkt_sched_lossless.h>

/* A threshold that alpha alone decides, or a receive rate with no limit. */
#define LOSSLESS_UNLIMITED	TC_LOSSLESS_AUTO
/* An extack message holds no more. */
#define LOSSLESS_MESSAGE_LEN	80

/* Both structures can also be indexed by netlink attribute, through attr[]. */
struct lossless_prio_settings {
	union {
		struct {
			u64 unspec;
			u64 index;
			u64 pfc;
			u64 xoff;
			u64 xon;
			u64 xon_offset;
			u64 headroom;
			u64 reserved;
			u64 alpha;
			u64 limit;
			u64 ecn;
			u64 ecn_min;
			u64 ecn_max;
			u64 ecn_prob;
			u64 weight;
		};
		u64 attr[TCA_LOSSLESS_PRIO_MAX + 1];
	};
};

struct lossless_settings {
	union {
		struct {
			u64 unspec;
			u64 rate;
			u64 delay;
			u64 trust;
			u64 ecn_at;
			u64 wd_action;
			u64 wd_detect;
			u64 wd_restore;
			u64 rx_rate;
			u64 storm_time;
			u64 loss;
			u64 corrected;
			u64 seed;
			u64 trim;
			u64 trim_dscp;
			u64 balance;
			u64 flowlet_gap;
		};
		u64 attr[TCA_LOSSLESS_PORT_MAX + 1];
	};
	u8 dscp_prio[TC_LOSSLESS_DSCPS];
	struct lossless_prio_settings prio[TC_LOSSLESS_PRIOS];
};

/* What the settings' defaults depend on. */
struct lossless_device {
	u64 rate;	/* used when none is given */
	u32 mtu;
};

/* What a port asks of its switch's pool. */
struct lossless_demand {
	u64 reserved;	/* always set aside */
	u64 headroom;	/* set aside unless the switch has shared headroom */
	u64 lossless;	/* shared room for each lossless priority to reach XOFF */
	u64 lossy;	/* shared room for each queue to reach its limit */
};

/* How a switch's pool is divided. It is too small when @reserved exceeds @size. */
struct lossless_layout {
	u64 size;
	u64 reserved;	/* reserves and headroom */
	u64 shared;	/* the rest */
	u64 lossy;	/* how much of @shared lossy frames may fill */
	u64 headroom;	/* for all ports together; LOSSLESS_UNLIMITED if each can have its own */
};

/* Bare "lossless": every number is TC_LOSSLESS_AUTO. */
void lossless_settings_init(struct lossless_settings *given);

/*
 * Work out the values in force from those @given, which must be in range.
 * What does not apply stays TC_LOSSLESS_AUTO.
 */
void lossless_settings_resolve(struct lossless_settings *force,
			       const struct lossless_settings *given,
			       const struct lossless_device *dev);

/* Whether a priority is mapped to, is lossless, or has been given any setting. */
bool lossless_settings_use_prio(const struct lossless_settings *force,
				const struct lossless_settings *given, unsigned int prio);

/* Each is true when the settings are so, and then says why in @message. */
bool lossless_settings_out_of_range(const struct lossless_settings *s,
				    char message[LOSSLESS_MESSAGE_LEN]);
bool lossless_settings_impossible(const struct lossless_settings *force,
				  char message[LOSSLESS_MESSAGE_LEN]);
bool lossless_settings_unwise(const struct lossless_settings *force,
			      const struct lossless_settings *given, u32 mtu,
			      char message[LOSSLESS_MESSAGE_LEN]);

struct lossless_demand lossless_settings_demand(const struct lossless_settings *force, u32 mtu);

/* @ports is the sum over a switch's ports. A @size of TC_LOSSLESS_AUTO fits it all. */
struct lossless_layout lossless_pool_layout(const struct lossless_demand *ports, u64 size,
					    u64 shared_headroom);

/* The headroom that loses nothing, given the sum of both directions' cable delays. */
u64 lossless_headroom(u64 rate, u64 round_trip, u32 mtu);

#endif
