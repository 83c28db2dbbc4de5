/* SPDX-License-Identifier: GPL-2.0 */
/* Telemetry and captures as a part of a run. */
#ifndef ROCELAB_TELEMETRY_H
#define ROCELAB_TELEMETRY_H

#include "capture.h"

#define TELEMETRY_FILE "telemetry.jsonl"

/* What is asked of the kernel that carries the run. */
struct telemetry_request {
	char *directory;		/* for the stream and the captures; NULL: neither */
	char *interval;
	char **links;
	int snaplen;
};

#define TELEMETRY_REQUEST_INIT { .snaplen = WHOLE_FRAME }

#define TELEMETRY_REQUEST_OPTIONS(request)							\
	{ "interval", 0, 0, G_OPTION_ARG_STRING, &(request)->interval,				\
	  "Sample everything this often, down to 1us (default: to suit the run)", "TIME" },	\
	{ "pcap", 0, 0, G_OPTION_ARG_STRING_ARRAY, &(request)->links,				\
	  "Capture a link, into the directory of --out", "NODE[:PORT]" },			\
	SNAPLEN_OPTION(&(request)->snaplen)

void telemetry_request_clear(struct telemetry_request *request);
bool telemetry_request_check(const struct telemetry_request *request,
			     const struct scenario *scenario, GError **error);

/* Adds the options that say the same to another rocelab, with the directory as --sample. */
void telemetry_request_words(const struct telemetry_request *request, GPtrArray *words);

extern const struct experiment_part telemetry_part;

#endif
