/* SPDX-License-Identifier: GPL-2.0 */
/* The nodes' network namespaces. */
#ifndef ROCELAB_NETNS_H
#define ROCELAB_NETNS_H

#include "fabric.h"

bool netns_create(struct fabric *fabric, u32 node, GError **error);

/* Names are those of "ip netns": rocelab-NODE. */
bool netns_publish(const struct fabric *fabric, u32 node, GError **error);
bool netns_open(struct fabric *fabric, u32 node, GError **error);
void netns_unpublish(const struct scenario *scenario, u32 node);

/* A descriptor for the node's view of /sys, or -1. */
int netns_sysfs(const struct fabric *fabric, u32 node, GError **error);

/* Writes to a file of /proc or /sys. */
bool write_setting(int directory, const char *path, const char *value, GError **error);

#endif
