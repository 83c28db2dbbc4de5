/* SPDX-License-Identifier: GPL-2.0 */
/* Starting one of the user's own programs on a node. */
#ifndef ROCELAB_PROGRAM_H
#define ROCELAB_PROGRAM_H

#include "fabric/fabric.h"

/* The environment for a program on @node: ours, and where the node's device is. */
char **program_environment(const struct fabric *fabric, u32 node, GError **error);

/* Turns this process into the program. Returns a shell's exit status if it cannot. */
int program_exec(const struct fabric *fabric, u32 node, char *const *argv, char *const *environment);

#endif
