// SPDX-License-Identifier: GPL-2.0
/* A fault's keys: what it is, where, and when. */

#include <linux/time64.h>

#include "fault.h"
#include "scenario/build.h"

#define MAX_FLAPS		1000
#define MAX_STEPS		65536
#define DEFAULT_FLAPS		3
#define DEFAULT_PERIOD		(10 * NSEC_PER_MSEC)
#define DEFAULT_LOSS		(TC_LOSSLESS_ONE / 10000)
#define DEFAULT_CORRECTED	(TC_LOSSLESS_ONE / 100)
#define DEFAULT_CABLE		(2000ULL * TC_LOSSLESS_NS_PER_METRE)

#define PROBABILITY		RANGE(UNIT_FRACTION, 0, TC_LOSSLESS_ONE)
#define COMMON_KEYS		"kind", "where", "at"

const char *const fault_names[] = {
	[FAULT_STUCK_NIC]	= "stuck-nic",
	[FAULT_SLOW_NIC]	= "slow-nic",
	[FAULT_LINK_DOWN]	= "link-down",
	[FAULT_LINK_FLAP]	= "link-flap",
	[FAULT_MARGINAL_LINK]	= "marginal-link",
	[FAULT_LONG_CABLE]	= "long-cable",
	[FAULT_SWITCH_RESET]	= "switch-reset",
};

static const char *const keys[FAULT_KINDS][8] = {
	[FAULT_STUCK_NIC]	= { COMMON_KEYS, "duration" },
	[FAULT_SLOW_NIC]	= { COMMON_KEYS, "duration", "rate" },
	[FAULT_LINK_DOWN]	= { COMMON_KEYS, "duration" },
	[FAULT_LINK_FLAP]	= { COMMON_KEYS, "period", "count" },
	[FAULT_MARGINAL_LINK]	= { COMMON_KEYS, "duration", "rate", "loss", "corrected" },
	[FAULT_LONG_CABLE]	= { COMMON_KEYS, "duration", "cable" },
	[FAULT_SWITCH_RESET]	= { COMMON_KEYS, "duration" },
};

static void add_port(GArray *ports, GHashTable *seen, u32 port)
{
	if (g_hash_table_add(seen, GUINT_TO_POINTER(port)))
		g_array_append_val(ports, port);
}

bool fault_locate(struct scenario *s, struct fault *fault, const struct doc *where, GError **error)
{
	bool of_nic = fault->kind == FAULT_STUCK_NIC || fault->kind == FAULT_SLOW_NIC;
	bool of_switch = fault->kind == FAULT_SWITCH_RESET;
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	AUTO_SELECTION selection = {};
	GArray *ports;

	if (!select_any(s, where, &selection, error))
		return false;
	ports = g_array_new(FALSE, FALSE, sizeof(u32));
	for (guint i = 0; i < selection.ports->len; i++) {
		u32 port = g_array_index(selection.ports, u32, i);
		const struct node *node = &s->nodes[s->ports[port].node];

		if (node->is_switch ? of_nic : of_switch)
			doc_fail(error, where, "%s needs a %s, and \"%s\" is not one",
				 fault_names[fault->kind], of_nic ? "host" : "switch", node->name);
		add_port(ports, seen, port);
		if (!of_nic && !of_switch)
			add_port(ports, seen, port_peer(port));
	}
	fault->ports = scenario_keep(s, ports, &fault->n_ports);
	return !*error;
}

static void read_harm(struct fault *fault, const struct doc *map, GError **error)
{
	fault->rate = doc_get_number(map, "rate",
				     RANGE(UNIT_RATE, TC_LOSSLESS_MIN_RATE, TC_LOSSLESS_MAX_RATE), 0,
				     error);
	fault->loss = doc_get_number(map, "loss", PROBABILITY, DEFAULT_LOSS, error);
	fault->corrected = doc_get_number(map, "corrected", PROBABILITY, DEFAULT_CORRECTED, error);
	fault->delay = doc_get_number(map, "cable", RANGE(UNIT_LENGTH, 1, TC_LOSSLESS_MAX_DELAY),
				      DEFAULT_CABLE, error);
}

static void read_times(const struct fault *fault, const struct doc *map, GArray *steps,
		       GError **error)
{
	const struct range *span = RANGE(UNIT_TIME, 2, MAX_TIME);
	u64 at = doc_get_number(map, "at", TIME_RANGE, 0, error);
	u64 duration = doc_get_number(map, "duration", span, 0, error), count = 1;

	if (fault->kind == FAULT_LINK_FLAP) {
		duration = doc_get_number(map, "period", span, DEFAULT_PERIOD, error) / 2;
		count = doc_get_number(map, "count", RANGE(UNIT_COUNT, 1, MAX_FLAPS), DEFAULT_FLAPS,
				       error);
	}
	for (u64 i = 0; i < (duration ? 2 * count : 1); i++) {
		const struct fault_step step = { at + i * duration, fault, i % 2 };

		g_array_append_val(steps, step);
	}
	if (steps->len > MAX_STEPS)
		doc_fail(error, map, "faults begin and end more than the limit of %d times", MAX_STEPS);
}

bool fault_read(struct scenario *s, const struct doc *map, GArray *steps, GError **error)
{
	struct fault *fault = scenario_alloc(s, 1, sizeof(*fault));

	if (!doc_expect(map, DOC_MAP, error))
		return false;
	fault->doc = map;
	fault->kind = doc_choice(doc_require(map, "kind", error), fault_names, error);
	if (*error || !doc_expect_keys(map, keys[fault->kind], error) ||
	    !fault_locate(s, fault, doc_require(map, "where", error), error))
		return false;
	read_harm(fault, map, error);
	read_times(fault, map, steps, error);
	return !*error;
}
