// SPDX-License-Identifier: GPL-2.0

#include "cli/cli.h"
#include "engine.h"
#include "guest/guest.h"

#define KIB		1024ULL
#define MIB		(1024 * KIB)

#define GUEST_MEMORY	(768 * MIB)
#define NODE_MEMORY	MIB

#define PORT_MEMORY	(128 * KIB)

const char *engine_choose(const char *given, GError **error)
{
	static const char *const engines[] = { "sim", "vm", "host", NULL };

	if (!given)
		return g_getenv(GUEST_ENGINE_VARIABLE) ? "host" : "sim";
	if (g_strv_contains(engines, given))
		return given;
	g_set_error(error, ROCELAB_ERROR, EXIT_BAD_INPUT,
		    "no engine \"%s\"; there are sim, vm and host", given);
	return NULL;
}

bool engine_is_host(const char *engine)
{
	return !strcmp(engine, "host");
}

bool engine_in_virtual_time(void)
{
	return !g_strcmp0(g_getenv(GUEST_ENGINE_VARIABLE), "sim");
}

u64 engine_memory(const struct scenario *scenario, u64 extra)
{
	u64 bytes = GUEST_MEMORY + scenario->n_nodes * NODE_MEMORY +
		    scenario->n_ports * PORT_MEMORY + extra;

	return (bytes / MIB + 1) * MIB;
}

const char *engine_guest_name(void)
{
	return g_getenv("ROCELAB_FABRIC") ?: "fabric";
}

bool engine_has_guest(void)
{
	return !g_getenv(GUEST_ENGINE_VARIABLE) && guest_is_up(engine_guest_name());
}

int engine_forward(int argc, char **argv)
{
	g_autoptr(GPtrArray) words = g_ptr_array_new();
	g_autofree char *program = cli_own_file("rocelab");
	g_autoptr(GError) error = NULL;
	int status;

	g_ptr_array_add(words, program);
	for (int i = 0; i < argc; i++)
		g_ptr_array_add(words, argv[i]);
	g_ptr_array_add(words, NULL);
	status = guest_exec(engine_guest_name(), (const char *const *)words->pdata, &error);
	return status < 0 ? cli_fail(error) : status;
}
