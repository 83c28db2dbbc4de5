// SPDX-License-Identifier: GPL-2.0

#include "given.h"
#include "scenario/build.h"

/* @field is in *settings->given. */
static void adopt(const struct port_settings *settings, u64 *field,
		  const struct lossless_settings *force)
{
	ptrdiff_t at = field - (const u64 *)settings->given;
	struct lossless_settings resolved;

	port_settings_resolve(&resolved, settings);
	if (((const u64 *)&resolved)[at] != ((const u64 *)force)[at])
		*field = ((const u64 *)force)[at];
}

void port_adopt(struct scenario *scenario, u32 port, const struct lossless_settings *force)
{
	/* Each comes after those that its default follows. */
	static const int order[] = {
		TCA_LOSSLESS_PRIO_PFC, TCA_LOSSLESS_PRIO_ALPHA, TCA_LOSSLESS_PRIO_WEIGHT,
		TCA_LOSSLESS_PRIO_LIMIT, TCA_LOSSLESS_PRIO_HEADROOM, TCA_LOSSLESS_PRIO_XOFF,
		TCA_LOSSLESS_PRIO_XON_OFFSET, TCA_LOSSLESS_PRIO_XON, TCA_LOSSLESS_PRIO_RESERVED,
		TCA_LOSSLESS_PRIO_ECN, TCA_LOSSLESS_PRIO_ECN_MAX, TCA_LOSSLESS_PRIO_ECN_MIN,
		TCA_LOSSLESS_PRIO_ECN_PROB,
	};
	struct port_settings *settings = &scenario->ports[port].settings;
	struct lossless_settings given = *settings->given;

	G_STATIC_ASSERT(G_N_ELEMENTS(order) == TCA_LOSSLESS_PRIO_MAX - TCA_LOSSLESS_PRIO_INDEX);
	settings->given = &given;
	memcpy(given.dscp_prio, force->dscp_prio, sizeof(given.dscp_prio));
	for (int attr = TCA_LOSSLESS_PORT_RATE; attr <= TCA_LOSSLESS_PORT_MAX; attr++)
		adopt(settings, &given.attr[attr], force);
	for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++)
		for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
			adopt(settings, &given.prio[prio].attr[order[i]], force);
	settings->given = scenario_share(scenario, &given, sizeof(given));
}
