// SPDX-License-Identifier: GPL-2.0

#include "engine.h"
#include "experiment.h"
#include "fabric/progress.h"
#include "files.h"
#include "rehearse/rehearse.h"

static void add_message(struct experiment *experiment, const char *list, const char *format,
			va_list args)
{
	json_array_append_new(json_object_get(experiment->result, list),
			      json_vsprintf(format, args));
}

void experiment_failure(struct experiment *experiment, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add_message(experiment, "failures", format, args);
	va_end(args);
}

void experiment_note(struct experiment *experiment, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add_message(experiment, "notes", format, args);
	va_end(args);
}

static void time_out(void *data)
{
	struct experiment *experiment = data;

	experiment_failure(experiment, "the run reached the scenario's timeout");
	loop_stop(experiment->loop);
}

static bool start_traffic(struct experiment *experiment, void *state, GError **error)
{
	if (experiment->scenario->timeout)
		loop_at(experiment->loop, experiment->scenario->timeout, time_out, experiment);
	experiment->traffic = traffic_new(experiment->fabric, experiment->loop, error);
	return experiment->traffic;
}

static bool write_fabric(const void *snapshot, FILE *out)
{
	return snapshot_write(snapshot, NO_INDEX, out);
}

static bool finish_traffic(struct experiment *experiment, void *state, GError **error)
{
	const GPtrArray *warnings = experiment->fabric->warnings;

	traffic_abandon(experiment->traffic, "had not ended when the run did");
	for (guint i = 0; i < warnings->len; i++)
		experiment_note(experiment, "%s", (const char *)warnings->pdata[i]);

	if (!experiment->scenario->n_flows && !experiment->scenario->n_commands)
		experiment_note(experiment, "nothing was sent: there is no traffic and no command");

	experiment->last = snapshot_new(experiment->scenario);
	if (!snapshot_read(experiment->last, experiment->fabric, SNAPSHOT_COUNTERS, error))
		return false;
	return !experiment->out ||
	       (snapshot_read(experiment->last, experiment->fabric, SNAPSHOT_SETTINGS, error) &&
		file_write(experiment->out, FABRIC_FILE, write_fabric, experiment->last, error));
}

static const struct experiment_part traffic_part = {
	.start = start_traffic,
	.finish = finish_traffic,
};

/* They start and finish in this order, so a change comes before the flows of the same moment. */
static const struct experiment_part *const parts[] = {
	&changes_part,
	&shut_ports_part,
	&traffic_part,
	&telemetry_part,
	&rehearsal_part,
	&results_part,
	&incast_part,
	&commands_part,
	&lateness_part,
};

static bool run_parts(struct experiment *experiment, void **states, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
		if (parts[i]->start && !parts[i]->start(experiment, states[i], error))
			return false;
	if (!loop_run(experiment->loop, error))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
		if (parts[i]->finish && !parts[i]->finish(experiment, states[i], error))
			return false;
	return true;
}

static bool conduct(struct experiment *experiment, GError **error)
{
	void *states[G_N_ELEMENTS(parts)];
	bool done;

	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
		states[i] = g_malloc0(parts[i]->size);
	done = run_parts(experiment, states, error);
	progress_erase();
	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
		if (parts[i]->clear)
			parts[i]->clear(states[i]);
		g_free(states[i]);
	}
	return done;
}

static json_t *result_new(const struct scenario *scenario)
{
	return json_pack("{si ss? ss? sI s{si si si} s[] s[]}", "version", RESULT_VERSION,
			 "scenario", scenario->name, "description", scenario->description,
			 "seed", (json_int_t)scenario->seed,
			 "fabric", "hosts", scenario->n_hosts, "switches", scenario->n_switches,
			 "links", scenario->n_links, "failures", "notes");
}

static bool take_down(struct experiment *experiment, bool done, GError **error)
{
	fabric_stop(experiment->fabric);
	g_clear_pointer(&experiment->traffic, traffic_free);
	g_clear_pointer(&experiment->last, snapshot_free);
	if (done)
		done = fabric_destroy(experiment->fabric, error);
	else
		fabric_abandon(experiment->fabric, error);
	g_clear_pointer(&experiment->loop, loop_free);
	g_clear_pointer(&experiment->fabric, fabric_free);
	return done;
}

json_t *experiment_run(const struct scenario *scenario, const char *out,
		       const struct telemetry_request *telemetry, bool disposable, GError **error)
{
	struct experiment experiment = {
		.scenario = scenario,
		.out = out,
		.telemetry = telemetry,
		.virtual_time = engine_in_virtual_time(),
		.fabric = fabric_build(scenario, error),
	};
	bool done;

	if (!experiment.fabric)
		return NULL;
	experiment.result = result_new(scenario);
	experiment.loop = loop_new(error);
	done = experiment.loop && conduct(&experiment, error);
	if (!disposable)
		done = take_down(&experiment, done, error);
	if (done)
		return experiment.result;
	json_decref(experiment.result);
	return NULL;
}
