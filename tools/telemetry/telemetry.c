// SPDX-License-Identifier: GPL-2.0

#include "run/experiment.h"
#include "sampler.h"
#include "scenario/input.h"
#include "schedule.h"
#include "telemetry.h"

#define MAX_CAPTURES	64
/* Each write is slow in a guest. */
#define FILE_BUFFER	(256 << 10)

struct output {
	FILE *file;
	char *buffer;
};

struct telemetry {
	struct experiment *experiment;
	struct output stream;
	struct sampler *sampler;
	struct schedule schedule;
	u32 n_captures;
	struct output pcaps[MAX_CAPTURES];
	struct capture *captures[MAX_CAPTURES];
};

void telemetry_request_clear(struct telemetry_request *request)
{
	g_free(request->directory);
	g_free(request->interval);
	g_strfreev(request->links);
}

bool telemetry_request_check(const struct telemetry_request *request,
			     const struct scenario *scenario, GError **error)
{
	u32 ports[MAX_CAPTURES];
	u64 interval;

	for (u32 i = 0; request->links && request->links[i]; i++) {
		if (i == MAX_CAPTURES)
			return fail_at(error, NULL, 0, "a run captures at most %d links",
				       MAX_CAPTURES);
		ports[i] = capture_find_port(scenario, request->links[i], error);
		if (ports[i] == NO_INDEX)
			return false;
		for (u32 before = 0; before < i; before++)
			if (ports[before] == ports[i])
				return fail_at(error, NULL, 0, "--pcap names %s twice",
					       request->links[i]);
	}
	return interval_parse(request->interval, &interval, error) &&
	       capture_check_snaplen(request->snaplen, error);
}

void telemetry_request_words(const struct telemetry_request *request, GPtrArray *words)
{
	if (request->directory)
		g_ptr_array_add(words, g_strconcat("--sample=", request->directory, NULL));
	if (request->interval)
		g_ptr_array_add(words, g_strconcat("--interval=", request->interval, NULL));
	for (char **link = request->links; link && *link; link++)
		g_ptr_array_add(words, g_strconcat("--pcap=", *link, NULL));
	g_ptr_array_add(words, g_strdup_printf("--snaplen=%d", request->snaplen));
}

static bool output_open(struct output *output, const char *directory, const char *name,
			GError **error)
{
	g_autofree char *path = g_build_filename(directory, name, NULL);

	output->file = fopen(path, "we");
	if (!output->file)
		return system_fail(error, "cannot create %s", path);
	output->buffer = g_malloc(FILE_BUFFER);
	setvbuf(output->file, output->buffer, _IOFBF, FILE_BUFFER);
	return true;
}

static void output_close(struct output *output)
{
	if (output->file)
		fclose(output->file);
	g_free(output->buffer);
}

static void sample(void *data)
{
	struct telemetry *telemetry = data;
	struct loop *loop = telemetry->experiment->loop;
	GError *error = NULL;

	if (sampler_take(telemetry->sampler, loop_now(loop), telemetry->schedule.top, &error))
		loop_at(loop, schedule_next(&telemetry->schedule, loop_now(loop)), sample,
			telemetry);
	else
		loop_fail(loop, error);
}

static void begin(void *data)
{
	struct telemetry *telemetry = data;
	struct loop *loop = telemetry->experiment->loop;

	sampler_begin(telemetry->sampler, telemetry->schedule.interval, loop_epoch(loop));
	loop_at(loop, schedule_next(&telemetry->schedule, 0), sample, telemetry);
}

static bool start_capture(struct telemetry *telemetry, const char *link, GError **error)
{
	const struct experiment *experiment = telemetry->experiment;
	const struct scenario *scenario = experiment->scenario;
	u32 index = capture_find_port(scenario, link, error), n = telemetry->n_captures++;
	const struct port *port = &scenario->ports[index];
	g_autofree char *name = g_strdup_printf("%s-%s.pcap", scenario->nodes[port->node].id,
						port->ifname);

	if (output_open(&telemetry->pcaps[n], experiment->telemetry->directory, name, error))
		telemetry->captures[n] = capture_new(experiment->fabric, index, experiment->loop,
						     experiment->telemetry->snaplen,
						     telemetry->pcaps[n].file, error);
	return telemetry->captures[n];
}

static bool start(struct experiment *experiment, void *state, GError **error)
{
	const struct telemetry_request *request = experiment->telemetry;
	struct telemetry *telemetry = state;
	u64 interval = 0;

	if (!request->directory)
		return true;
	telemetry->experiment = experiment;
	if (!telemetry_request_check(request, experiment->scenario, error) ||
	    !interval_parse(request->interval, &interval, error) ||
	    !output_open(&telemetry->stream, request->directory, TELEMETRY_FILE, error))
		return false;
	for (char **link = request->links; link && *link; link++)
		if (!start_capture(telemetry, *link, error))
			return false;

	telemetry->schedule = schedule_new(experiment->scenario, interval,
					   experiment->virtual_time, experiment->out);
	telemetry->sampler = sampler_new(experiment->fabric, experiment->traffic,
					 telemetry->stream.file);
	loop_at(experiment->loop, 0, begin, telemetry);
	return true;
}

/* The last sample leaves nothing out, so that the stream's sums are the result's. */
static bool finish(struct experiment *experiment, void *state, GError **error)
{
	struct telemetry *telemetry = state;

	for (u32 i = 0; i < telemetry->n_captures; i++) {
		u64 missed;

		if (!capture_finish(telemetry->captures[i], &missed, error))
			return false;
		if (missed)
			experiment_note(experiment, "the capture of %s missed %llu frames",
					experiment->telemetry->links[i], missed);
	}
	return !telemetry->sampler ||
	       sampler_take(telemetry->sampler, loop_now(experiment->loop), 0, error);
}

static void clear(void *state)
{
	struct telemetry *telemetry = state;

	for (u32 i = 0; i < telemetry->n_captures; i++) {
		g_clear_pointer(&telemetry->captures[i], capture_free);
		output_close(&telemetry->pcaps[i]);
	}
	g_clear_pointer(&telemetry->sampler, sampler_free);
	output_close(&telemetry->stream);
}

const struct experiment_part telemetry_part = {
	.size = sizeof(struct telemetry),
	.start = start,
	.finish = finish,
	.clear = clear,
};
