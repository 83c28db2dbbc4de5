// SPDX-License-Identifier: GPL-2.0
/* The part that is built against the host's C library. */

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <os.h>
#include <ptrace_user.h>

#include "host.h"

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE		25
#endif

#define CALLS_PER_REVIEW	1024
#define MAX_REFUSALS		16

static sigset_t child_stopped;
static cpu_set_t allowed_cpus, our_cpu;
static int pinned, pinned_pid;

static struct timespec to_timespec(long long ns)
{
	return (struct timespec){ ns / UM_NSEC_PER_SEC, ns % UM_NSEC_PER_SEC };
}

/* The guest kernel has a function with the C library's name for this. */
static long set_cpus(int pid, const cpu_set_t *cpus)
{
	return syscall(SYS_sched_setaffinity, pid, sizeof(*cpus), cpus);
}

void host_init(void)
{
	sigemptyset(&child_stopped);
	sigaddset(&child_stopped, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child_stopped, NULL);
	prctl(PR_SET_TIMERSLACK, 1);
	syscall(SYS_sched_getaffinity, 0, sizeof(allowed_cpus), &allowed_cpus);

	/* For our children. If only they had it, each switch would write a control register. */
	prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
}

void host_exit(void)
{
	_exit(1);
}

long long host_now(void)
{
	struct timespec now;

	/* The C library would read the TSC. */
	syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
	return now.tv_sec * UM_NSEC_PER_SEC + now.tv_nsec;
}

void host_review_cpu(void)
{
	static unsigned int calls;

	if (pinned && ++calls % CALLS_PER_REVIEW == 0) {
		set_cpus(0, &allowed_cpus);
		pinned = 0;
	}
}

void host_share_cpu(int pid)
{
	if (!pinned) {
		CPU_ZERO(&our_cpu);
		CPU_SET(sched_getcpu(), &our_cpu);
		pinned = !set_cpus(0, &our_cpu);
		pinned_pid = 0;
	}
	if (pid != pinned_pid)
		set_cpus(pid, &our_cpu);
	pinned_pid = pid;
	host_review_cpu();
}

void host_collapse(void *start, unsigned long size)
{
	static int refusals;

	if (refusals == MAX_REFUSALS)
		return;
	/* The range must not be empty. */
	madvise(start, 1, MADV_POPULATE_READ);
	refusals = madvise(start, size, MADV_COLLAPSE) ? refusals + 1 : 0;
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
