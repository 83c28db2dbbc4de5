/* SPDX-License-Identifier: GPL-2.0 */
/* For sources shared with the modules. */
#ifndef ROCELAB_LINUX_TIME64_H
#define ROCELAB_LINUX_TIME64_H

#define NSEC_PER_USEC 1000L
#define NSEC_PER_MSEC 1000000L
#define NSEC_PER_SEC 1000000000L
#define PSEC_PER_NSEC 1000L
#define PSEC_PER_SEC 1000000000000LL

#endif
