#!/bin/sh
# Prints the name of the release that is being built: VERSION, or else what git calls this commit.
cd "$(dirname "$0")" || exit
echo "${VERSION:-$(git describe --tags --always --dirty 2>/dev/null || echo dev)}"
