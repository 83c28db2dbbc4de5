// SPDX-License-Identifier: GPL-2.0
/* Runs a scenario's own commands, and keeps what they print for the result. */

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "experiment.h"
#include "program.h"

#define MAX_OUTPUT	((size_t)1024 * 1024)
#define SIGNAL_STATUS	128
/* A server that no client calls would wait for ever. */
#define USUAL_TIMEOUT_NS (3600 * (u64)NSEC_PER_SEC)

struct child {
	struct experiment *experiment;
	const struct node_command *command;
	char **environment;
	int output, pidfd;
	pid_t pid;			/* 0 before it starts and after it ends */
	bool ended;
	int status;
};

struct commands {
	u32 n;
	struct child *children;
};

static int become_command(const struct child *child)
{
	char *const argv[] = { "/bin/sh", "-c", (char *)child->command->line, NULL };
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	setpgid(0, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	dup2(child->output, STDOUT_FILENO);
	dup2(child->output, STDERR_FILENO);
	return program_exec(child->experiment->fabric, child->command->node, argv,
			    child->environment);
}

static int reap(struct child *child)
{
	int status = 0;

	waitpid(child->pid, &status, 0);
	loop_unwatch(child->experiment->loop, child->pidfd);
	close(child->pidfd);
	child->pid = 0;
	return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS + WTERMSIG(status);
}

static void on_exit_of(void *data)
{
	struct child *child = data;

	child->status = reap(child);
	child->ended = true;
	if (!child->command->background)
		loop_release(child->experiment->loop);
	/* Another command may be waiting for this one, and would wait for ever. */
	if (child->status)
		loop_stop(child->experiment->loop);
}

static void launch(void *data)
{
	struct child *child = data;
	GError *error = NULL;
	pid_t pid = fork();

	if (!pid)
		_exit(become_command(child));
	if (pid < 0) {
		system_fail(&error, "cannot start a command");
		loop_fail(child->experiment->loop, error);
		return;
	}
	setpgid(pid, pid);
	child->pid = pid;
	child->pidfd = pidfd_open(pid, 0);
	loop_watch(child->experiment->loop, child->pidfd, on_exit_of, child);
}

static void stop(struct child *child)
{
	if (!child->pid)
		return;
	kill(-child->pid, SIGKILL);
	reap(child);
}

static bool has_other_class(const struct scenario *scenario, u32 node)
{
	for (u32 i = 0; i < scenario->n_flows; i++) {
		const struct flow *flow = &scenario->flows[i];

		if ((flow->src == node || flow->dst == node) && flow->tclass != scenario->tclass &&
		    scenario->jobs[flow->job].op != OP_UDP)
			return true;
	}
	return false;
}

/* The override is the whole NIC's, so it would move the scenario's own flows too. */
static bool choose_class(struct experiment *experiment, u32 node, GError **error)
{
	const struct scenario *scenario = experiment->scenario;

	if (scenario->nodes[node].is_switch)
		return true;
	if (!has_other_class(scenario, node))
		return fabric_force_class(experiment->fabric, node, error);
	experiment_note(experiment,
			"%s has flows of another class, so its commands must ask for class %u",
			scenario->nodes[node].name, scenario->tclass);
	return true;
}

static bool prepare(struct child *child, GError **error)
{
	struct experiment *experiment = child->experiment;

	child->output = memfd_create("output", MFD_CLOEXEC);
	if (child->output < 0)
		return system_fail(error, "cannot keep a command's output");
	child->environment = program_environment(experiment->fabric, child->command->node, error);
	if (!child->environment || !choose_class(experiment, child->command->node, error))
		return false;
	if (!child->command->background)
		loop_hold(experiment->loop);
	loop_at(experiment->loop, child->command->start, launch, child);
	return true;
}

static void give_up(void *data)
{
	struct experiment *experiment = data;

	experiment_failure(experiment, "commands get an hour, unless the scenario has a timeout");
	loop_stop(experiment->loop);
}

static bool start(struct experiment *experiment, void *state, GError **error)
{
	const struct scenario *scenario = experiment->scenario;
	struct commands *commands = state;

	if (scenario->n_commands && !scenario->timeout)
		loop_at(experiment->loop, USUAL_TIMEOUT_NS, give_up, experiment);
	commands->children = g_new0(struct child, scenario->n_commands);
	while (commands->n < scenario->n_commands) {
		struct child *child = &commands->children[commands->n];

		child->experiment = experiment;
		child->command = &scenario->commands[commands->n++];
		if (!prepare(child, error))
			return false;
	}
	return true;
}

/* The end of it, if it is long. */
static json_t *output_of(const struct child *child)
{
	off_t size = lseek(child->output, 0, SEEK_END);
	size_t kept = MIN((size_t)size, MAX_OUTPUT);
	g_autofree char *bytes = g_malloc(kept + 1), *text = NULL;
	ssize_t length = pread(child->output, bytes, kept, size - (off_t)kept);

	text = g_utf8_make_valid(bytes, MAX(length, 0));
	return json_string(text);
}

static bool finish(struct experiment *experiment, void *state, GError **error)
{
	struct commands *commands = state;
	json_t *list = json_array();

	for (u32 i = 0; i < commands->n; i++) {
		struct child *child = &commands->children[i];
		const struct node_command *command = child->command;
		const char *node = experiment->scenario->nodes[command->node].name;

		stop(child);
		if (child->status)
			experiment_failure(experiment, "%s: \"%s\" exited with status %d", node,
					   command->line, child->status);
		else if (!child->ended && !command->background)
			experiment_failure(experiment, "%s: \"%s\" had not ended", node,
					   command->line);
		json_array_append_new(list, json_pack("{ss ss so? so}", "node", node,
						      "command", command->line, "status",
						      child->ended ? json_integer(child->status) : NULL,
						      "output", output_of(child)));
	}
	json_object_set_new(experiment->result, "commands", list);
	return true;
}

static void clear(void *state)
{
	struct commands *commands = state;

	for (u32 i = 0; i < commands->n; i++) {
		stop(&commands->children[i]);
		close(commands->children[i].output);
		g_strfreev(commands->children[i].environment);
	}
	g_free(commands->children);
}

const struct experiment_part commands_part = {
	.size = sizeof(struct commands),
	.start = start,
	.finish = finish,
	.clear = clear,
};
