// SPDX-License-Identifier: GPL-2.0
/*
 * Printing the lossless qdisc. Its settings print as words that can be typed
 * back in; its JSON has every key, in bytes, nanoseconds and bytes a second.
 */

#include <string.h>

#include "q_lossless.h"

#define ABSENT		TC_LOSSLESS_AUTO
#define MAX_ATTRS	32

/* The numbers in one nest, by attribute. */
struct values {
	__u64 value[MAX_ATTRS];
};

struct options {
	struct values top, port, event;
	struct values prio[TC_LOSSLESS_PRIOS];
	__u8 dscp_prio[TC_LOSSLESS_DSCPS];
	__u32 xoff_now[TC_LOSSLESS_PRIOS];
};

struct counter {
	const char *name;
	int attr;
	bool flag;
};

static const struct counter prio_counters[] = {
	{ .name = "packets", TCA_LOSSLESS_COUNTER_PACKETS },
	{ .name = "bytes", TCA_LOSSLESS_COUNTER_BYTES },
	{ .name = "drops", TCA_LOSSLESS_COUNTER_DROPS },
	{ .name = "trimmed", TCA_LOSSLESS_COUNTER_TRIMMED },
	{ .name = "ecn_marked", TCA_LOSSLESS_COUNTER_ECN_MARKED },
	{ .name = "egress_bytes", TCA_LOSSLESS_COUNTER_EGRESS_BYTES },
	{ .name = "egress_peak", TCA_LOSSLESS_COUNTER_EGRESS_PEAK },
	{ .name = "pause_rx", TCA_LOSSLESS_COUNTER_PAUSE_RX },
	{ .name = "paused_ns", TCA_LOSSLESS_COUNTER_PAUSED_NS },
	{ .name = "paused", TCA_LOSSLESS_COUNTER_PAUSED, .flag = true },
	{ .name = "watchdog_events", TCA_LOSSLESS_COUNTER_WD_EVENTS },
	{ .name = "watchdog_restores", TCA_LOSSLESS_COUNTER_WD_RESTORES },
	{ .name = "watchdog_drops", TCA_LOSSLESS_COUNTER_WD_DROPS },
	{ .name = "rx_packets", TCA_LOSSLESS_COUNTER_RX_PACKETS },
	{ .name = "rx_bytes", TCA_LOSSLESS_COUNTER_RX_BYTES },
	{ .name = "rx_drops", TCA_LOSSLESS_COUNTER_RX_DROPS },
	{ .name = "headroom_drops", TCA_LOSSLESS_COUNTER_HEADROOM_DROPS },
	{ .name = "ingress_bytes", TCA_LOSSLESS_COUNTER_INGRESS_BYTES },
	{ .name = "ingress_peak", TCA_LOSSLESS_COUNTER_INGRESS_PEAK },
	{ .name = "headroom_peak", TCA_LOSSLESS_COUNTER_HEADROOM_PEAK },
	{ .name = "threshold", TCA_LOSSLESS_COUNTER_THRESHOLD },
	{ .name = "pause_tx", TCA_LOSSLESS_COUNTER_PAUSE_TX },
	{ .name = "pausing_ns", TCA_LOSSLESS_COUNTER_PAUSING_NS },
	{ .name = "pausing", TCA_LOSSLESS_COUNTER_PAUSING, .flag = true },
	{}
};

static const struct counter pool_counters[] = {
	{ .name = "size", TCA_LOSSLESS_STATS_POOL_SIZE },
	{ .name = "reserved", TCA_LOSSLESS_STATS_POOL_RESERVED },
	{ .name = "used", TCA_LOSSLESS_STATS_POOL_USED },
	{ .name = "peak", TCA_LOSSLESS_STATS_POOL_PEAK },
	{ .name = "headroom_used", TCA_LOSSLESS_STATS_POOL_HEADROOM_USED },
	{ .name = "headroom_peak", TCA_LOSSLESS_STATS_POOL_HEADROOM_PEAK },
	{}
};

static const struct counter port_counters[] = {
	{ .name = "control_ignored", TCA_LOSSLESS_STATS_CONTROL_IGNORED },
	{ .name = "late_ns", TCA_LOSSLESS_STATS_LATE_NS },
	{ .name = "late_frames", TCA_LOSSLESS_STATS_LATE_FRAMES },
	{ .name = "fec_corrected", TCA_LOSSLESS_STATS_FEC_CORRECTED },
	{ .name = "fec_uncorrected", TCA_LOSSLESS_STATS_FEC_UNCORRECTED },
	{ .name = "storms_prevented", TCA_LOSSLESS_STATS_STORMS_PREVENTED },
	{ .name = "disabled", TCA_LOSSLESS_STATS_DISABLED, .flag = true },
	{}
};

#define for_each_attr(attr, nest, left)						\
	for ((attr) = RTA_DATA(nest), (left) = RTA_PAYLOAD(nest); RTA_OK(attr, left);	\
	     (attr) = RTA_NEXT(attr, left))

static __u64 or_zero(__u64 value)
{
	return value == ABSENT ? 0 : value;
}

static void read_values(struct values *values, const struct rtattr *nest)
{
	const struct rtattr *attr;
	size_t left;
	__u32 word;

	memset(values, 0xff, sizeof(*values));
	for_each_attr(attr, nest, left) {
		if (attr->rta_type >= MAX_ATTRS)
			continue;
		if (RTA_PAYLOAD(attr) == sizeof(__u64)) {
			memcpy(&values->value[attr->rta_type], RTA_DATA(attr), sizeof(__u64));
		} else if (RTA_PAYLOAD(attr) == sizeof(word)) {
			memcpy(&word, RTA_DATA(attr), sizeof(word));
			values->value[attr->rta_type] = word;
		}
	}
}

static void read_array(void *array, size_t size, const struct rtattr *attr)
{
	if (RTA_PAYLOAD(attr) == size)
		memcpy(array, RTA_DATA(attr), size);
}

static void read_options(struct options *options, const struct rtattr *opt)
{
	const struct rtattr *attr;
	size_t left, prios = 0;

	memset(options, 0xff, sizeof(*options));
	read_values(&options->top, opt);
	for_each_attr(attr, opt, left) {
		switch (attr->rta_type & NLA_TYPE_MASK) {
		case TCA_LOSSLESS_PORT:
			read_values(&options->port, attr);
			break;
		case TCA_LOSSLESS_PRIO:
			if (prios < TC_LOSSLESS_PRIOS)
				read_values(&options->prio[prios++], attr);
			break;
		case TCA_LOSSLESS_EVENT:
			read_values(&options->event, attr);
			break;
		case TCA_LOSSLESS_DSCP_MAP:
			read_array(options->dscp_prio, sizeof(options->dscp_prio), attr);
			break;
		case TCA_LOSSLESS_XOFF_NOW:
			read_array(options->xoff_now, sizeof(options->xoff_now), attr);
			break;
		}
	}
}

static void text_words(FILE *f, const struct lossless_word *word, const struct values *values)
{
	char text[LOSSLESS_TEXT_LEN];

	for (; word->name; word++) {
		__u64 value = values->value[word->attr];

		if (word->json && value != ABSENT && (value || !word->quiet))
			fprintf(f, "%s %s ", word->name, lossless_format_value(word, value, text));
	}
}

static void text_prio(FILE *f, const struct values *prio)
{
	fprintf(f, "prio %llu ", prio->value[TCA_LOSSLESS_PRIO_INDEX]);
	text_words(f, lossless_prio_words, prio);
	if (!prio->value[TCA_LOSSLESS_PRIO_WEIGHT])
		fputs("strict ", f);
	fputs(prio->value[TCA_LOSSLESS_PRIO_ECN] ? "ecn " : "ecn off ", f);
	text_words(f, lossless_ecn_words, prio);
}

static void text_maps(FILE *f, const struct options *options)
{
	int i;

	fputs("dscp-prio all:0 ", f);
	for (i = 0; i < TC_LOSSLESS_DSCPS; i++)
		if (options->dscp_prio[i])
			fprintf(f, "%d:%d ", i, options->dscp_prio[i]);

	fputs("prio-pfc all:off ", f);
	for (i = 0; i < TC_LOSSLESS_PRIOS; i++)
		if (options->prio[i].value[TCA_LOSSLESS_PRIO_PFC])
			fprintf(f, "%d:on ", i);
}

static void text_options(FILE *f, const struct options *options)
{
	int prio;

	text_words(f, lossless_port_words, &options->port);
	text_words(f, lossless_pool_words, &options->top);
	text_maps(f, options);
	fputs("watchdog ", f);
	if (options->port.value[TCA_LOSSLESS_PORT_WD_ACTION] == TC_LOSSLESS_WD_OFF)
		fputs("off ", f);
	else
		text_words(f, lossless_watchdog_words, &options->port);

	for (prio = 0; prio < TC_LOSSLESS_PRIOS; prio++)
		if (options->top.value[TCA_LOSSLESS_SHOWN] & 1U << prio)
			text_prio(f, &options->prio[prio]);
}

static void json_words(const struct lossless_word *word, const struct values *values)
{
	char text[LOSSLESS_TEXT_LEN];

	for (; word->name; word++) {
		__u64 value = values->value[word->attr];

		if (!word->json || value == ABSENT)
			continue;
		if (word->unit == LOSSLESS_CHOICE)
			print_string(PRINT_JSON, word->json, NULL,
				     lossless_format_value(word, value, text));
		else if (word->unit == LOSSLESS_RATIO)
			print_float(PRINT_JSON, word->json, NULL, (double)value / TC_LOSSLESS_ONE);
		else
			print_lluint(PRINT_JSON, word->json, NULL, value);
	}
}

/* What does not apply is 0. With alpha, xoff and xon are the levels at this moment. */
static void json_prio(struct values prio, __u32 xoff_now)
{
	__u64 *value = prio.value;
	__u64 offset = value[TCA_LOSSLESS_PRIO_XON_OFFSET];
	int attr;

	for (attr = 0; attr < MAX_ATTRS; attr++)
		value[attr] = or_zero(value[attr]);
	if (xoff_now)
		value[TCA_LOSSLESS_PRIO_XOFF] = xoff_now;
	if (offset < xoff_now && xoff_now - offset > value[TCA_LOSSLESS_PRIO_XON])
		value[TCA_LOSSLESS_PRIO_XON] = xoff_now - offset;

	print_lluint(PRINT_JSON, "prio", NULL, value[TCA_LOSSLESS_PRIO_INDEX]);
	print_bool(PRINT_JSON, "pfc", NULL, value[TCA_LOSSLESS_PRIO_PFC]);
	json_words(lossless_prio_words, &prio);
	print_bool(PRINT_JSON, "strict", NULL, !value[TCA_LOSSLESS_PRIO_WEIGHT]);
	print_bool(PRINT_JSON, "ecn", NULL, value[TCA_LOSSLESS_PRIO_ECN]);
	json_words(lossless_ecn_words, &prio);
}

static void json_options(const struct options *options)
{
	int i;

	json_words(lossless_port_words, &options->port);
	json_words(lossless_pool_words, &options->top);

	open_json_array(PRINT_JSON, "dscp_prio");
	for (i = 0; i < TC_LOSSLESS_DSCPS; i++)
		print_lluint(PRINT_JSON, NULL, NULL, options->dscp_prio[i]);
	close_json_array(PRINT_JSON, NULL);

	open_json_object("watchdog");
	json_words(lossless_watchdog_words, &options->port);
	close_json_object();

	open_json_array(PRINT_JSON, "prios");
	for (i = 0; i < TC_LOSSLESS_PRIOS; i++) {
		open_json_object(NULL);
		json_prio(options->prio[i], options->xoff_now[i]);
		close_json_object();
	}
	close_json_array(PRINT_JSON, NULL);
}

static void print_event(FILE *f, const struct values *event)
{
	__u64 prio = event->value[TCA_LOSSLESS_EVENT_PRIO];
	const char *type = event->value[TCA_LOSSLESS_EVENT_TYPE] == TC_LOSSLESS_EVENT_DETECT ?
			   "detect" : "restore";

	if (!is_json_context()) {
		fprintf(f, "event watchdog-%s prio %llu ", type, prio);
		return;
	}
	open_json_object("event");
	print_string(PRINT_JSON, "watchdog", NULL, type);
	print_lluint(PRINT_JSON, "prio", NULL, prio);
	close_json_object();
}

int lossless_print_qopt(const struct qdisc_util *qu, FILE *f, struct rtattr *opt)
{
	struct options options;

	if (!opt)
		return 0;
	read_options(&options, opt);

	if (options.event.value[TCA_LOSSLESS_EVENT_TYPE] != ABSENT)
		print_event(f, &options.event);
	else if (is_json_context())
		json_options(&options);
	else
		text_options(f, &options);
	return 0;
}

int lossless_print_copt(const struct qdisc_util *qu, FILE *f, struct rtattr *opt)
{
	struct options options;

	if (!opt)
		return 0;
	read_options(&options, opt);

	if (is_json_context()) {
		json_prio(options.prio[0], 0);
		return 0;
	}
	text_prio(f, &options.prio[0]);
	fprintf(f, "pfc %s ", options.prio[0].value[TCA_LOSSLESS_PRIO_PFC] ? "on" : "off");
	return 0;
}

static void json_counters(const struct counter *counter, const struct values *values)
{
	for (; counter->name; counter++) {
		__u64 value = or_zero(values->value[counter->attr]);

		if (counter->flag)
			print_bool(PRINT_JSON, counter->name, NULL, value);
		else
			print_lluint(PRINT_JSON, counter->name, NULL, value);
	}
}

/* One line of the counters that are not zero, if there are any. */
static void text_counters(FILE *f, const char *title, const struct counter *counter,
			  const struct values *values)
{
	for (; counter->name; counter++) {
		__u64 value = or_zero(values->value[counter->attr]);

		if (!value)
			continue;
		if (title) {
			print_nl();
			fprintf(f, "  %s:", title);
			title = NULL;
		}
		fprintf(f, " %s", counter->name);
		if (!counter->flag)
			fprintf(f, " %llu", value);
	}
}

static void print_prio_counters(FILE *f, int prio, const struct rtattr *nest)
{
	char title[LOSSLESS_TEXT_LEN];
	struct values values;

	read_values(&values, nest);
	if (!is_json_context()) {
		snprintf(title, sizeof(title), "prio %d", prio);
		text_counters(f, title, prio_counters, &values);
		return;
	}
	open_json_object(NULL);
	print_lluint(PRINT_JSON, "prio", NULL, prio);
	json_counters(prio_counters, &values);
	close_json_object();
}

int lossless_print_xstats(const struct qdisc_util *qu, FILE *f, struct rtattr *xstats)
{
	const struct rtattr *attr;
	struct values values;
	int prio = 0;
	size_t left;

	if (!xstats)
		return 0;
	read_values(&values, xstats);

	if (is_json_context()) {
		open_json_object("pool");
		json_counters(pool_counters, &values);
		close_json_object();
		json_counters(port_counters, &values);
	} else {
		/* tc has ended the line before this one. */
		fputs("  pool:", f);
		text_counters(f, NULL, pool_counters, &values);
		text_counters(f, "port", port_counters, &values);
	}

	open_json_array(PRINT_JSON, "counters");
	for_each_attr(attr, xstats, left)
		if ((attr->rta_type & NLA_TYPE_MASK) == TCA_LOSSLESS_STATS_PRIO)
			print_prio_counters(f, prio++, attr);
	close_json_array(PRINT_JSON, NULL);
	return 0;
}
