#!/bin/sh
# Prints a release's name as a version that dpkg accepts, and orders as the releases are: debian-version.sh NAME
set -eu

case $1 in
v[0-9]* | [0-9]*.*)
	# Commits after a tag come after it, and a pre-release comes before.
	echo "${1#v}" | sed -E 's/-([0-9]+)-(g[0-9a-f]+)/+\1.\2/; s/-dirty$/+dirty/; s/[^A-Za-z0-9.+]/~/g'
	;;
*)
	# With no tag, the number of commits gives the order.
	echo "0~$(git -C "$(dirname "$0")" rev-list --count HEAD 2>/dev/null || echo 0).$1" | sed 's/[^A-Za-z0-9.+~]/+/g'
	;;
esac
