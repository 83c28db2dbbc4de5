/* SPDX-License-Identifier: GPL-2.0 */
/* g_autoptr() for structures that have no typedef: "AUTO_FREE(doc) doc = doc_new();". */
#ifndef ROCELAB_AUTO_H
#define ROCELAB_AUTO_H

#define DEFINE_AUTO_FREE(name)						\
	static inline void name##_auto_free(struct name **pointer)	\
	{								\
		if (*pointer)						\
			name##_free(*pointer);				\
	}

#define AUTO_FREE(name) __attribute__((cleanup(name##_auto_free))) struct name *

#endif
