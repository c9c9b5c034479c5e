#!/bin/sh
# Installs SeaweedFS, the S3 server that the storage tests run against.
set -eu

version=4.18
dir="${TEAMBOARD_CACHE:-$HOME/.cache/teamboard}/seaweedfs"

if "$dir/bin/weed" version 2>/dev/null | grep -q " $version"; then
	exit 0
fi
if ! command -v micromamba >/dev/null; then
	echo "Install micromamba, or put SeaweedFS $version at $dir/bin/weed." >&2
	exit 1
fi
micromamba create --quiet --yes --prefix "$dir" --override-channels --channel conda-forge "seaweedfs=$version"
