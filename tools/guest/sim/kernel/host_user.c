// SPDX-License-Identifier: GPL-2.0
/* The part that is built against the host's C library. */

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <os.h>
#include <ptrace_user.h>

#include "host.h"

static sigset_t child_stopped;

static struct timespec to_timespec(long long ns)
{
	return (struct timespec){ ns / UM_NSEC_PER_SEC, ns % UM_NSEC_PER_SEC };
}

void host_init(void)
{
	sigemptyset(&child_stopped);
	sigaddset(&child_stopped, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child_stopped, NULL);
	prctl(PR_SET_TIMERSLACK, 1);
}

int host_wait(int pid, int *status, long long timeout_ns)
{
	struct timespec timeout = to_timespec(timeout_ns);
	int found;

	if (timeout_ns < 0) {
		CATCH_EINTR(found = waitpid(pid, status, WUNTRACED | __WALL));
		return found;
	}

	/* The signal may be left over from an earlier stop. */
	do {
		int timed_out = sigtimedwait(&child_stopped, NULL, &timeout) < 0 && errno == EAGAIN;

		found = waitpid(pid, status, WUNTRACED | __WALL | WNOHANG);
		if (timed_out)
			break;
	} while (!found);
	return found;
}

int host_step(int pid, int *status)
{
	return !ptrace(PTRACE_SYSEMU_SINGLESTEP, pid, 0, 0) && host_wait(pid, status, -1) > 0 &&
	       WIFSTOPPED(*status) && WSTOPSIG(*status) == SIGTRAP;
}

void host_registers(int pid, unsigned long *gp)
{
	ptrace(PTRACE_GETREGS, pid, 0, gp);
}

long long host_cpu_ns(int pid)
{
	struct timespec used;
	clockid_t clock;

	if (clock_getcpuclockid(pid, &clock) || clock_gettime(clock, &used))
		return 0;
	return used.tv_sec * UM_NSEC_PER_SEC + used.tv_nsec;
}

int host_readable(int fd, long long timeout_ns)
{
	struct timespec timeout = to_timespec(timeout_ns);
	struct pollfd file = { .fd = fd, .events = POLLIN };

	return ppoll(&file, 1, timeout_ns < 0 ? NULL : &timeout, NULL) > 0;
}

long host_read(int fd, void *buffer, unsigned long size)
{
	long done;

	/* Whoever shares the file with us may have made it non-blocking. */
	while ((done = read(fd, buffer, size)) < 0 && (errno == EAGAIN || errno == EINTR))
		host_readable(fd, -1);
	return done < 0 ? -errno : done;
}
