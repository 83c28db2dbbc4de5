/* SPDX-License-Identifier: GPL-2.0 */
/* For programs that rocelab starts on the host. */
#ifndef ROCELAB_CHILD_H
#define ROCELAB_CHILD_H

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

/* A GSpawnChildSetupFunc. */
static inline void end_with_parent(void *unused)
{
	prctl(PR_SET_PDEATHSIG, SIGTERM);
}

/* As a shell would report it. */
static inline int child_exit_status(int wait_status)
{
	return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

#endif
