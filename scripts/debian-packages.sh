#!/bin/sh
# Makes the Debian packages and SHA256SUMS.debian from the Linux archives that dist.sh has built: debian-packages.sh DIRECTORY [ARCH...]
set -eu

out=$(cd "$1" && pwd)
shift
[ $# -gt 0 ] || set -- amd64 arm64
cd "$(dirname "$0")"
version=$(sh version.sh)
DEBIAN_VERSION=$(sh debian-version.sh "$version")
export ARCH DEBIAN_VERSION
sh build-tools.sh nfpm
nfpm=$(cd "${TEAMBOARD_CACHE:-$HOME/.cache/teamboard}/bin" && pwd)/nfpm
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
umask 022

for ARCH; do
	name=teamboard-$version-linux-$ARCH
	tar -xzf "$out/$name.tar.gz" -C "$stage"
	cd "$stage/$name"
	chmod -R u=rwX,go=rX .
	sed -i.archive 's|/usr/local/bin/|/usr/bin/|' deploy/systemd/*.service
	for package in teamboard teamboard-runner; do
		echo "${package}_${DEBIAN_VERSION}_$ARCH.deb"
		"$nfpm" package --packager deb --config "deploy/debian/$package/nfpm.yaml" --target "$out/${package}_${DEBIAN_VERSION}_$ARCH.deb" >/dev/null
	done
done

cd "$out"
if command -v sha256sum >/dev/null; then sum=sha256sum; else sum="shasum -a 256"; fi
$sum teamboard*_"$DEBIAN_VERSION"_*.deb >SHA256SUMS.debian
