// SPDX-License-Identifier: GPL-2.0
/*
 * libFuzzer's target for the tc plugin. The plugin calls tc's own parsers, so this is a plugin
 * too: "tc qdisc add fuzz ARGS" runs libFuzzer inside the stock tc, and sends no request.
 *
 * An input is a command line. Its last words are also tried as the value of every setting, and
 * one that is taken must be in range and must print as text that reads back the same.
 */

#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "q_lossless.h"
#include "tc_common.h"

#define MAX_WORDS	256
/* Each refusal prints a message, which is slow. */
#define TRIED_AS_VALUES	2

extern struct qdisc_util lossless_qdisc_util;
int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*target)(const uint8_t *, size_t));

static void try_value(const struct lossless_word *word, const char *text)
{
	char printed[LOSSLESS_TEXT_LEN];
	__u64 value, again;

	if (lossless_parse_value(word, text, &value) || value == TC_LOSSLESS_AUTO)
		return;
	assert(value <= word->max && (value >= word->min || (!value && word->zero)));
	if (!word->json || !value)
		return;
	if (lossless_parse_value(word, lossless_format_value(word, value, printed), &again) ||
	    again != value)
		abort();
}

static void try_everywhere(const char *text)
{
	static const struct lossless_word *const lists[] = {
		lossless_port_words, lossless_pool_words, lossless_watchdog_words,
		lossless_prio_words, lossless_ecn_words, NULL
	};

	for (size_t i = 0; lists[i]; i++)
		for (const struct lossless_word *word = lists[i]; word->name; word++)
			try_value(word, text);
}

static int try_line(const uint8_t *data, size_t size)
{
	static struct {
		struct nlmsghdr header;
		char rest[TCA_BUF_MAX];
	} request;
	char *line = strndup((const char *)data, size), *rest = line, *words[MAX_WORDS];
	int n = 0;

	while (rest && n < MAX_WORDS)
		words[n++] = strsep(&rest, " ");
	for (int i = n - 1; i >= 0 && i >= n - TRIED_AS_VALUES; i--)
		try_everywhere(words[i]);

	request.header.nlmsg_len = NLMSG_LENGTH(sizeof(struct tcmsg));
	lossless_qdisc_util.parse_qopt(&lossless_qdisc_util, n, words, &request.header, "eth0");
	free(line);
	return 0;
}

static int fuzz(const struct qdisc_util *qu, int argc, char **argv, struct nlmsghdr *n,
		const char *dev)
{
	/* The word "fuzz" stands for the program's name. */
	argc++;
	argv--;
	exit(LLVMFuzzerRunDriver(&argc, &argv, try_line));
}

struct qdisc_util fuzz_qdisc_util = { .id = "fuzz", .parse_qopt = fuzz };
