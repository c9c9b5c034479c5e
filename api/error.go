package api

import (
	"errors"
	"fmt"
	"net/http"
)

// Code classifies a refusal.
type Code string

// The closed set of error codes.
const (
	CodeInvalid         Code = "invalid"
	CodeUnauthenticated Code = "unauthenticated"
	CodeForbidden       Code = "forbidden"
	CodeNotFound        Code = "not_found"
	CodeConflict        Code = "conflict"
	CodeLeaseLost       Code = "lease_lost"
	CodeResync          Code = "resync"
	CodeTooLarge        Code = "too_large"
	CodeRateLimited     Code = "rate_limited"
	CodeUnavailable     Code = "unavailable"
	// CodeInternal is a fault of the server; its log has the cause.
	CodeInternal Code = "internal"
)

var statuses = map[Code]int{
	CodeInvalid:         http.StatusBadRequest,
	CodeUnauthenticated: http.StatusUnauthorized,
	CodeForbidden:       http.StatusForbidden,
	CodeNotFound:        http.StatusNotFound,
	CodeConflict:        http.StatusConflict,
	CodeLeaseLost:       http.StatusConflict,
	CodeResync:          http.StatusConflict,
	CodeTooLarge:        http.StatusRequestEntityTooLarge,
	CodeRateLimited:     http.StatusTooManyRequests,
	CodeUnavailable:     http.StatusServiceUnavailable,
	CodeInternal:        http.StatusInternalServerError,
}

// Error is an RFC 9457 problem document.
type Error struct {
	Title      string `json:"title"`
	Status     int    `json:"status"`
	Code       Code   `json:"code" enum:"invalid,unauthenticated,forbidden,not_found,conflict,lease_lost,resync,too_large,rate_limited,unavailable,internal"`
	Detail     string `json:"detail" doc:"What went wrong, and what to do, in the language of Accept-Language: en or ru"`
	Field      string `json:"field,omitempty" doc:"The input field at fault"`
	RetryAfter int    `json:"retry_after,omitempty" doc:"Seconds to wait"`
	Key        string `json:"key,omitempty" doc:"Names the wording of detail"`
	Args       *Args  `json:"args,omitempty" doc:"The values in the wording"`
}

// Args holds the values in a wording, by name. Structs point to it, so that they stay comparable.
type Args map[string]string

// Map returns the values, or nil if there are none.
func (a *Args) Map() map[string]string {
	if a == nil {
		return nil
	}
	return *a
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Detail }

// Errorf makes a refusal whose detail should say what to do.
func Errorf(code Code, format string, args ...any) *Error {
	status := statuses[code]
	return &Error{Title: http.StatusText(status), Status: status, Code: code, Detail: fmt.Sprintf(format, args...)}
}

// Invalid refuses one input field by name.
func Invalid(field, format string, args ...any) *Error {
	e := Errorf(CodeInvalid, "%s: %s", field, fmt.Sprintf(format, args...))
	e.Field = field
	return e
}

// CodeOf returns the code of a refusal, or "" for nil and any other error.
func CodeOf(err error) Code {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return ""
}
