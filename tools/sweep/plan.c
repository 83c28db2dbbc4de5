// SPDX-License-Identifier: GPL-2.0

#include "fabric/netlink.h"
#include "plan.h"
#include "run/engine.h"
#include "run/experiment.h"
#include "run/files.h"
#include "run/text.h"
#include "scenario/build.h"
#include "scenario/set.h"

#define MAX_JOBS 100000

/* Quotes around a whole value are not part of it. */
static json_t *value_json(char *text)
{
	size_t length = strlen(g_strstrip(text));

	if (*text == '"' && strchr(text + 1, '"') == text + length - 1)
		return json_stringn(text + 1, length - 2);
	return json_string(text);
}

/* A comma inside brackets or quotes belongs to its value. */
static json_t *split_values(const char *text)
{
	json_t *values = json_array();
	bool quoted = false;
	int depth = 0;

	for (const char *start = text, *at = text;; at++) {
		g_autofree char *value = NULL;

		quoted ^= *at == '"';
		if (!quoted)
			depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
		if (*at && (*at != ',' || depth || quoted))
			continue;
		value = g_strndup(start, at - start);
		json_array_append_new(values, value_json(value));
		if (!*at)
			return values;
		start = at + 1;
	}
}

/* The jobs get plain YAML, so where @key must go to win over imported settings is fixed now. */
static json_t *path_json(struct scenario *scenario, const char *key)
{
	g_autofree char *path = NULL;

	if (!scenario->has_imported_settings)
		return NULL;
	if (!g_ascii_strncasecmp(key, "topology", strlen("topology")))
		fputs("rocelab: note: the imported settings stay as they are for the topology that "
		      "--vary starts from\n", stderr);
	path = doc_path_over_imported(scenario->doc, key);
	return strcmp(path, key) != 0 ? json_string(path) : NULL;
}

static void add_axis(json_t *axes, struct scenario *scenario, const char *text, GError **error)
{
	g_auto(GStrv) sides = g_strsplit(text, "=", 2);
	const json_t *other;
	size_t i;

	if (!g_utf8_validate(text, -1, NULL) || g_strv_length(sides) != 2 || !*sides[1]) {
		fail_at(error, NULL, 0, "--vary takes KEY=VALUE,VALUE..., such as pfc=on,off");
		return;
	}
	if (same_word(g_strstrip(sides[0]), "seed"))
		fail_at(error, NULL, 0, "give the seeds with --seeds");
	json_array_foreach(axes, i, other)
		if (same_word(json_text(other, "key"), sides[0]))
			fail_at(error, NULL, 0, "--vary names %s twice", sides[0]);
	json_array_append_new(axes, json_pack("{ss so* so}", "key", sides[0],
					      "path", path_json(scenario, sides[0]),
					      "values", split_values(sides[1])));
}

/* "5" is five seeds from the scenario's own; "3-7" is those. */
static json_t *seeds_json(const char *text, u32 own, GError **error)
{
	g_auto(GStrv) ends = g_strsplit(text ?: "1", "-", 2);
	bool is_range = g_strv_length(ends) == 2;
	guint64 first = own, last = 0;

	if (!ends[0] ||
	    (is_range && !g_ascii_string_to_unsigned(ends[0], 10, 0, U32_MAX, &first, NULL)) ||
	    !g_ascii_string_to_unsigned(ends[is_range], 10, is_range ? first : 1, U32_MAX, &last,
					NULL))
		fail_at(error, NULL, 0, "--seeds takes a count or FIRST-LAST, and not \"%s\"",
			text);
	return json_pack("{sI sI}", "first", (json_int_t)first,
			 "count", (json_int_t)(is_range ? last - first + 1 : last));
}

static bool is_axis(const json_t *axis)
{
	const json_t *values = json_object_get(axis, "values"), *value;
	size_t i;

	json_array_foreach(values, i, value)
		if (!json_is_string(value))
			return false;
	return json_array_size(values) && *json_text(axis, "key");
}

/* Takes @stored. */
static struct plan *plan_of(json_t *stored, const char *file, GError **error)
{
	AUTO_FREE(plan) plan = g_new0(struct plan, 1);
	json_int_t version = 0, first = 0, count = 0;
	double points = 1;
	char *text;

	plan->stored = stored;
	if (json_unpack(stored, "{sI, ss, ss, so, s{sI, sI}}", "version", &version,
			"scenario", &plan->yaml, "engine", &plan->engine, "vary", &plan->axes,
			"seeds", "first", &first, "count", &count) ||
	    version != SWEEP_VERSION)
		fail_at(error, file, 0, "this is not a sweep of version %d", SWEEP_VERSION);
	for (size_t i = 0; i < json_array_size(plan->axes); i++) {
		const json_t *axis = json_array_get(plan->axes, i);

		if (!is_axis(axis))
			fail_at(error, file, 0, "each setting to vary needs a key and values");
		points *= (double)json_array_size(json_object_get(axis, "values"));
	}
	if (points * (double)count > MAX_JOBS)
		fail_at(error, file, 0, "%.0f runs are more than the limit of %d",
			points * (double)count, MAX_JOBS);
	if (first < 0 || count < 1 || first > U32_MAX - count + 1)
		fail_at(error, file, 0, "seeds go from 0 to %u", U32_MAX);
	if (*error)
		return NULL;

	plan->first_seed = first;
	plan->n_seeds = count;
	plan->n_points = (u32)points;
	plan->n_jobs = plan->n_points * plan->n_seeds;
	text = json_dumps(stored, JSON_COMPACT);
	plan->id = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
	free(text);
	return g_steal_pointer(&plan);
}

/* The last axis changes fastest. */
static const char *value_at(const struct plan *plan, u32 point, size_t axis)
{
	const json_t *values = NULL;
	size_t index = 0;

	for (size_t i = json_array_size(plan->axes); i-- > axis;) {
		values = json_object_get(json_array_get(plan->axes, i), "values");
		index = point % json_array_size(values);
		point /= json_array_size(values);
	}
	return json_string_value(json_array_get(values, index));
}

json_t *plan_point(const struct plan *plan, u32 point)
{
	json_t *settings = json_object(), *axis;
	size_t i;

	json_array_foreach(plan->axes, i, axis)
		json_object_set_new(settings, json_text(axis, "key"),
				    json_string(value_at(plan, point, i)));
	return settings;
}

char **plan_assignments(const struct plan *plan, u32 point)
{
	char **sets = g_new0(char *, json_array_size(plan->axes) + 1);
	const json_t *axis;
	size_t i;

	json_array_foreach(plan->axes, i, axis)
		sets[i] = g_strconcat(json_text(axis, json_object_get(axis, "path") ? "path" : "key"),
				      "=", value_at(plan, point, i), NULL);
	return sets;
}

static void check_point(const struct plan *plan, const struct doc *base, u32 point, GError **error)
{
	g_auto(GStrv) sets = plan_assignments(plan, point);
	g_autoptr(GString) name = g_string_new("with");

	AUTO_FREE(doc) doc = doc_copy(base);

	for (size_t i = 0; sets[i]; i++) {
		doc_set(doc, sets[i], false, error);
		g_string_append_printf(name, " %s=%s", json_text(json_array_get(plan->axes, i), "key"),
				       value_at(plan, point, i));
	}
	if (!*error)
		scenario_free(scenario_build(g_steal_pointer(&doc),
					     g_ptr_array_new_with_free_func(g_free), error));
	g_prefix_error(error, "%s: ", name->str);
}

struct plan *plan_new(const struct plan_request *request, GError **error)
{
	const char *engine = engine_choose(request->engine, error);
	g_autofree char *yaml = NULL;
	json_t *axes;

	AUTO_FREE(scenario) scenario = engine ? scenario_load(&request->source, error) : NULL;
	AUTO_FREE(plan) plan = NULL;

	if (!scenario)
		return NULL;
	axes = json_array();
	for (char **axis = request->axes; axis && *axis; axis++)
		add_axis(axes, scenario, *axis, error);
	yaml = scenario_to_yaml(scenario);
	plan = plan_of(json_pack("{si, ss, ss, so, so}", "version", SWEEP_VERSION, "scenario", yaml,
				 "engine", engine, "vary", axes,
				 "seeds", seeds_json(request->seeds, scenario->seed, error)),
		       NULL, error);
	for (u32 point = 0; plan && point < plan->n_points && !*error; point++)
		check_point(plan, scenario->doc, point, error);
	return *error ? NULL : g_steal_pointer(&plan);
}

struct plan *plan_read(const char *directory, GError **error)
{
	g_autofree char *path = g_build_filename(directory, PLAN_FILE, NULL);
	json_t *stored = read_json(path, error);

	return stored ? plan_of(stored, path, error) : NULL;
}

void plan_free(struct plan *plan)
{
	json_decref(plan->stored);
	g_free(plan->id);
	g_free(plan);
}

static bool is_free_for(const struct plan *plan, const char *directory, GError **error)
{
	g_autofree char *path = g_build_filename(directory, PLAN_FILE, NULL);
	g_autofree char *run = g_build_filename(directory, RESULT_FILE, NULL);
	bool has_plan = g_file_test(path, G_FILE_TEST_EXISTS);

	AUTO_FREE(plan) old = has_plan ? plan_read(directory, error) : NULL;

	if ((old && strcmp(old->id, plan->id)) || g_file_test(run, G_FILE_TEST_EXISTS))
		fail_at(error, directory, 0,
			"this holds another sweep or run; name another directory");
	return !*error;
}

bool plan_store(const struct plan *plan, const char *directory, GError **error)
{
	if (g_mkdir_with_parents(directory, 0777))
		return system_fail(error, "cannot create %s", directory);
	return is_free_for(plan, directory, error) &&
	       file_write(directory, PLAN_FILE, write_json, plan->stored, error);
}
