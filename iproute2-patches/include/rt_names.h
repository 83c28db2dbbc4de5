/* SPDX-License-Identifier: GPL-2.0 */
/* See utils.h. */
#ifndef LOSSLESS_TC_RT_NAMES_H
#define LOSSLESS_TC_RT_NAMES_H

#include <linux/types.h>

int rtnl_dsfield_a2n(__u32 *id, const char *arg);

#endif
