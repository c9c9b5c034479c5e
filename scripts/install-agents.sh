#!/bin/sh
# Installs the agent program of every preset, at pinned versions, for `make e2e-agents`.
set -eu

packages="@opencode/cli@2.2.5
@agentclientprotocol/claude-agent-acp@0.101.0
@agentclientprotocol/codex-acp@2.14.1
@openai/codex@0.177.3
@google/gemini-cli@0.72.0
@openma/deepseek-harness-acp@0.4.33
@qwen-code/qwen-code@0.24.4
pi-acp@0.0.34
@earendil-works/pi-coding-agent@1.11.0
@github/copilot@1.0.102"
# The archived Codex adapter has the same command as its successor, so it lives apart.
archived="@zed-industries/codex-acp@0.16.0"
dir="${TEAMBOARD_CACHE:-$HOME/.cache/teamboard}/agents"

sh "$(dirname "$0")/install-opencode.sh"
[ "$(cat "$dir/version" 2>/dev/null)" = "$packages $archived" ] && exit 0

mkdir -p "$dir"
PATH="$dir/node/bin:$PATH"
if ! node -e 'process.exit(parseInt(process.versions.node) >= 22 ? 0 : 1)' 2>/dev/null; then
	command -v micromamba >/dev/null || { echo "Install Node.js 22 or later, or micromamba to fetch it." >&2; exit 1; }
	micromamba create --yes --quiet --prefix "$dir/node" --channel conda-forge nodejs=22
fi

# What an earlier list installed could keep a command's name.
rm -rf "$dir/node_modules" "$dir/package.json" "$dir/package-lock.json"
# shellcheck disable=SC2086 # one package a word
npm install --prefix "$dir" --ignore-scripts --no-audit --no-fund --silent $packages
npm install --prefix "$dir/archived" --ignore-scripts --no-audit --no-fund --silent "$archived"

# What OpenCode 2's install script would do: name the binary of this platform.
platform=$(node -p 'process.platform + "-" + process.arch')
mkdir -p "$dir/bin"
ln -sf "../node_modules/@opencode/cli-$platform/bin/opencode" "$dir/bin/opencode2"
echo "$packages $archived" >"$dir/version"
