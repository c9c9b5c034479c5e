#!/bin/sh
# Fails if the OpenAPI document or an exported Go name would break a client of the last release.
set -eu
cd "$(dirname "$0")/.."

bin="${TEAMBOARD_CACHE:-$HOME/.cache/teamboard}/bin"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
broken=

# oasdiff judges only responses with a number, so both documents get one in place of "default".
for document in baseline openapi; do
	sed 's/"default": *{/"599": {/g' "api/$document.json" >"$scratch/$document.json"
done

# The levels are our own promise: a result keeps its optional fields and its values, and may gain new ones.
if ! "$bin/oasdiff" breaking "$scratch/baseline.json" "$scratch/openapi.json" --fail-on WARN --flatten-params \
	--severity-levels tools/oasdiff-levels.txt --allow-external-refs=false --format singleline >"$scratch/http"; then
	cat "$scratch/http" >&2
	broken=yes
fi

# The archive has a file for each package. apidiff succeeds whatever it finds, so its output is the verdict.
module=$(go list -m)
tar -xzf api/baseline-go.tar.gz -C "$scratch"
for names in $(cd "$scratch" && find . -name '*.names' | sort); do
	package=$module/${names#./}
	package=${package%.names}
	if ! "$bin/apidiff" -incompatible "$scratch/$names" "$package" >"$scratch/go" || [ -s "$scratch/go" ]; then
		echo "$package:" | cat - "$scratch/go" >&2
		broken=yes
	fi
done

if [ -n "$broken" ]; then
	echo "This would break clients of the last release. Add to the API instead of changing it." >&2
	exit 1
fi
