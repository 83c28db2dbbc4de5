// SPDX-License-Identifier: GPL-2.0
/* A scenario's top level, and the memory that it owns. */

#include "assertion.h"
#include "build.h"
#include "stages.h"

#define DEFAULT_MTU	4096
#define DEFAULT_TCLASS	106
#define MAX_COMMANDS	65536
/* Nodes and ports looked at, in all, for the names in one file. */
#define MAX_WORK	(16 << 20)

static const char *const top_keys[] = {
	"version", "name", "description", "topology", "routing", "switch", "nic", "profiles",
	"overrides", "traffic", "commands", "changes", "assert", "seed", "mtu", "tclass", "timeout",
	"qp-timeout", "pfc", "ecn", "watchdog", "limit", "cc", "trim", "recovery", "balance",
	"fct-format", "faults", "stages", "variants", NULL
};

void *scenario_alloc(struct scenario *scenario, size_t n, size_t size)
{
	void *memory = g_malloc0_n(n, size);

	g_ptr_array_add(scenario->owned, memory);
	return memory;
}

void *scenario_keep(struct scenario *scenario, GArray *array, u32 *n)
{
	void *elements;

	*n = array->len;
	elements = g_array_free(array, FALSE);
	g_ptr_array_add(scenario->owned, elements);
	return elements;
}

const void *scenario_share(struct scenario *scenario, const void *bytes, size_t size)
{
	g_autoptr(GBytes) wanted = g_bytes_new_static(bytes, size);
	GBytes *shared = g_hash_table_lookup(scenario->shared, wanted);

	if (!shared) {
		shared = g_bytes_new(bytes, size);
		g_hash_table_add(scenario->shared, shared);
	}
	return g_bytes_get_data(shared, NULL);
}

bool check_name(const struct doc *at, const char *name, GError **error)
{
	if (!*name || strlen(name) > MAX_NAME_BYTES)
		return doc_fail(error, at, "a name must have from 1 to %d bytes", MAX_NAME_BYTES);
	for (const char *c = name; *c; c = g_utf8_next_char(c))
		if (g_unichar_iscntrl(g_utf8_get_char(c)))
			return doc_fail(error, at, "the name \"%s\" has a control character", name);
	return true;
}

bool scenario_spend(struct scenario *scenario, const struct doc *at, u64 steps, GError **error)
{
	scenario->work += steps;
	return scenario->work <= MAX_WORK ||
	       doc_fail(error, at,
			"names in this file cover more than the limit of %d nodes and ports",
			MAX_WORK);
}

static bool read_top(struct scenario *s, GError **error)
{
	const struct doc *doc = s->doc, *version = doc_get(doc, "version");

	if (version && doc_number(version, RANGE(UNIT_COUNT, 1, U32_MAX), error) > SCENARIO_VERSION)
		return doc_fail(error, version, "this is version %s, and rocelab reads up to %d",
				version->text, SCENARIO_VERSION);
	if (!doc_expect_keys(doc, top_keys, error))
		return false;

	s->name = doc_get_text(doc, "name", "", error);
	s->description = doc_get_text(doc, "description", "", error);
	s->seed = doc_get_number(doc, "seed", RANGE(UNIT_COUNT, 0, U32_MAX), 1, error);
	s->tclass = doc_get_number(doc, "tclass", RANGE(UNIT_COUNT, 0, 255), DEFAULT_TCLASS, error);
	s->timeout = doc_get_number(doc, "timeout", RANGE(UNIT_TIME, 1, MAX_TIME), 0, error);
	s->qp_timeout = doc_get_number(doc, "qp-timeout", RANGE(UNIT_COUNT, 1, 31), 0, error);
	s->dialect = doc_get_choice(doc, "fct-format", WORDS("hpcc", "conweave"), NS3_HPCC, error);
	s->mtu = doc_get_number(doc, "mtu", RANGE(UNIT_SIZE, 1, U32_MAX), DEFAULT_MTU, error);
	if (s->mtu < 256 || s->mtu > 4096 || (s->mtu & (s->mtu - 1)))
		doc_fail(error, doc_get(doc, "mtu"),
			 "mtu is RoCE's payload, and must be 256, 512, 1024, 2048 or 4096");
	return !*error;
}

static void read_command(struct scenario *s, const struct doc *map, GArray *commands,
			 GError **error)
{
	g_autoptr(GArray) nodes = NULL;
	struct node_command command;

	if (!doc_expect_keys(map, WORDS("where", "run", "start", "background"), error))
		return;
	command.line = doc_text(doc_require(map, "run", error), error);
	command.start = doc_get_number(map, "start", TIME_RANGE, 0, error);
	command.background = doc_bool(doc_get(map, "background"), error);
	nodes = select_nodes(s, doc_require(map, "where", error), false, error);
	for (u32 i = 0; nodes && i < nodes->len; i++) {
		command.node = g_array_index(nodes, u32, i);
		g_array_append_val(commands, command);
	}
	if (commands->len > MAX_COMMANDS)
		doc_fail(error, map, "more than the limit of %d commands", MAX_COMMANDS);
}

static bool read_commands(struct scenario *s, GError **error)
{
	GArray *commands = g_array_new(FALSE, FALSE, sizeof(struct node_command));
	const struct doc *list = doc_get(s->doc, "commands");

	for (u32 i = 0; i < doc_count(list) && !*error; i++)
		read_command(s, doc_item(list, i), commands, error);
	s->commands = scenario_keep(s, commands, &s->n_commands);
	return !*error;
}

static bool read_assertions(struct scenario *s, GError **error)
{
	const struct doc *list = doc_get(s->doc, "assert");

	s->assertions = scenario_alloc(s, doc_count(list), sizeof(struct assertion *));
	for (; s->n_assertions < doc_count(list); s->n_assertions++) {
		const struct doc *item = doc_item(list, s->n_assertions);
		g_autoptr(GError) cause = NULL;

		s->assertions[s->n_assertions] = assertion_parse(doc_text(item, error), &cause);
		if (cause)
			return doc_fail(error, item, "%s", cause->message);
	}
	return true;
}

struct scenario *scenario_build(struct doc *doc, GPtrArray *notes, GError **error)
{
	AUTO_FREE(scenario) s = g_new0(struct scenario, 1);

	s->doc = doc;
	s->notes = notes;
	s->owned = g_ptr_array_new_with_free_func(g_free);
	s->node_by_name = g_hash_table_new(g_str_hash, g_str_equal);
	s->port_by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	s->shared = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
					  (GDestroyNotify)g_bytes_unref, NULL);

	if (read_top(s, error) && topology_build(s, error) && routing_choose(s, error) &&
	    profiles_apply(s, error) && stages_build(s, error) && changes_build(s, error) &&
	    traffic_build(s, error) && read_commands(s, error) && read_assertions(s, error))
		return g_steal_pointer(&s);
	return NULL;
}

void scenario_free(struct scenario *scenario)
{
	if (!scenario)
		return;
	for (u32 i = 0; i < scenario->n_assertions; i++)
		assertion_free(scenario->assertions[i]);
	stages_clear(scenario);
	doc_free(scenario->doc);
	g_ptr_array_unref(scenario->notes);
	g_ptr_array_unref(scenario->owned);
	g_hash_table_unref(scenario->node_by_name);
	g_hash_table_unref(scenario->port_by_name);
	g_hash_table_unref(scenario->shared);
	g_free(scenario);
}

char *scenario_to_yaml(const struct scenario *scenario)
{
	return yaml_write(scenario->doc);
}
