// SPDX-License-Identifier: GPL-2.0
/* From the files that a command line names to one document, and so to a scenario. */

#include "import.h"
#include "scenario/builtin.h"
#include "scenario/set.h"

#define DEFAULT_SENDERS 8

void scenario_source_clear(struct scenario_source *source)
{
	g_clear_pointer(&source->topology, g_free);
	g_clear_pointer(&source->flows, g_free);
	g_clear_pointer(&source->config, g_free);
	g_clear_pointer(&source->sets, g_strfreev);
	g_clear_pointer(&source->asserts, g_strfreev);
}

bool scenario_source_operand(struct scenario_source *source, int argc, char **argv, GError **error)
{
	source->scenario = argc > 1 ? argv[1] : NULL;
	return argc <= 2 || fail_at(error, NULL, 0, "name one file; %s",
				    "others go with --topology, --config or --flows");
}

static struct input *find_input(const struct import *import, enum role role)
{
	for (u32 i = 0; i < import->inputs->len; i++) {
		struct input *input = import->inputs->pdata[i];

		if (input->format->role == role)
			return input;
	}
	return NULL;
}

/* A file wins over a built-in scenario only when it is written as a path, such as ./incast. */
static void add_operand(struct import *import, const char *name)
{
	const struct builtin *builtin = builtin_find(name);
	struct input *input;

	if (!builtin && !strpbrk(name, "./") && !g_file_test(name, G_FILE_TEST_EXISTS)) {
		g_autofree char *hint = builtin_suggest(name);

		fail_at(import->error, name, 0, "no such file or built-in scenario%s", hint);
		return;
	}
	input = input_open(name, builtin ? builtin->text : NULL, import->error);
	if (input)
		g_ptr_array_add(import->inputs, input);
}

static struct input *open_as(struct import *import, const char *file, enum role role)
{
	static const char *const wanted[] = {
		[ROLE_TOPOLOGY] = "a topology",
		[ROLE_CONFIG] = "a configuration",
		[ROLE_FLOWS] = "flows or a distribution",
	};
	AUTO_FREE(input) input = *import->error ? NULL : input_open(file, NULL, import->error);

	if (input && input->format->role != role)
		fail_at(import->error, file, 0, "expected %s, but this file's format is %s",
			wanted[role], input->format->name);
	return *import->error ? NULL : g_steal_pointer(&input);
}

static void add_input(struct import *import, const char *file, enum role role)
{
	struct input *input = file ? open_as(import, file, role) : NULL;

	if (!input)
		return;
	if (role != ROLE_CONFIG && find_input(import, role))
		fail_at(import->error, file, 0, "%s already gives this part of the scenario",
			find_input(import, role)->file);
	g_ptr_array_add(import->inputs, input);
}

static char *beside(const char *file, const char *path)
{
	g_autofree char *directory = g_path_get_dirname(file);

	return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(directory, path, NULL);
}

/* ns-3 runs from the directory above its configuration's, and names files from there. */
static void add_named_by(struct import *import, const struct input *config, const char *key,
			 enum role role)
{
	const char *part = role == ROLE_TOPOLOGY ? "topology" : "flows";
	u32 line;
	g_autofree char *path = ns3_config_path(config, key, &line);
	g_autofree char *up = path ? g_build_filename("..", path, NULL) : NULL;

	if (!path || find_input(import, role) || find_input(import, ROLE_SCENARIO))
		return;
	for (const char *const *way = WORDS(up, path); *way; way++) {
		g_autofree char *file = beside(config->file, *way);

		if (g_file_test(file, G_FILE_TEST_IS_REGULAR)) {
			add_input(import, file, role);
			return;
		}
	}
	import->input = config;
	if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
		add_input(import, path, role);
	else
		import_refuse(import, line, "%s %s is not there; name the file with --%s", key,
			      path, part);
}

static void gather(struct import *import)
{
	const struct scenario_source *source = import->source;
	const struct input *config;

	if (source->scenario)
		add_operand(import, source->scenario);
	add_input(import, source->topology, ROLE_TOPOLOGY);
	add_input(import, source->config, ROLE_CONFIG);
	add_input(import, source->flows, ROLE_FLOWS);
	if (!import->inputs->len)
		fail_at(import->error, NULL, 0,
			"name a scenario or a file; \"rocelab scenarios\" lists the built-in ones");

	config = find_input(import, ROLE_CONFIG);
	if (config && config->format->apply == import_ns3_config) {
		add_named_by(import, config, "TOPOLOGY_FILE", ROLE_TOPOLOGY);
		add_named_by(import, config, "FLOW_FILE", ROLE_FLOWS);
	}
}

/* A file that a scenario names is beside it. One that --set names is where the user is. */
static struct input *open_named(struct import *import, const struct doc *name, enum role role)
{
	g_autofree char *path = name->line ? beside(name->file, name->text) : g_strdup(name->text);

	if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return open_as(import, path, role);
	doc_fail(import->error, name, "%s must be %s or a file's name, and there is no file %s",
		 name->key,
		 role == ROLE_TOPOLOGY ? "a map such as {kind: star, hosts: 9}" : "a list", path);
	return NULL;
}

static void inline_topology(struct import *import)
{
	const struct doc *name = doc_get(import->doc, "topology");
	AUTO_FREE(input) input = NULL;

	if (name && name->text)
		input = open_named(import, name, ROLE_TOPOLOGY);
	import->input = input;
	if (input)
		input->format->apply(import);
	import->input = NULL;
}

static void inline_sizes(struct import *import, struct doc *job)
{
	const struct doc *name = doc_get(job, "sizes");
	AUTO_FREE(input) input = name && name->text ? open_named(import, name, ROLE_FLOWS) : NULL;

	if (input)
		doc_put(job, "sizes", distribution_read(input, import->error));
}

static void start_document(struct import *import)
{
	struct input *scenario = find_input(import, ROLE_SCENARIO);
	const struct input *first = import->inputs->pdata[0];
	g_autofree char *name = g_filename_display_basename(first->file);

	import->doc = doc_new(DOC_MAP, first->file, scenario ? scenario->yaml->line : 0);
	if (!scenario || !doc_get(scenario->yaml, "version"))
		doc_add_number(import->doc, "version", UNIT_COUNT, SCENARIO_VERSION);
	if (strrchr(name, '.') > name)
		*strrchr(name, '.') = '\0';
	if (!scenario || !doc_get(scenario->yaml, "name"))
		doc_add_text(import->doc, "name", "%s", name);
	if (scenario)
		g_ptr_array_extend_and_steal(import->doc->items,
					     g_steal_pointer(&scenario->yaml->items));
}

/* So that a topology or a switch's settings alone are something to run. */
static void add_default_traffic(struct import *import)
{
	AUTO_FREE(scenario) fabric = NULL;
	struct doc *job;

	if (find_input(import, ROLE_SCENARIO) || doc_get(import->doc, "traffic"))
		return;
	import->input = import->inputs->pdata[0];
	fabric = import_preview(import);
	if (!fabric || fabric->n_hosts < 2)
		return;
	job = import_add_item(import, "traffic", 0);
	doc_add_text(job, "pattern", "incast");
	doc_add_text(job, "size", "4mb");
	if (fabric->n_hosts > DEFAULT_SENDERS + 1)
		doc_add_number(job, "senders", UNIT_COUNT, DEFAULT_SENDERS);
	if (import->lossless_dscp != NO_INDEX)
		doc_add_number(job, "dscp", UNIT_COUNT, import->lossless_dscp);
}

static void apply_inputs(struct import *import)
{
	if (!find_input(import, ROLE_TOPOLOGY))
		inline_topology(import);
	for (enum role role = ROLE_TOPOLOGY; role < N_ROLES; role++) {
		for (u32 i = 0; i < import->inputs->len && !*import->error; i++) {
			import->input = import->inputs->pdata[i];
			if (import->input->format->role == role)
				import->input->format->apply(import);
		}
	}
	add_default_traffic(import);
}

static void apply_command_line(struct import *import)
{
	const struct doc *traffic;

	for (char **set = import->source->sets; set && *set && !*import->error; set++)
		if (doc_set(import->doc, *set, find_input(import, ROLE_CONFIG), import->error))
			inline_topology(import);
	for (char **text = import->source->asserts; text && *text; text++)
		doc_append(doc_ensure_list(import->doc, "assert"), NULL,
			   doc_new(DOC_TEXT, "--assert", 0))->text = g_utf8_make_valid(*text, -1);

	traffic = doc_get(import->doc, "traffic");
	for (u32 i = 0; i < doc_count(traffic); i++)
		inline_sizes(import, doc_item(traffic, i));
}

struct scenario *import_load(const struct scenario_source *source, json_t *summary, GError **error)
{
	g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
	struct import import = {
		.source = source,
		.inputs = inputs,
		.notes = g_ptr_array_new_with_free_func(g_free),
		.summary = summary,
		.lossless_dscp = NO_INDEX,
		.error = error,
	};
	struct scenario *scenario;

	gather(&import);
	if (!*error) {
		const struct input *first = inputs->pdata[0];

		json_object_set_new(summary, "format", json_string(first->format->name));
		start_document(&import);
		apply_inputs(&import);
		apply_command_line(&import);
	}
	if (*error) {
		doc_free(import.doc);
		g_ptr_array_unref(import.notes);
		return NULL;
	}
	scenario = scenario_build(import.doc, import.notes, error);
	if (scenario)
		scenario->has_imported_settings = find_input(&import, ROLE_CONFIG);
	return scenario;
}

void scenario_print_notes(const struct scenario *scenario)
{
	for (u32 i = 0; i < scenario->notes->len; i++)
		fprintf(stderr, "rocelab: note: %s\n", (const char *)scenario->notes->pdata[i]);
}

struct scenario *scenario_load(const struct scenario_source *source, GError **error)
{
	struct scenario *scenario = import_load(source, NULL, error);

	if (scenario)
		scenario_print_notes(scenario);
	return scenario;
}
