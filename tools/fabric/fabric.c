// SPDX-License-Identifier: GPL-2.0
/* Builds a fabric, and takes it down. */

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cli/cli.h"
#include "link.h"
#include "netns.h"
#include "nic.h"
#include "programs.h"
#include "progress.h"
#include "qdisc.h"

/* The kernel's default ceiling, fs.nr_open. Each node takes a few, and so does each UDP flow. */
#define MAX_FILES (1024 * 1024)

static bool failed_at(const char *node, const char *port, GError **error)
{
	if (port)
		g_prefix_error(error, "%s %s: ", node, port);
	else
		g_prefix_error(error, "%s: ", node);
	if (error && (*error)->domain != ROCELAB_ERROR) {
		(*error)->domain = ROCELAB_ERROR;
		(*error)->code = EXIT_CANNOT_RUN;
	}
	return false;
}

bool fabric_node_failed(const struct fabric *fabric, u32 node, GError **error)
{
	return failed_at(fabric->scenario->nodes[node].name, NULL, error);
}

bool fabric_port_failed(const struct fabric *fabric, u32 index, GError **error)
{
	const struct port *port = &fabric->scenario->ports[index];

	return failed_at(fabric->scenario->nodes[port->node].name, port->name, error);
}

/* SplitMix64's finaliser. */
u32 fabric_seed(const struct fabric *fabric, u32 index)
{
	u64 x = ((u64)fabric->scenario->seed << 32 | index) + 0x9e3779b97f4a7c15;

	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
	x = (x ^ x >> 27) * 0x94d049bb133111eb;
	return (u32)(x >> 33) | 1;
}

u32 fabric_cut_end(const struct fabric *fabric, u32 link)
{
	const struct scenario *scenario = fabric->scenario;
	u32 first = 2 * link;

	return scenario->nodes[scenario->ports[first].node].is_switch ? first : port_peer(first);
}

static struct rlimit given_file_limit;

static void allow_many_files(void)
{
	struct rlimit limit = { MAX_FILES, MAX_FILES };

	if (!given_file_limit.rlim_max)
		getrlimit(RLIMIT_NOFILE, &given_file_limit);
	if (setrlimit(RLIMIT_NOFILE, &limit) && !getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

bool fabric_restore_file_limit(void)
{
	return !setrlimit(RLIMIT_NOFILE, &given_file_limit);
}

struct fabric *fabric_new(const struct scenario *scenario, GError **error)
{
	int home = geteuid() ? -1 : open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC);
	struct fabric *fabric;

	if (home < 0) {
		g_set_error(error, ROCELAB_ERROR, EXIT_CANNOT_RUN,
			    "the host engine needs root and network namespaces");
		return NULL;
	}
	allow_many_files();

	fabric = g_new0(struct fabric, 1);
	fabric->scenario = scenario;
	fabric->home = home;
	fabric->nodes = g_new(struct fabric_node, scenario->n_nodes);
	for (u32 node = 0; node < scenario->n_nodes; node++)
		fabric->nodes[node] = (struct fabric_node){ .netns = -1, .nic = NO_INDEX };
	fabric->link_shut = g_new0(bool, scenario->n_links);
	fabric->link_down = g_new(bool, scenario->n_links);
	for (u32 port = 0; port < scenario->n_ports; port++)
		fabric->link_down[port_link(port)] = scenario->ports[port].settings.down;
	fabric->warnings = g_ptr_array_new_with_free_func(g_free);
	fabric->warned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return fabric;
}

void fabric_free(struct fabric *fabric)
{
	for (u32 i = 0; i < fabric->scenario->n_nodes; i++) {
		struct fabric_node *node = &fabric->nodes[i];

		g_clear_pointer(&node->rtnl, mnl_socket_close);
		g_clear_pointer(&node->rdma, mnl_socket_close);
		if (node->netns >= 0)
			close(node->netns);
	}
	close(fabric->home);
	g_clear_pointer(&fabric->routes, routes_free);
	g_ptr_array_unref(fabric->warnings);
	g_hash_table_unref(fabric->warned);
	g_free(fabric->link_shut);
	g_free(fabric->link_down);
	g_free(fabric->nodes);
	g_free(fabric);
}

static bool add_node(struct fabric *fabric, u32 node, GError **error)
{
	return netns_create(fabric, node, error) && link_start_loopback(fabric, node, error);
}

static bool add_port(struct fabric *fabric, u32 port, GError **error)
{
	return (port > port_peer(port) || link_create(fabric, port, error)) &&
	       qdisc_set(fabric, port, fabric->scenario->ports[port].settings.given, error) &&
	       link_add_address(fabric, port, error);
}

static bool start_port(struct fabric *fabric, u32 port, GError **error)
{
	if (fabric->link_down[port_link(port)] && port == fabric_cut_end(fabric, port_link(port)))
		return true;
	return link_start(fabric, port, error);
}

static bool configure_node(struct fabric *fabric, u32 index, GError **error)
{
	const struct node *node = &fabric->scenario->nodes[index];
	const struct node_settings *settings = &node->settings;

	if (!link_set_routes(fabric, index, &fabric->routes->tables[index], NULL, error))
		return false;
	if (node->is_switch)
		return qdisc_set_pool(fabric, index, settings->pool, settings->shared_headroom,
				      error);
	return nic_create(fabric, index, error) &&
	       nic_write(fabric, index, settings->nic->setting, settings->nic->n, error);
}

/*
 * A qdisc is cheapest to attach while its device is down. RDMA devices come
 * last, because each of them hears of every change to any network device.
 */
static const struct stage {
	const char *name;
	bool by_port;
	bool (*step)(struct fabric *fabric, u32 index, GError **error);
} stages[] = {
	{ "Creating nodes", false, add_node },
	{ "Creating ports", true, add_port },
	{ "Starting ports", true, start_port },
	{ "Waiting for carrier", true, link_settle },
	{ "Adding routes and NICs", false, configure_node },
};

static bool run_stage(struct fabric *fabric, const struct stage *stage, GError **error)
{
	u32 count = stage->by_port ? fabric->scenario->n_ports : fabric->scenario->n_nodes;

	for (u32 i = 0; i < count; i++) {
		progress_show(stage->name, i, count);
		if (!stage->step(fabric, i, error))
			return stage->by_port ? fabric_port_failed(fabric, i, error) :
						fabric_node_failed(fabric, i, error);
	}
	return true;
}

struct fabric *fabric_build(const struct scenario *scenario, GError **error)
{
	struct fabric *fabric = fabric_new(scenario, error);
	bool built = true;

	if (!fabric)
		return NULL;
	fabric->routes = routes_compute(scenario, NULL);
	for (size_t i = 0; built && i < G_N_ELEMENTS(stages); i++)
		built = run_stage(fabric, &stages[i], error);
	progress_erase();
	if (built)
		return fabric;

	fabric_abandon(fabric, error);
	fabric_free(fabric);
	return NULL;
}

bool fabric_force_class(struct fabric *fabric, u32 node, GError **error)
{
	g_autofree char *value = g_strdup_printf("%u", fabric->scenario->tclass);
	const struct nic_setting setting = { "traffic_class", value };

	if (nic_settings_get(fabric->scenario->nodes[node].settings.nic, setting.name))
		return true;
	fabric->nodes[node].class_forced = true;
	return nic_write(fabric, node, &setting, 1, error) ||
	       fabric_node_failed(fabric, node, error);
}

/* Paused frames hold on to their queue pairs and devices. */
void fabric_stop(struct fabric *fabric)
{
	for (u32 port = 0; !fabric->stopped && port < fabric->scenario->n_ports; port++)
		if (port_rtnl(fabric, port))
			qdisc_remove(fabric, port);
	fabric->stopped = true;
}

bool fabric_destroy(struct fabric *fabric, GError **error)
{
	bool removed = true;

	programs_end(fabric);
	fabric_stop(fabric);
	for (u32 node = 0; node < fabric->scenario->n_nodes; node++) {
		GError **first = removed ? error : NULL;

		if (fabric->nodes[node].nic != NO_INDEX && !nic_remove(fabric, node, first)) {
			g_prefix_error(first, "cannot remove its RDMA device: ");
			removed = fabric_node_failed(fabric, node, first);
		}
	}
	return removed;
}

void fabric_abandon(struct fabric *fabric, GError **error)
{
	g_autoptr(GError) also = NULL;

	if (!fabric_destroy(fabric, &also))
		g_prefix_error(error, "%s, after this failure: ", also->message);
}
