#!/bin/sh
# Records the exported Go names of a release in api/baseline-go.tar.gz: record-go-api.sh COMMIT.
# check-api.sh compares with that file, so it needs none of the repository's history.
set -eu
cd "$(dirname "$0")/.."

commit=${1:?name the commit of the release}
bin="${TEAMBOARD_CACHE:-$HOME/.cache/teamboard}/bin"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

sh scripts/build-tools.sh
git archive --output "$scratch/release.tar" "$commit"
(
	cd "$scratch"
	tar -xf release.tar
	# The records name the source files. With a vendor folder, none of those is in a home directory.
	go mod vendor
	module=$(go list -m)
	# cmd holds only the programs and their tests.
	for package in $(go list -f '{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}' ./... | grep -Ev '/(internal|cmd)(/|$)'); do
		names=names/${package#"$module"/}.names
		mkdir -p "$(dirname "$names")"
		"$bin/apidiff" -w "$names" "$package"
	done
)
tar -czf api/baseline-go.tar.gz -C "$scratch/names" .
