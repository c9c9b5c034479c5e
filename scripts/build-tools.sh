#!/bin/sh
# Builds the tools that tools/go.mod pins, unless the cache has those versions: build-tools.sh [nfpm]
set -eu

bin="${TEAMBOARD_CACHE:-$HOME/.cache/teamboard}/bin"
cd "$(dirname "$0")/../tools"

# build takes a module, and the path of a program within it.
build() {
	module=$1 program=$1${2:-}
	name=${program##*/}
	wanted=$(awk -v module="$module" '$1 == module && NF > 1 { print $2 }' go.mod)
	built=$(go version -m "$bin/$name" 2>/dev/null | awk 'NR == 1 { go = $NF } $1 == "mod" { print go, $3 }')
	[ "$built" = "$(go env GOVERSION) $wanted" ] && return
	echo "Building $name $wanted; this takes a few minutes, once."
	CGO_ENABLED=0 go build -o "$bin/$name" "$program"
}

# Only the Debian packages need it.
if [ "${1:-}" = nfpm ]; then
	build github.com/goreleaser/nfpm/v2 /cmd/nfpm
	exit
fi
build github.com/sqlc-dev/sqlc /cmd/sqlc
build github.com/golangci/golangci-lint/v2 /cmd/golangci-lint
build golang.org/x/exp /cmd/apidiff
build github.com/oasdiff/oasdiff
