# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# JSON from tc and its kin, as bash arrays. After "read_ports sw":
#
#   ${port[sw:h1.3.pause_tx]}            a counter of priority 3
#   ${port[sw:h1.options.prios.3.xoff]}  anything else, by its path; true is 1 and false 0

declare -A port

# jq takes long to start, so one serves the whole script. A request is a prefix, a filter's name
# and a value. A reply gives its length first, as bash would otherwise read it byte by byte.
# shellcheck disable=SC2016 # jq's variables
JQ_PROGRAM='
def leaves($path): keys_unsorted[] as $key | .[$key] |
	if type == "number" then "[\($path).\($key)]=\(.)"
	elif type == "boolean" then "[\($path).\($key)]=\(if . then 1 else 0 end)"
	elif type == "object" or type == "array" then leaves("\($path).\($key)")
	else @sh "[\("\($path).\($key)")]=\(.)" end;
def ports($node): .[] | select(.kind == "lossless") | ($node + .dev) as $port |
	(.counters, del(.counters, .options.dscp_prio)) | leaves($port);
.[0] as $prefix | [if .[1] == "ports" then .[2] | ports($prefix) else .[2] | leaves($prefix) end] |
	join(" ") | length, .'

# json_request ARRAY PREFIX FILTER JSON
json_request()
{
	local length reply

	if [[ -z ${jq_in-} ]]; then
		mkfifo "${scratch:?}/jq.in" "$scratch/jq.out"
		jq --unbuffered -r "$JQ_PROGRAM" <"$scratch/jq.in" >"$scratch/jq.out" &
		disown
		exec {jq_in}>"$scratch/jq.in" {jq_out}<"$scratch/jq.out"
	fi
	[[ -n $4 ]] || bail_out "no JSON for $2"
	echo "[\"$2\", \"$3\", $4]" >&"$jq_in"
	read -rt $((60 * SLOWER)) -u "$jq_out" length || bail_out "jq cannot read: $4"
	read -rN $((length + 1)) -u "$jq_out" reply
	eval "$1+=($reply)"
}

# read_json ARRAY PREFIX COMMAND...: fill ARRAY[PREFIX.path.to.value] from what it prints.
read_json()
{
	json_request "$1" "$2" leaves "$("${@:3}")"
}

# read_ports NODE...
read_ports()
{
	local node

	for node; do
		json_request port "$node:" ports "$(tc -n "$NS$node" -s -j qdisc show)"
	done
}

# total NODE KEY: set $total to the sum over the node's ports, as last read.
total()
{
	local each

	total=0
	# shellcheck disable=SC2154 # from fabric.sh
	for each in "${ports[@]}"; do
		[[ $each == "$1":* ]] || continue
		[[ -n ${port[$each.$2]-} ]] || bail_out "$each has no $2"
		((total += ${port[$each.$2]}))
	done
	return 0
}

# port_is PORT.KEY OPERATOR NUMBER: read afresh and compare; made for wait_for.
port_is()
{
	read_ports "${1%%:*}"
	eval "(( ${port[$1]:?} $2 $3 ))"
}
