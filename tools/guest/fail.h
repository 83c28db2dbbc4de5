/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_GUEST_FAIL_H
#define ROCELAB_GUEST_FAIL_H

#include <errno.h>

#include "cli/cli.h"

/* Set @error, and evaluate to FALSE. */
#define fail(error, status, ...) (g_set_error(error, ROCELAB_ERROR, status, __VA_ARGS__), FALSE)

/* The same for a system call that has failed. */
#define fail_errno(error, format, ...) \
	fail(error, EXIT_CANNOT_RUN, format ": %s", ##__VA_ARGS__, g_strerror(errno))

#endif
