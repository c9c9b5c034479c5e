#!/bin/sh
# Says what a target of make lacks, and how to install it: check-needs.sh build|demo|test|run [SERVE'S FLAGS]
set -eu

target=$1
shift
problems='' apt='' dnf='' apk='' brew=''

# lack takes a sentence, and then the packages that mend it for apt, dnf, apk and brew.
lack() {
	problems="$problems  $1
"
	[ $# -gt 1 ] || return 0
	apt="$apt $2" dnf="$dnf $3" apk="$apk $4" brew="$brew${5:+ $5}"
}

has() { command -v "$1" >/dev/null; }

# at_least takes a major and a minor version, and a command that prints its own.
at_least() {
	major=$1 minor=$2
	shift 2
	found=$("$@" 2>/dev/null | sed -nE '1s/^[^0-9]*([0-9]+\.[0-9]+).*/\1/p')
	[ -n "$found" ] && [ $((${found%.*} * 1000 + ${found#*.})) -ge $((major * 1000 + minor)) ]
}

# These are the versions that Vite supports.
has_node() {
	at_least 22 12 node --version || { at_least 20 19 node --version && [ "${found%.*}" = 20 ]; } || return
	has npm
}

# In this module, Go 1.21 and later fetch the version that go.mod asks for.
at_least 1 26 go version || lack "Go 1.26 or later${found:+ (this is $found)}: get it from https://go.dev/dl/"

if [ "$target" != build ]; then
	at_least 2 38 git --version || lack "git 2.38 or later${found:+ (this is $found)}" git git git git
fi

if [ "$target" = test ]; then
	has_node || lack "Node.js 20.19, or 22.12 or later, with npm${found:+ (this is $found)}: get it from https://nodejs.org/"
	echo '#include <stdlib.h>' | ${CC:-cc} -E - >/dev/null 2>&1 ||
		lack "a C compiler, for the race detector (on macOS: xcode-select --install)" "gcc libc6-dev" gcc "gcc musl-dev"
	has pgbouncer || [ -x /usr/sbin/pgbouncer ] || lack PgBouncer pgbouncer pgbouncer pgbouncer pgbouncer
	for program in git-lfs curl jq; do
		has $program || lack $program $program $program $program $program
	done
fi

if [ -n "$problems" ]; then
	printf 'make %s needs:\n%s' "$target" "$problems"
	if [ -z "$apt" ]; then :
	elif has apt-get; then echo "Run: sudo apt install$apt"
	elif has dnf; then echo "Run: sudo dnf install$dnf"
	elif has apk; then echo "Run: apk add$apk"
	elif [ -n "$brew" ]; then echo "With Homebrew, run: brew install$brew"
	fi
	exit 1
fi >&2

find_postgres() { go run ./internal/dev/findpostgres "$@"; }

case $target in
demo) find_postgres ;;
test) find_postgres -bin "${TEAMBOARD_POSTGRES_BIN:-}" ;;
run)
	# A server that is told where its database is speaks for itself.
	case "$* ${TEAMBOARD_DATABASE_URL:+--database-url} ${TEAMBOARD_DATABASE_URL_FILE:+--database-url}" in
	*--database-url* | *--postgres-* | *--help*) ;;
	*) find_postgres -bin "${TEAMBOARD_POSTGRES_BIN:-}" -mirror "${TEAMBOARD_POSTGRES_MIRROR:-}" ;;
	esac
	;;
esac
