// SPDX-License-Identifier: GPL-2.0
/* tc support for the lossless qdisc: from the command line to a request. */

#include <stdarg.h>
#include <string.h>

#include "q_lossless.h"
#include "tc_common.h"

/* The attributes of one nest that the command line has named. */
struct values {
	__u32 named;
	__u64 value[32];
};

struct request {
	struct values top;	/* TCA_LOSSLESS_* */
	struct values port;
	struct values prio[TC_LOSSLESS_PRIOS];
	__u8 dscp_prio[TC_LOSSLESS_DSCPS];
	bool clear_peaks, clear_watchdog;
};

/* The words that are left. */
struct line {
	char **next, **end;
};

static void explain(void)
{
	fputs("Usage: ... lossless [ rate RATE ] [ cable LENGTH | delay TIME ]\n"
	      "          [ pool SIZE ] [ shared-headroom SIZE | off ]\n"
	      "          [ trust dscp | pcp ] [ dscp-prio DSCP:PRIO ... ]\n"
	      "          [ prio-pfc PRIO:on | PRIO:off ... ] [ ecn-at enqueue | dequeue ]\n"
	      "          [ prio PRIO PRIO-SETTINGS ] ...\n"
	      "          [ watchdog [ detect TIME ] [ restore TIME ] [ action ACTION ] |\n"
	      "            watchdog on | watchdog off ]\n"
	      "          [ rx-rate RATE ] [ storm-prevention TIME | off ]\n"
	      "          [ loss P ] [ corrected P ] [ seed NUMBER ]\n"
	      "          [ trim on | off ] [ trim-dscp DSCP ]\n"
	      "          [ balance ecmp | flowlet | global ] [ flowlet-gap TIME ]\n"
	      "          [ clear peaks ] [ clear watchdog ]\n"
	      "PRIO-SETTINGS := [ xoff SIZE ] [ xon SIZE ] [ xon-offset SIZE ]\n"
	      "          [ headroom SIZE ] [ reserved SIZE ] [ alpha A ] [ limit SIZE ]\n"
	      "          [ ecn [ min SIZE ] [ max SIZE ] [ probability P ] | ecn on | ecn off ]\n"
	      "          [ strict | weight W ]\n"
	      "ACTION := drop | forward | alert | disable\n"
	      "RATE is in bit, kbit, mbit, gbit or tbit; SIZE in bytes, kb (1024 bytes), mb or gb;\n"
	      "TIME in ns, us, ms or s; LENGTH in m or km, at 5 ns a metre.\n"
	      "PRIO is 0 to 7 and DSCP 0 to 63, or \"all\" in a map; P is 0 to 1; W is 1 to 100;\n"
	      "A is above 0 and at most 128, as 0.125 or 1/8.\n"
	      "Any value can be \"auto\": its default, which follows rate, cable and MTU.\n",
	      stderr);
}

static __attribute__((format(printf, 1, 2))) int fail(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fputs("Error: ", stderr);
	vfprintf(stderr, format, args);
	fputs(".\n", stderr);
	va_end(args);
	return -1;
}

static const char *peek(const struct line *line)
{
	return line->next < line->end ? *line->next : "";
}

static bool take(struct line *line, const char *word)
{
	bool found = line->next < line->end && !strcmp(*line->next, word);

	line->next += found;
	return found;
}

static void set(struct values *values, int attr, __u64 value)
{
	values->named |= 1U << attr;
	values->value[attr] = value;
}

static int set_once(struct values *values, int attr, __u64 value, const char *word)
{
	if (values->named & 1U << attr)
		return fail("\"%s\" sets what has been set already", word);
	set(values, attr, value);
	return 0;
}

/* Parse as many of @words as come next. Returns how many, or -1. */
static int parse_words(struct line *line, const struct lossless_word *words, struct values *values)
{
	const struct lossless_word *word = words;
	int count = 0;
	__u64 value;

	while (word->name) {
		if (!take(line, word->name)) {
			word++;
			continue;
		}
		if (line->next == line->end)
			return fail("\"%s\" needs a value", word->name);
		if (lossless_parse_value(word, *line->next++, &value) ||
		    set_once(values, word->attr, value, word->name))
			return -1;
		count++;
		word = words;
	}
	return count;
}

static int map_dscp(struct request *request, const char *key, const char *value)
{
	int prio = lossless_read_index(value, TC_LOSSLESS_PRIOS);
	bool all = !strcmp(key, "all");
	int dscp = all ? 0 : lossless_read_dscp(key);

	if (dscp < 0 || prio < 0)
		return fail("dscp-prio \"%s:%s\" is invalid: DSCP is 0 to 63 and priority 0 to 7",
			    key, value);
	memset(request->dscp_prio + dscp, prio, all ? TC_LOSSLESS_DSCPS : 1);
	return 0;
}

static int map_pfc(struct request *request, const char *key, const char *value)
{
	bool all = !strcmp(key, "all"), on = !strcmp(value, "on");
	int prio = all ? 0 : lossless_read_index(key, TC_LOSSLESS_PRIOS);

	if (prio < 0 || (!on && strcmp(value, "off") != 0))
		return fail("prio-pfc \"%s:%s\" is invalid: priority is 0 to 7, then on or off",
			    key, value);
	do
		set(&request->prio[prio], TCA_LOSSLESS_PRIO_PFC, on);
	while (all && ++prio < TC_LOSSLESS_PRIOS);
	return 0;
}

/* KEY:VALUE pairs as in dcb(8): later ones override earlier ones. */
static int parse_map(struct line *line, struct request *request, const char *name,
		     int (*map)(struct request *, const char *, const char *))
{
	char *colon = strchr(peek(line), ':');

	if (!colon)
		return fail("%s needs KEY:VALUE pairs, not \"%s\"", name, peek(line));
	for (; colon; colon = strchr(peek(line), ':')) {
		*colon = '\0';
		if (map(request, *line->next++, colon + 1))
			return -1;
	}
	return 0;
}

static int parse_ecn(struct line *line, struct values *prio)
{
	int count;

	if (take(line, "off"))
		return set_once(prio, TCA_LOSSLESS_PRIO_ECN, 0, "ecn");
	count = take(line, "on") ? 1 : parse_words(line, lossless_ecn_words, prio);
	if (!count)
		return fail("ecn needs min, max, probability, on or off, not \"%s\"", peek(line));
	return count < 0 ? -1 : set_once(prio, TCA_LOSSLESS_PRIO_ECN, 1, "ecn");
}

static int parse_prio(struct line *line, struct request *request)
{
	int index = lossless_read_index(peek(line), TC_LOSSLESS_PRIOS);
	struct values *prio;
	char **first;
	int err;

	if (index < 0)
		return fail("prio \"%s\" is invalid: expected 0 to 7", peek(line));
	prio = &request->prio[index];
	first = ++line->next;

	do {
		if (parse_words(line, lossless_prio_words, prio) < 0)
			return -1;
		if (take(line, "ecn"))
			err = parse_ecn(line, prio);
		else if (take(line, "strict"))
			err = set_once(prio, TCA_LOSSLESS_PRIO_WEIGHT, 0, "strict");
		else if (line->next == first)
			return fail("prio %d needs a setting, not \"%s\"", index, peek(line));
		else
			return 0;
	} while (!err);
	return err;
}

static int parse_watchdog(struct line *line, struct values *port)
{
	int count;

	if (take(line, "off")) {
		set(port, TCA_LOSSLESS_PORT_WD_DETECT, TC_LOSSLESS_AUTO);
		set(port, TCA_LOSSLESS_PORT_WD_RESTORE, TC_LOSSLESS_AUTO);
		return set_once(port, TCA_LOSSLESS_PORT_WD_ACTION, TC_LOSSLESS_WD_OFF, "watchdog");
	}
	if (take(line, "on"))
		return set_once(port, TCA_LOSSLESS_PORT_WD_ACTION, TC_LOSSLESS_AUTO, "watchdog");

	count = parse_words(line, lossless_watchdog_words, port);
	if (!count)
		return fail("watchdog needs detect, restore, action, on or off, not \"%s\"",
			    peek(line));
	return count < 0 ? -1 : 0;
}

static int parse_clear(struct line *line, struct request *request)
{
	if (take(line, "peaks"))
		request->clear_peaks = true;
	else if (take(line, "watchdog"))
		request->clear_watchdog = true;
	else
		return fail("clear needs peaks or watchdog, not \"%s\"", peek(line));
	return 0;
}

/* Parse at least one word. */
static int parse_next(struct line *line, struct request *request)
{
	int count;

	if (take(line, "dscp-prio"))
		return parse_map(line, request, "dscp-prio", map_dscp);
	if (take(line, "prio-pfc"))
		return parse_map(line, request, "prio-pfc", map_pfc);
	if (take(line, "prio"))
		return parse_prio(line, request);
	if (take(line, "watchdog"))
		return parse_watchdog(line, &request->port);
	if (take(line, "clear"))
		return parse_clear(line, request);

	count = parse_words(line, lossless_port_words, &request->port) ?:
		parse_words(line, lossless_pool_words, &request->top);
	if (count)
		return count < 0 ? -1 : 0;

	if (!take(line, "help"))
		fail("\"%s\" is not a word that lossless takes here", peek(line));
	explain();
	return -1;
}

static int add_values(struct nlmsghdr *n, const struct values *values)
{
	size_t attr;

	for (attr = 0; attr < ARRAY_SIZE(values->value); attr++)
		if (values->named & 1U << attr &&
		    addattr_l(n, TCA_BUF_MAX, (int)attr, &values->value[attr], sizeof(__u64)))
			return -1;
	return 0;
}

static int add_nest(struct nlmsghdr *n, int type, const struct values *values)
{
	struct rtattr *nest = addattr_nest(n, TCA_BUF_MAX, type | NLA_F_NESTED);

	if (add_values(n, values))
		return -1;
	addattr_nest_end(n, nest);
	return 0;
}

static int add_flag(struct nlmsghdr *n, int type, bool on)
{
	return on ? addattr_l(n, TCA_BUF_MAX, type, NULL, 0) : 0;
}

static int add_request(struct nlmsghdr *n, struct request *request)
{
	struct rtattr *options = addattr_nest(n, TCA_BUF_MAX, TCA_OPTIONS | NLA_F_NESTED);
	int prio;

	/* The kernel treats "replace" as "change" when the qdisc is of the same kind. */
	if (add_flag(n, TCA_LOSSLESS_DEFAULTS, n->nlmsg_flags & NLM_F_CREATE) ||
	    add_flag(n, TCA_LOSSLESS_CLEAR_PEAKS, request->clear_peaks) ||
	    add_flag(n, TCA_LOSSLESS_CLEAR_WATCHDOG, request->clear_watchdog) ||
	    add_values(n, &request->top) || add_nest(n, TCA_LOSSLESS_PORT, &request->port) ||
	    addattr_l(n, TCA_BUF_MAX, TCA_LOSSLESS_DSCP_MAP, request->dscp_prio, TC_LOSSLESS_DSCPS))
		return -1;

	for (prio = 0; prio < TC_LOSSLESS_PRIOS; prio++) {
		set(&request->prio[prio], TCA_LOSSLESS_PRIO_INDEX, prio);
		if (add_nest(n, TCA_LOSSLESS_PRIO, &request->prio[prio]))
			return -1;
	}
	addattr_nest_end(n, options);
	return 0;
}

static int lossless_parse_qopt(const struct qdisc_util *qu, int argc, char **argv,
			       struct nlmsghdr *n, const char *dev)
{
	struct line line = { argv, argv + argc };
	struct request request = {};

	memset(request.dscp_prio, TC_LOSSLESS_DSCP_KEEP, sizeof(request.dscp_prio));
	while (line.next < line.end)
		if (parse_next(&line, &request))
			return -1;
	return add_request(n, &request);
}

/* Not const: tc links it into a list. */
struct qdisc_util lossless_qdisc_util = {
	.id		= "lossless",
	.parse_qopt	= lossless_parse_qopt,
	.print_qopt	= lossless_print_qopt,
	.print_xstats	= lossless_print_xstats,
	.print_copt	= lossless_print_copt,
};
