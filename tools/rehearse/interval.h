/* SPDX-License-Identifier: GPL-2.0 */
/* A run's figures over one stretch of its time. */
#ifndef ROCELAB_INTERVAL_H
#define ROCELAB_INTERVAL_H

#include "run/experiment.h"

struct interval;

struct interval *interval_new(const struct experiment *experiment);
void interval_free(struct interval *interval);

/* Restarts the ports' peaks, too. */
bool interval_open(struct interval *interval, GError **error);

/* An object with "summary", "priorities" and "jobs", for the time since it was opened. */
json_t *interval_measure(struct interval *interval, GError **error);

/* Gives @last the peaks of the whole run again. */
void interval_restore_peaks(const struct interval *interval, struct snapshot *last);

#endif
