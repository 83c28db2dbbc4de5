#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# make install and make uninstall, into directories of our own. The rest is in install/.

source "$(dirname "$0")/lib/installed.sh"

unset DESTDIR PREFIX TCDIR DKMSDIR PARTS
root="$scratch/a root"
version=$("$build/rocelab" --version | cut -d ' ' -f 2)

# Other tests are using the built tree.
run_make()
{
	make -o dkms-sources "$@"
}

installs()
{
	local path

	mkdir -p "$root/usr/local/bin"
	touch "$root/usr/local/bin/neighbour"
	umask 077
	check "make install" quietly run_make install DESTDIR="$root"
	umask 022
	for path in local/share/{man/man1/rocelab.1,man/man8/tc-lossless.8} \
		    local/share/{rocelab/scenarios/incast.yaml,bash-completion/completions/rocelab} \
		    local/lib/rocelab/guest/vm/{kernel,initramfs} \
		    src/"rocelab-$version"/{dkms.conf,net/main.c,rxe/6.12/rxe_verbs.c}; do
		check "/usr/$path is there" test -s "$root/usr/$path"
	done
	check "the plugin is beside tc's own files" cmp "$build/tc/q_lossless.so" \
		"$root$(dirname /usr/lib/*/tc/normal.dist)/q_lossless.so"
	expect_same "links" "$(find "$root" -type l -printf '%P %l')" \
		"usr/local/bin/rocelab ../lib/rocelab/rocelab"
	expect_same "files that not all can read" "$(find "$root" ! -perm -444)" ""
	check "the kernels' source is named" \
		grep -qE '^ +linux\S* [0-9]+\.[0-9]+' "$root/usr/local/share/doc/rocelab/copyright"
	result "make install leaves a tree that stands alone"
}

relocates()
{
	mv "$root/usr/local" "$scratch/moved here"
	expect_incast as_user "$scratch/moved here/bin/rocelab"
	mv "$scratch/moved here" "$root/usr/local"
	result "the tree works when moved, for an ordinary user"
}

has_a_manual()
{
	local page=$root/usr/local/share/man/man1/rocelab.1 text

	expect_same "groff's warnings" "$(groff -man -ww -z "$page" 2>&1)" ""
	text=$(groff -man -Tascii -P-cbou "$page")
	expect_match "the page" "$text" 'rocelab run .*--assert=EXPR.*Exit 1 unless.*rocelab why '
	result "the manual page describes the commands and their options"
}

# completions WORD...: of the last word.
completions()
(
	# shellcheck source=packaging/completion.sh
	source "$root/usr/local/share/bash-completion/completions/rocelab"
	COMP_WORDS=("$build/rocelab" "$@")
	COMP_CWORD=$#
	cd "$root" || exit
	_rocelab "$build/rocelab" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[*]}"
)

completes()
{
	expect_same "commands" "$(completions 'do')" "doctor down"
	expect_same "scenarios" "$(completions run inca)" incast
	expect_same "files" "$(completions run us)" usr
	expect_same "options" "$(completions run --ass)" --assert
	expect_same "engines" "$(completions run --engine '')" "sim vm host"
	expect_same "guests" "$(completions guest --engine = '')" "sim vm"
	expect_same "faults" "$(completions fault link)" "link-down link-flap"
	result "bash completes commands, options and their values"
}

uninstalls()
{
	check "make uninstall" quietly run_make uninstall DESTDIR="$root"
	expect_same "what is left" "$(files_under "$root")" usr/local/bin/neighbour
	result "make uninstall removes our files and no others"
}

stays_in_a_private_prefix()
{
	check "make install" quietly run_make install DESTDIR="$scratch/b" PREFIX=/opt/x PARTS='tc dkms'
	expect_same "the directories" "$(cd "$scratch/b" && echo * opt/x/*)" \
		"opt opt/x/lib opt/x/share opt/x/src"
	expect_match "tc's usage" \
		"$(TC_LIB_DIR=$scratch/b/opt/x/lib/tc tc qdisc add lossless help 2>&1)" prio-pfc
	expect_match "a DSCP's name under -Numeric" \
		"$(TC_LIB_DIR=$scratch/b/opt/x/lib/tc tc -N qdisc add lossless dscp-prio AF41:4 help 2>&1)" \
		'^Usage'
	result "a private prefix holds everything"
}

refuses()
{
	local message

	message=$(run_make install DESTDIR="$scratch/c" "${@:2}" 2>&1) && fail "${*:2} is accepted"
	expect_match "the message" "$message" "$1"
	check "nothing is written" test ! -e "$scratch/c"
}

refuses_bad_input()
{
	refuses 'PREFIX must be an absolute path' PREFIX=relative
	refuses 'PREFIX must be an absolute path' PREFIX=
	refuses 'No part "kernel"' PARTS='tc kernel'
	touch "$scratch/file"
	refuses "Cannot write to $scratch/file" DESTDIR="$scratch/file"
	result "bad input is refused before anything is written"
}

knows_its_kernels()
{
	local tree=$scratch/b/opt/x/src/rocelab-$version pattern

	pattern=$(sed -n 's/^BUILD_EXCLUSIVE_KERNEL="\(.*\)"/\1/p' "$tree/dkms.conf")
	expect_same "the kernels that DKMS builds for" \
		"$(printf '%s\n' 6.1.0-12 6.12.9+bpo-amd64 6.120.1 16.12.1 | grep -E "$pattern")" \
		6.12.9+bpo-amd64

	mkdir -p "$scratch/old/include/generated"
	echo '#define UTS_RELEASE "6.1.0-12-amd64"' >"$scratch/old/include/generated/utsrelease.h"
	expect_match "the message" "$(make -C "$tree" KERNEL="$scratch/old" 2>&1)" \
		'Linux 6.1 is not supported: this source is for 6.12'
	result "the DKMS tree is not built for an unsupported kernel"
}

installs
relocates
has_a_manual
completes
uninstalls
stays_in_a_private_prefix
knows_its_kernels
refuses_bad_input
finish
