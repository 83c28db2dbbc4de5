/* SPDX-License-Identifier: GPL-2.0 */
/* Other programs' files. Each importer adds what its file says to a scenario's document. */
#ifndef ROCELAB_IMPORT_H
#define ROCELAB_IMPORT_H

#include <jansson.h>

#include "scenario/build.h"

/* On the star of a file that says nothing of its hosts. */
#define DEFAULT_HOSTS 9

struct input {
	const struct format *format;
	char *file, *text;
	struct doc *yaml;	/* if the format is YAML */
};

struct import {
	const struct scenario_source *source;
	GPtrArray *inputs;
	struct doc *doc;
	GPtrArray *notes;
	json_t *summary;	/* figures about the files, for "import --json" */
	u32 packet_bytes;	/* ns-3's payload, in which its oldest flow files count */
	u32 lossless_dscp;	/* for the default traffic, or NO_INDEX */
	GError **error;

	const struct input *input;	/* the one in hand */
};

/* Files are applied in this order. */
enum role {
	ROLE_SCENARIO,
	ROLE_TOPOLOGY,
	ROLE_CONFIG,
	ROLE_FLOWS,
	N_ROLES
};

struct format {
	const char *name;
	enum role role;
	void (*apply)(struct import *import);
	u32 max_mib;		/* where it is below that of any file */
};

/* Reads @file, or parses @text if that is given, and finds its format. */
struct input *input_open(const char *file, const char *text, GError **error);
void input_free(struct input *input);
DEFINE_AUTO_FREE(input)

/* As scenario_load(), but quiet. @summary gets what the importers counted. */
struct scenario *import_load(const struct scenario_source *source, json_t *summary, GError **error);

void scenario_print_notes(const struct scenario *scenario);

/* Name something in the file in hand that we cannot honour. @line may be 0. */
void import_note(struct import *import, u32 line, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* The same, but a run would mislead, so it is an error unless the source is only inspected. */
void import_refuse(struct import *import, u32 line, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Notes @what, then the first few @names. Nothing if there are none. */
void import_note_names(struct import *import, const char *what, const GPtrArray *names);
#define import_fail(import, line, ...) \
	fail_at((import)->error, (import)->input->file, line, __VA_ARGS__)

/* Whether --set gives the top-level @key. */
bool import_is_set(const struct import *import, const char *key);
/* A new map at the end of the top-level list @key. */
struct doc *import_add_item(struct import *import, const char *key, u32 line);
/* The top-level map "switch" or "nic". */
struct doc *import_role(struct import *import, const char *key);
/* The fabric that the document describes so far. NULL on error. */
struct scenario *import_preview(struct import *import);
/* For a file that names no topology of its own. */
void import_default_star(struct import *import, u32 hosts);

void import_ns3_topology(struct import *import);
void import_ns3_config(struct import *import);
void import_ns3_flows(struct import *import);
void import_distribution(struct import *import);
void import_sonic(struct import *import);
void import_pg_profile(struct import *import);
void import_containerlab(struct import *import);
void import_dot(struct import *import);

/* The file that an ns-3 configuration names under @key, or NULL. */
char *ns3_config_path(const struct input *config, const char *key, u32 *line);
/* The points of a distribution file, as a job's "sizes". */
struct doc *distribution_read(const struct input *input, GError **error);

char *export_script(const struct scenario *scenario);
char *export_dot(const struct scenario *scenario);

#endif
