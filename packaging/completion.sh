# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Bash completion for rocelab. The words come from the program itself.

# _rocelab_words PROGRAM COMMAND PREVIOUS-WORD WORD
_rocelab_words()
{
	if [[ $3 = --engine ]]; then
		printf '%s\n' sim vm
		[[ $2 = guest ]] || echo host
	elif [[ $4 = -* ]]; then
		"$1" "$2" --help | sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p'
	elif [[ $2 = doctor ]]; then
		printf '%s\n' sim vm host
	elif [[ $2 = fault ]]; then
		"$1" fault --help | sed -nE 's/^  ([a-z-]+) [A-Z].*/\1/p'
	elif [[ $2 = @(check|import|run|scenarios|sweep|up) ]]; then
		"$1" scenarios | cut -d ' ' -f 1
		compgen -f -- "$4"
	fi
}

_rocelab()
{
	local program=${1/#\~\//$HOME/} word=$2 previous=$3 words REPLY

	# Bash splits --engine=sim into three words.
	[[ $previous = = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
	[[ ${COMP_WORDS[COMP_CWORD]} = = ]] && previous=${COMP_WORDS[COMP_CWORD - 1]} word=

	if ((COMP_CWORD == 1)); then
		words=$("$program" help | sed -nE 's/^  ([a-z-]+) .*/\1/p')
	else
		words=$(_rocelab_words "$program" "${COMP_WORDS[1]}" "$previous" "$word" 2>/dev/null)
	fi

	# Not compgen -W, which would expand the names of files.
	COMPREPLY=()
	while read -r; do
		[[ $REPLY && $REPLY = "$word"* ]] && COMPREPLY+=("$REPLY")
	done <<<"$words"
	return 0
}

complete -o default -o filenames -F _rocelab rocelab
