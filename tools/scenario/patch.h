/* SPDX-License-Identifier: GPL-2.0 */
/* Some settings, read from a profile, an override or a change, to lay over those in place. */
#ifndef ROCELAB_PATCH_H
#define ROCELAB_PATCH_H

#include "keys.h"

enum link_change {
	LINK_KEEP,
	LINK_UP,
	LINK_DOWN,
};

/* All zeros changes nothing. */
struct patch {
	struct lossless_settings value;
	struct lossless_settings mask;	/* all ones where the value counts */
	u32 mtu;			/* 0: keep */
	enum link_change link;
	bool wakes_watchdog;		/* on, with whatever action it has */

	bool sets_pool, sets_shared_headroom, sets_nic;
	u64 pool, shared_headroom;
	const char *nic[MAX_NIC_KEYS];	/* by position in nic_keys[] */

	/* Neighbouring ports mostly start alike, so the last result is kept. */
	const struct lossless_settings *last_before, *last_after;
};

/*
 * Add the settings in @map to @patch. Keys in @others, which may be NULL, are
 * left to the caller. With @profiles, the key "profile" names one to add first.
 */
bool patch_read(struct patch *patch, const struct doc *map, const char *const *others,
		const struct doc *profiles, GError **error);

/* A copy of a map, or the map that dcb's "26:3 48:6" stands for. */
struct doc *patch_pairs(const struct doc *doc, GError **error);

/* Keep only what belongs to a link as a whole, and so applies to the other end too. */
void patch_for_peer(struct patch *peer, const struct patch *patch);

bool patch_sets_ports(const struct patch *patch);
bool patch_sets_nodes(const struct patch *patch);
void patch_apply_port(struct scenario *scenario, struct patch *patch,
		      struct port_settings *settings);
void patch_apply_node(struct scenario *scenario, const struct patch *patch, struct node *node);

#endif
