// SPDX-License-Identifier: GPL-2.0
/* Reading and writing frames. */

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cli/cli.h"
#include "frame.h"

void fill_standard_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
			return;
}

static gboolean read_all(int fd, void *data, gsize length)
{
	while (length) {
		ssize_t done = TEMP_FAILURE_RETRY(read(fd, data, length));

		if (done <= 0)
			return FALSE;
		data += done;
		length -= done;
	}
	return TRUE;
}

gboolean write_all(int fd, const void *data, gsize length)
{
	while (length) {
		/* A guest that has died must give an error, and no SIGPIPE. */
		ssize_t done = send(fd, data, length, MSG_NOSIGNAL);

		if (done < 0 && errno == ENOTSOCK)
			done = write(fd, data, length);
		if (done >= 0) {
			data += done;
			length -= done;
		} else if (errno == EAGAIN) {
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		} else if (errno != EINTR) {
			return FALSE;
		}
	}
	return TRUE;
}

struct frame *frame_read(int fd)
{
	g_autofree struct frame *frame = NULL;
	struct frame head;

	if (!read_all(fd, &head, sizeof(head)))
		return NULL;
	frame = g_malloc(sizeof(head) + head.length);
	*frame = head;
	return read_all(fd, frame->data, head.length) ? g_steal_pointer(&frame) : NULL;
}

gboolean frame_write(int fd, enum frame_type type, guint32 job, const void *data, gsize length)
{
	struct frame *frame = g_malloc(sizeof(*frame) + length);
	gboolean written;

	*frame = (struct frame){ .type = type, .job = job, .length = length };
	if (length)
		memcpy(frame->data, data, length);
	written = write_all(fd, frame, sizeof(*frame) + length);
	g_free(frame);
	return written;
}

gboolean frame_write_value(int fd, enum frame_type type, GVariant *floating)
{
	g_autoptr(GVariant) value = g_variant_ref_sink(floating);

	return frame_write(fd, type, 0, g_variant_get_data(value), g_variant_get_size(value));
}

gboolean frame_write_error(int fd, const GError *error)
{
	int status = error->domain == ROCELAB_ERROR ? error->code : EXIT_CANNOT_RUN;

	return frame_write_value(fd, FRAME_ERROR,
				 g_variant_new(ERROR_FORMAT, status, error->message));
}

void frame_get(const struct frame *frame, const char *type, const char *format, ...)
{
	g_autoptr(GVariant) value = g_variant_new_from_data(G_VARIANT_TYPE(type), frame->data,
							    frame->length, FALSE, NULL, NULL);
	va_list fields;

	va_start(fields, format);
	g_variant_get_va(value, format, NULL, &fields);
	va_end(fields);
}

void frame_get_error(const struct frame *frame, GError **error)
{
	g_autofree char *message = NULL;
	int status;

	frame_get(frame, ERROR_TYPE, ERROR_FORMAT, &status, &message);
	g_set_error_literal(error, ROCELAB_ERROR, status, message);
}
