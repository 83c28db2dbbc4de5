// SPDX-License-Identifier: GPL-2.0
/* Starting and ending the process that runs a guest's kernel. */

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "console.h"
#include "fail.h"
#include "frame.h"
#include "machine.h"

#define DEFAULT_MEMORY	(2ULL << 30)
#define MIN_MEMORY	(256ULL << 20)
#define MAX_MEMORY	(256ULL << 30)

/*
 * Shared by all namespaces, RDMA devices take memory quadratic in their number.
 * Each queue pair takes two of a process's mappings.
 */
#define KERNEL_ARGS "loglevel=5 panic=-1 oops=panic ib_core.netns_mode=0 " \
		    "sysctl.vm.max_map_count=4194304"

static const struct engine *const engines[] = { &vm_engine, &sim_engine };

void argv_add_printf(GStrvBuilder *argv, const char *format, ...)
{
	g_autofree char *argument = NULL;
	va_list values;

	va_start(values, format);
	argument = g_strdup_vprintf(format, values);
	va_end(values);
	g_strv_builder_add(argv, argument);
}

static gboolean find_engine(struct machine *machine, GError **error)
{
	const char *name = machine->options.engine;

	for (gsize i = 0; i < G_N_ELEMENTS(engines); i++)
		if (g_str_equal(engines[i]->name, name))
			machine->engine = engines[i];
	return machine->engine ||
	       fail(error, EXIT_BAD_INPUT, "no guest engine \"%s\": choose vm or sim", name);
}

static gboolean resolve_writable(struct machine *machine, GError **error)
{
	g_autoptr(GStrvBuilder) resolved = g_strv_builder_new();

	for (const char *const *given = machine->options.writable; given && *given; given++) {
		g_autofree char *path = realpath(*given, NULL);

		if (!path || !g_file_test(path, G_FILE_TEST_IS_DIR) || access(path, W_OK))
			return fail(error, EXIT_BAD_INPUT, "%s is not a writable directory",
				    *given);
		if (g_str_equal(path, "/"))
			return fail(error, EXIT_BAD_INPUT, "the root cannot be made writable");
		g_strv_builder_add(resolved, path);
	}
	machine->writable = g_strv_builder_end(resolved);
	return TRUE;
}

static gboolean check_memory(guint64 memory, GError **error)
{
	return (memory >= MIN_MEMORY && memory <= MAX_MEMORY) ||
	       fail(error, EXIT_BAD_INPUT, "a guest's memory must be 256M to 256G, not %luM",
		    memory >> 20);
}

struct machine *machine_new(const struct guest_options *options, gboolean kept, GError **error)
{
	struct machine *machine = g_new0(struct machine, 1);

	fill_standard_streams();
	machine->options = *options;
	machine->options.engine = options->engine ?: vm_engine.name;
	machine->options.memory = options->memory ?: DEFAULT_MEMORY;
	machine->options.timeout_s = options->timeout_s ?: GUEST_DEFAULT_TIMEOUT_S;
	machine->kept = kept;
	machine->extra_fd = -1;
	machine->channel = -1;
	machine->console = -1;

	if (!find_engine(machine, error) || !check_memory(machine->options.memory, error) ||
	    !resolve_writable(machine, error))
		machine_clear(&machine);
	return machine;
}

/* Runs in the child. However rocelab ends, the guest ends with it. */
static void tie_to_parent(void *parent)
{
	setsid();
	setrlimit(RLIMIT_CORE, &(struct rlimit){});
	/* The sim kernel's memory layout, and so its hashes of pointers, must repeat. */
	personality(ADDR_NO_RANDOMIZE);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != GPOINTER_TO_INT(parent))
		_exit(EXIT_CANNOT_RUN);
}

static GStrv command_line(const struct machine *machine)
{
	g_autoptr(GString) kernel_args = g_string_new(KERNEL_ARGS);
	g_autoptr(GStrvBuilder) argv = g_strv_builder_new();

	for (const char *const *arg = machine->options.kernel_args; arg && *arg; arg++)
		g_string_append_printf(kernel_args, " %s", *arg);
	machine->engine->command_line(machine, kernel_args->str, argv);
	return g_strv_builder_end(argv);
}

static gboolean spawn(struct machine *machine, GError **error)
{
	gboolean pass_stdin = machine->engine->reads_stdin && !machine->kept;
	const int targets[] = { MACHINE_CHANNEL_FD, MACHINE_EXTRA_FD };
	g_auto(GStrv) argv = command_line(machine);
	g_autoptr(GError) why = NULL;
	int ends[2];

	machine->console = memfd_create("console", MFD_CLOEXEC);
	if (machine->console < 0 || fcntl(machine->console, F_SETFL, O_APPEND) ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fail_errno(error, "cannot connect to a guest");
	machine->channel = ends[0];

	/* The sim kernel has a child for each of its processes, which we must outwait. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	g_spawn_async_with_pipes_and_fds(NULL, (const char *const *)argv, NULL,
					 G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
					 (pass_stdin ? G_SPAWN_CHILD_INHERITS_STDIN : 0),
					 tie_to_parent, GINT_TO_POINTER(getpid()),
					 -1, machine->console, machine->console,
					 (int[]){ ends[1], machine->extra_fd }, targets,
					 machine->extra_fd < 0 ? 1 : 2,
					 &machine->pid, NULL, NULL, NULL, &why);
	close(ends[1]);
	return !why || fail(error, EXIT_CANNOT_RUN, "the %s engine cannot start: %s",
			    machine->engine->name, why->message);
}

static void *enforce_timeout(void *data)
{
	struct machine *machine = data;

	if (!g_async_queue_timeout_pop(machine->timer_cancel,
				       machine->options.timeout_s * G_USEC_PER_SEC)) {
		machine->timed_out = TRUE;
		kill(-machine->pid, SIGKILL);
	}
	return NULL;
}

static void cancel_timeout(struct machine *machine)
{
	if (!machine->timer)
		return;
	g_async_queue_push(machine->timer_cancel, machine);
	g_thread_join(g_steal_pointer(&machine->timer));
	g_async_queue_unref(machine->timer_cancel);
}

gboolean machine_boot(struct machine *machine, GError **error)
{
	g_autofree struct frame *reply = NULL;

	if (!machine->engine->prepare(machine, error) || !spawn(machine, error))
		return FALSE;
	machine->timer_cancel = g_async_queue_new();
	machine->timer = g_thread_new("timeout", enforce_timeout, machine);

	/* A virtual serial port loses what it is sent before the guest has opened it. */
	reply = frame_read(machine->channel);
	if (reply) {
		g_free(reply);
		frame_write_value(machine->channel, FRAME_SETUP,
				  g_variant_new(SETUP_FORMAT, machine->engine->name, machine->kept,
						!!machine->options.cable, machine->writable));
		reply = frame_read(machine->channel);
	}
	if (!reply) {
		machine_explain_end(machine, error);
		return FALSE;
	}
	if (reply->type == FRAME_ERROR) {
		frame_get_error(reply, error);
		console_append_tail(machine->console, error);
		return FALSE;
	}
	if (machine->engine->booted)
		machine->engine->booted(machine);
	if (machine->kept)
		cancel_timeout(machine);
	return TRUE;
}

gboolean machine_check(struct machine *machine, GError **error)
{
	return console_check(machine->console, &machine->console_checked, error);
}

void machine_explain_end(struct machine *machine, GError **error)
{
	machine_kill(machine);
	if (machine->timed_out)
		g_set_error(error, ROCELAB_ERROR, EXIT_CANNOT_RUN,
			    "the guest timed out after %g s", machine->options.timeout_s);
	else if (machine_check(machine, error))
		g_set_error(error, ROCELAB_ERROR, EXIT_CANNOT_RUN, "the guest ended early");
	else
		return;
	console_append_tail(machine->console, error);
}

void machine_kill(struct machine *machine)
{
	cancel_timeout(machine);
	if (!machine->pid)
		return;
	kill(-machine->pid, SIGKILL);
	while (TEMP_FAILURE_RETRY(waitpid(-machine->pid, NULL, __WALL)) > 0)
		;
	prctl(PR_SET_CHILD_SUBREAPER, 0);
	machine->pid = 0;
}

void machine_free(struct machine *machine)
{
	const int fds[] = { machine->extra_fd, machine->channel, machine->console };

	machine_kill(machine);
	for (gsize i = 0; i < G_N_ELEMENTS(fds); i++)
		if (fds[i] >= 0)
			close(fds[i]);
	g_strfreev(machine->writable);
	g_free(machine);
}
