// SPDX-License-Identifier: GPL-2.0
/* The vm engine: the distribution's kernel under QEMU. */

#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "fail.h"
#include "machine.h"

#define TRIAL_TIMEOUT_S 4
#define CPU_NICENESS 10
#define SHORTEST_SLICE_NS 100000

/* Under QEMU 7.2, cmpxchg16b can leave junk in the flags, which crashes the guest. */
#define EMULATED_CPU "Westmere,-cx16"

/*
 * Emulated CPUs are often late, which must not fail the timer checks. vm/init.c starts the second
 * CPU, so the kernel is to keep its lock prefixes meanwhile.
 */
#define VM_KERNEL_ARGS "console=ttyS0 no_timer_check tsc=reliable maxcpus=1 noreplace-smp " \
		       "mitigations=off cryptomgr.notests init_on_alloc=0 audit=0 lsm=capability"

static gboolean trial_boot(void)
{
	const struct guest_options options = { .timeout_s = TRIAL_TIMEOUT_S };
	struct machine *trial AUTO_MACHINE = machine_new(&options, FALSE, NULL);

	trial->use_kvm = TRUE;
	return machine_boot(trial, NULL) && machine_check(trial, NULL);
}

/*
 * Inside another hypervisor /dev/kvm may open and still give a guest that hangs.
 * The verdict of a trial holds until the host reboots.
 */
gboolean guest_kvm_works(void)
{
	g_autofree char *cache = g_build_filename(g_get_user_cache_dir(), "rocelab", NULL);
	g_autofree char *path = g_build_filename(cache, "kvm", NULL);
	g_autofree char *boot = NULL;
	g_autofree char *verdict = NULL;

	if (access("/dev/kvm", R_OK | W_OK) ||
	    !g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL))
		return FALSE;

	if (!g_file_get_contents(path, &verdict, NULL, NULL) || !g_str_has_prefix(verdict, boot)) {
		g_free(verdict);
		verdict = g_strconcat(boot, trial_boot() ? "works\n" : "fails\n", NULL);
		g_mkdir_with_parents(cache, 0700);
		g_file_set_contents(path, verdict, -1, NULL);
	}
	return g_str_has_suffix(verdict, "works\n");
}

static gboolean vm_prepare(struct machine *machine, GError **error)
{
	if (!machine->use_kvm)
		machine->use_kvm = guest_kvm_works();
	return !machine->options.cable || cable_connect(machine, error);
}

static void share(GStrvBuilder *argv, const char *tag, const char *path, const char *access)
{
	g_autoptr(GString) escaped = g_string_new(path);

	g_string_replace(escaped, ",", ",,", 0);
	g_strv_builder_add(argv, "-fsdev");
	argv_add_printf(argv, "local,id=%s,path=%s,security_model=none,multidevs=remap%s",
			tag, escaped->str, access);
	g_strv_builder_add(argv, "-device");
	argv_add_printf(argv, "virtio-9p-pci,fsdev=%s,mount_tag=%s", tag, tag);
}

static void add_devices(const struct machine *machine, GStrvBuilder *argv)
{
	g_strv_builder_add_many(argv, "-chardev", "file,id=console,path=/dev/stdout,append=on",
				"-serial", "chardev:console",
				"-device", "virtio-serial-pci,max_ports=2",
				"-device", "virtserialport,chardev=channel", "-chardev", NULL);
	argv_add_printf(argv, "socket,id=channel,fd=%d", MACHINE_CHANNEL_FD);

	share(argv, "root", "/", ",readonly=on");
	for (int i = 0; machine->writable[i]; i++) {
		g_autofree char *tag = g_strdup_printf("writable%d", i);

		share(argv, tag, machine->writable[i], "");
	}

	if (machine->extra_fd < 0)
		return;
	g_strv_builder_add(argv, "-netdev");
	argv_add_printf(argv, "socket,id=cable,fd=%d", MACHINE_EXTRA_FD);
	g_strv_builder_add(argv, "-device");
	argv_add_printf(argv, "virtio-net-pci,netdev=cable,romfile=,mac=52:54:00:00:00:%02x",
			machine->cable_end);
}

static void vm_command_line(const struct machine *machine, const char *kernel_args,
			    GStrvBuilder *argv)
{
	g_autofree char *kernel = cli_own_file("guest/vm/kernel");
	g_autofree char *initramfs = cli_own_file("guest/vm/initramfs");
	g_autofree char *agent = cli_own_file("guest/agent");

	/* The older PC routes interrupts by an ACPI loop, which takes the debug kernel a minute. */
	g_strv_builder_add_many(argv, GUEST_QEMU, "-nodefaults", "-no-user-config",
				"-no-reboot", "-display", "none", "-smp", "2",
				"-machine", "q35,sata=off,smbus=off",
				"-accel", machine->use_kvm ? "kvm" : "tcg",
				"-cpu", machine->use_kvm ? "host" : EMULATED_CPU,
				"-kernel", kernel, "-initrd", initramfs, "-m", NULL);
	argv_add_printf(argv, "%luM", machine->options.memory >> 20);

	/* A kept guest must see files change. For the others, caching saves seconds. */
	g_strv_builder_add(argv, "-append");
	argv_add_printf(argv, VM_KERNEL_ARGS " %s -- cache=%s \"%s\" /dev/vport0p1", kernel_args,
			machine->kept ? "mmap" : "loose", agent);
	add_devices(machine, argv);
}

/* Lets it preempt others when it wakes. Linux heeds this from 6.12. */
static void shorten_slice(GPid thread)
{
	/* The kernel's header for this clashes with the C library's. */
	struct {
		guint32 size, policy;
		guint64 flags;
		gint32 nice;
		guint32 priority;
		guint64 runtime, deadline, period;
	} attributes;

	if (syscall(SYS_sched_getattr, thread, &attributes, sizeof(attributes), 0))
		return;
	attributes.runtime = SHORTEST_SLICE_NS;
	syscall(SYS_sched_setattr, thread, &attributes, 0);
}

/*
 * QEMU's main thread fires the guest's timers. As an equal of busy emulated CPUs it would wait
 * milliseconds for a core, which is enough to upset DCQCN. So the other threads give way to it.
 */
static void vm_booted(const struct machine *machine)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/task", machine->pid);
	int niceness = getpriority(PRIO_PROCESS, machine->pid) + CPU_NICENESS;
	g_autoptr(GDir) threads = g_dir_open(path, 0, NULL);
	const char *name;

	shorten_slice(machine->pid);
	while (threads && (name = g_dir_read_name(threads))) {
		GPid thread = (GPid)g_ascii_strtoll(name, NULL, 10);

		if (thread != machine->pid)
			setpriority(PRIO_PROCESS, thread, niceness);
	}
}

const struct engine vm_engine = {
	.name = "vm",
	.prepare = vm_prepare,
	.command_line = vm_command_line,
	.booted = vm_booted,
};
