// SPDX-License-Identifier: GPL-2.0

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "netns.h"

#define NETNS_DIRECTORY "/run/netns"

bool write_setting(int directory, const char *path, const char *value, GError **error)
{
	int file = openat(directory, path, O_WRONLY | O_CLOEXEC);
	bool written = file >= 0 && write(file, value, strlen(value)) >= 0;

	if (!written)
		system_fail(error, "cannot set %s to %s", path, value);
	if (file >= 0)
		close(file);
	return written;
}

static bool sysctl(const char *name, const char *value, GError **error)
{
	g_autofree char *path = g_strconcat("/proc/sys/net/ipv4/", name, NULL);

	return write_setting(AT_FDCWD, path, value, error);
}

static bool become_switch(const struct fabric *fabric, u32 node, GError **error)
{
	/* Any other hash policy, or one seed for all, makes every tier choose alike. */
	static const char *const settings[][2] = {
		{ "ip_forward", "1" },
		{ "fib_multipath_hash_policy", "3" },
		{ "fib_multipath_hash_fields", "0x37" },
		{ "conf/all/rp_filter", "0" },
		{ "conf/default/rp_filter", "0" },
		{ "conf/all/send_redirects", "0" },
		{ "conf/default/send_redirects", "0" },
	};
	g_autofree char *seed = g_strdup_printf("%u", fabric_seed(fabric, ~node));

	for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
		if (!sysctl(settings[i][0], settings[i][1], error))
			return false;
	return sysctl("fib_multipath_hash_seed", seed, error);
}

/*
 * A real NIC never hears of "fragmentation needed": it retries until it gives up.
 * rxe would fail its sends at once, and for ten minutes after the MTU was mended.
 */
static bool become_host(GError **error)
{
	return sysctl("ip_no_pmtu_disc", "3", error);
}

/*
 * Spares each packet two searches of tables that all namespaces share, and that so grow with the
 * fabric: for its source among the node's addresses, and for a connected socket.
 */
static bool skip_searches(GError **error)
{
	return sysctl("conf/all/accept_local", "1", error) && sysctl("ip_early_demux", "0", error);
}

/* Called from inside the namespace. */
static bool open_sockets(struct fabric *fabric, u32 node, GError **error)
{
	struct fabric_node *live = &fabric->nodes[node];

	live->rtnl = netlink_open(NETLINK_ROUTE, error);
	if (!live->rtnl || fabric->scenario->nodes[node].is_switch)
		return live->rtnl;
	live->rdma = netlink_open(NETLINK_RDMA, error);
	return live->rdma;
}

static bool settle(struct fabric *fabric, u32 node, GError **error)
{
	fabric->nodes[node].netns = open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC);
	if (fabric->nodes[node].netns < 0)
		return system_fail(error, "cannot open its network namespace");
	return open_sockets(fabric, node, error) && skip_searches(error) &&
	       (fabric->scenario->nodes[node].is_switch ? become_switch(fabric, node, error) :
							  become_host(error));
}

bool netns_create(struct fabric *fabric, u32 node, GError **error)
{
	bool settled;

	if (unshare(CLONE_NEWNET))
		return system_fail(error, "cannot create a network namespace");
	settled = settle(fabric, node, error);
	fabric_leave(fabric);
	return settled;
}

bool fabric_enter(const struct fabric *fabric, u32 node, GError **error)
{
	return !setns(fabric->nodes[node].netns, CLONE_NEWNET) ||
	       system_fail(error, "cannot enter its network namespace");
}

void fabric_leave(const struct fabric *fabric)
{
	if (setns(fabric->home, CLONE_NEWNET))
		g_error("cannot return to the first network namespace: %s", g_strerror(errno));
}

int netns_sysfs(const struct fabric *fabric, u32 node, GError **error)
{
	int context, root = -1;

	if (!fabric_enter(fabric, node, error))
		return -1;
	context = fsopen("sysfs", FSOPEN_CLOEXEC);
	if (context >= 0 && !fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		root = fsmount(context, FSMOUNT_CLOEXEC, 0);
	if (root < 0)
		system_fail(error, "cannot mount its sysfs");
	if (context >= 0)
		close(context);
	fabric_leave(fabric);
	return root;
}

static char *netns_path(const struct scenario *scenario, u32 node)
{
	return g_strconcat(NETNS_DIRECTORY "/rocelab-", scenario->nodes[node].id, NULL);
}

bool netns_publish(const struct fabric *fabric, u32 node, GError **error)
{
	g_autofree char *source = g_strdup_printf("/proc/self/fd/%d", fabric->nodes[node].netns);
	g_autofree char *path = netns_path(fabric->scenario, node);

	if (g_mkdir_with_parents(NETNS_DIRECTORY, 0755) ||
	    (mknod(path, S_IFREG, 0) && errno != EEXIST) ||
	    mount(source, path, NULL, MS_BIND, NULL))
		return system_fail(error, "cannot create %s", path);
	return true;
}

bool netns_open(struct fabric *fabric, u32 node, GError **error)
{
	g_autofree char *path = netns_path(fabric->scenario, node);
	bool opened;

	fabric->nodes[node].netns = open(path, O_RDONLY | O_CLOEXEC);
	if (fabric->nodes[node].netns < 0)
		return system_fail(error, "cannot open %s", path);
	if (!fabric_enter(fabric, node, error))
		return false;
	opened = open_sockets(fabric, node, error);
	fabric_leave(fabric);
	return opened;
}

void netns_unpublish(const struct scenario *scenario, u32 node)
{
	g_autofree char *path = netns_path(scenario, node);

	umount2(path, MNT_DETACH);
	unlink(path);
}
