/* SPDX-License-Identifier: GPL-2.0 */
/* The process that runs a guest's kernel, and the engines that supply it. */
#ifndef ROCELAB_GUEST_MACHINE_H
#define ROCELAB_GUEST_MACHINE_H

#include "guest.h"

/* What that process inherits. Its standard output and error are the console. */
enum {
	MACHINE_CHANNEL_FD = 3,
	MACHINE_EXTRA_FD,
};

struct machine {
	const struct engine *engine;
	struct guest_options options;	/* with the defaults filled in */
	GStrv writable;			/* resolved */
	gboolean kept;
	gboolean use_kvm;
	int extra_fd;			/* for the engine's own use, or -1 */
	int cable_end;			/* 1 or 2 */

	GPid pid;
	int channel;			/* to the agent */
	int console;			/* a file */
	off_t console_checked;

	GThread *timer;
	GAsyncQueue *timer_cancel;
	gboolean timed_out;
};

struct engine {
	const char *name;
	/* Refuse what it cannot do, and decide how to boot. */
	gboolean (*prepare)(struct machine *machine, GError **error);
	/* @kernel_args holds what every engine passes to its kernel. */
	void (*command_line)(const struct machine *machine, const char *kernel_args,
			     GStrvBuilder *argv);
	void (*booted)(const struct machine *machine);	/* may be NULL */
	gboolean reads_stdin;		/* by itself, unless the guest is kept */
};

extern const struct engine vm_engine, sim_engine;

/* Check the options. Nothing runs yet. */
struct machine *machine_new(const struct guest_options *options, gboolean kept, GError **error);

/* Returns when the guest is ready for commands. */
gboolean machine_boot(struct machine *machine, GError **error);

/* Report a kernel warning that has been logged since the last call. */
gboolean machine_check(struct machine *machine, GError **error);

/* Say why the channel has closed. */
void machine_explain_end(struct machine *machine, GError **error);

void machine_kill(struct machine *machine);
void machine_free(struct machine *machine);

static inline void machine_clear(struct machine **machine)
{
	g_clear_pointer(machine, machine_free);
}

#define AUTO_MACHINE __attribute__((cleanup(machine_clear)))

/* For engines. */
void argv_add_printf(GStrvBuilder *argv, const char *format, ...) G_GNUC_PRINTF(2, 3);
gboolean cable_connect(struct machine *machine, GError **error);

#endif
