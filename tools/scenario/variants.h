/* SPDX-License-Identifier: GPL-2.0 */
/* The key "variants": names for lists of settings, each of which "run" tries beside the rest. */
#ifndef ROCELAB_VARIANTS_H
#define ROCELAB_VARIANTS_H

#include "scenario.h"

/* Each is a scenario that bears its variant's name. */
GPtrArray *variants_build(const struct scenario *base, GError **error);

#endif
