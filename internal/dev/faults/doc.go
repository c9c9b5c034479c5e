// Package faults holds the tests that break a running board on purpose: they
// kill servers, restart PostgreSQL, cut sockets, freeze holders and fill the
// disk, and then check what the clients recorded.
package faults
