# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# rxe.sh BASELINE_MODULE BYTES MESSAGES: the guest's half of bench/rxe.sh. Two hosts share a
# bare veth pair, so that the time is rxe's. The client fills and checks every byte.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/bench.sh"
source "$(dirname "$0")/../../selftests/lib/rxe.sh"

fabric()
{
	cable h1:eth0 h2:eth0
	addresses h1:eth0 10.0.0 fd00 1 1 2 2 "$mac_b"
	addresses h2:eth0 10.0.0 fd00 2 2 1 1 "$mac_a"
	apply
	# Otherwise a veth reorders across CPUs, and the resends would be measured.
	on h1 ethtool -K eth0 gro on tso off >/dev/null
	on h2 ethtool -K eth0 gro on tso off >/dev/null
	add_nics
}

# Setting up the queue pairs is not measured: the client waits for a line of input.
release()
{
	echo >&"$gate"
	read -ru "$flows_out"
}

# transfer NAME WORDS...
transfer()
{
	local report

	FLOWS_INPUT=$scratch/gate start_flows gated=1 time_us=3000000000 "${@:2}" write h1 h2
	measured "$1" release
	report=$(cat <&"$flows_out")
	wait "$flows_pid" || bail_out "rxe_flows failed"
	[[ ! $report =~ done\ 0|corrupt\ [1-9] ]] || bail_out "$1 did not arrive intact"
}

# both_sizes MODULE BYTES MESSAGES
both_sizes()
{
	transfer "$1/large" "bytes=$2"
	transfer "$1/small" "bytes=$(($3 * 64))" size=64 depth=64
}

process_init
mkfifo "$scratch/gate"
exec {gate}<>"$scratch/gate"

fabric
both_sizes ours "$2" "$3"
each=$(($2 / 4 / 10000 / 4096 + 1))
for qps in 16 10000; do
	transfer "ours/$qps" "bytes=$((each * 4096 * 10000 / qps))" size=4096 depth=1 "copies=$qps"
done
clean_up

# The stock ICRC needs a crc32 provider.
modprobe -qa crc32-pclmul crc32_generic
rmmod rdma_rxe && insmod "$1" || exit
fabric
both_sizes stock "$2" "$3"
