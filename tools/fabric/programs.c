// SPDX-License-Identifier: GPL-2.0

#include <poll.h>
#include <signal.h>
#include <sys/pidfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cli.h"
#include "nic.h"
#include "programs.h"

#define EXIT_WAIT_MS 5000

enum whereabouts { GONE, INSIDE, OUTSIDE };

static GHashTable *namespace_inodes(const struct fabric *fabric)
{
	GHashTable *inodes = g_hash_table_new(NULL, NULL);
	struct stat status;

	for (u32 node = 0; node < fabric->scenario->n_nodes; node++)
		if (!fstat(fabric->nodes[node].netns, &status))
			g_hash_table_add(inodes, GSIZE_TO_POINTER(status.st_ino));
	return inodes;
}

static enum whereabouts locate(pid_t pid, GHashTable *inodes)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/ns/net", pid);
	struct stat status;

	if (stat(path, &status))
		return GONE;
	return g_hash_table_contains(inodes, GSIZE_TO_POINTER(status.st_ino)) ? INSIDE : OUTSIDE;
}

/* The next process in @proc, which may be NULL, or 0 after the last. */
static pid_t next_process(GDir *proc)
{
	const char *name;

	while (proc && (name = g_dir_read_name(proc)))
		if (g_ascii_isdigit(*name))
			return (pid_t)g_ascii_strtoll(name, NULL, 10);
	return 0;
}

/* By name, since stat() could hang on a file of some other mount. */
static bool has_open(pid_t pid, const char *file)
{
	g_autofree char *directory = g_strdup_printf("/proc/%d/fd", pid);
	g_autoptr(GDir) descriptors = g_dir_open(directory, 0, NULL);
	const char *name;

	while (descriptors && (name = g_dir_read_name(descriptors))) {
		g_autofree char *link = g_build_filename(directory, name, NULL);
		g_autofree char *target = g_file_read_link(link, NULL);

		if (!g_strcmp0(target, file))
			return true;
	}
	return false;
}

/* A process with the node's device open, from outside if there is one. 0 if none can be seen. */
static pid_t find_heir(const struct fabric *fabric, u32 node, GHashTable *inodes)
{
	g_autofree char *file = nic_verbs_file(fabric, node);
	g_autoptr(GDir) proc = g_dir_open("/proc", 0, NULL);
	pid_t pid, heir = 0;

	while (file && (pid = next_process(proc))) {
		if (!has_open(pid, file))
			continue;
		if (locate(pid, inodes) == OUTSIDE)
			return pid;
		heir = pid;
	}
	return heir;
}

static bool refuse(const struct fabric *fabric, u32 node, pid_t holder, GError **error)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/comm", holder), *program = NULL;
	g_autofree char *device = nic_name(fabric->scenario, node);

	if (g_file_get_contents(path, &program, NULL, NULL))
		g_set_error(error, ROCELAB_ERROR, EXIT_FINDINGS,
			    "%s (process %d) has %s open; end it and try again",
			    g_strchomp(program), holder, device);
	else
		g_set_error(error, ROCELAB_ERROR, EXIT_FINDINGS,
			    "a program that cannot be seen from here has %s open; end it and try again",
			    device);
	return false;
}

static bool check_device(const struct fabric *fabric, u32 node, GHashTable *inodes, GError **error)
{
	g_autoptr(GArray) openers = g_array_new(FALSE, FALSE, sizeof(pid_t));

	if (!nic_read_openers(fabric, node, openers, error))
		return false;
	for (guint i = 0; i < openers->len; i++) {
		pid_t holder = g_array_index(openers, pid_t, i);

		/* It has left the device to a child, or is still closing it on its way out. */
		if (locate(holder, inodes) == GONE)
			holder = find_heir(fabric, node, inodes) ?: holder;
		if (!holder || locate(holder, inodes) == OUTSIDE)
			return refuse(fabric, node, holder, error);
	}
	return true;
}

bool programs_check_outsiders(const struct fabric *fabric, GError **error)
{
	g_autoptr(GHashTable) inodes = namespace_inodes(fabric);

	for (u32 node = 0; node < fabric->scenario->n_nodes; node++)
		if (fabric->nodes[node].nic != NO_INDEX && !check_device(fabric, node, inodes, error))
			return fabric_node_failed(fabric, node, error);
	return true;
}

/* The descriptor comes first, so that the signal cannot reach a later owner of the number. */
static int kill_if_inside(pid_t pid, GHashTable *inodes)
{
	int process = pid == getpid() ? -1 : pidfd_open(pid, 0);

	if (process < 0)
		return -1;
	if (locate(pid, inodes) == INSIDE && !pidfd_send_signal(process, SIGKILL, NULL, 0))
		return process;
	close(process);
	return -1;
}

/* True if any process was found and has gone. It may have had a child meanwhile. */
static bool end_programs_once(GHashTable *inodes)
{
	g_autoptr(GArray) killed = g_array_new(FALSE, FALSE, sizeof(struct pollfd));
	g_autoptr(GDir) proc = g_dir_open("/proc", 0, NULL);
	bool all_gone = true;
	pid_t pid;

	while ((pid = next_process(proc))) {
		struct pollfd process = { .fd = kill_if_inside(pid, inodes), .events = POLLIN };

		if (process.fd >= 0)
			g_array_append_val(killed, process);
	}
	for (guint i = 0; i < killed->len; i++) {
		struct pollfd *process = &g_array_index(killed, struct pollfd, i);

		all_gone = all_gone && poll(process, 1, EXIT_WAIT_MS) == 1;
		close(process->fd);
	}
	return killed->len && all_gone;
}

void programs_end(const struct fabric *fabric)
{
	g_autoptr(GHashTable) inodes = namespace_inodes(fabric);

	while (end_programs_once(inodes))
		continue;
}
