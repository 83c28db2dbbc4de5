/* SPDX-License-Identifier: GPL-2.0 */
/* Assignments, "dotted.path=VALUE", as --set, --vary and variants give them. */
#ifndef ROCELAB_SET_H
#define ROCELAB_SET_H

#include "doc.h"

/*
 * An imported configuration is made of overrides, which would hide a change to "switch" or "nic".
 * For a @path into those, this adds a last override and returns the same path into that. Any other
 * is returned as it is. @path may go on with "=VALUE".
 */
char *doc_path_over_imported(struct doc *root, const char *path);

bool doc_set(struct doc *root, const char *assignment, bool over_imported, GError **error);

#endif
