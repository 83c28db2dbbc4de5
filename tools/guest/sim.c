// SPDX-License-Identifier: GPL-2.0
/* The sim engine: User-Mode Linux in virtual time. Its kernel is built from sim/. */

#include <unistd.h>

#include "fail.h"
#include "machine.h"

/* Every guest boots at the start of 2025, so that the date repeats too. */
#define SIM_KERNEL_ARGS "time-travel=inf-cpu time-travel-start=1735689600000000000 " \
			"root=/dev/root rootfstype=hostfs ro noreboot " \
			"console=tty0 con=null con0=null,fd:1"

static gboolean sim_prepare(struct machine *machine, GError **error)
{
	if (machine->options.cable)
		return fail(error, EXIT_BAD_INPUT, "only vm guests can be joined by a cable");

	/* Where the kernel tells the user of a program that it cannot make out. */
	machine->extra_fd = dup(STDERR_FILENO);
	return TRUE;
}

static void sim_command_line(const struct machine *machine, const char *kernel_args,
			     GStrvBuilder *argv)
{
	g_autofree char *kernel = cli_own_file("guest/sim/kernel");
	g_autofree char *agent = cli_own_file("guest/agent");
	g_auto(GStrv) fixed = g_strsplit(SIM_KERNEL_ARGS, " ", 0);

	g_strv_builder_add(argv, kernel);
	argv_add_printf(argv, "mem=%luM", machine->options.memory >> 20);
	g_strv_builder_addv(argv, (const char **)fixed);
	g_strv_builder_add(argv, kernel_args);
	argv_add_printf(argv, "init=\"%s\" -- /dev/host-channel", agent);
}

const struct engine sim_engine = {
	.name = "sim",
	.prepare = sim_prepare,
	.command_line = sim_command_line,
	.reads_stdin = TRUE,
};
