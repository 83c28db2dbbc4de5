/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_GUEST_CONSOLE_H
#define ROCELAB_GUEST_CONSOLE_H

#include <glib.h>
#include <sys/types.h>

/* Fail if the kernel has complained past *@offset, which moves to the end. */
gboolean console_check(int console, off_t *offset, GError **error);

/* Add the last lines to an error that is already set. */
void console_append_tail(int console, GError **error);

#endif
