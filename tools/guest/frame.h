/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The protocol between rocelab and the agent in a guest: frames on one byte stream.
 * Both ends come from the same build, so nothing here is a stored format.
 */
#ifndef ROCELAB_GUEST_FRAME_H
#define ROCELAB_GUEST_FRAME_H

#include <glib.h>

enum frame_type {
	/* To the guest */
	FRAME_SETUP,		/* SETUP_FORMAT; comes first */
	FRAME_RUN,		/* RUN_FORMAT */
	FRAME_STDIN,		/* empty at the end of the input */
	FRAME_OUTPUT_TAKEN,	/* one frame of output has left the host's buffers */
	FRAME_HANGUP,		/* the caller is gone */
	FRAME_STOP,		/* for the keeper: end the guest */
	/* From it */
	FRAME_READY,
	FRAME_WANT_STDIN,	/* send one FRAME_STDIN */
	FRAME_STDOUT,
	FRAME_STDERR,
	FRAME_EXIT,		/* one byte: the exit status */
	FRAME_ERROR,		/* ERROR_FORMAT */
};

/* Engine, whether the guest is kept, whether it has a cable, writable directories. */
#define SETUP_FORMAT "(sbb^aay)"
#define SETUP_TYPE "(sbbaay)"
/* Directory, arguments, environment, whether stdout and stderr are one file. */
#define RUN_FORMAT "(^ay^aay^aayb)"
#define RUN_TYPE "(ayaayaayb)"
/* Exit status, message. */
#define ERROR_FORMAT "(i^ay)"
#define ERROR_TYPE "(iay)"

/* The most data in one frame of a stream. */
#define FRAME_CHUNK (16 * 1024)

struct frame {
	guint32 type;
	guint32 job;		/* which command it concerns */
	guint32 length;
	guint32 unused;
	char data[];
};

/* Call first, or the channel could take the place of a closed one. */
void fill_standard_streams(void);

/* These block. They return NULL or FALSE once the other end is gone. */
struct frame *frame_read(int fd);
gboolean frame_write(int fd, enum frame_type type, guint32 job, const void *data, gsize length);
gboolean frame_write_value(int fd, enum frame_type type, GVariant *floating);
gboolean frame_write_error(int fd, const GError *error);
gboolean write_all(int fd, const void *data, gsize length);

/* Unpack as g_variant_get() does. */
void frame_get(const struct frame *frame, const char *type, const char *format, ...);
void frame_get_error(const struct frame *frame, GError **error);

#endif
