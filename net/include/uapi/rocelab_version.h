/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
#ifndef _UAPI_ROCELAB_VERSION_H
#define _UAPI_ROCELAB_VERSION_H

/* Of the modules, the program and the packages. */
#define ROCELAB_VERSION "0.1.0"

/* Our rdma_rxe's module version begins with this. The stock one has none. */
#define ROCELAB_RXE_MARK "rocelab-"

#endif
