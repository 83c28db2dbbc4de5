/* SPDX-License-Identifier: GPL-2.0 */
/* WRITE, READ and SEND flows over reliable connections. */
#ifndef ROCELAB_VERBS_H
#define ROCELAB_VERBS_H

#include "traffic.h"

struct verbs *verbs_new(struct traffic *traffic);
void verbs_free(struct verbs *verbs);

/* Opens the hosts' devices and makes the first connections, before the clock starts. */
bool verbs_prepare(struct verbs *verbs, GError **error);

bool verbs_start(struct verbs *verbs, struct transfer *transfer, GError **error);

/* Bytes that are posted and have not completed. */
u64 verbs_posted(const struct verbs *verbs);

#endif
