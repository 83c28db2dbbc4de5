// SPDX-License-Identifier: GPL-2.0
/* "rocelab capture" and "rocelab sample", which work inside the live fabric's kernel. */

#include <unistd.h>

#include "capture.h"
#include "cli/cli.h"
#include "run/engine.h"
#include "sampler.h"
#include "scenario/input.h"

/* Virtual time falls far behind the wall clock while there is traffic. */
#define VIRTUAL_INTERVAL_NS	(100 * NSEC_PER_MSEC)
#define REAL_INTERVAL_NS	NSEC_PER_SEC

struct sampling {
	struct loop *loop;
	struct sampler *sampler;
	u64 interval, taken;
	gint64 count;
};

/* Ctrl-C is how these commands are meant to end. */
static bool run_until_stopped(struct loop *loop, GError **error)
{
	loop_hold(loop);
	if (!loop_run(loop, error) && g_error_matches(*error, ROCELAB_ERROR, EXIT_INTERRUPTED))
		g_clear_error(error);
	return !*error;
}

static void sample(void *data)
{
	struct sampling *sampling = data;
	u64 now = loop_now(sampling->loop);
	GError *error = NULL;

	if (!sampling->taken)
		sampler_begin(sampling->sampler, sampling->interval, loop_epoch(sampling->loop));
	if (!sampler_take(sampling->sampler, now, 0, &error))
		loop_fail(sampling->loop, error);
	else if (++sampling->taken == (u64)sampling->count)
		loop_stop(sampling->loop);
	else
		loop_at(sampling->loop, now + sampling->interval - now % sampling->interval, sample,
			sampling);
}

static bool sample_live(struct sampling *sampling, GError **error)
{
	AUTO_FREE(scenario) scenario = fabric_published_scenario(error);
	AUTO_FREE(fabric) fabric = scenario ? fabric_attach(scenario, error) : NULL;
	AUTO_FREE(loop) loop = fabric ? loop_new(error) : NULL;
	AUTO_FREE(sampler) sampler = loop ? sampler_new(fabric, NULL, stdout) : NULL;

	if (!sampler)
		return false;
	sampling->loop = loop;
	sampling->sampler = sampler;
	loop_at(loop, 0, sample, sampling);
	return run_until_stopped(loop, error);
}

/* What "rocelab watch" reads. */
static int sample_main(int argc, char **argv)
{
	struct sampling sampling = {
		.interval = engine_in_virtual_time() ? VIRTUAL_INTERVAL_NS : REAL_INTERVAL_NS,
	};
	g_autofree char *interval = NULL;
	const GOptionEntry entries[] = {
		{ "interval", 0, 0, G_OPTION_ARG_STRING, &interval, "Between samples", "TIME" },
		{ "count", 0, 0, G_OPTION_ARG_INT64, &sampling.count, "Samples to take", "N" },
		{}
	};
	g_autoptr(GError) error = NULL;

	if (engine_has_guest())
		return engine_forward(argc, argv);
	if (cli_parse(&argc, &argv, NULL, entries, &error) &&
	    interval_parse(interval, &sampling.interval, &error) && sample_live(&sampling, &error))
		return EXIT_FINE;
	return cli_fail(error);
}

ROCELAB_COMMAND(sample, "sample", NULL, sample_main);

static bool capture_live(const char *link, u32 snaplen, u64 count, GError **error)
{
	AUTO_FREE(scenario) scenario = fabric_published_scenario(error);
	u32 port = scenario ? capture_find_port(scenario, link, error) : NO_INDEX;
	u64 missed;

	AUTO_FREE(fabric) fabric = port == NO_INDEX ? NULL : fabric_new(scenario, error);
	AUTO_FREE(loop) loop = fabric ? loop_new(error) : NULL;
	AUTO_FREE(capture) capture = NULL;

	if (loop && fabric_attach_node(fabric, scenario->ports[port].node, error))
		capture = capture_new(fabric, port, loop, snaplen, stdout, error);
	if (!capture)
		return false;
	capture_limit(capture, count ?: U64_MAX);
	capture_end_with_link(capture);
	if (!run_until_stopped(loop, error) || !capture_finish(capture, &missed, error))
		return false;
	if (missed)
		fprintf(stderr, "rocelab: note: the capture missed %llu frames\n", missed);
	return true;
}

static int capture_main(int argc, char **argv)
{
	g_autofree char **given = g_memdup2(argv, (argc + 1) * sizeof(*argv));
	int snaplen = WHOLE_FRAME, n_given = argc;
	gint64 count = 0;
	const GOptionEntry entries[] = {
		{ "count", 0, 0, G_OPTION_ARG_INT64, &count, "Stop after this many frames", "N" },
		SNAPLEN_OPTION(&snaplen),
		{}
	};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&argc, &argv, "NODE[:PORT] >FILE", entries, &error))
		return cli_fail(error);
	if (argc != 2 || count < 0)
		fail_at(&error, NULL, 0, "capture takes one link, and a --count above 0 if any");
	else if (isatty(STDOUT_FILENO))
		fail_at(&error, NULL, 0, "send the capture to a file, or to \"tshark -r -\"");
	if (error || !capture_check_snaplen(snaplen, &error))
		return cli_fail(error);
	if (engine_has_guest())
		return engine_forward(n_given, given);
	return capture_live(argv[1], snaplen, count, &error) ? EXIT_FINE : cli_fail(error);
}

ROCELAB_COMMAND(capture, "capture", "Write a link of the fabric that is up as pcap", capture_main);
