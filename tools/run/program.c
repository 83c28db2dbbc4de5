// SPDX-License-Identifier: GPL-2.0

#include <errno.h>
#include <unistd.h>

#include "cli/cli.h"
#include "fabric/nic.h"
#include "program.h"

#define EXIT_NOT_EXECUTABLE	126
#define EXIT_NOT_FOUND		127

static char **with_variable(char **environment, const char *name, char *new_value)
{
	g_autofree char *value = new_value;

	return g_environ_setenv(environment, name, value, TRUE);
}

char **program_environment(const struct fabric *fabric, u32 node, GError **error)
{
	const struct scenario *scenario = fabric->scenario;
	g_auto(GStrv) variables = with_variable(g_get_environ(), "ROCELAB_NODE",
						g_strdup(scenario->nodes[node].id));
	u32 gid_index;

	/* They are another node's, if rocelab was started on one. */
	variables = g_environ_unsetenv(variables, "ROCELAB_ADDRESS");
	variables = g_environ_unsetenv(variables, "ROCELAB_DEVICE");
	variables = g_environ_unsetenv(variables, "ROCELAB_GID_INDEX");
	if (scenario->nodes[node].is_switch)
		return g_steal_pointer(&variables);
	if (!nic_gid_index(fabric, node, &gid_index, error)) {
		fabric_node_failed(fabric, node, error);
		return NULL;
	}
	variables = with_variable(variables, "ROCELAB_ADDRESS", host_address(scenario, node));
	variables = with_variable(variables, "ROCELAB_DEVICE", nic_name(scenario, node));
	if (gid_index != NO_INDEX)
		variables = with_variable(variables, "ROCELAB_GID_INDEX", gid_index_text(gid_index));
	return g_steal_pointer(&variables);
}

int program_exec(const struct fabric *fabric, u32 node, char *const *argv, char *const *environment)
{
	int failure;

	if (!fabric_move_in(fabric, node) || !fabric_restore_file_limit()) {
		fprintf(stderr, "rocelab: cannot enter %s: %s\n", fabric->scenario->nodes[node].name,
			g_strerror(errno));
		return EXIT_CANNOT_RUN;
	}
	execvpe(argv[0], argv, environment);
	failure = errno;
	fprintf(stderr, "rocelab: cannot run %s: %s\n", argv[0], g_strerror(failure));
	return failure == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
}
