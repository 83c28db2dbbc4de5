// SPDX-License-Identifier: GPL-2.0
/* "rocelab fault": begin one on the fabric that is up, undo one, or list them. */

#include <linux/time64.h>

#include "cli/cli.h"
#include "fabric/fabric.h"
#include "live.h"
#include "run/engine.h"

#define OPERANDS								\
	"[KIND WHERE... [KEY=VALUE]...]\n\n"					\
	"With no operand, lists the faults in force. Kinds, and their keys:\n"	\
	"  stuck-nic HOST\n"							\
	"  slow-nic HOST           rate\n"					\
	"  link-down NODE:PORT\n"						\
	"  link-flap NODE:PORT     period count\n"				\
	"  marginal-link NODE:PORT rate loss corrected\n"			\
	"  long-cable NODE:PORT    cable\n"					\
	"  switch-reset SWITCH\n"						\
	"Each takes at, and all but link-flap duration. The command waits for them."

static bool list(const struct scenario *scenario, GError **error)
{
	g_autoptr(GPtrArray) injuries = live_injuries(scenario, error);

	if (injuries && !injuries->len)
		puts("No faults.");
	for (guint i = 0; injuries && i < injuries->len; i++) {
		const struct injury *injury = injuries->pdata[i];
		const struct port *port = &scenario->ports[injury->port];

		printf("%-14s %s:%s\n", fault_names[injury->kind], scenario->nodes[port->node].name,
		       port->name);
	}
	return injuries;
}

/* The operands as a scenario would have them. */
static struct doc *operands_doc(const struct scenario *scenario, char **words, GError **error)
{
	struct doc *map = doc_new(DOC_MAP, NULL, 0);

	if (*words)
		doc_add_text(map, "kind", "%s", *words++);
	for (; *words; words++) {
		g_auto(GStrv) parts = g_strsplit(*words, "=", 2);

		if (!*parts || !parts[1] || scenario_find_node(scenario, *words) != NO_INDEX)
			doc_add_text(doc_ensure_list(map, "where"), NULL, "%s", *words);
		else if (doc_get(map, parts[0]))
			fail_at(error, NULL, 0, "%s is given twice", parts[0]);
		else
			doc_add_text(map, parts[0], "%s", parts[1]);
	}
	return map;
}

static bool begin(struct scenario *scenario, const struct doc *map, GError **error)
{
	g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct fault_step));
	gint64 start_us = g_get_monotonic_time();

	if (!doc_get(map, "where"))
		return fail_at(error, NULL, 0, "say where, as in \"rocelab fault stuck-nic h0\"");
	fault_read(scenario, map, steps, error);
	for (guint i = 0; i < steps->len && !*error; i++) {
		const struct fault_step *step = &g_array_index(steps, struct fault_step, i);
		gint64 due_us = start_us + (gint64)(step->at / NSEC_PER_USEC);
		gint64 left_us = due_us - g_get_monotonic_time();

		g_usleep(MAX(left_us, 0));
		live_play(scenario, step, error);
	}
	return !*error;
}

/* Ends the faults of one kind, on the ports that have it and, if it is given, are at @where. */
static u32 undo_kind(struct scenario *scenario, const GPtrArray *injuries, enum fault_kind kind,
		     const struct doc *where, GError **error)
{
	g_autoptr(GArray) ports = g_array_new(FALSE, FALSE, sizeof(u32));
	g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
	struct fault fault = { .kind = kind };
	const struct fault_step step = { .fault = &fault, .ends = true };

	if (where && !fault_locate(scenario, &fault, where, error))
		return 0;
	for (u32 i = 0; i < fault.n_ports; i++)
		g_hash_table_add(named, GUINT_TO_POINTER(fault.ports[i]));
	for (guint i = 0; i < injuries->len; i++) {
		const struct injury *injury = injuries->pdata[i];

		if (injury->kind == kind &&
		    (!where || g_hash_table_contains(named, GUINT_TO_POINTER(injury->port))))
			g_array_append_val(ports, injury->port);
	}
	fault.ports = (const u32 *)ports->data;
	fault.n_ports = ports->len;
	if (fault.n_ports)
		live_play(scenario, &step, error);
	return fault.n_ports;
}

static bool undo(struct scenario *scenario, const struct doc *map, GError **error)
{
	g_autoptr(GPtrArray) injuries = live_injuries(scenario, error);
	int kind = doc_get_choice(map, "kind", fault_names, FAULT_KINDS, error);

	if (*error || !doc_expect_keys(map, WORDS("kind", "where"), error))
		return false;
	if (kind == FAULT_KINDS)
		while (kind-- && !*error)
			undo_kind(scenario, injuries, kind, NULL, error);
	else if (!undo_kind(scenario, injuries, kind, doc_get(map, "where"), error))
		fail_at(error, NULL, 0, "there is no such %s; \"rocelab fault\" lists those in force",
			fault_names[kind]);
	return !*error;
}

static int fault_main(int argc, char **argv)
{
	gboolean undoing = FALSE;
	const GOptionEntry entries[] = {
		{ "undo", 0, 0, G_OPTION_ARG_NONE, &undoing,
		  "End the faults of that kind and place; with no operand, all", NULL },
		{}
	};
	g_autoptr(GError) error = NULL;

	AUTO_FREE(scenario) scenario = NULL;
	AUTO_FREE(doc) map = NULL;

	if (engine_has_guest())
		return engine_forward(argc, argv);
	if (!cli_parse(&argc, &argv, OPERANDS, entries, &error))
		return cli_fail(error);
	scenario = fabric_published_scenario(&error);
	if (scenario)
		map = operands_doc(scenario, argv + 1, &error);
	if (!map || error)
		return cli_fail(error);
	if (undoing)
		undo(scenario, map, &error);
	else if (argc > 1)
		begin(scenario, map, &error);
	else
		list(scenario, &error);
	return error ? cli_fail(error) : EXIT_FINE;
}

ROCELAB_COMMAND(fault, "fault", "Inject a fault into the fabric that is up, or undo one", fault_main);
