// SPDX-License-Identifier: GPL-2.0
/* What a program on a node sees of the machine: its own /sys, its own NIC, and the hosts' names. */

#include <limits.h>
#include <sched.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "nic.h"

/* Tells our mount from one that the machine came with. */
#define COVER_MARK	RDMA_DEVICES "/.rocelab"

/*
 * Unless the kernel is told otherwise, every namespace sees every RDMA device.
 * Programs would then all pick the first, and talk past the fabric.
 */
static bool hide_other_nics(const char *own_file)
{
	const char *const kept[] = { RDMA_DEVICES "/rdma_cm", own_file };
	struct stat files[G_N_ELEMENTS(kept)] = {};

	for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
		if (kept[i])
			stat(kept[i], &files[i]);
	if (mount("tmpfs", RDMA_DEVICES, "tmpfs", 0, "mode=755") || mknod(COVER_MARK, S_IFREG, 0))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
		if (kept[i] && files[i].st_rdev &&
		    (mknod(kept[i], files[i].st_mode, files[i].st_rdev) ||
		     chmod(kept[i], files[i].st_mode)))
			return false;
	return true;
}

/* The file has to be on some mount, and /sys is about to be covered anyway. */
static bool name_hosts(const struct scenario *scenario)
{
	FILE *hosts;

	if (access("/etc/hosts", F_OK))
		return true;
	if (mount("tmpfs", "/sys", "tmpfs", 0, NULL))
		return false;
	hosts = fopen("/sys/hosts", "we");
	if (!hosts)
		return false;
	fputs("127.0.0.1 localhost\n", hosts);
	for (u32 i = 0; i < scenario->n_hosts; i++) {
		g_autofree char *address = host_address(scenario, scenario->hosts[i]);

		fprintf(hosts, "%s %s\n", address, scenario->nodes[scenario->hosts[i]].id);
	}
	return !fclose(hosts) && !mount("/sys/hosts", "/etc/hosts", NULL, MS_BIND, NULL);
}

/* MPI takes ranks with one host name for neighbours, and has them share memory. */
static bool take_name(const char *name)
{
	return !unshare(CLONE_NEWUTS) && !sethostname(name, strnlen(name, HOST_NAME_MAX));
}

bool fabric_move_in(const struct fabric *fabric, u32 node)
{
	g_autofree char *own_file = nic_verbs_file(fabric, node);

	return !setns(fabric->nodes[node].netns, CLONE_NEWNET) &&
	       take_name(fabric->scenario->nodes[node].id) && !unshare(CLONE_NEWNS) &&
	       !mount("none", "/", NULL, MS_SLAVE | MS_REC, NULL) && name_hosts(fabric->scenario) &&
	       hide_other_nics(own_file) && !mount("sysfs", "/sys", "sysfs", 0, NULL);
}

bool fabric_uncover_nics(void)
{
	return access(COVER_MARK, F_OK) || (!unshare(CLONE_NEWNS) && !umount2(RDMA_DEVICES, MNT_DETACH));
}
