#!/bin/sh
# Installs the OpenCode that the end-to-end tests drive, at a pinned version.
set -eu

version=1.19.5
dir="${TEAMBOARD_CACHE:-$HOME/.cache/teamboard}/opencode"

[ "$(cat "$dir/version" 2>/dev/null)" = "$version" ] && exit 0
command -v npm >/dev/null || { echo "Install Node.js and npm: OpenCode comes from npm." >&2; exit 1; }

os=$(uname -s | tr '[:upper:]' '[:lower:]')
case $(uname -m) in
arm64 | aarch64) arch=arm64 ;;
*) arch=x64 ;;
esac

# The platform package holds the whole program, so no install script has to run.
mkdir -p "$dir/bin"
npm install --prefix "$dir" --ignore-scripts --no-audit --no-fund --silent "opencode-$os-$arch@$version"
ln -sf "../node_modules/opencode-$os-$arch/bin/opencode" "$dir/bin/opencode"
echo "$version" >"$dir/version"
