// SPDX-License-Identifier: GPL-2.0
/* The table of settings, and their spelling for tc. */

#include "../../rxe-dcqcn/rxe_cc_ops.h"
#include "keys.h"

#define SIZE		{ UNIT_SIZE, 0, TC_LOSSLESS_MAX_SIZE }
#define TIME		{ UNIT_TIME, TC_LOSSLESS_MIN_TIME, TC_LOSSLESS_MAX_TIME }
#define PROBABILITY	{ UNIT_FRACTION, 0, TC_LOSSLESS_ONE }
#define PORT(name)	TCA_LOSSLESS_PORT_##name
#define PRIO(name)	TCA_LOSSLESS_PRIO_##name
#define WHOLE(least, most)	.min = (least), .max = (most), .is_whole = true
#define DECIMAL(least, most)	.min = (least), .max = (most)

static const char *const trusts[] = { "dscp", "pcp", NULL };
static const char *const ecn_ats[] = { "enqueue", "dequeue", NULL };
static const char *const actions[] = { "off", "drop", "forward", "alert", "disable", NULL };
static const char *const algorithms[] = { RXE_CC_FOR_EACH(RXE_CC_NAME) NULL };
static const char *const recoveries[] = { "go-back-n", "selective", NULL };
static const char *const balances[] = { "ecmp", "flowlet", "global", NULL };
static const char *const off_on[] = { "off", "on", NULL };
static const char *const profiles[] = { "tuned", "nvidia", "paper", NULL };

/* "delay" comes before "cable", which is another way to give it. */
const struct key port_keys[] = {
	{ NULL,
	  "rate",
	  PORT(RATE),
	  { UNIT_RATE, TC_LOSSLESS_MIN_RATE, TC_LOSSLESS_MAX_RATE },
	  NULL },
	{ NULL, "delay", PORT(DELAY), { UNIT_TIME, 0, TC_LOSSLESS_MAX_DELAY }, NULL },
	{ NULL, "cable", PORT(DELAY), { UNIT_LENGTH, 0, TC_LOSSLESS_MAX_DELAY }, NULL },
	{ NULL, "trust", PORT(TRUST), {}, trusts },
	{ NULL, "ecn-at", PORT(ECN_AT), {}, ecn_ats },
	{ "watchdog", "detect", PORT(WD_DETECT), TIME, NULL },
	{ "watchdog", "restore", PORT(WD_RESTORE), TIME, NULL },
	{ "watchdog", "action", PORT(WD_ACTION), {}, actions },
	{ NULL, "rx-rate", PORT(RX_RATE), { UNIT_RATE, 0, TC_LOSSLESS_MAX_RATE }, NULL },
	{ NULL, "storm-prevention", PORT(STORM_TIME), TIME, NULL },
	{ NULL, "loss", PORT(LOSS), PROBABILITY, NULL },
	{ NULL, "corrected", PORT(CORRECTED), PROBABILITY, NULL },
	{ NULL, "seed", PORT(SEED), { UNIT_COUNT, 0, U32_MAX }, NULL },
	{ NULL, "trim", PORT(TRIM), {}, off_on },
	{ NULL, "trim-dscp", PORT(TRIM_DSCP), { UNIT_COUNT, 0, TC_LOSSLESS_DSCPS - 1 }, NULL },
	{ NULL, "balance", PORT(BALANCE), {}, balances },
	{ NULL, "flowlet-gap", PORT(FLOWLET_GAP), { UNIT_TIME, 0, TC_LOSSLESS_MAX_TIME }, NULL },
	{}
};

const struct key prio_keys[] = {
	{ NULL, "xoff", PRIO(XOFF), SIZE, NULL },
	{ NULL, "xon", PRIO(XON), SIZE, NULL },
	{ NULL, "xon-offset", PRIO(XON_OFFSET), SIZE, NULL },
	{ NULL, "headroom", PRIO(HEADROOM), SIZE, NULL },
	{ NULL, "reserved", PRIO(RESERVED), SIZE, NULL },
	{ NULL, "alpha", PRIO(ALPHA), { UNIT_FRACTION, 0, TC_LOSSLESS_MAX_ALPHA }, NULL },
	{ NULL, "limit", PRIO(LIMIT), SIZE, NULL },
	{ NULL, "weight", PRIO(WEIGHT), { UNIT_COUNT, 1, TC_LOSSLESS_MAX_WEIGHT }, NULL },
	{ "ecn", "min", PRIO(ECN_MIN), SIZE, NULL },
	{ "ecn", "max", PRIO(ECN_MAX), SIZE, NULL },
	{ "ecn", "probability", PRIO(ECN_PROB), PROBABILITY, NULL },
	{}
};

const struct nic_key nic_keys[] = {
	{ "algorithm", .words = algorithms, .spelling = "cc" },
	{ "profile", .words = profiles, .spelling = "cc-profile" },
	{ "traffic_class", WHOLE(0, 255) },
	{ "tx_window", WHOLE(1, 1 << 30) },
	{ "tx_queue_limit", WHOLE(1, 1 << 16) },
	{ "min_ack_timeout", DECIMAL(0, 1e9) },
	{ "recovery", .words = recoveries },
	{ "spray", .words = off_on },
	{ "reorder_window", DECIMAL(0, 1e9) },
	{ "reorder_buffer", WHOLE(1, 1 << 30) },
	{ "bdp", WHOLE(0, 1 << 30) },
	{ "rto_low", DECIMAL(1, 1e9) },
	{ "rto_high", DECIMAL(1, 1e9) },
	{ "nscc_target_delay", DECIMAL(0, 1e9) },
	{ "cnp_802p_prio", WHOLE(0, 7) },
	{ "cnp_dscp", WHOLE(0, 63) },
	{ "min_time_between_cnps", DECIMAL(0, 1e9) },
	{ "dce_tcp_g", DECIMAL(0, 1024) },
	{ "dce_tcp_rtt", DECIMAL(1e-3, 1e9) },
	{ "initial_alpha_value", DECIMAL(0, 1024) },
	{ "rate_to_set_on_first_cnp", DECIMAL(0, 1e8) },
	{ "rate_reduce_monitor_period", DECIMAL(0, 1e9) },
	{ "clamp_tgt_rate", WHOLE(0, 1) },
	{ "clamp_tgt_rate_after_time_inc", WHOLE(0, 1) },
	{ "rpg_gd", WHOLE(1, 20) },
	{ "rpg_min_dec_fac", DECIMAL(0, 100) },
	{ "rpg_min_rate", DECIMAL(1e-6, 1e8) },
	{ "rpg_max_rate", DECIMAL(0, 1e8) },
	{ "rpg_time_reset", DECIMAL(1e-3, 1e9) },
	{ "rpg_byte_reset", DECIMAL(0, 1 << 30) },
	{ "rpg_threshold", WHOLE(0, 1000) },
	{ "rpg_ai_rate", DECIMAL(1e-6, 1e8) },
	{ "rpg_hai_rate", DECIMAL(1e-6, 1e8) },
	{}
};

G_STATIC_ASSERT(G_N_ELEMENTS(nic_keys) <= MAX_NIC_KEYS);

const struct range pool_range = { UNIT_SIZE, 0, TC_LOSSLESS_MAX_POOL };
const struct range link_mtu_range = { UNIT_COUNT, 400, 16000 };

static void append_value(GString *out, const struct key *key, u64 value)
{
	if (!value && !strcmp(key->name, "weight")) {
		g_string_append(out, " strict");
		return;
	}
	g_string_append_printf(out, " %s ", key->name);
	/* An alpha of 0, a static threshold, is the default, and tc has no other word for it. */
	if (value == TC_LOSSLESS_AUTO || (!value && !strcmp(key->name, "alpha")))
		g_string_append(out, "auto");
	else if (key->words)
		g_string_append(out, key->words[value]);
	else if (!value && key->range.min)
		g_string_append(out, "off");
	else
		g_string_append(out, UNIT_TEXT(key->range.unit, value));
}

static void append_group(GString *out, const struct key *keys, const char *group, const u64 *from,
			 const u64 *to)
{
	for (const struct key *key = keys; key->name; key++) {
		bool is_alias = key != keys && key[-1].attr == key->attr;

		if (!g_strcmp0(key->group, group) && !is_alias && from[key->attr] != to[key->attr])
			append_value(out, key, to[key->attr]);
	}
}

/* Take back the words since @start if nothing has followed the first @length bytes of them. */
static void drop_if_bare(GString *out, size_t start, size_t length)
{
	if (out->len == start + length)
		g_string_truncate(out, start);
}

static void append_prio(GString *out, u32 prio, const struct lossless_prio_settings *from,
			const struct lossless_prio_settings *to)
{
	size_t start = out->len, ecn_start;

	g_string_append_printf(out, " prio %u", prio);
	append_group(out, prio_keys, NULL, from->attr, to->attr);

	ecn_start = out->len;
	g_string_append(out, " ecn");
	if (to->ecn)
		append_group(out, prio_keys, "ecn", from->attr, to->attr);
	if (out->len == ecn_start + strlen(" ecn") && to->ecn != from->ecn)
		g_string_append(out, to->ecn ? " on" : " off");
	drop_if_bare(out, ecn_start, strlen(" ecn"));
	drop_if_bare(out, start, strlen(" prio N"));
}

static void append_maps(GString *out, const struct lossless_settings *from,
			const struct lossless_settings *to)
{
	size_t start = out->len;

	g_string_append(out, " dscp-prio");
	for (u32 dscp = 0; dscp < TC_LOSSLESS_DSCPS; dscp++)
		if (from->dscp_prio[dscp] != to->dscp_prio[dscp])
			g_string_append_printf(out, " %u:%u", dscp, to->dscp_prio[dscp]);
	drop_if_bare(out, start, strlen(" dscp-prio"));

	start = out->len;
	g_string_append(out, " prio-pfc");
	for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++)
		if (from->prio[prio].pfc != to->prio[prio].pfc)
			g_string_append_printf(out, " %u:%s", prio,
					       to->prio[prio].pfc ? "on" : "off");
	drop_if_bare(out, start, strlen(" prio-pfc"));
}

void append_tc_words(GString *out, const struct lossless_settings *from,
		     const struct lossless_settings *to)
{
	size_t start;

	append_group(out, port_keys, NULL, from->attr, to->attr);
	append_maps(out, from, to);
	for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++)
		append_prio(out, prio, &from->prio[prio], &to->prio[prio]);

	start = out->len;
	g_string_append(out, " watchdog");
	if (to->wd_action != TC_LOSSLESS_WD_OFF)
		append_group(out, port_keys, "watchdog", from->attr, to->attr);
	else if (from->wd_action != TC_LOSSLESS_WD_OFF)
		g_string_append(out, " off");
	drop_if_bare(out, start, strlen(" watchdog"));
}
