/* SPDX-License-Identifier: GPL-2.0 */
/* For sources shared with the modules. Arguments may be evaluated twice. */
#ifndef ROCELAB_LINUX_MINMAX_H
#define ROCELAB_LINUX_MINMAX_H

#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define clamp(value, low, high) min(max(value, low), high)
#define min_t(type, a, b) min((type)(a), (type)(b))
#define max_t(type, a, b) max((type)(a), (type)(b))
#define clamp_t(type, value, low, high) clamp((type)(value), (type)(low), (type)(high))

#endif
