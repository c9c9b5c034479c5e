#!/bin/sh
# Installs the Gitea that the review tests run against.
set -eu

version=1.25.5
dir="${TEAMBOARD_CACHE:-$HOME/.cache/teamboard}/gitea"

if "$dir/bin/gitea" --version 2>/dev/null | grep -q " $version "; then
	exit 0
fi
if ! command -v micromamba >/dev/null; then
	echo "Install micromamba, or put Gitea $version at $dir/bin/gitea." >&2
	exit 1
fi
micromamba create --quiet --yes --prefix "$dir" --override-channels --channel conda-forge "gitea=$version"
