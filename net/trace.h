/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM lossless

#if !defined(_LOSSLESS_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _LOSSLESS_TRACE_H

#include <linux/tracepoint.h>

#include "lossless.h"

TRACE_DEFINE_ENUM(LOSSLESS_DROP_LIMIT);
TRACE_DEFINE_ENUM(LOSSLESS_DROP_POOL);
TRACE_DEFINE_ENUM(LOSSLESS_DROP_HEADROOM);
TRACE_DEFINE_ENUM(LOSSLESS_DROP_WATCHDOG);
TRACE_DEFINE_ENUM(LOSSLESS_DROP_LINK_DOWN);
TRACE_DEFINE_ENUM(LOSSLESS_DROP_CABLE);
TRACE_DEFINE_ENUM(LOSSLESS_DROP_SEGMENT);
TRACE_DEFINE_ENUM(TC_LOSSLESS_WD_DROP);
TRACE_DEFINE_ENUM(TC_LOSSLESS_WD_FORWARD);
TRACE_DEFINE_ENUM(TC_LOSSLESS_WD_ALERT);
TRACE_DEFINE_ENUM(TC_LOSSLESS_WD_DISABLE);

#define show_cause(value) \
	__print_symbolic(value, \
			 { LOSSLESS_DROP_LIMIT, "limit" }, \
			 { LOSSLESS_DROP_POOL, "pool" }, \
			 { LOSSLESS_DROP_HEADROOM, "headroom" }, \
			 { LOSSLESS_DROP_WATCHDOG, "watchdog" }, \
			 { LOSSLESS_DROP_LINK_DOWN, "link-down" }, \
			 { LOSSLESS_DROP_CABLE, "cable" }, \
			 { LOSSLESS_DROP_SEGMENT, "segment" })

#define show_action(value) \
	__print_symbolic(value, \
			 { TC_LOSSLESS_WD_DROP, "drop" }, \
			 { TC_LOSSLESS_WD_FORWARD, "forward" }, \
			 { TC_LOSSLESS_WD_ALERT, "alert" }, \
			 { TC_LOSSLESS_WD_DISABLE, "disable" })

/* Every switch can have a port of the same name, so events give the namespace's inode too. */
#define assign_port() do {							\
	memcpy(__entry->dev, lossless_dev(port)->name, IFNAMSIZ);		\
	__entry->netns = dev_net(lossless_dev(port))->ns.inum;			\
	__entry->prio = prio;							\
} while (0)

DECLARE_EVENT_CLASS(lossless_pfc,
		    TP_PROTO(const struct lossless_port *port, unsigned int prio,
			     bool sent, u16 quanta),
		    TP_ARGS(port, prio, sent, quanta),
		    TP_STRUCT__entry(__array(char, dev, IFNAMSIZ)
				     __field(unsigned int, netns)
				     __field(unsigned int, prio)
				     __field(bool, sent)
				     __field(u16, quanta)),
		    TP_fast_assign(assign_port();
				   __entry->sent = sent;
				   __entry->quanta = quanta;),
		    TP_printk("dev=%s netns=%u prio=%u dir=%s quanta=%u",
			      __entry->dev, __entry->netns, __entry->prio,
			      __entry->sent ? "tx" : "rx", __entry->quanta)
);

DEFINE_EVENT(lossless_pfc, lossless_xoff,
	     TP_PROTO(const struct lossless_port *port, unsigned int prio,
		      bool sent, u16 quanta),
	     TP_ARGS(port, prio, sent, quanta)
);

DEFINE_EVENT(lossless_pfc, lossless_xon,
	     TP_PROTO(const struct lossless_port *port, unsigned int prio,
		      bool sent, u16 quanta),
	     TP_ARGS(port, prio, sent, quanta)
);

TRACE_EVENT(lossless_mark,
	    TP_PROTO(const struct lossless_port *port, unsigned int prio, u32 depth),
	    TP_ARGS(port, prio, depth),
	    TP_STRUCT__entry(__array(char, dev, IFNAMSIZ)
			     __field(unsigned int, netns)
			     __field(unsigned int, prio)
			     __field(u32, depth)),
	    TP_fast_assign(assign_port();
			   __entry->depth = depth;),
	    TP_printk("dev=%s netns=%u prio=%u depth=%u", __entry->dev, __entry->netns,
		      __entry->prio, __entry->depth)
);

TRACE_EVENT(lossless_drop,
	    TP_PROTO(const struct lossless_port *port, unsigned int prio, u32 len,
		     enum lossless_drop cause),
	    TP_ARGS(port, prio, len, cause),
	    TP_STRUCT__entry(__array(char, dev, IFNAMSIZ)
			     __field(unsigned int, netns)
			     __field(unsigned int, prio)
			     __field(u32, len)
			     __field(unsigned int, cause)),
	    TP_fast_assign(assign_port();
			   __entry->len = len;
			   __entry->cause = cause;),
	    TP_printk("dev=%s netns=%u prio=%u len=%u cause=%s", __entry->dev, __entry->netns,
		      __entry->prio, __entry->len, show_cause(__entry->cause))
);

TRACE_EVENT(lossless_watchdog,
	    TP_PROTO(const struct lossless_port *port, unsigned int prio,
		     enum tc_lossless_event event, enum tc_lossless_wd_action action),
	    TP_ARGS(port, prio, event, action),
	    TP_STRUCT__entry(__array(char, dev, IFNAMSIZ)
			     __field(unsigned int, netns)
			     __field(unsigned int, prio)
			     __field(bool, restore)
			     __field(unsigned int, action)),
	    TP_fast_assign(assign_port();
			   __entry->restore = event == TC_LOSSLESS_EVENT_RESTORE;
			   __entry->action = action;),
	    TP_printk("dev=%s netns=%u prio=%u event=%s action=%s", __entry->dev, __entry->netns,
		      __entry->prio, __entry->restore ? "restore" : "detect",
		      show_action(__entry->action))
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
