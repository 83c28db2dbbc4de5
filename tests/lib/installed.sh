# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the tests of installation share.

source "$(dirname "${BASH_SOURCE[0]}")/../../selftests/lib/tap.sh"

# shellcheck disable=SC2034 # for the caller
build=$(dirname "$(realpath "${ROCELAB:-build/rocelab}")")
scratch=$(mktemp -d /tmp/install-test.XXXXXX)
chmod 755 "$scratch"
trap 'rm -rf "$scratch"' EXIT

# quietly COMMAND...: shows its output only if it fails.
quietly()
{
	"$@" >"$scratch/log" 2>&1 && return
	note "$(tail -n 60 "$scratch/log")"
	return 1
}

# As an ordinary user, with none of our environment, outside the tree.
as_user()
{
	local drop=()

	((EUID)) || drop=(setpriv --reuid nobody --regid nogroup --clear-groups)
	"${drop[@]}" env -i -C / PATH=/usr/bin:/bin HOME=/nonexistent "$@"
}

# expect_incast COMMAND...: it runs the built-in incast in virtual time.
expect_incast()
{
	expect_same "the incast's engine, flows and drops" \
		"$("$@" run incast --json | jq -c '[.engine, (.summary | .flow_count - .unfinished, .drops)]')" \
		'["sim",8,0]'
}

# files_under DIRECTORY: all but directories.
files_under()
{
	find "$1" ! -type d -printf '%P\n' | sort
}
