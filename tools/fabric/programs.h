/* SPDX-License-Identifier: GPL-2.0 */
/* The processes that run on a fabric's nodes, or that use its devices from elsewhere. */
#ifndef ROCELAB_PROGRAMS_H
#define ROCELAB_PROGRAMS_H

#include "fabric.h"

/* Fails, naming it, if a program that is on no node has one of the RDMA devices open. */
bool programs_check_outsiders(const struct fabric *fabric, GError **error);

/* Kills every process that runs on a node, and waits for them to go. */
void programs_end(const struct fabric *fabric);

#endif
