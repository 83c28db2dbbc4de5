// SPDX-License-Identifier: GPL-2.0
/* "rocelab up", "exec" and "down": a fabric that stays, for the user's own programs. */

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/cli.h"
#include "engine.h"
#include "experiment.h"
#include "fabric/programs.h"
#include "fabric/progress.h"
#include "files.h"
#include "guest/guest.h"
#include "live.h"
#include "program.h"

/* What the user's programs may take, beside the fabric. */
#define PROGRAM_MEMORY	(2ULL << 30)
#define LISTED_HOSTS	32

static int refuse(const char *message)
{
	fprintf(stderr, "rocelab: %s\n", message);
	return EXIT_BAD_INPUT;
}

u32 live_find_node(const struct scenario *scenario, const char *name, GError **error)
{
	u32 node = scenario_find_node(scenario, name);

	if (node == NO_INDEX)
		g_set_error(error, ROCELAB_ERROR, EXIT_BAD_INPUT,
			    "the fabric has no node \"%s\"; \"rocelab stats\" lists them", name);
	return node;
}

static bool print_hosts(const struct fabric *fabric, GError **error)
{
	const struct scenario *scenario = fabric->scenario;

	printf("%-12s %-15s %-8s %s\n", "HOST", "ADDRESS", "DEVICE", "GID INDEX");
	for (u32 i = 0; i < MIN(scenario->n_hosts, LISTED_HOSTS); i++) {
		u32 node = scenario->hosts[i], gid_index;
		g_autofree char *address = host_address(scenario, node);
		g_autofree char *device = nic_name(scenario, node), *gid = NULL;

		if (!nic_gid_index(fabric, node, &gid_index, error))
			return fabric_node_failed(fabric, node, error);
		gid = gid_index_text(gid_index);
		printf("%-12s %-15s %-8s %s\n", scenario->nodes[node].name, address, device, gid);
	}
	if (scenario->n_hosts > LISTED_HOSTS)
		printf("and %u more, which \"rocelab stats\" lists\n",
		       scenario->n_hosts - LISTED_HOSTS);
	puts("\nRun programs with \"rocelab exec HOST -- COMMAND\", and end with \"rocelab down\".");
	return output_flush(stdout, error);
}

static bool make_ready(struct fabric *fabric, GError **error)
{
	sigset_t all;

	for (u32 i = 0; i < fabric->scenario->n_hosts; i++)
		if (!fabric_force_class(fabric, fabric->scenario->hosts[i], error))
			return false;
	for (guint i = 0; i < fabric->warnings->len; i++)
		fprintf(stderr, "rocelab: note: %s\n", (const char *)fabric->warnings->pdata[i]);
	if (!print_hosts(fabric, error))
		return false;

	/* Until now, a signal would have taken the fabric with the process. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	return fabric_publish(fabric, error);
}

static int up_here(const struct scenario *scenario)
{
	g_autoptr(GError) error = NULL;

	AUTO_FREE(fabric) fabric = fabric_build(scenario, &error);

	if (!fabric)
		return cli_fail(error);
	if (make_ready(fabric, &error))
		return EXIT_FINE;
	fabric_abandon(fabric, &error);
	return cli_fail(error);
}

/* The guest outlives this process, so an interrupted "up" has to stop it. */
static int build_in_guest(int argc, char **argv)
{
	int status = 0;
	sigset_t ending, before;
	pid_t builder;

	cli_ending_signals(&ending);
	sigaddset(&ending, SIGCHLD);
	sigprocmask(SIG_BLOCK, &ending, &before);
	builder = fork();
	if (!builder) {
		sigprocmask(SIG_SETMASK, &before, NULL);
		_exit(engine_forward(argc, argv));
	}
	if (builder < 0) {
		perror("rocelab: cannot start a process");
		return EXIT_CANNOT_RUN;
	}
	while (!waitpid(builder, &status, WNOHANG)) {
		/* It fails with EINTR when the process is stopped and continued. */
		int number = sigwaitinfo(&ending, NULL);

		if (number > 0 && number != SIGCHLD)
			kill(builder, SIGKILL);
	}
	return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_INTERRUPTED;
}

static int up_in_guest(const struct scenario *scenario, const char *engine)
{
	const struct guest_options guest = {
		.engine = engine,
		.memory = engine_memory(scenario, PROGRAM_MEMORY),
	};
	g_autofree char *yaml = scenario_to_yaml(scenario), *path = NULL;
	g_autoptr(GError) error = NULL;
	const char *directory = scratch_directory(&error);
	int status;

	if (!directory || !file_write(directory, SCENARIO_FILE, write_text, yaml, &error) ||
	    !guest_start(engine_guest_name(), &guest, &error))
		return cli_fail(error);
	path = g_build_filename(directory, SCENARIO_FILE, NULL);
	status = build_in_guest(isatty(STDERR_FILENO) ? 3 : 2, (char *[]){ "up", path, "--progress" });
	if (status)
		guest_stop(engine_guest_name(), NULL);
	return status;
}

static int up(const struct scenario_source *source, const char *given_engine)
{
	g_autoptr(GError) error = NULL;
	const char *engine = engine_choose(given_engine, &error);

	AUTO_FREE(scenario) scenario = engine ? scenario_load(source, &error) : NULL;

	if (!scenario)
		return cli_fail(error);
	if (engine_has_guest() || fabric_is_published())
		return refuse("a fabric is up already; \"rocelab down\" removes it");
	if (!engine_is_host(engine))
		return up_in_guest(scenario, engine);
	if (scenario->n_flows || scenario->n_commands || scenario->n_changes)
		fputs("rocelab: note: only \"run\" starts a scenario's traffic, commands and changes\n",
		      stderr);
	return up_here(scenario);
}

static int up_main(int argc, char **argv)
{
	gboolean progress = isatty(STDERR_FILENO);
	struct scenario_source source = {};
	g_autofree char *engine = NULL;
	const GOptionEntry entries[] = {
		SCENARIO_OPTIONS(&source),
		ENGINE_OPTION(&engine),
		{ "progress", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &progress, NULL, NULL },
		{}
	};
	g_autoptr(GError) error = NULL;
	int status;

	if (!cli_parse(&argc, &argv, "SCENARIO", entries, &error) ||
	    !scenario_source_operand(&source, argc, argv, &error))
		return cli_fail(error);
	progress_enable(progress);
	status = up(&source, engine);
	scenario_source_clear(&source);
	return status;
}

ROCELAB_COMMAND(up, "up", "Build a fabric and leave it running", up_main);

static int exec_on(const struct scenario *scenario, const char *name, char **command)
{
	g_autoptr(GError) error = NULL;
	u32 node = live_find_node(scenario, name, &error);
	g_auto(GStrv) environment = NULL;

	AUTO_FREE(fabric) fabric = node == NO_INDEX ? NULL : fabric_new(scenario, &error);

	if (fabric && fabric_attach_node(fabric, node, &error))
		environment = program_environment(fabric, node, &error);
	return environment ? program_exec(fabric, node, command, environment) : cli_fail(error);
}

static int exec_main(int argc, char **argv)
{
	/* Whatever follows the node is the program's own, options too. */
	int first = argc > 2 && !strcmp(argv[2], "--") ? 3 : 2, own = MIN(argc, 2);
	g_autofree char **own_words = g_memdup2(argv, (argc + 1) * sizeof(*argv));
	g_autoptr(GError) error = NULL;

	AUTO_FREE(scenario) scenario = NULL;

	if (!cli_parse(&own, &own_words, "NODE [--] COMMAND...", NULL, &error))
		return cli_fail(error);
	if (argc <= first)
		return refuse("exec takes a node and a command: rocelab exec h0 -- ibv_devinfo");
	if (engine_has_guest())
		return engine_forward(argc, argv);
	scenario = fabric_published_scenario(&error);
	return scenario ? exec_on(scenario, argv[1], argv + first) : cli_fail(error);
}

ROCELAB_COMMAND(exec, "exec", "Run a program on a node of the fabric that is up", exec_main);

static bool down_here(GError **error)
{
	AUTO_FREE(scenario) scenario = fabric_published_scenario(error);
	AUTO_FREE(fabric) fabric = scenario ? fabric_new(scenario, error) : NULL;

	if (!fabric)
		return false;
	/* A node that someone has removed needs no removing. */
	for (u32 node = 0; node < scenario->n_nodes; node++)
		fabric_attach_node(fabric, node, NULL);
	if (!programs_check_outsiders(fabric, error) || !fabric_destroy(fabric, error))
		return false;
	fabric_unpublish(scenario);
	return true;
}

static int down_main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&argc, &argv, NULL, NULL, &error))
		return cli_fail(error);
	if (argc > 1)
		return refuse("down takes no arguments");
	if (engine_has_guest())
		return guest_stop(engine_guest_name(), &error) ? EXIT_FINE : cli_fail(error);
	return !fabric_is_published() || down_here(&error) ? EXIT_FINE : cli_fail(error);
}

ROCELAB_COMMAND(down, "down", "Remove the fabric that is up, and end its programs", down_main);
