/* SPDX-License-Identifier: GPL-2.0 */
/* For sources shared with the modules. */
#include <assert.h>
