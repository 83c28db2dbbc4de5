# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Kernel trace events, in a buffer of our own that lasts until clean-up.

TRACEFS=/sys/kernel/tracing

# trace SYSTEM/EVENT...: what they record is then in the file $trace.
trace()
{
	local instance=$TRACEFS/instances/lossless$$ event

	mkdir "$instance" || bail_out "no tracefs at $TRACEFS"
	defer rmdir "$instance"
	echo mono >"$instance/trace_clock"
	for event; do
		echo 1 >"$instance/events/$event/enable" || bail_out "no event $event"
	done
	trace=$instance/trace
}

# expect_traced REGEX NUMBER
expect_traced()
{
	expect "events like '$1'" "$(grep -cE "$1" "$trace")" == "$2"
}
