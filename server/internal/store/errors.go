package store

import (
	"errors"
	"io"
	"net"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Missing reports that a query found no row.
func Missing(err error) bool { return errors.Is(err, pgx.ErrNoRows) }

// Duplicate reports a broken unique constraint.
func Duplicate(err error) bool { return State(err) == "23505" }

// Retryable reports a transaction that PostgreSQL undid, and that may simply run again.
func Retryable(err error) bool { return State(err) == "40P01" || State(err) == "40001" }

// Locked reports a statement that would not wait for a row that another transaction holds.
func Locked(err error) bool { return State(err) == "55P03" }

// DiskFull reports that PostgreSQL or this server has no room to write.
func DiskFull(err error) bool { return State(err) == "53100" || errors.Is(err, syscall.ENOSPC) }

// Away reports a database that cannot be reached, or is starting, stopping or out of resources.
func Away(err error) bool {
	if state := State(err); state != "" {
		return state == "25P03" || strings.HasPrefix(state, "08") || strings.HasPrefix(state, "53") || strings.HasPrefix(state, "57")
	}
	_, connect := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[net.Error](err)
	return connect || network || pgconn.SafeToRetry(err) || errors.Is(err, pgconn.ErrConnClosed) ||
		errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// State returns the SQLSTATE of a statement that failed, or "".
func State(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return ""
}
