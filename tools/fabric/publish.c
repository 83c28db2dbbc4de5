// SPDX-License-Identifier: GPL-2.0
/* The one fabric that outlives a command: "up" publishes it, and the others attach to it. */

#include <errno.h>
#include <unistd.h>

#include "cli/cli.h"
#include "netns.h"
#include "nic.h"

#define STATE_FILE	STATE_DIRECTORY "/fabric.yaml"

bool fabric_is_published(void)
{
	return !access(STATE_FILE, F_OK);
}

/* The scenario is stored first: "down" can then remove whatever an interruption leaves. */
static bool publish(struct fabric *fabric, GError **error)
{
	g_autofree char *text = scenario_to_yaml(fabric->scenario);

	if (g_mkdir_with_parents(STATE_DIRECTORY, 0755))
		return system_fail(error, "cannot create " STATE_DIRECTORY);
	if (!g_file_set_contents(STATE_FILE, text, -1, error))
		return false;
	for (u32 node = 0; node < fabric->scenario->n_nodes; node++)
		if (!netns_publish(fabric, node, error))
			return fabric_node_failed(fabric, node, error);
	return true;
}

bool fabric_publish(struct fabric *fabric, GError **error)
{
	if (publish(fabric, error))
		return true;
	fabric_unpublish(fabric->scenario);
	return false;
}

void fabric_unpublish(const struct scenario *published)
{
	for (u32 node = 0; node < published->n_nodes; node++)
		netns_unpublish(published, node);
	unlink(FAULTS_FILE);
	unlink(STATE_FILE);
	rmdir(STATE_DIRECTORY);
}

struct scenario *fabric_published_scenario(GError **error)
{
	const struct scenario_source source = { .scenario = STATE_FILE };

	if (!fabric_uncover_nics()) {
		system_fail(error, "cannot reach the other nodes from inside this one");
		return NULL;
	}
	if (fabric_is_published())
		return scenario_load(&source, error);
	g_set_error(error, ROCELAB_ERROR, EXIT_BAD_INPUT,
		    "no fabric is up; \"rocelab up SCENARIO\" builds one");
	return NULL;
}

bool fabric_attach_node(struct fabric *fabric, u32 node, GError **error)
{
	return (netns_open(fabric, node, error) &&
		(fabric->scenario->nodes[node].is_switch || nic_find(fabric, node, error))) ||
	       fabric_node_failed(fabric, node, error);
}

struct fabric *fabric_attach(const struct scenario *published, GError **error)
{
	AUTO_FREE(fabric) fabric = fabric_new(published, error);

	for (u32 node = 0; fabric && node < published->n_nodes; node++)
		if (!fabric_attach_node(fabric, node, error))
			return NULL;
	return g_steal_pointer(&fabric);
}
