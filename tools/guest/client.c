// SPDX-License-Identifier: GPL-2.0
/* The host's end of one command in a guest. */

#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client.h"
#include "fail.h"
#include "frame.h"

/* Then one pipe carries both, which keeps their order. */
static gboolean outputs_are_one_file(void)
{
	struct stat out, err;

	return !fstat(STDOUT_FILENO, &out) && !fstat(STDERR_FILENO, &err) &&
	       out.st_dev == err.st_dev && out.st_ino == err.st_ino;
}

static void send_request(int channel, const char *const *argv)
{
	g_autofree char *directory = g_get_current_dir();

	frame_write_value(channel, FRAME_RUN, g_variant_new(RUN_FORMAT, directory, argv, environ,
							    outputs_are_one_file()));
}

static void forward_stdin(int channel)
{
	pid_t foreground = tcgetpgrp(STDIN_FILENO);
	char chunk[FRAME_CHUNK];
	ssize_t length = 0;

	/* Reading the terminal would stop a background job whose command never asked. */
	if (foreground < 0 || foreground == getpgrp())
		length = TEMP_FAILURE_RETRY(read(STDIN_FILENO, chunk, sizeof(chunk)));
	frame_write(channel, FRAME_STDIN, 0, chunk, MAX(length, 0));
}

static gboolean forward_output(const struct frame *frame, GError **error)
{
	int fd = frame->type == FRAME_STDOUT ? STDOUT_FILENO : STDERR_FILENO;

	return write_all(fd, frame->data, frame->length) ||
	       fail_errno(error, "cannot write the command's output");
}

int client_run(int channel, gboolean kept, const char *const *argv, GError **error)
{
	struct pollfd fds[] = { { channel, POLLIN, 0 }, { -1, POLLIN, 0 } };
	struct pollfd *input = &fds[1];

	fflush(NULL);
	send_request(channel, argv);
	while (TEMP_FAILURE_RETRY(poll(fds, G_N_ELEMENTS(fds), -1)) > 0) {
		g_autofree struct frame *frame = NULL;

		if (input->revents) {
			forward_stdin(channel);
			input->fd = -1;
			continue;
		}

		frame = frame_read(channel);
		if (!frame)
			break;
		switch (frame->type) {
		case FRAME_WANT_STDIN:
			input->fd = STDIN_FILENO;
			break;
		case FRAME_EXIT:
			return (guchar)frame->data[0];
		case FRAME_ERROR:
			frame_get_error(frame, error);
			return -1;
		default:
			if (!forward_output(frame, error))
				return -1;
			if (kept)
				frame_write(channel, FRAME_OUTPUT_TAKEN, 0, NULL, 0);
		}
	}
	return -1;
}
