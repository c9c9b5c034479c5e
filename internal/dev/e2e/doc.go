// Package e2e tests the built programs together with real agent programs,
// Chromium, Caddy, sshd and bubblewrap. Only the model is scripted. The tests
// have the build tag e2e, and those of every preset also the tag agents.
//
// The upgrade tests build the last release from this clone's history, once, into TEAMBOARD_CACHE.
//
// TEAMBOARD_BIN_DIR names a folder of programs to test in place of fresh builds.
package e2e
