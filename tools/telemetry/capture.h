/* SPDX-License-Identifier: GPL-2.0 */
/* One link's frames, in both directions, as a pcap file with nanosecond stamps. */
#ifndef ROCELAB_CAPTURE_H
#define ROCELAB_CAPTURE_H

#include "fabric/fabric.h"
#include "traffic/loop.h"

#define WHOLE_FRAME 65535

#define SNAPLEN_OPTION(bytes)								\
	{ "snaplen", 0, 0, G_OPTION_ARG_INT, bytes,					\
	  "Keep only this much of each captured frame", "BYTES" }

struct capture;

bool capture_check_snaplen(int snaplen, GError **error);

/* The port in "NODE:PORT", or in "NODE" if it has only one. NO_INDEX with an error. */
u32 capture_find_port(const struct scenario *scenario, const char *link, GError **error);

/* Stamps are the time of arrival at the cable's far end, on the loop's clock. */
struct capture *capture_new(const struct fabric *fabric, u32 port, struct loop *loop, u32 snaplen,
			    FILE *out, GError **error);
void capture_free(struct capture *capture);
DEFINE_AUTO_FREE(capture)

/* Stops the loop after so many frames. */
void capture_limit(struct capture *capture, u64 frames);

/* Stops the loop within a second of the link's removal. */
void capture_end_with_link(struct capture *capture);

/* Writes what is still waiting. @missed gets the frames that came too fast to be kept. */
bool capture_finish(struct capture *capture, u64 *missed, GError **error);

#endif
