#!/bin/sh
{
	# Joins this machine to a Team Board: it fetches the runner from the board, checks it, and runs
	# `teamboard-runner install` with the arguments given. The board's Add agent screen shows the line to paste.
	#
	# The shell reads a block in braces to its end before it runs any of it, so a download that is cut short does nothing, and fails.
	set -eu
	board=@PUBLIC_URL@

	fail() {
		printf 'teamboard: %s\n' "$*" >&2
		exit 1
	}

	has() { command -v "$1" >/dev/null 2>&1; }

	# The token goes to curl on its standard input, since any user can read a process's arguments.
	fetch() {
		status=$(
			curl --disable --silent --show-error --globoff --connect-timeout 30 --speed-limit 1 --speed-time 60 --config - \
				--write-out '%{http_code}' --output "$stage/$1" "$board/api/v1/releases/$1" <<-END
					header = "Authorization: Bearer $TEAMBOARD_TOKEN"
					header = "Teamboard-Trial: 1"
				END
		) || fail "$1 could not be fetched from $board. Nothing was installed; paste the line again."
		case $status in
		200) ;;
		401) fail "the board refuses this token. Open the agent on the Team page, choose Connect again, and paste the new line." ;;
		30?) fail "$board redirects to another address, where the token is not sent. Set the server's --public-url to that address, and take a new line from the board." ;;
		409)
			! grep -q release.unreadable "$stage/$1" ||
				fail "the board cannot read its copy of $1. On the server, let the tracker's user read that file, and paste the line again."
			fail "the board's copy of $1 is damaged or was altered. Copy it to the server again, and paste the line again."
			;;
		*) fail "the board answered $status for $1. See the server's log, and that of a proxy before it." ;;
		esac
	}

	checksum() {
		if has sha256sum; then sha256sum; else shasum -a 256; fi <"$1" | cut -d ' ' -f 1
	}

	# Standard input is this script, so the runner's questions go to the terminal, if there is one.
	run() {
		if (: </dev/tty) 2>/dev/null; then input=/dev/tty; else input=/dev/null; fi
		TEAMBOARD_URL=$board "$@" <"$input"
	}

	case ${TEAMBOARD_TOKEN:-} in
	'') fail "TEAMBOARD_TOKEN is not set. Paste the whole line from the board's Add agent screen." ;;
	*[![:alnum:]_-]*) fail "TEAMBOARD_TOKEN is no token. Paste the whole line from the board's Add agent screen." ;;
	esac
	[ -d "${HOME:-}" ] || fail "HOME must name this user's home directory."
	for tool in curl tar gzip git; do
		has $tool || fail "$tool is not installed. Install it, and paste the line again."
	done
	has sha256sum || has shasum || fail "neither sha256sum nor shasum is installed. Install one, and paste the line again."

	case $(uname -s) in
	Linux) system=linux ;;
	Darwin) system=darwin ;;
	*) fail "the runner needs Linux or macOS, and this is $(uname -s)." ;;
	esac
	case $(uname -m) in
	x86_64 | amd64) platform=$system-amd64 ;;
	aarch64 | arm64) platform=$system-arm64 ;;
	*) platform=$system-$(uname -m) ;;
	esac

	# Not in /tmp, from which some hosts run no program.
	stage=$(mktemp -d "$HOME/.teamboard-join.XXXXXX")
	trap 'rm -rf "$stage"' EXIT
	trap 'exit 1' HUP INT TERM

	fetch SHA256SUMS
	archive=
	while read -r sum name; do
		case $name in
		*/*) ;;
		teamboard-*-"$platform".tar.gz)
			archive=$name
			break
			;;
		esac
	done <"$stage/SHA256SUMS"

	if [ -z "$archive" ]; then
		if has teamboard-runner && teamboard-runner --help </dev/null | grep -q '^  install '; then
			echo "The board has no runner for $platform, so $(command -v teamboard-runner) is used."
			run teamboard-runner install "$@"
			exit
		fi
		fail "the board has no runner for $platform. Do one of these, and paste the line again:
  - On the server, put the release's archive for $platform and its SHA256SUMS in the folder that 'teamboard release list' names.
  - Here, put teamboard-runner on PATH. In a clone of Team Board, 'go install ./cmd/teamboard-runner' builds it."
	fi

	echo "Fetching $archive"
	fetch "$archive"
	[ "$(checksum "$stage/$archive")" = "$sum" ] ||
		fail "$archive was damaged or altered on its way: its SHA-256 is wrong. Nothing was installed."
	runner=${archive%.tar.gz}/teamboard-runner
	tar -xzf "$stage/$archive" -C "$stage" "$runner" || fail "the runner could not be unpacked from $archive."
	run "$stage/$runner" install --copy-to "$HOME/.local/bin" "$@"
}
