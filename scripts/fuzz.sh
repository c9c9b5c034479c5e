#!/bin/sh
# Runs every fuzz target in turn, each for FUZZTIME, and fails at the end if any did. An argument is a pattern that picks
# targets by folder or by name, and the arguments after it go to `go test`:
#
#   FUZZTIME=10s sh scripts/fuzz.sh internal/patch -parallel 1
#
# Go keeps an input that fails in the package's testdata/fuzz, where `go test` runs it from then on.
set -eu
cd "$(dirname "$0")/.."

pattern=${1:-.}
[ $# -eq 0 ] || shift

# Each is a folder and a name, such as ./internal/excerpt:FuzzOf.
targets=$(grep -rE --include='*_test.go' --exclude-dir=node_modules '^func Fuzz[[:alnum:]_]*\([[:alnum:]_]+ \*testing\.F\)' . |
	sed -E 's|/[^/]*_test\.go:func (Fuzz[[:alnum:]_]*).*|:\1|' | sort | grep -E -e "$pattern") || {
	echo "No fuzz target matches $pattern." >&2
	exit 2
}

# `go test` takes an interrupt as the end of one target, and passes.
trap 'exit 130' INT

output=$(mktemp)
trap 'rm -f "$output"' EXIT

# Go now and then reports the end of the time as a failure, with these words alone and no input.
passed() {
	grep -q '^ok ' "$output" || { grep -qx '    context deadline exceeded' "$output" && ! grep -q 'Failing input' "$output"; }
}

failed=
for target in $targets; do
	echo "== $target"
	# Go would spend up to a minute on shrinking each input that reaches new code, and try nothing else meanwhile.
	go test -vet off -run '^$' -fuzz "^${target#*:}\$" -fuzztime "${FUZZTIME:-2m}" -fuzzminimizetime 200x "${target%:*}" "$@" 2>&1 | tee "$output"
	passed || failed="$failed $target"
done

if [ -n "$failed" ]; then
	echo "These targets failed:" >&2
	printf '  %s\n' $failed >&2
	exit 1
fi
