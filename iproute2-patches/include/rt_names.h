/* SPDX-License-Identifier: GPL-2.0 */
/* See utils.h. */
#ifndef LOSSLESS_TC_RT_NAMES_H
#define LOSSLESS_TC_RT_NAMES_H

#include <linux/types.h>

extern int numeric;

const char *rtnl_dsfield_n2a(int id, char *buf, int len);

#endif
