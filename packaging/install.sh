#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Install or remove parts of a built tree. packaging/build.mk says where their files are.
#
# Usage: install.sh install|uninstall [rocelab] [tc] [dkms]

set -euo pipefail
umask 022

: "${PREFIX?}" "${VERSION:?}" "${BUILD:?}" "${DEBIAN_KERNEL:?}" "${MODULE_SOURCES:?}" "${DKMS_RXE:?}"
DESTDIR=${DESTDIR-}

refuse()
{
	echo "$*" >&2
	exit 2
}

# tc and DKMS each look in one place. A private prefix must not reach out to those.
STOCK_TCDIR=/usr/lib/x86_64-linux-gnu/tc
STOCK_DKMSDIR=/usr/src
case ${PREFIX%/} in
/usr | /usr/local) : "${TCDIR:=$STOCK_TCDIR}" "${DKMSDIR:=$STOCK_DKMSDIR}" ;;
*) : "${TCDIR:=$PREFIX/lib/tc}" "${DKMSDIR:=$PREFIX/src}" ;;
esac

prefix=$(realpath -ms "$DESTDIR$PREFIX/")
own=$prefix/lib/rocelab
data=$prefix/share/rocelab
doc=$prefix/share/doc/rocelab
program=$prefix/bin/rocelab
completion=$prefix/share/bash-completion/completions/rocelab
rocelab_page=$prefix/share/man/man1/rocelab.1
tc_page=$prefix/share/man/man8/tc-lossless.8
plugin=$DESTDIR$TCDIR/q_lossless.so
dkms_tree=$DESTDIR$DKMSDIR/rocelab-$VERSION

# Sets $paths to all that PART installs. A directory among them is ours alone.
list_paths()
{
	case $1 in
	rocelab) paths=("$own" "$data" "$doc" "$program" "$completion" "$rocelab_page") ;;
	tc) paths=("$plugin" "$tc_page") ;;
	dkms) paths=("$dkms_tree") ;;
	*) refuse "No part \"$1\": there are rocelab, tc and dkms." ;;
	esac
}

check_writable()
{
	local directory=${1%/*}

	until [ -e "${directory:=/}" ]; do
		directory=${directory%/*}
	done
	[[ -d $directory && -w $directory ]] ||
		refuse "Cannot write to $directory: be root, or choose another PREFIX."
}

# copy_tree FROM TO FILE...: links are followed, so that the copy stands alone.
copy_tree()
{
	mkdir -p "$2"
	tar -C "$1" -ch --hard-dereference --mode=u+w,go=rX --exclude=stamp --exclude=summary \
		"${@:3}" | tar -C "$2" -x --no-same-owner
}

# The guests' kernels are binaries under the GPL, so say what they were made from.
install_licences()
{
	local debian=("$DEBIAN_KERNEL"/root/usr/share/doc/linux-source-*) source

	source=$(sed '1 { s/ (/ /; s/).*//; q }' <(zcat "${debian[0]}/changelog.Debian.gz"))
	sed "/^#/d; s/@KERNEL_SOURCE@/$source/" packaging/copyright.in >"$doc/copyright"
	install -m 644 "${debian[0]}/copyright" "$doc/copyright.linux"
	tar -C tools/guest -c --sort=name --owner=0 --group=0 sim |
		gzip -9n >"$doc/sim-kernel-changes.tar.gz"
}

install_rocelab()
{
	copy_tree "$BUILD" "$own" --exclude=guest/vm/init rocelab tc/q_lossless.so guest
	strip -g "$own"/guest/sim/kernel "$own"/guest/*/lib/modules/*/updates/*.ko
	mkdir -p "$prefix/bin"
	ln -s ../lib/rocelab/rocelab "$program"

	copy_tree tools "$data" scenarios
	install -m 644 tools/telemetry/alerts.yml "$data"
	copy_tree . "$doc" README.md CHANGELOG.md Documentation
	install_licences
	install -D -m 644 "$BUILD/rocelab.1" "$rocelab_page"
	install -D -m 644 packaging/completion.sh "$completion"
}

install_tc()
{
	install -D -m 644 "$BUILD/tc/q_lossless.so" "$plugin"
	install -D -m 644 iproute2-patches/tc-lossless.8 "$tc_page"
	[[ $DESTDIR || $TCDIR = "$STOCK_TCDIR" ]] ||
		echo "For tc to find the plugin, set TC_LIB_DIR=$TCDIR"
}

install_dkms()
{
	local rxe sources series=() elsewhere=

	read -ra sources <<<"$MODULE_SOURCES"
	copy_tree . "$dkms_tree" "${sources[@]}"
	for rxe in $DKMS_RXE; do
		install -D -m 644 -t "$dkms_tree/rxe/${rxe%%=*}" "${rxe#*=}"/*.[ch]
		series+=("${rxe%%=*}")
	done
	install -m 644 packaging/dkms/Makefile "$dkms_tree"
	sed "s/@VERSION@/$VERSION/; s/@SERIES@/$(IFS='|' && echo "${series[*]//./[.]}")/" \
		packaging/dkms/dkms.conf.in >"$dkms_tree/dkms.conf"

	[ "$DKMSDIR" = "$STOCK_DKMSDIR" ] || elsewhere=" --sourcetree $DKMSDIR"
	[ "$DESTDIR" ] ||
		echo "For the host engine, run as root: dkms install$elsewhere rocelab/$VERSION"
}

action=$1
shift
for name in PREFIX TCDIR DKMSDIR; do
	[[ ${!name} = /* ]] || refuse "$name must be an absolute path, not \"${!name}\"."
done
for part; do
	list_paths "$part"
	for path in "${paths[@]}"; do
		[[ $action = uninstall && ! -e $path ]] || check_writable "$path"
	done
	# DKMS cannot remove modules whose source has gone.
	[[ $action/$part = uninstall/dkms && /var/lib/dkms/rocelab/$VERSION/source -ef $dkms_tree ]] &&
		refuse "DKMS still has the modules. First run: dkms remove --all rocelab/$VERSION"
done

for part; do
	printf '  %-8s %s\n' "${action^^}" "$part"
	list_paths "$part"
	rm -rf "${paths[@]}"
	[ "$action" = uninstall ] || "install_$part"
done
