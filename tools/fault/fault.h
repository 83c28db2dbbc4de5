/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Faults, as changes to the settings of ports. A scenario plays them while it is
 * loaded, to learn its changes. "rocelab fault" plays them on the live fabric.
 */
#ifndef ROCELAB_FAULT_H
#define ROCELAB_FAULT_H

#include "scenario/doc.h"
#include "scenario/scenario.h"

enum fault_kind {
	FAULT_STUCK_NIC,
	FAULT_SLOW_NIC,
	FAULT_LINK_DOWN,
	FAULT_LINK_FLAP,
	FAULT_MARGINAL_LINK,
	FAULT_LONG_CABLE,
	FAULT_SWITCH_RESET,
	FAULT_KINDS,
};

extern const char *const fault_names[FAULT_KINDS + 1];

struct fault {
	enum fault_kind kind;
	const struct doc *doc;
	u32 n_ports;
	const u32 *ports;	/* for a link, both ends */
	u64 rate;		/* 0: a part of the link's */
	u64 loss, corrected, delay;
};

/* A fault's beginning or end. */
struct fault_step {
	u64 at;
	const struct fault *fault;
	bool ends;
};

/* What a fault in force has done to one port. Plain data, so that it can be stored. */
struct injury {
	u32 kind, port;
	bool was_down, is_down;
	struct lossless_settings before, after;
};

/* Adds the steps of the fault in @map to @steps, in order. They last as long as the scenario. */
bool fault_read(struct scenario *scenario, const struct doc *map, GArray *steps, GError **error);

/* Only which ports a fault of @kind at @where would touch. */
bool fault_locate(struct scenario *scenario, struct fault *fault, const struct doc *where,
		  GError **error);

/* Changes the scenario's ports and @injuries, and says how in @change. */
bool fault_play(struct scenario *scenario, const struct fault_step *step, GHashTable *injuries,
		struct change *change, GError **error);

/* A set of struct injury, which it owns. A port can have one of each family. */
GHashTable *injuries_new(void);

#endif
