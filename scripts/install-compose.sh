#!/bin/sh
# Installs the Docker Compose with which the end-to-end tests read docker-compose.yml. They start no container.
set -eu

version=5.5.1
dir="${TEAMBOARD_CACHE:-$HOME/.cache/teamboard}/compose"

[ -x "$dir/bin/docker-compose" ] && exit 0
if ! command -v micromamba >/dev/null; then
	echo "Install micromamba, or put Docker Compose at $dir/bin/docker-compose." >&2
	exit 1
fi
micromamba create --quiet --yes --prefix "$dir" --override-channels --channel conda-forge "docker-compose=$version"
