/* SPDX-License-Identifier: GPL-2.0 */
/* One line of progress on standard error, which is written over and then erased. */
#ifndef ROCELAB_PROGRESS_H
#define ROCELAB_PROGRESS_H

#include <linux/math64.h>

/* Off until this is called. */
void progress_enable(bool enabled);
void progress_show(const char *stage, u64 done, u64 total);
void progress_erase(void);

#endif
