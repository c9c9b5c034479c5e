// Package ranges serves bytes over HTTP, whole or in ranges.
package ranges

import (
	"io"
	"net/http"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// Serve is http.ServeContent, except that it returns a refusal where that would write an English one.
func Serve(w http.ResponseWriter, request *http.Request, content io.ReadSeeker) error {
	held := &successOnly{ResponseWriter: w}
	http.ServeContent(held, request, "", time.Time{}, content)
	var refusal *api.Error
	switch held.failure {
	case 0:
		return nil
	case http.StatusRequestedRangeNotSatisfiable:
		refusal = words.Refuse(api.CodeInvalid, "request.range")
	case http.StatusPreconditionFailed:
		refusal = words.Refuse(api.CodeConflict, "request.precondition")
	default:
		return io.ErrUnexpectedEOF // the content could not be sought in
	}
	// Clients that resume a download go by these statuses.
	refusal.Status, refusal.Title = held.failure, http.StatusText(held.failure)
	return refusal
}

// successOnly keeps back the status and the body of a failure.
type successOnly struct {
	http.ResponseWriter
	failure int
}

func (w *successOnly) WriteHeader(status int) {
	if status >= http.StatusBadRequest {
		w.failure = status
	} else {
		w.ResponseWriter.WriteHeader(status)
	}
}

func (w *successOnly) Write(body []byte) (int, error) {
	if w.failure != 0 {
		return len(body), nil
	}
	return w.ResponseWriter.Write(body)
}
