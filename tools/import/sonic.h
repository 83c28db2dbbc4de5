/* SPDX-License-Identifier: GPL-2.0 */
/* SONiC's tables, with its several spellings made one. */
#ifndef ROCELAB_SONIC_H
#define ROCELAB_SONIC_H

#include "import.h"

struct sonic {
	struct import *import;
	json_t *tables; /* table, then key, then field; a key names one port and one index */
	GHashTable *noted;
};

/* NULL on error. */
json_t *sonic_read_tables(struct import *import);

json_t *sonic_table(const struct sonic *sonic, const char *table);
json_t *sonic_row(const struct sonic *sonic, const char *table, const char *key);
/* The row of @table that @field of @row names, as "name" or "[TABLE|name]". */
json_t *sonic_follow(struct sonic *sonic, const json_t *row, const char *field, const char *table);
const char *sonic_text(const json_t *row, const char *field);
u64 sonic_number(struct sonic *sonic, const json_t *row, const char *field, const char *suffix,
		 const struct range *range, u64 absent);
/* The line that a field with this value is on, or 1. */
u32 sonic_line(const struct sonic *sonic, const char *field, const char *value);
void sonic_note_once(struct sonic *sonic, const char *format, ...) G_GNUC_PRINTF(2, 3);

struct sonic_port {
	const char *name;
	const json_t *row, *qos;
	u8 pfc;			/* a bit for each priority */
	u8 dscp_prio[TC_LOSSLESS_DSCPS];
};

void sonic_read_pfc(struct sonic *s, struct sonic_port *port);
void sonic_read_maps(struct sonic *s, struct sonic_port *port);
/* New maps of settings: those that a host shares with the port, and all of the port's. */
struct doc *sonic_write_maps(const struct sonic *s, const struct sonic_port *port);
struct doc *sonic_write_port(struct sonic *s, const struct sonic_port *port);

/* A buffer profile. A field that is absent is TC_LOSSLESS_AUTO. */
struct buffer_profile {
	u64 size, xon, xoff, xon_offset, alpha, static_th;
};

/* 2 to the power of @text, or 0 if that is not from -8 to 7. */
u64 buffer_alpha(const char *text);
/* Add a lossless priority group's settings to the map @prio. */
void buffer_profile_write(const struct buffer_profile *profile, struct doc *prio);

#endif
