#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Run sparse or clang-tidy on a module's source file, with the flags that kbuild compiled it with.
#
# Usage: kernel.sh sparse|tidy KERNEL_BUILD_TREE FILE

set -eu

linter=$1
tree=$2
file=$(realpath --no-symlinks "$3")
name=${file##*/}
config=$PWD/.clang-tidy

read -r command <"${file%/*}/.${name%.c}.o.cmd"
command=${command#*:= }
mapfile -t words < <(xargs printf '%s\n' <<<"${command%% -c -o *}")

# The rest steer gcc's code generator, which neither linter has.
flags=()
for i in "${!words[@]}"; do
	case ${words[i]} in
	-include) flags+=(-include "${words[i + 1]}") ;;
	-[DI]* | -std=* | -nostdinc | -m64 | -fshort-wchar | -funsigned-char | -O2)
		flags+=("${words[i]}") ;;
	esac
done

cd "$tree"
case $linter in
sparse)
	# sparse does not see a guard release its lock.
	! grep -q 'guard(' "$file" || flags+=(-Wno-context)
	# Only what it finds in our files counts: the kernel's own headers are not all clean.
	report=$(sparse --arch=x86 -D__x86_64__ -mlittle-endian -Wbitwise -Wno-return-void \
			-Wno-unknown-attribute "${flags[@]}" "$file" 2>&1)
	! grep -E "^${file%/*/*}/.*: (warning|error):|too many errors" <<<"$report"
	;;
tidy)
	# The tree is configured for gcc, whose named address spaces clang reads differently.
	clang-tidy --quiet --config-file="$config" --header-filter="^${file%/*/*}/net/" \
		--checks=-bugprone-sizeof-expression,-bugprone-branch-clone "$file" -- \
		"${flags[@]}" -w -fno-caret-diagnostics
	;;
esac
