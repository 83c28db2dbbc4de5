// SPDX-License-Identifier: GPL-2.0
/*
 * Wait 5 ms without sleeping, or compute, and print the nanoseconds that it took.
 *
 * Usage: spin flag|counter|clock|tsc|yield|ready|compute|scatter|forever
 */

#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>

#define WAIT_NS 5000000

static atomic_int *flag;

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void *raise_flag(void *unused)
{
	usleep(WAIT_NS / 1000);
	*flag = 1;
	return NULL;
}

/* Each loop changes only one thing: a word of memory, then a floating-point register. */
static void compute(void)
{
	static long left = 100000000;
	double sum = 0;

	asm volatile("1: decq %0; cmpq $0, %0; jnz 1b" : "+m"(left));
	while (++sum < 1e8)
		asm volatile("" : "+x"(sum));
}

/* More separate runs of pages than the host, by default, lets a process map. */
static void scatter(void)
{
	const long page = 4096, size = 140000 * page;
	char *area = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | MAP_PRIVATE, -1, 0);

	for (long at = 0; at < size; at += 2 * page)
		*(long *)(area + at) = at;
	for (long at = 0; at < size; at += 200 * page)
		if (*(long *)(area + at) != at)
			abort();
}

int main(int argc, char **argv)
{
	unsigned long long tsc = __rdtsc(), rounds = 0;
	const char *how = argv[1];
	long long start = now();
	pthread_t thread;

	flag = mmap(NULL, sizeof(*flag), PROT_READ | PROT_WRITE, MAP_ANONYMOUS | MAP_SHARED, -1, 0);
	pthread_create(&thread, NULL, raise_flag, NULL);

	if (!strcmp(how, "flag")) {
		while (!*flag)
			;
	} else if (!strcmp(how, "counter")) {
		while (!*flag)
			asm volatile("inc %0" : "+r"(rounds));
	} else if (!strcmp(how, "clock")) {
		while (now() - start < WAIT_NS)
			;
	} else if (!strcmp(how, "tsc")) {
		while (__rdtsc() - tsc < WAIT_NS)
			;
	} else if (!strcmp(how, "yield")) {
		while (!*flag)
			sched_yield();
	} else if (!strcmp(how, "ready")) {
		while (!*flag && poll(&(struct pollfd){ STDOUT_FILENO, POLLOUT, 0 }, 1, -1) == 1)
			sched_yield();
	} else if (!strcmp(how, "compute")) {
		compute();
	} else if (!strcmp(how, "scatter")) {
		scatter();
	} else {
		while (*flag != 2)
			;
	}
	printf("%lld\n", now() - start);
	return 0;
}
