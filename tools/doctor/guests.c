// SPDX-License-Identifier: GPL-2.0
/* The sim and vm engines: the usual causes by name, and then a trial boot for all others. */

#include <stdlib.h>
#include <unistd.h>

#include "cli/cli.h"
#include "doctor.h"
#include "guest/guest.h"

#define BOOT_TIMEOUT_S	120
#define PTRACE_SCOPE	"/proc/sys/kernel/yama/ptrace_scope"
#define SCOPE_ROOT_ONLY	2

static void need_own_file(struct verdict *verdict, const char *name)
{
	g_autofree char *path = cli_own_file(name);

	if (access(path, R_OK))
		verdict_add(verdict->missing, "file", "run make, or install rocelab again",
			    "cannot read %s", path);
}

static void examine_guest(struct verdict *verdict, const char *engine)
{
	const struct guest_options options = { .engine = engine, .timeout_s = BOOT_TIMEOUT_S };
	g_autofree char *kernel = g_build_filename("guest", engine, "kernel", NULL);
	g_autoptr(GError) error = NULL;
	int status;

	need_own_file(verdict, kernel);
	need_own_file(verdict, "guest/agent");
	/* A guest runs the host's programs. */
	if (access("/sbin/modprobe", X_OK))
		verdict_add(verdict->missing, "kmod", "install kmod", "there is no /sbin/modprobe");
	if (json_array_size(verdict->missing))
		return;

	status = guest_run(&options, (const char *const[]){ "/bin/true", NULL }, &error);
	if (status)
		verdict_add(verdict->missing, "boot", NULL, "a trial failed: %s",
			    error ? error->message : "the guest cannot run /bin/true");
}

void examine_sim(struct verdict *verdict)
{
	g_autofree char *scope = NULL;

	if (g_file_get_contents(PTRACE_SCOPE, &scope, NULL, NULL) &&
	    strtol(scope, NULL, 10) >= SCOPE_ROOT_ONLY + !geteuid())
		verdict_add(verdict->missing, "ptrace", "set kernel.yama.ptrace_scope to 1",
			    "this user may not use ptrace");
	examine_guest(verdict, "sim");
}

void examine_vm(struct verdict *verdict)
{
	g_autofree char *qemu = g_find_program_in_path(GUEST_QEMU);

	if (!qemu)
		verdict_add(verdict->missing, "qemu", "install qemu-system-x86",
			    GUEST_QEMU " is not in PATH");
	examine_guest(verdict, "vm");
	if (json_array_size(verdict->missing) || guest_kvm_works())
		return;
	verdict_add(verdict->notes, "kvm",
		    !access("/dev/kvm", F_OK) && access("/dev/kvm", R_OK | W_OK) ?
		    "join the group that owns /dev/kvm" : NULL,
		    "without KVM the CPU is emulated, and carries links of 10 to 50 Mbit/s");
}
