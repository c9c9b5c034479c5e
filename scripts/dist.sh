#!/bin/sh
# Builds the release archives and SHA256SUMS: dist.sh DIRECTORY [OS/ARCH...]
set -eu

mkdir -p "$1"
out=$(cd "$1" && pwd)
shift
[ $# -gt 0 ] || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
cd "$(dirname "$0")/.."
version=$(sh scripts/version.sh)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
umask 022

for target; do
	name="teamboard-$version-${target%/*}-${target#*/}"
	echo "$name.tar.gz"
	CGO_ENABLED=0 GOOS=${target%/*} GOARCH=${target#*/} go build -trimpath \
		-ldflags "-s -w -X uix.su/teamboard/internal/version.release=$version" \
		-o "$stage/$name/" ./cmd/teamboard ./cmd/teamboard-runner
	for extra in README.md LICENSE docs deploy; do
		[ ! -e "$extra" ] || cp -R "$extra" "$stage/$name/"
	done
	COPYFILE_DISABLE=1 tar -czf "$out/$name.tar.gz" -C "$stage" "$name"
done

cd "$out"
if command -v sha256sum >/dev/null; then sum=sha256sum; else sum="shasum -a 256"; fi
$sum "teamboard-$version"-*.tar.gz >SHA256SUMS
