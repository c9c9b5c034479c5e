#!/bin/sh
# Fails if a module imports one that does not exist.
for module in $(sed -n 's|^import .* from "\./\(.*\)";$|\1|p' src/*.js); do
	[ -f "src/$module" ] || { echo "src/$module is missing"; exit 1; }
done
echo "Every import resolves."
