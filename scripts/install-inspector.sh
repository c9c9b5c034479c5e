#!/bin/sh
# Installs the official MCP inspector, at a pinned version, with a Node.js that can run it.
set -eu

version=2.12.0
dir="${TEAMBOARD_CACHE:-$HOME/.cache/teamboard}/inspector"

[ "$(cat "$dir/version" 2>/dev/null)" = "$version" ] && exit 0
mkdir -p "$dir"
PATH="$dir/node/bin:$PATH"
if ! node -e 'const [major, minor] = process.versions.node.split(".").map(Number); process.exit(major * 100 + minor >= 2219 ? 0 : 1)' 2>/dev/null; then
	command -v micromamba >/dev/null || { echo "Install Node.js 22.19 or later, or micromamba to fetch it." >&2; exit 1; }
	micromamba create --yes --quiet --prefix "$dir/node" --override-channels --channel conda-forge 'nodejs>=22.19,<23'
fi
npm install --prefix "$dir" --ignore-scripts --no-audit --no-fund --silent "@modelcontextprotocol/inspector@$version"
echo "$version" >"$dir/version"
