// SPDX-License-Identifier: GPL-2.0
/* Tells this module from the stock one. DKMS does not replace a module of the same version. */
#include <linux/module.h>
#include <rocelab_version.h>

MODULE_VERSION(ROCELAB_RXE_MARK ROCELAB_VERSION);
