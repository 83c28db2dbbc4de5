# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# An incast of unmodified ib_write_bw, for the selftest and the demo.
#
#   h2 ---+
#   ...   +--- sw --- h1       every link at $INCAST_MBIT Mbit/s
#   hN ---+

source "${BASH_SOURCE[0]%/*}/rxe.sh"

INCAST_MBIT=20
INCAST_MS=6000
declare -A incast

# incast_fabric SENDERS
incast_fabric()
{
	require ib_write_bw rxe_goodput
	star $(($1 + 1))
	apply
	add_nics
}

# incast_mode lossy|pfc|dcqcn
incast_mode()
{
	local -A words=([lossy]="prio-pfc all:off prio 3 ecn off" [pfc]="prio 3 ecn off")
	local algorithm=none

	[[ $1 == dcqcn ]] && algorithm=dcqcn
	lossless_all rate "${INCAST_MBIT}mbit" "${words[$1]-}"
	apply
	set_cc all "algorithm=$algorithm"
}

# A running sender spins, which would slow the start of the rest. So the servers are held until
# all have connected.
incast_start()
{
	local host

	servers=()
	senders=()
	for host in "${hosts[@]:1}"; do
		incast_perftest h1 "$host"
		servers+=("$!")
	done
	wait_for 120 have_sockets listening "${servers[@]}" || incast_failed
	kill -STOP "${servers[@]}"
	for host in "${hosts[@]:1}"; do
		incast_perftest "$host" "$host" "${address[h1]}"
		senders+=("$!")
	done
	wait_for 120 have_sockets connected "${servers[@]}"
	set -- $?
	kill -CONT "${servers[@]}"
	(($1 == 0)) || incast_failed
}

incast_failed()
{
	bail_out "ib_write_bw did not run: $(cat "$scratch"/perftest.*)"
}

# incast_perftest HOST SENDER [SERVER]. A NIC does not compete with programs for a CPU, so these
# spin on one CPU only, and when it has nothing else to do.
incast_perftest()
{
	spawn chrt --idle 0 taskset 1 ip netns exec "$NS$1" ib_write_bw -d "$NS$1" -x 1 \
		--tclass=106 -p "$((18500 + ${2#h}))" "${@:3}" &>"$scratch/perftest.$1.$2"
}

# The senders stop first, so that none sends to a queue pair that has gone.
incast_stop()
{
	{
		kill "${senders[@]}"
		wait "${senders[@]}"
		kill "${servers[@]}"
		wait "${servers[@]}"
	} 2>/dev/null
}

# incast_run MODE: fills ${incast[MODE.KEY]}.
incast_run()
{
	local wire ms bytes key sum

	incast_mode "$1"
	read_nics
	local cnps=${nic[all.np_cnp_sent]} resent=${nic[all.retransmitted_pkts]}

	exec {wire}< <(on h1 rxe_goodput eth0 $((${#hosts[@]} - 1)) "$INCAST_MS")
	read -ru "$wire" || bail_out "rxe_goodput did not start"
	incast_start
	read -ru "$wire" ms bytes || incast_failed
	exec {wire}<&-
	incast_stop

	sum=$((${bytes// /+}))
	share "$sum" $((ms * MS)) $((INCAST_MBIT * 1000000))
	# shellcheck disable=SC2086 # a list
	jain $bytes
	read_nics
	incast+=([$1.kbit]=$((sum * 8 / ms)) [$1.share]=$share [$1.jain]=$jain
		 [$1.cnps]=$((${nic[all.np_cnp_sent]} - cnps))
		 [$1.resent]=$((${nic[all.retransmitted_pkts]} - resent)))

	read_ports sw
	for key in drops headroom_drops pause_tx ecn_marked; do
		total sw "3.$key"
		incast[$1.$key]=$total
	done
	incast[$1.queue]=${port[sw:h1.3.egress_peak]}
	incast[$1.late_ms]=$((${port[sw:h1.late_ns]} / MS))
}

# fell_behind MODE...: a busy machine cost the link a twentieth of the time of one of these runs.
fell_behind()
{
	local mode

	for mode; do
		((${incast[$mode.late_ms]} > INCAST_MS / 20)) && return
	done
	return 1
}
