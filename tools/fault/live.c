// SPDX-License-Identifier: GPL-2.0

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "fabric/snapshot.h"
#include "given.h"
#include "live.h"

static GHashTable *load(const struct scenario *scenario, GError **error)
{
	g_autoptr(GHashTable) injuries = injuries_new();
	g_autofree struct injury *stored = NULL;
	gsize size = 0;

	if (g_file_test(FAULTS_FILE, G_FILE_TEST_EXISTS) &&
	    !g_file_get_contents(FAULTS_FILE, (char **)&stored, &size, error))
		return NULL;
	for (gsize i = 0; i * sizeof(*stored) < size; i++) {
		if (size % sizeof(*stored) || stored[i].kind >= FAULT_KINDS ||
		    stored[i].port >= scenario->n_ports) {
			fail_at(error, FAULTS_FILE, 0, "this is not of the fabric that is up");
			return NULL;
		}
		g_hash_table_add(injuries, g_memdup2(&stored[i], sizeof(*stored)));
	}
	return g_steal_pointer(&injuries);
}

static void append_injury(void *injury, void *value, void *bytes)
{
	g_string_append_len(bytes, injury, sizeof(struct injury));
}

static bool store(GHashTable *injuries, GError **error)
{
	g_autoptr(GString) bytes = g_string_new(NULL);

	g_hash_table_foreach(injuries, append_injury, bytes);
	return g_file_set_contents(FAULTS_FILE, bytes->str, (gssize)bytes->len, error);
}

static int by_kind_and_port(const void *a, const void *b)
{
	const struct injury *left = *(struct injury **)a, *right = *(struct injury **)b;

	return (int)(left->kind - right->kind) ?: (int)(left->port - right->port);
}

static void copy_injury(void *injury, void *value, void *list)
{
	g_ptr_array_add(list, g_memdup2(injury, sizeof(struct injury)));
}

GPtrArray *live_injuries(const struct scenario *published, GError **error)
{
	g_autoptr(GHashTable) injuries = load(published, error);
	GPtrArray *list;

	if (!injuries)
		return NULL;
	list = g_ptr_array_new_with_free_func(g_free);
	g_hash_table_foreach(injuries, copy_injury, list);
	g_ptr_array_sort(list, by_kind_and_port);
	return list;
}

/* Makes the scenario's ports say what the kernel does. */
static bool catch_up(struct scenario *scenario, struct fabric *fabric, const struct fault *fault,
		     GError **error)
{
	AUTO_FREE(snapshot) snapshot = snapshot_new(scenario);

	if (!snapshot_read(snapshot, fabric, SNAPSHOT_QDISCS | SNAPSHOT_DEVICES, error))
		return false;
	for (u32 link = 0; link < scenario->n_links; link++)
		fabric->link_down[link] = !snapshot->ports[2ULL * link].up;
	for (u32 i = 0; i < fault->n_ports; i++) {
		struct port *port = &scenario->ports[fault->ports[i]];
		const struct port_state *state = &snapshot->ports[fault->ports[i]];

		if (!state->lossless)
			return fail_at(error, NULL, 0, "port %s of %s has no lossless qdisc",
				       port->name, scenario->nodes[port->node].name);
		port->settings.mtu = state->mtu;
		port->settings.down = !state->up;
		port_adopt(scenario, fault->ports[i], &state->settings);
	}
	return true;
}

static bool play(struct scenario *scenario, const struct fault_step *step, GError **error)
{
	g_autoptr(GHashTable) injuries = load(scenario, error);
	struct change change;

	AUTO_FREE(fabric) fabric = injuries ? fabric_attach(scenario, error) : NULL;

	if (!fabric || !catch_up(scenario, fabric, step->fault, error) ||
	    !fault_play(scenario, step, injuries, &change, error))
		return false;
	/* The record outlasts the harm, so that whatever an interruption leaves can be undone. */
	if (step->ends)
		return fabric_apply(fabric, &change, error) && store(injuries, error);
	return store(injuries, error) && fabric_apply(fabric, &change, error);
}

bool live_play(struct scenario *published, const struct fault_step *step, GError **error)
{
	int lock = open(STATE_DIRECTORY, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	bool played;

	if (lock < 0)
		return system_fail(error, "cannot open " STATE_DIRECTORY);
	played = flock(lock, LOCK_EX) ? system_fail(error, "cannot lock " STATE_DIRECTORY) :
					play(published, step, error);
	close(lock);
	return played;
}
