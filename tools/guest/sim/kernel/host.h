/* SPDX-License-Identifier: GPL-2.0 */
/* Calls to the host. All of them stop the whole guest, and take no virtual time. */
#ifndef SIM_HOST_H
#define SIM_HOST_H

/* What rocelab passes us. */
#define HOST_STDIN_FD	0
#define HOST_CHANNEL_FD	3
#define HOST_NOTICE_FD	4

void host_init(void);
void host_exit(void);
long long host_now(void);

/*
 * The kernel and its processes take turns, which is quickest on one CPU. Call the second
 * when the kernel runs alone: it lets the host move us now and then.
 */
void host_share_cpu(int pid);
void host_review_cpu(void);

/* Ask for one huge page there. A host that has none to give is left alone. */
void host_collapse(void *start, unsigned long size);

/* As waitpid(), but returns 0 after @timeout_ns. A negative one is no limit. */
int host_wait(int pid, int *status, long long timeout_ns);

/* Run one instruction. Returns whether the process stopped for no other reason. */
int host_step(int pid, int *status);

void host_registers(int pid, unsigned long *gp);
long long host_cpu_ns(int pid);

/* Returns whether @fd became readable in time. */
int host_readable(int fd, long long timeout_ns);
long host_read(int fd, void *buffer, unsigned long size);

#endif
