/* SPDX-License-Identifier: GPL-2.0 */
/* The routing rule: which links lead towards one switch. */
#ifndef ROCELAB_PATHS_H
#define ROCELAB_PATHS_H

#include "scenario.h"

#define UNREACHABLE U32_MAX

/* One direction of a link between two switches. */
struct arc {
	u32 port;
	u32 from, to;			/* switches, by number */
};

struct paths {
	const struct scenario *scenario;
	enum routing routing;
	bool *link_down;		/* the caller may change it between searches */

	u32 n_arcs;
	struct arc *arcs;
	u32 *first_arc;			/* of each switch, and one more for the end */
	u32 *tier;

	u32 *distance;			/* of each switch, from the last search */
	u32 *queue, *top_down;
};

/* With NULL for @link_down, the links are as the scenario starts. */
struct paths *paths_new(const struct scenario *scenario, const bool *link_down);
void paths_free(struct paths *paths);
DEFINE_AUTO_FREE(paths)

void paths_search(struct paths *paths, u32 target);

/* Whether @arc is a next hop towards the target of the last search. */
bool paths_uses(const struct paths *paths, const struct arc *arc);

#define for_each_arc(arc, paths, sw)							\
	for (const struct arc *(arc) = (paths)->arcs + (paths)->first_arc[sw];		\
	     (arc) != (paths)->arcs + (paths)->first_arc[(sw) + 1]; (arc)++)

/* Whether up-down routing joins every two switches with NICs, when no link is down. */
bool paths_have_tiers(const struct scenario *scenario);

/* The number of the switch that a host's NIC is on, or NO_INDEX if it is on another host. */
u32 host_switch(const struct scenario *scenario, u32 host);

#endif
