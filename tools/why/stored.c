// SPDX-License-Identifier: GPL-2.0
/* Reads back the snapshot that "run --out" stored. Keys that it does not know are passed over. */

#include "run/experiment.h"
#include "scenario/input.h"
#include "why.h"

#define MAX_FILE_BYTES	(1U << 30)
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

struct reader {
	const char *path, *text;
	size_t at, length;
	bool has_version, has_nodes;
	struct snapshot *snapshot;
	GError **error;
};

#define refuse(r, ...) fail_at((r)->error, (r)->path, input_line_at((r)->text, (r)->at), __VA_ARGS__)

static u64 number(struct reader *r, const json_t *value, const char *name, u64 max)
{
	if (json_is_integer(value) && json_integer_value(value) >= 0 &&
	    (u64)json_integer_value(value) <= max)
		return json_integer_value(value);
	if (!*r->error)
		refuse(r, "\"%s\" must be a whole number from 0 to %llu", name, max);
	return 0;
}

static u64 number_at(struct reader *r, const json_t *object, const char *key)
{
	return number(r, json_object_get(object, key), key, G_MAXINT64);
}

static u64 number_or(struct reader *r, const json_t *object, const char *key, u64 absent)
{
	return json_object_get(object, key) ? number_at(r, object, key) : absent;
}

static json_t *list_at(struct reader *r, const json_t *object, const char *key, size_t length)
{
	json_t *list = json_object_get(object, key);

	if (json_array_size(list) != length && !*r->error)
		refuse(r, "\"%s\" must be a list of %zu", key, length);
	return list;
}

static void expect_name(struct reader *r, const json_t *object, const char *name)
{
	if (g_strcmp0(json_string_value(json_object_get(object, "name")), name) && !*r->error)
		refuse(r, "\"%s\" should come next: this file and " SCENARIO_FILE " are not of one run",
		       name);
}

static void read_settings(struct reader *r, const json_t *object, u64 *values,
			  const char *const *names, int max)
{
	for (int type = 0; type <= max; type++)
		values[type] = names[type] ? number_or(r, object, names[type], TC_LOSSLESS_AUTO) :
					     TC_LOSSLESS_AUTO;
}

static void read_counters(struct reader *r, const json_t *object, u64 *values,
			  const char *const *names, int max)
{
	for (int type = 0; type <= max; type++)
		if (names[type])
			values[type] = number_at(r, object, names[type]);
}

static void read_options(struct reader *r, const json_t *options, struct port_state *port)
{
	const json_t *map = list_at(r, options, "dscp_prio", TC_LOSSLESS_DSCPS);
	const json_t *prios = list_at(r, options, "prios", TC_LOSSLESS_PRIOS);
	struct lossless_settings *settings = &port->settings;
	char message[LOSSLESS_MESSAGE_LEN];

	read_settings(r, options, settings->attr, port_setting_names, TCA_LOSSLESS_PORT_MAX);
	settings->rate = number_at(r, options, "rate");
	settings->delay = number_at(r, options, "delay");
	port->pool = number_or(r, options, "pool", TC_LOSSLESS_AUTO);
	port->shared_headroom = number_at(r, options, "shared_headroom");
	for (u32 dscp = 0; dscp < TC_LOSSLESS_DSCPS; dscp++)
		settings->dscp_prio[dscp] = number(r, json_array_get(map, dscp), "dscp_prio",
						   TC_LOSSLESS_PRIOS - 1);
	for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++) {
		read_settings(r, json_array_get(prios, prio), settings->prio[prio].attr,
			      prio_setting_names, TCA_LOSSLESS_PRIO_MAX);
		settings->prio[prio].pfc = number_at(r, json_array_get(prios, prio), "pfc");
	}
	if (!*r->error && lossless_settings_out_of_range(settings, message))
		refuse(r, "%s", message);
}

static void read_port(struct reader *r, const json_t *object, u32 index)
{
	struct port_state *port = &r->snapshot->ports[index];
	const json_t *counters;

	expect_name(r, object, r->snapshot->scenario->ports[index].name);
	if (!json_is_boolean(json_object_get(object, "up")) && !*r->error)
		refuse(r, "\"up\" must be true or false");
	port->up = json_is_true(json_object_get(object, "up"));
	port->mtu = number(r, json_object_get(object, "mtu"), "mtu", G_MAXUINT16);
	port->device_drops = number_at(r, object, "device_drops");
	port->carrier_ups = number_at(r, object, "carrier_ups");
	port->lossless = json_object_get(object, "options");
	if (!port->lossless)
		return;

	read_options(r, json_object_get(object, "options"), port);
	read_counters(r, json_object_get(object, "stats"), port->stats, port_stat_names,
		      TCA_LOSSLESS_STATS_MAX);
	counters = list_at(r, object, "counters", TC_LOSSLESS_PRIOS);
	for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++)
		read_counters(r, json_array_get(counters, prio), port->counters[prio],
			      prio_counter_names, TCA_LOSSLESS_COUNTER_MAX);
}

static void read_nic(struct reader *r, const json_t *object, struct nic_state *nic)
{
	json_t *settings = json_object_get(object, "settings"), *value;
	json_t *counters = json_object_get(object, "counters");
	const char *key;

	if ((!json_is_object(settings) || !json_is_object(counters)) && !*r->error)
		refuse(r, "a host needs a \"nic\" with \"settings\" and \"counters\"");
	nic->gid_index = number_or(r, object, "gid_index", NO_INDEX);
	json_object_foreach(settings, key, value) {
		const struct nic_setting setting = {
			g_intern_string(key), g_intern_string(json_string_value(value))
		};

		if (!setting.value && !*r->error)
			refuse(r, "\"%s\" must be a string", key);
		g_array_append_val(nic->settings, setting);
	}
	json_object_foreach(counters, key, value) {
		const struct nic_counter counter = { g_intern_string(key), number_at(r, counters, key) };

		g_array_append_val(nic->counters, counter);
	}
}

/* Parses the value at the cursor, and gives its length so that errors can still point at it. */
static json_t *peek_value(struct reader *r, size_t *length)
{
	json_error_t problem;
	json_t *value = json_loadb(r->text + r->at, r->length - r->at,
				   JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES,
				   &problem);

	*length = problem.position;
	if (!value) {
		r->at = MIN(r->at + problem.position, r->length);
		refuse(r, "%s", problem.text);
	}
	return value;
}

static void read_node(struct reader *r, const struct node *node)
{
	size_t length;
	json_auto_t *object = peek_value(r, &length);
	const json_t *ports;

	if (!object)
		return;
	expect_name(r, object, node->name);
	ports = list_at(r, object, "ports", node->n_ports);
	for (u32 i = 0; i < node->n_ports && !*r->error; i++)
		read_port(r, json_array_get(ports, i), node->ports[i]);
	if (!node->is_switch)
		read_nic(r, json_object_get(object, "nic"), &r->snapshot->nics[node->number]);
	r->at += length;
}

static void skip_blanks(struct reader *r)
{
	while (r->at < r->length && g_ascii_isspace(r->text[r->at]))
		r->at++;
}

static bool take_mark(struct reader *r, char mark)
{
	skip_blanks(r);
	if (*r->error || r->at >= r->length || r->text[r->at] != mark)
		return false;
	r->at++;
	skip_blanks(r);
	return true;
}

static bool expect_mark(struct reader *r, char mark)
{
	if (!take_mark(r, mark) && !*r->error)
		refuse(r, "'%c' expected: the file is cut short, or does not match " SCENARIO_FILE,
		       mark);
	return !*r->error;
}

static json_t *take_value(struct reader *r)
{
	size_t length;
	json_t *value = peek_value(r, &length);

	if (value)
		r->at += length;
	return value;
}

/* Node by node, since a large fabric as one tree would take gigabytes. */
static void read_nodes(struct reader *r)
{
	const struct scenario *scenario = r->snapshot->scenario;

	for (u32 i = 0; i < scenario->n_nodes && expect_mark(r, i ? ',' : '['); i++)
		read_node(r, &scenario->nodes[i]);
	r->has_nodes = expect_mark(r, ']');
}

static void read_version(struct reader *r)
{
	json_auto_t *value = take_value(r);
	u64 version = number(r, value, "version", G_MAXINT32);

	if (version != SNAPSHOT_VERSION && !*r->error)
		refuse(r, "this is version %llu, and rocelab reads version %d", version,
		       SNAPSHOT_VERSION);
	r->has_version = true;
}

static void read_member(struct reader *r)
{
	json_auto_t *key = take_value(r);
	const char *name = json_string_value(key);

	if (!expect_mark(r, ':'))
		return;
	if (!name)
		refuse(r, "a key must be a string");
	else if (!strcmp(name, "version"))
		read_version(r);
	else if (strcmp(name, "nodes") != 0)
		json_decref(take_value(r));
	else if (r->has_nodes)
		refuse(r, "\"nodes\" is given twice");
	else
		read_nodes(r);
}

static void read_fabric(struct reader *r)
{
	if (r->length >= strlen(BYTE_ORDER_MARK) &&
	    !memcmp(r->text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		r->at = strlen(BYTE_ORDER_MARK);
	if (take_mark(r, '{')) {
		do
			read_member(r);
		while (take_mark(r, ','));
		if (!expect_mark(r, '}'))
			return;
	}
	if (!r->has_version || !r->has_nodes)
		refuse(r, "a fabric's state must be an object with \"version\" and \"nodes\"");
	else if (r->at < r->length)
		refuse(r, "text follows the end");
}

static bool read_snapshot(const char *path, struct snapshot *snapshot, GError **error)
{
	struct reader r = { .path = path, .snapshot = snapshot, .error = error };
	g_autoptr(GMappedFile) file = NULL;
	g_autoptr(GError) cause = NULL;

	file = g_mapped_file_new(path, FALSE, &cause);
	if (!file)
		return fail_at(error, NULL, 0, "%s", cause->message);
	r.text = g_mapped_file_get_contents(file) ?: "";
	r.length = g_mapped_file_get_length(file);
	if (r.length > MAX_FILE_BYTES)
		return refuse(&r, "the file is larger than the limit of %u MiB", MAX_FILE_BYTES >> 20);

	read_fabric(&r);
	return !*error;
}

struct stored_run *stored_run_read(const char *directory, GError **error)
{
	g_autofree char *scenario_path = g_build_filename(directory, SCENARIO_FILE, NULL);
	g_autofree char *fabric_path = g_build_filename(directory, FABRIC_FILE, NULL);
	const struct scenario_source source = { .scenario = scenario_path };
	struct stored_run *run;

	if (!g_file_test(fabric_path, G_FILE_TEST_IS_REGULAR)) {
		fail_at(error, directory, 0,
			"there is no " FABRIC_FILE " here; \"rocelab run --out DIR\" writes one");
		return NULL;
	}
	run = g_new0(struct stored_run, 1);
	run->scenario = scenario_load(&source, error);
	if (run->scenario) {
		run->snapshot = snapshot_new(run->scenario);
		if (read_snapshot(fabric_path, run->snapshot, error))
			return run;
	}
	stored_run_free(run);
	return NULL;
}

void stored_run_free(struct stored_run *run)
{
	g_clear_pointer(&run->snapshot, snapshot_free);
	g_clear_pointer(&run->scenario, scenario_free);
	g_free(run);
}
