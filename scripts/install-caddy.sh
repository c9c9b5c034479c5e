#!/bin/sh
# Installs the Caddy that the end-to-end tests put in front of the tracker, at a pinned version.
set -eu

version=2.11.2
dir="${TEAMBOARD_CACHE:-$HOME/.cache/teamboard}/caddy"

[ "$(cat "$dir/version" 2>/dev/null)" = "$version" ] && exit 0
if command -v micromamba >/dev/null; then
	micromamba create --yes --quiet --prefix "$dir" --channel conda-forge "caddy=$version"
	echo "$version" >"$dir/version"
elif command -v caddy >/dev/null; then
	mkdir -p "$dir/bin"
	ln -sf "$(command -v caddy)" "$dir/bin/caddy"
else
	echo "Install Caddy, or micromamba to fetch it." >&2
	exit 1
fi
