/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_GUEST_CLIENT_H
#define ROCELAB_GUEST_CLIENT_H

#include <glib.h>

/*
 * Have the agent behind @channel run @argv on our standard streams. Returns its
 * exit status, or -1. If the channel just closed, @error is left unset.
 */
int client_run(int channel, gboolean kept, const char *const *argv, GError **error);

#endif
