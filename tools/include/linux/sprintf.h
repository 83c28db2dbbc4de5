/* SPDX-License-Identifier: GPL-2.0 */
/* For sources shared with the modules. */
#ifndef ROCELAB_LINUX_SPRINTF_H
#define ROCELAB_LINUX_SPRINTF_H

#include <stdarg.h>
#include <stdio.h>

#define __printf(text, arguments) __attribute__((format(printf, text, arguments)))

#endif
