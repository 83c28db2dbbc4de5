/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM rxe

#if !defined(RXE_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define RXE_TRACE_H

#include <linux/tracepoint.h>
#include <rdma/ib_verbs.h>

/* Each CNP and each change of rate. The rate is in bit/s, and alpha in 1024ths. */
TRACE_EVENT(rxe_cc_rate,
	    TP_PROTO(const struct ib_qp *qp, u64 rate, u32 alpha, bool cnp),
	    TP_ARGS(qp, rate, alpha, cnp),
	    TP_STRUCT__entry(__string(dev, dev_name(&qp->device->dev))
			     __field(u64, rate)
			     __field(u32, qpn)
			     __field(u32, alpha)
			     __field(bool, cnp)),
	    TP_fast_assign(__assign_str(dev);
			   __entry->rate = rate;
			   __entry->qpn = qp->qp_num;
			   __entry->alpha = alpha;
			   __entry->cnp = cnp;),
	    TP_printk("dev=%s qpn=%u rate=%llu alpha=%u cnp=%d", __get_str(dev), __entry->qpn,
		      __entry->rate, __entry->alpha, __entry->cnp)
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE rxe_trace
#include <trace/define_trace.h>
