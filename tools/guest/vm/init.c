// SPDX-License-Identifier: GPL-2.0
/*
 * The vm engine's initramfs: start every CPU, mount the host's root and run a program from it.
 *
 * Usage: init [WORD...] MOUNT-OPTIONS PROGRAM ARGUMENT
 *
 * The words are those of its command line that the kernel does not know.
 */

#include <err.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The modules are named so that they sort in the order of loading. */
static void load_modules(void)
{
	glob_t modules;

	if (glob("/*.ko", 0, NULL, &modules))
		errx(1, "no modules");
	for (char **path = modules.gl_pathv; *path; path++)
		if (syscall(SYS_finit_module, open(*path, O_RDONLY | O_CLOEXEC), "", 0))
			err(1, "%s", *path);
}

/* The kernel boots on one CPU, as two are not safe until stale_int3 is loaded. */
static void start_other_cpus(void)
{
	glob_t cpus;

	if (mkdir("/sys", 0755) || mount("sys", "/sys", "sysfs", 0, NULL))
		err(1, "cannot mount sysfs");
	if (glob("/sys/devices/system/cpu/cpu[1-9]/online", 0, NULL, &cpus))
		return;
	for (char **path = cpus.gl_pathv; *path; path++)
		if (write(open(*path, O_WRONLY | O_CLOEXEC), "1", 1) != 1)
			err(1, "%s", *path);
}

int main(int argc, char **argv)
{
	char options[128];

	if (argc < 4)
		errx(1, "too few arguments");
	argv += argc - 4;
	load_modules();
	start_other_cpus();

	snprintf(options, sizeof(options), "trans=virtio,msize=512000,%s", argv[1]);
	if (mkdir("/host", 0755) || mount("root", "/host", "9p", MS_RDONLY, options) ||
	    chdir("/host") || mount(".", "/", NULL, MS_MOVE, NULL) || chroot(".") ||
	    mount("dev", "/dev", "devtmpfs", 0, NULL))
		err(1, "cannot mount the host's root");

	execv(argv[2], argv + 2);
	err(1, "%s", argv[2]);
}
