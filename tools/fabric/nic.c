// SPDX-License-Identifier: GPL-2.0

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <rdma/rdma_netlink.h>
#include <unistd.h>

#include "cli/cli.h"
#include "netns.h"
#include "nic.h"

#define NLDEV_MAX (RDMA_NLDEV_ATTR_MAX - 1)

char *nic_name(const struct scenario *scenario, u32 node)
{
	return g_strdup_printf("rxe%u", scenario->nodes[node].number);
}

char *host_address(const struct scenario *scenario, u32 node)
{
	return g_strdup(inet_ntoa((struct in_addr){ htonl(host_port(scenario, node)->address) }));
}

static struct nlmsghdr *nldev_request(u16 command, u16 flags)
{
	return netlink_request(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command), flags);
}

static struct nlmsghdr *device_request(const struct fabric *fabric, u32 node, u16 command,
				       u16 flags)
{
	struct nlmsghdr *request = nldev_request(command, flags);

	mnl_attr_put_u32(request, RDMA_NLDEV_ATTR_DEV_INDEX, fabric->nodes[node].nic);
	return request;
}

struct search {
	const char *name;
	u32 *index;
};

static int on_device(const struct nlmsghdr *message, void *data)
{
	const struct nlattr *attrs[NLDEV_MAX + 1];
	struct search *search = data;

	netlink_parse(message, 0, attrs, NLDEV_MAX);
	if (!strcmp(mnl_attr_get_str(attrs[RDMA_NLDEV_ATTR_DEV_NAME]), search->name))
		*search->index = mnl_attr_get_u32(attrs[RDMA_NLDEV_ATTR_DEV_INDEX]);
	return MNL_CB_OK;
}

bool nic_find(struct fabric *fabric, u32 node, GError **error)
{
	g_autofree char *name = nic_name(fabric->scenario, node);
	struct search search = { name, &fabric->nodes[node].nic };

	return netlink_talk(fabric->nodes[node].rdma,
			    nldev_request(RDMA_NLDEV_CMD_GET, NLM_F_DUMP), on_device, &search,
			    error);
}

bool nic_create(struct fabric *fabric, u32 node, GError **error)
{
	struct nlmsghdr *request = nldev_request(RDMA_NLDEV_CMD_NEWLINK, 0);
	g_autofree char *name = nic_name(fabric->scenario, node);

	mnl_attr_put_strz(request, RDMA_NLDEV_ATTR_DEV_NAME, name);
	mnl_attr_put_strz(request, RDMA_NLDEV_ATTR_LINK_TYPE, "rxe");
	mnl_attr_put_strz(request, RDMA_NLDEV_ATTR_NDEV_NAME,
			  host_port(fabric->scenario, node)->ifname);
	if (!netlink_talk(fabric->nodes[node].rdma, request, NULL, NULL, error)) {
		g_prefix_error(error, "cannot add the RDMA device %s: ", name);
		return false;
	}
	if (!nic_find(fabric, node, error))
		return false;
	if (fabric->nodes[node].nic == NO_INDEX)
		g_set_error(error, ROCELAB_ERROR, EXIT_CANNOT_RUN,
			    "%s is not in its namespace: install rocelab's rdma_rxe module", name);
	return fabric->nodes[node].nic != NO_INDEX;
}

static int on_context(const struct nlmsghdr *message, void *pids)
{
	const struct nlattr *attrs[NLDEV_MAX + 1], *entry;

	netlink_parse(message, 0, attrs, NLDEV_MAX);
	if (!attrs[RDMA_NLDEV_ATTR_RES_CTX])
		return MNL_CB_OK;
	mnl_attr_for_each_nested(entry, attrs[RDMA_NLDEV_ATTR_RES_CTX]) {
		const struct nlattr *fields[NLDEV_MAX + 1];
		pid_t pid = 0;

		netlink_parse_nest(entry, fields, NLDEV_MAX);
		if (fields[RDMA_NLDEV_ATTR_RES_PID])
			pid = (pid_t)mnl_attr_get_u32(fields[RDMA_NLDEV_ATTR_RES_PID]);
		g_array_append_val(pids, pid);
	}
	return MNL_CB_OK;
}

bool nic_read_openers(const struct fabric *fabric, u32 node, GArray *pids, GError **error)
{
	return netlink_talk(fabric->nodes[node].rdma,
			    device_request(fabric, node, RDMA_NLDEV_CMD_RES_CTX_GET, NLM_F_DUMP),
			    on_context, pids, error);
}

bool nic_remove(struct fabric *fabric, u32 node, GError **error)
{
	if (!netlink_talk(fabric->nodes[node].rdma,
			  device_request(fabric, node, RDMA_NLDEV_CMD_DELLINK, 0), NULL, NULL, error))
		return false;
	fabric->nodes[node].nic = NO_INDEX;
	return true;
}

static int open_settings(const struct fabric *fabric, u32 node, GError **error)
{
	g_autofree char *name = nic_name(fabric->scenario, node);
	g_autofree char *path = g_strconcat("class/infiniband/", name, "/cc", NULL);
	int sysfs = netns_sysfs(fabric, node, error);
	int directory;

	if (sysfs < 0)
		return -1;
	directory = openat(sysfs, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (directory < 0)
		system_fail(error, "cannot open /sys/%s, which rocelab's rdma_rxe module has", path);
	close(sysfs);
	return directory;
}

bool nic_write(struct fabric *fabric, u32 node, const struct nic_setting *settings, u32 n,
	       GError **error)
{
	g_autoptr(GError) refusal = NULL;
	int directory;

	if (!n)
		return true;
	directory = open_settings(fabric, node, error);
	if (directory < 0)
		return false;
	for (u32 i = 0; i < n && !refusal; i++)
		write_setting(directory, settings[i].name, settings[i].value, &refusal);
	close(directory);

	if (refusal)
		g_set_error(error, ROCELAB_ERROR, EXIT_BAD_INPUT, "NIC: %s", refusal->message);
	return !refusal;
}

static int by_name(const void *a, const void *b)
{
	const struct nic_setting *left = a, *right = b;

	return strcmp(left->name, right->name);
}

static bool read_files(const char *directory, GArray *settings, GError **error)
{
	g_autoptr(GDir) files = g_dir_open(directory, 0, error);
	const char *name;

	if (!files)
		return false;
	while ((name = g_dir_read_name(files))) {
		g_autofree char *path = g_build_filename(directory, name, NULL);
		g_autofree char *value = NULL;
		struct nic_setting setting;

		if (!g_file_get_contents(path, &value, NULL, error))
			return false;
		setting.name = g_intern_string(name);
		setting.value = g_intern_string(g_strchomp(value));
		g_array_append_val(settings, setting);
	}
	g_array_sort(settings, by_name);
	return true;
}

bool nic_read_settings(const struct fabric *fabric, u32 node, GArray *settings, GError **error)
{
	int directory = open_settings(fabric, node, error);
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", directory);
	bool done;

	if (directory < 0)
		return false;
	done = read_files(path, settings, error);
	close(directory);
	return done;
}

static int on_counters(const struct nlmsghdr *message, void *counters)
{
	const struct nlattr *attrs[NLDEV_MAX + 1], *entry;

	netlink_parse(message, 0, attrs, NLDEV_MAX);
	mnl_attr_for_each_nested(entry, attrs[RDMA_NLDEV_ATTR_STAT_HWCOUNTERS]) {
		const struct nlattr *fields[NLDEV_MAX + 1];
		struct nic_counter counter;

		netlink_parse_nest(entry, fields, NLDEV_MAX);
		counter.name = g_intern_string(mnl_attr_get_str
					       (fields[RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME]));
		counter.value = netlink_uint(fields[RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE]);
		g_array_append_val(counters, counter);
	}
	return MNL_CB_OK;
}

bool nic_read_counters(const struct fabric *fabric, u32 node, GArray *counters, GError **error)
{
	struct nlmsghdr *request = device_request(fabric, node, RDMA_NLDEV_CMD_STAT_GET, 0);

	mnl_attr_put_u32(request, RDMA_NLDEV_ATTR_PORT_INDEX, NIC_PORT);
	return netlink_talk(fabric->nodes[node].rdma, request, on_counters, counters, error);
}

static int on_verbs_file(const struct nlmsghdr *message, void *path)
{
	const struct nlattr *attrs[NLDEV_MAX + 1];

	netlink_parse(message, 0, attrs, NLDEV_MAX);
	*(char **)path = g_build_filename(RDMA_DEVICES,
					  mnl_attr_get_str(attrs[RDMA_NLDEV_ATTR_CHARDEV_NAME]), NULL);
	return MNL_CB_OK;
}

char *nic_verbs_file(const struct fabric *fabric, u32 node)
{
	struct nlmsghdr *request = device_request(fabric, node, RDMA_NLDEV_CMD_GET_CHARDEV, 0);
	struct mnl_socket *socket;
	char *path = NULL;

	/* On a socket of its own, since the caller may be a child that shares the node's. */
	if (!fabric_enter(fabric, node, NULL))
		return NULL;
	socket = netlink_open(NETLINK_RDMA, NULL);
	fabric_leave(fabric);
	if (!socket)
		return NULL;
	mnl_attr_put_strz(request, RDMA_NLDEV_ATTR_CHARDEV_TYPE, "uverbs");
	netlink_talk(socket, request, on_verbs_file, (void *)&path, NULL);
	mnl_socket_close(socket);
	return path;
}

static struct ibv_context *open_named(const char *name, GError **error)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);
	struct ibv_context *context = NULL;

	errno = ENODEV;
	for (struct ibv_device **device = devices; devices && *device; device++)
		if (!strcmp(ibv_get_device_name(*device), name))
			context = ibv_open_device(*device);
	if (!context)
		system_fail(error, "libibverbs cannot open %s (is ibverbs-providers installed?)",
			    name);
	if (devices)
		ibv_free_device_list(devices);
	return context;
}

static struct ibv_context *open_device(const struct fabric *fabric, u32 node, GError **error)
{
	g_autofree char *name = nic_name(fabric->scenario, node);
	struct ibv_context *context;

	if (!fabric_enter(fabric, node, error))
		return NULL;
	context = open_named(name, error);
	fabric_leave(fabric);
	return context;
}

static bool find_gid(struct ibv_context *context, u32 address, struct ibv_gid_entry *gid)
{
	const u32 mapped[] = { 0, 0, htonl(0xffff), htonl(address) };
	struct ibv_port_attr port;

	if (ibv_query_port(context, NIC_PORT, &port))
		return false;
	for (int i = 0; i < port.gid_tbl_len; i++)
		if (!ibv_query_gid_ex(context, NIC_PORT, i, gid, 0) &&
		    gid->gid_type == IBV_GID_TYPE_ROCE_V2 &&
		    !memcmp(&gid->gid, mapped, sizeof(mapped)))
			return true;
	return false;
}

struct ibv_context *nic_open(const struct fabric *fabric, u32 node, struct ibv_gid_entry *gid,
			     GError **error)
{
	struct ibv_context *context = open_device(fabric, node, error);

	if (!context || find_gid(context, host_port(fabric->scenario, node)->address, gid))
		return context;
	g_set_error(error, ROCELAB_ERROR, EXIT_CANNOT_RUN,
		    "the RDMA device has no GID for the host's IPv4 address");
	ibv_close_device(context);
	return NULL;
}

bool nic_gid_index(const struct fabric *fabric, u32 node, u32 *index, GError **error)
{
	struct ibv_context *context;
	struct ibv_gid_entry gid;

	*index = NO_INDEX;
	if (fabric->nodes[node].nic == NO_INDEX)
		return true;
	context = open_device(fabric, node, error);
	if (!context)
		return false;
	if (find_gid(context, host_port(fabric->scenario, node)->address, &gid))
		*index = gid.gid_index;
	ibv_close_device(context);
	return true;
}

char *gid_index_text(u32 index)
{
	return index == NO_INDEX ? g_strdup("-") : g_strdup_printf("%u", index);
}
