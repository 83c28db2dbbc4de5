/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a fabric's counters and writes them as telemetry. It changes nothing that it reads. */
#ifndef ROCELAB_SAMPLER_H
#define ROCELAB_SAMPLER_H

#include "traffic/traffic.h"

#define MIN_INTERVAL_NS	NSEC_PER_USEC
#define MAX_INTERVAL_NS	(3600ULL * NSEC_PER_SEC)

struct sampler;

/* @traffic may be NULL. */
struct sampler *sampler_new(const struct fabric *fabric, const struct traffic *traffic, FILE *out);
void sampler_free(struct sampler *sampler);
DEFINE_AUTO_FREE(sampler)

/* The first line. @epoch is CLOCK_MONOTONIC at time 0. */
void sampler_begin(struct sampler *sampler, u64 interval, u64 epoch);

/* At most @top records of each type; with 0, all. */
bool sampler_take(struct sampler *sampler, u64 time, u32 top, GError **error);

/* The text of --interval. With none, @interval is left alone. */
bool interval_parse(const char *text, u64 *interval, GError **error);

#endif
