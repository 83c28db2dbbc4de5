#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# One incast of unmodified ib_write_bw, three ways. Run it in a guest: see "make demo".

# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../selftests/lib/incast.sh"

SENDERS=4
MODES=(lossy pfc dcqcn)
declare -A titles=([lossy]="lossy" [pfc]="PFC" [dcqcn]="PFC+DCQCN")

# row LABEL KEY DIVISOR DECIMALS
row()
{
	local mode unit=$((10 ** $4)) value text

	printf '%-34s' "$1"
	for mode in "${MODES[@]}"; do
		value=$(((${incast[$mode.$2]} * unit + $3 / 2) / $3))
		printf -v text '%d.%0*d' $((value / unit)) "$4" $((value % unit))
		(($4)) || text=$value
		printf '%12s' "$text"
	done
	echo
}

table()
{
	local mode

	printf '\n%-34s' ""
	for mode in "${MODES[@]}"; do
		printf '%12s' "${titles[$mode]}"
	done
	echo
	row "Goodput on the wire (Mbit/s)" kbit 1000 1
	row "  of the link's payload rate (%)" share 10 0
	row "Fairness (Jain index)" jain 1000 2
	row "Packets dropped" drops 1 0
	row "Packets sent again" resent 1 0
	row "Pause frames" pause_tx 1 0
	row "ECN marks" ecn_marked 1 0
	row "Congestion notifications" cnps 1 0
	row "Deepest switch queue (KB)" queue 1000 0
}

process_init
echo "$SENDERS hosts run ib_write_bw --tclass=106 to one, through a switch, on" \
	"$INCAST_MBIT Mbit/s links."
incast_fabric "$SENDERS"
for mode in "${MODES[@]}"; do
	echo "  ${titles[$mode]}: $((INCAST_MS / 1000)) seconds..."
	incast_run "$mode"
done
table
if fell_behind "${MODES[@]}"; then
	echo
	echo "This machine was too busy to keep up with the links, so the goodput is too low."
fi
