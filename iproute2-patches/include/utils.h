/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Distributions ship none of tc's headers. These stand in for them, and
 * declare only what tc exports unchanged from iproute2 6.1 on.
 */
#ifndef LOSSLESS_TC_UTILS_H
#define LOSSLESS_TC_UTILS_H

#include <stdbool.h>
#include <linux/rtnetlink.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

int addattr_l(struct nlmsghdr *n, int maxlen, int type, const void *data, int alen);
struct rtattr *addattr_nest(struct nlmsghdr *n, int maxlen, int type);
int addattr_nest_end(struct nlmsghdr *n, struct rtattr *nest);

enum output_type {
	PRINT_FP = 1,
	PRINT_JSON = 2,
	PRINT_ANY = 4,
};

bool is_json_context(void);
void open_json_object(const char *name);
void close_json_object(void);
void open_json_array(enum output_type type, const char *name);
void close_json_array(enum output_type type, const char *delim);
void print_nl(void);

/* Later releases renumber the colours, so the plugin prints text with fprintf(). */
#define COLOR_NONE 7

int print_color_bool(enum output_type t, int color, const char *key, const char *fmt, bool value);
int print_color_float(enum output_type t, int color, const char *key, const char *fmt,
		      double value);
int print_color_lluint(enum output_type t, int color, const char *key, const char *fmt,
		       unsigned long long value);
int print_color_string(enum output_type t, int color, const char *key, const char *fmt,
		       const char *value);

#define print_bool(t, ...) print_color_bool(t, COLOR_NONE, __VA_ARGS__)
#define print_float(t, ...) print_color_float(t, COLOR_NONE, __VA_ARGS__)
#define print_lluint(t, ...) print_color_lluint(t, COLOR_NONE, __VA_ARGS__)
#define print_string(t, ...) print_color_string(t, COLOR_NONE, __VA_ARGS__)

#endif
