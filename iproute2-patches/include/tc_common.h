/* SPDX-License-Identifier: GPL-2.0 */
/* See utils.h. */
#ifndef LOSSLESS_TC_COMMON_H
#define LOSSLESS_TC_COMMON_H

#define TCA_BUF_MAX (64 * 1024)

#endif
