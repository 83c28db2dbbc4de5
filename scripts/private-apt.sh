#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Give apt a state of its own in DIR, for another Debian release and its backports, from the
# mirror that this machine uses. "apt-get -c DIR/apt.conf" then sees only those, and nothing as
# installed. It needs no privilege.
#
# Usage: private-apt.sh RELEASE DIR

set -euo pipefail

dir=$(realpath -m "$2")
keyring=/usr/share/keyrings/debian-archive-keyring.gpg

# shellcheck disable=SC2016 # apt's variable
mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
if [ -z "$mirror" ]; then
	echo "apt knows no Debian mirror. Run apt-get update, or set DEBIAN_MIRROR to one's URL." >&2
	exit 1
fi

mkdir -p "$dir"/{lists/partial,cache,none}
: >"$dir/status"
for suite in "$1" "$1-backports"; do
	echo "deb [arch=amd64 signed-by=$keyring] $mirror $suite main"
done >"$dir/sources.list"

# The machine's proxy settings still hold. Its hooks and pins are for its own state.
cat >"$dir/apt.conf" <<EOF
#clear APT::Update;
Dir::Etc::SourceList "$dir/sources.list";
Dir::Etc::SourceParts "$dir/none";
Dir::Etc::Preferences "$dir/none/preferences";
Dir::Etc::PreferencesParts "$dir/none";
Dir::State "$dir";
Dir::State::Lists "$dir/lists";
Dir::State::status "$dir/status";
Dir::Cache "$dir/cache";
APT::Default-Release "";
APT::Install-Recommends "false";
APT::Sandbox::User "$(id -un)";
EOF

if ! apt-get -c "$dir/apt.conf" -qq --error-on=any update; then
	echo "Cannot get the signed package lists of Debian $1 and its backports from $mirror." >&2
	exit 1
fi
