// SPDX-License-Identifier: GPL-2.0
/* Turning the host's read-only root into a working system. */

#include <fcntl.h>
#include <net/if.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "agent.h"
#include "guest/fail.h"

#define STATE		"/run/guest"
#define TC_PLUGINS	"x86_64-linux-gnu/tc"
#define USUAL_FILES	(1 << 14)
#define MAX_FILES	(1 << 20)

static gboolean mount_at(const char *source, const char *path, const char *type,
			 const char *options, GError **error)
{
	g_mkdir_with_parents(path, 0755);
	return !mount(source, path, type, 0, options) ||
	       fail_errno(error, "the guest cannot mount %s", path);
}

static gboolean link_at(const char *target, const char *path, GError **error)
{
	g_autofree char *directory = g_path_get_dirname(path);

	g_mkdir_with_parents(directory, 0755);
	return !symlink(target, path) || fail_errno(error, "the guest cannot create %s", path);
}

static gboolean mount_kernel_file_systems(GError **error)
{
	return mount_at("proc", "/proc", "proc", NULL, error) &&
	       mount_at("sys", "/sys", "sysfs", NULL, error) &&
	       mount_at("debug", "/sys/kernel/debug", "debugfs", NULL, error) &&
	       mount_at("tracing", "/sys/kernel/tracing", "tracefs", NULL, error) &&
	       mount_at("pts", "/dev/pts", "devpts", NULL, error) &&
	       mount_at("shm", "/dev/shm", "tmpfs", NULL, error) &&
	       mount_at("run", "/run", "tmpfs", "mode=755", error) &&
	       link_at("/proc/self/fd", "/dev/fd", error) &&
	       link_at("fd/0", "/dev/stdin", error) &&
	       link_at("fd/1", "/dev/stdout", error) &&
	       link_at("fd/2", "/dev/stderr", error);
}

/* The host's files stay visible; changes stay in the guest. */
static gboolean mount_scratch(const char *path, GError **error)
{
	g_autofree char *upper = g_strconcat(STATE "/upper", path, NULL);
	g_autofree char *work = g_strconcat(STATE "/work", path, NULL);
	g_autofree char *options = g_strdup_printf("lowerdir=%s,upperdir=%s,workdir=%s",
						   path, upper, work);

	g_mkdir_with_parents(upper, 0755);
	g_mkdir_with_parents(work, 0755);
	chmod(upper, 01777);
	return mount_at("scratch", path, "overlay", options, error);
}

/* Put our modules and our plugin where modprobe and tc look for them. */
static gboolean mount_libraries(const struct agent *agent, GError **error)
{
	g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *own = g_path_get_dirname(program);
	g_autofree char *plugin = g_build_filename(own, "../tc/q_lossless.so", NULL);
	g_autofree char *hint = g_build_filename(own, "sim/poll-hint.so", NULL);
	g_autofree char *modules = NULL;
	g_autofree char *link = NULL;
	struct utsname kernel;

	uname(&kernel);
	modules = g_build_filename(own, agent->engine, "lib/modules", kernel.release, NULL);
	link = g_build_filename(STATE "/lib/modules", kernel.release, NULL);
	return link_at(modules, link, error) && link_at(hint, POLL_HINT_LIBRARY, error) &&
	       link_at(plugin, STATE "/lib/" TC_PLUGINS "/q_lossless.so", error) &&
	       mount_at("lib", "/usr/lib", "overlay", "lowerdir=" STATE "/lib:/usr/lib", error);
}

static gboolean mount_writable(const struct agent *agent, int index, GError **error)
{
	g_autofree char *tag = g_strdup_printf("writable%d", index);
	const char *path = agent->writable[index];

	if (agent_in_sim(agent))
		return mount_at(tag, path, "hostfs", path, error);
	return mount_at(tag, path, "9p", "trans=virtio,msize=512000,cache=mmap", error);
}

static gboolean mount_all(const struct agent *agent, GError **error)
{
	if (!mount_kernel_file_systems(error) || !mount_scratch("/tmp", error) ||
	    !mount_libraries(agent, error))
		return FALSE;
	for (int i = 0; agent->writable[i]; i++)
		if (!mount_writable(agent, i, error))
			return FALSE;
	return TRUE;
}

static gboolean load_modules(const struct agent *agent, GError **error)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_autofree char *complaint = NULL;
	g_auto(GStrv) argv = NULL;
	int status;

	/* The host's own blacklists and options are not for this kernel. */
	g_strv_builder_add_many(builder, "/sbin/modprobe", "-C", "/dev/null", "-a",
				"rdma_ucm", "sch_lossless", "rdma_rxe",
				agent->has_cable ? "virtio_net" : NULL, NULL);
	argv = g_strv_builder_end(builder);
	if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL, NULL,
			  &complaint, &status, error))
		return FALSE;
	return !status ||
	       fail(error, EXIT_CANNOT_RUN, "the guest cannot load its modules: %s",
		    g_strchomp(complaint));
}

static gboolean raise_loopback(GError **error)
{
	struct ifreq request = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);
	gboolean done = !ioctl(fd, SIOCSIFFLAGS, &request) ||
			fail_errno(error, "the guest cannot bring up lo");

	close(fd);
	return done;
}

gboolean system_set_up(const struct agent *agent, GError **error)
{
	const char *hostname = "localhost";

	setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ RLIM_INFINITY, RLIM_INFINITY });
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ USUAL_FILES, MAX_FILES });
	/* Slack would let a sleep in virtual time end 50 us late. */
	if (agent_in_sim(agent))
		prctl(PR_SET_TIMERSLACK, 1);
	if (sethostname(hostname, strlen(hostname)))
		return fail_errno(error, "the guest cannot name itself");
	return mount_all(agent, error) && load_modules(agent, error) && raise_loopback(error);
}
