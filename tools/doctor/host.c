// SPDX-License-Identifier: GPL-2.0
/* The host engine: root, and our two modules for the running kernel. */

#include <rocelab_version.h>
#include <stdbool.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "doctor.h"

/*
 * Runs one of root's programs, which a user's PATH may lack. Returns whether it
 * succeeded. Either stream is NULL if it did not start.
 */
static bool run_tool(const char *name, const char *arguments, char **out, char **err)
{
	g_autofree char *found = g_find_program_in_path(name);
	g_autofree char *line = g_strconcat(found ? "" : "/sbin/", name, " ", arguments, NULL);
	int status;

	return g_spawn_command_line_sync(line, out, err, &status, NULL) && !status;
}

/* The version of the module that modprobe would load, or NULL if there is no such module. */
static char *installed_version(const char *module)
{
	g_autofree char *arguments = g_strconcat("-F version ", module, NULL);
	g_autofree char *out = NULL, *err = NULL;

	return run_tool("modinfo", arguments, &out, &err) ? g_steal_pointer(&out) : NULL;
}

static bool is_our_rxe(const char *version)
{
	return version && g_str_has_prefix(version, ROCELAB_RXE_MARK);
}

static bool is_supported(const char *release)
{
	g_auto(GStrv) supported = g_strsplit(SUPPORTED_SERIES, " ", 0);

	for (char **series = supported; *series; series++)
		if (g_str_has_prefix(release, *series) &&
		    !g_ascii_isdigit(release[strlen(*series)]))
			return true;
	return false;
}

static char *how_to_get_modules(void)
{
	struct utsname kernel;

	uname(&kernel);
	if (is_supported(kernel.release))
		return g_strdup_printf("install linux-headers-%s, and a rocelab-dkms made for it",
				       kernel.release);
	return g_strdup_printf("boot a supported Linux (one of %s, not %s), and install rocelab-dkms",
			       SUPPORTED_SERIES, kernel.release);
}

static void examine_qdisc(struct verdict *verdict, const char *fix)
{
	g_autofree char *on_disk = installed_version("sch_lossless");

	if (!on_disk && access("/sys/module/sch_lossless", F_OK))
		verdict_add(verdict->missing, "sch_lossless", fix,
			    "the sch_lossless module is not installed");
}

static void examine_rxe(struct verdict *verdict, const char *fix)
{
	g_autofree char *on_disk = installed_version("rdma_rxe");
	bool is_loaded = !access("/sys/module/rdma_rxe", F_OK);
	g_autofree char *loaded = NULL;

	g_file_get_contents("/sys/module/rdma_rxe/version", &loaded, NULL, NULL);
	if (is_our_rxe(is_loaded ? loaded : on_disk))
		return;
	if (is_our_rxe(on_disk))
		verdict_add(verdict->missing, "rdma_rxe",
			    "delete its devices, and run modprobe -r rdma_rxe",
			    "the stock rdma_rxe is loaded");
	else
		verdict_add(verdict->missing, "rdma_rxe", fix,
			    "rocelab's rdma_rxe module is not installed");
}

/* rocelab speaks netlink itself. Given no device, tc only prints the qdisc's usage. */
static void examine_tc(struct verdict *verdict)
{
	g_autofree char *out = NULL, *usage = NULL;

	run_tool("tc", "qdisc add lossless help", &out, &usage);
	if (!usage || !strstr(usage, "Usage: ... lossless"))
		verdict_add(verdict->notes, "tc", "install rocelab-tc",
			    "tc cannot configure the lossless qdisc");
}

void examine_host(struct verdict *verdict)
{
	g_autofree char *fix = how_to_get_modules();

	if (geteuid())
		verdict_add(verdict->missing, "root", "use sudo", "only root can build a fabric");
	examine_qdisc(verdict, fix);
	examine_rxe(verdict, fix);
	examine_tc(verdict);
}
