/* SPDX-License-Identifier: GPL-2.0 */
/*
 * DCQCN's arithmetic (Zhu et al., "Congestion Control for Large-Scale RDMA
 * Deployments", SIGCOMM 2015), free of the kernel so that tests can run it.
 *
 * No timer runs. Each call first replays the periods that have ended since
 * the last one, so an idle flow costs nothing.
 *
 * Rates are in bit/s on the wire, times in ns, fractions in DCQCN_ONEs.
 */
#ifndef RXE_DCQCN_RP_H
#define RXE_DCQCN_RP_H

#include <linux/math64.h>

#define DCQCN_SHIFT	30
#define DCQCN_ONE	((u64)1 << DCQCN_SHIFT)

enum dcqcn_profile {
	DCQCN_TUNED,	/* NVIDIA's rules, with values that follow the port */
	DCQCN_NVIDIA,
	DCQCN_PAPER,
};

/* NVIDIA's names. */
struct dcqcn_params {
	u64 profile;
	u64 dce_tcp_g;			/* 1 - g */
	u64 dce_tcp_rtt;		/* between updates of alpha */
	u64 initial_alpha_value;
	u64 rate_to_set_on_first_cnp;	/* 0: leave the rate */
	u64 rate_reduce_monitor_period;	/* between cuts */
	u64 rpg_gd;			/* a cut takes alpha * 2^(10 - rpg_gd) */
	u64 rpg_min_dec_fac;		/* and leaves at least this many millionths */
	u64 rpg_min_rate;
	u64 rpg_max_rate;		/* 0: line_rate */
	u64 clamp_tgt_rate;
	u64 clamp_tgt_rate_after_time_inc;
	u64 rpg_time_reset;		/* between increases */
	u64 rpg_byte_reset;		/* bytes between increases, 0: off */
	u64 rpg_threshold;		/* the paper's F */
	u64 rpg_ai_rate;
	u64 rpg_hai_rate;
	u64 min_time_between_cnps;
	u64 line_rate;
};

/* A flow's reaction point. All zeros is a new flow. */
struct dcqcn_rp {
	u64 rate;		/* Rc */
	u64 target;		/* Rt */
	u64 alpha;
	u64 alpha_due;		/* end of alpha's period */
	u64 increase_due;
	u64 cut_due;		/* no cut before this */
	u64 bytes;		/* towards the byte counter's next expiry */
	u32 timer_stage;	/* T */
	u32 byte_stage;		/* BC */
	bool notified;		/* a CNP has come, ever */
	bool recovering;	/* rate and target are in force */
	bool alpha_pending;	/* a CNP came in alpha's period */
	bool cut_pending;	/* a CNP came before cut_due */
};

/* A flow's notification point. All zeros is a new flow. */
struct dcqcn_np {
	u64 quiet_until;
	bool pending;		/* a mark came before quiet_until */
};

void dcqcn_profile(struct dcqcn_params *p, enum dcqcn_profile profile, u64 line_rate, u64 tick);

void dcqcn_cnp(struct dcqcn_rp *rp, const struct dcqcn_params *p, u64 now);
void dcqcn_sent(struct dcqcn_rp *rp, const struct dcqcn_params *p, u32 bytes, u64 now);
u64 dcqcn_rate(const struct dcqcn_rp *rp, const struct dcqcn_params *p);
u64 dcqcn_alpha(const struct dcqcn_rp *rp, const struct dcqcn_params *p, u64 now);

bool dcqcn_received(struct dcqcn_np *np, const struct dcqcn_params *p, bool marked, u64 now);

#endif
