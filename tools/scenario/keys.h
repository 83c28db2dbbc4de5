/* SPDX-License-Identifier: GPL-2.0 */
/* The names, units and ranges of settings, the same in files, in messages and for tc. */
#ifndef ROCELAB_KEYS_H
#define ROCELAB_KEYS_H

#include "doc.h"
#include "scenario.h"

/* A setting of a port, or of one of its priorities. */
struct key {
	const char *group;		/* the word before it, as in "ecn min", or NULL */
	const char *name;
	u32 attr;			/* in attr[] of its structure */
	struct range range;
	const char *const *words;	/* in place of a number */
};

/* A file in the RDMA device's cc/ directory: a decimal number, or one of some words. */
struct nic_key {
	const char *name;
	const char *const *words;
	double min, max;
	bool is_whole;
	const char *spelling;	/* in a scenario, where the file's name will not do */
};

/* Each ends with a NULL name. */
extern const struct key port_keys[], prio_keys[];
extern const struct nic_key nic_keys[];

#define MAX_NIC_KEYS 48

extern const struct range pool_range, link_mtu_range;

/* Append the tc words, each after a space, that turn the settings @from into @to. */
void append_tc_words(GString *out, const struct lossless_settings *from,
		     const struct lossless_settings *to);

#endif
