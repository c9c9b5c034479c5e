#!/bin/sh
# Builds the tools that tools/go.mod pins, unless the cache has those versions.
set -eu

bin="${TEAMBOARD_CACHE:-$HOME/.cache/teamboard}/bin"
cd "$(dirname "$0")/../tools"

build() {
	module=$1 name=$2
	wanted=$(awk -v module="$module" '$1 == module { print $2 }' go.mod)
	built=$(go version -m "$bin/$name" 2>/dev/null | awk 'NR == 1 { go = $NF } $1 == "mod" { print go, $3 }')
	[ "$built" = "$(go env GOVERSION) $wanted" ] && return
	echo "Building $name $wanted; this takes a few minutes, once."
	CGO_ENABLED=0 go build -o "$bin/$name" "$module/cmd/$name"
}

build github.com/sqlc-dev/sqlc sqlc
build github.com/golangci/golangci-lint/v2 golangci-lint
