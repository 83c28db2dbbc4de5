/* SPDX-License-Identifier: GPL-2.0 */
/* Each host's rxe device. */
#ifndef ROCELAB_NIC_H
#define ROCELAB_NIC_H

#include <infiniband/verbs.h>

#include "fabric.h"

#define NIC_PORT	1
#define RDMA_DEVICES	"/dev/infiniband"

/* rxeN on host number N: the kernel allows a name only once, whatever the namespace. */
char *nic_name(const struct scenario *scenario, u32 node);

/* In dotted decimal. */
char *host_address(const struct scenario *scenario, u32 node);

bool nic_create(struct fabric *fabric, u32 node, GError **error);

/* Looks up the index of a device that exists. It stays NO_INDEX if there is none. */
bool nic_find(struct fabric *fabric, u32 node, GError **error);

/*
 * Adds to @pids the pid_t that opened each of the device's contexts: 0 if it has
 * ended since, or is in another PID namespace.
 */
bool nic_read_openers(const struct fabric *fabric, u32 node, GArray *pids, GError **error);

/* Programs that have the device open lose it. */
bool nic_remove(struct fabric *fabric, u32 node, GError **error);

/* Writes files in the device's cc/ directory. */
bool nic_write(struct fabric *fabric, u32 node, const struct nic_setting *settings, u32 n,
	       GError **error);

/* Adds each file in cc/ to @settings, as a struct nic_setting of interned strings, by name. */
bool nic_read_settings(const struct fabric *fabric, u32 node, GArray *settings, GError **error);

struct nic_counter {
	const char *name;	/* interned */
	u64 value;
};

/* Adds the counters of "rdma statistic" to @counters. */
bool nic_read_counters(const struct fabric *fabric, u32 node, GArray *counters, GError **error);

/* The path of the device's file in RDMA_DEVICES, or NULL. */
char *nic_verbs_file(const struct fabric *fabric, u32 node);

/* Opens the device for verbs, and finds the GID of the host's IPv4 address. */
struct ibv_context *nic_open(const struct fabric *fabric, u32 node, struct ibv_gid_entry *gid,
			     GError **error);

/* @index gets NO_INDEX if someone has removed the address or the device. */
bool nic_gid_index(const struct fabric *fabric, u32 node, u32 *index, GError **error);
char *gid_index_text(u32 index);

#endif
