// Package packaging holds the quick tests of deploy/ and scripts/. Those that install and boot the packages are in e2e.
package packaging
