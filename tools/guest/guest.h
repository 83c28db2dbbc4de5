/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Running commands in a guest kernel that has our modules loaded.
 *
 * A command runs as root, with the caller's directory, environment and standard
 * streams. It sees the host's files at their usual paths, read-only. What it
 * writes to /tmp and /run ends with the guest.
 */
#ifndef ROCELAB_GUEST_H
#define ROCELAB_GUEST_H

#include <glib.h>

/* Set in a guest, to the engine's name. */
#define GUEST_ENGINE_VARIABLE "ROCELAB_ENGINE"

#define GUEST_DEFAULT_TIMEOUT_S (30 * 60)

#define GUEST_QEMU "qemu-system-x86_64"

/* Zero gives each field its default. */
struct guest_options {
	const char *engine;		/* "vm", the default, or "sim" */
	guint64 memory;			/* bytes, taken from the host as they are touched */
	double timeout_s;		/* of wall-clock time; a kept guest has none */
	const char *const *writable;	/* host directories, then NULL */
	const char *cable;		/* vm: a socket path shared with one other guest */
	const char *const *kernel_args;	/* more of the kernel's command line, then NULL */
};

/*
 * Boot a guest, run @argv in it and end it. Returns the command's exit status, or
 * -1 with @error set: the guest failed, timed out or logged a kernel warning. Its
 * processes end with the caller, and count in getrusage(RUSAGE_CHILDREN).
 */
int guest_run(const struct guest_options *options, const char *const *argv, GError **error);

/* Whether vm guests get KVM. The first call after the host has booted makes a trial. */
gboolean guest_kvm_works(void);

/*
 * A kept guest outlives its caller. Its name is private to the user. In the sim
 * engine its clock stands still while no command runs, and otherwise goes no
 * faster than the wall clock.
 */
gboolean guest_start(const char *name, const struct guest_options *options, GError **error);
gboolean guest_is_up(const char *name);

/* As guest_run(). Any number may run at once; each is killed if its caller ends. */
int guest_exec(const char *name, const char *const *argv, GError **error);

/* Returns once the guest is gone. A kernel warning not yet reported is an error. */
gboolean guest_stop(const char *name, GError **error);

#endif
