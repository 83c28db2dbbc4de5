# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# stock_star.sh BASELINE_MODULE BYTES: the guest's half of bench/fabric.sh. Stock rxe through tbf,
# each of eight hosts writing to the next. Only the traffic is measured, not the set-up.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/bench.sh"
source "$(dirname "$0")/../../selftests/lib/rxe.sh"

process_init
rmmod rdma_rxe && insmod "$1" || exit
star 9
for end in "${ports[@]}"; do
	queue_tc "${end%:*}" qdisc replace dev "${end#*:}" root tbf rate 100gbit burst 16kb limit 4mb
done
apply
add_nics

flow_words=()
for ((n = 1; n <= 8; n++)); do
	flow_words+=(write "h$n" "h$((n + 1))")
done
measured stock run_flows "bytes=$2" time_us=3000000000 "${flow_words[@]}"
expect_delivered
((!tap_case_failed))
