package mattermost

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/mattermost/mattermost/server/public/model"

	"uix.su/teamboard/bridges/internal/mirror"
)

// What Mattermost itself says of one thing. The same status from a proxy says nothing of it.
var (
	errForbidden = errors.New("the bot lacks a permission")
	errNotFound  = errors.New("it is not on the server")
)

func isDenied(err error) bool { return errors.Is(err, errForbidden) || errors.Is(err, errNotFound) }

// classify turns a failed call into one of mirror's errors, or one of the above. It keeps
// only the start of the original's text, which may hold a whole page of a proxy.
func (s *service) classify(response *model.Response, err error) error {
	if err == nil {
		return nil
	}
	text := fmt.Sprintf("%.300s", strings.ReplaceAll(err.Error(), s.client.AuthToken, "***"))
	var status int
	if response != nil {
		status = response.StatusCode
	}
	refusal, own := errors.AsType[*model.AppError](err)
	var kind error
	switch {
	case status == http.StatusTooManyRequests:
		return &mirror.BusyError{Wait: time.Duration(secondsToWait(response.Header)) * s.second}
	case errors.Is(err, context.DeadlineExceeded):
		kind = context.DeadlineExceeded
	case status == http.StatusRequestEntityTooLarge:
		kind = mirror.ErrRefused
	case !own && status >= http.StatusBadRequest:
		return fmt.Errorf("%d %s, and no answer of Mattermost's", status, http.StatusText(status))
	case !own:
		return errors.New(text)
	case status == http.StatusUnauthorized:
		kind = mirror.ErrUnauthorized
	case refusal.Id == "api.post.create_post.can_not_post_to_deleted.error", status == http.StatusForbidden:
		kind = errForbidden
	case status == http.StatusNotFound:
		kind = errNotFound
	case status == http.StatusBadRequest, status == http.StatusNotImplemented:
		kind = mirror.ErrRefused
	default:
		return errors.New(text)
	}
	return fmt.Errorf("%w: %s", kind, text)
}

// deniedAs says what a missing permission, or a thing that is gone, means for one kind of call.
func deniedAs(kind, err error) error {
	if isDenied(err) {
		return fmt.Errorf("%w: %s", kind, err.Error())
	}
	return err
}

// secondsToWait reads a 429. The API's description gives X-Ratelimit-Reset both as seconds and as a time.
func secondsToWait(header http.Header) int64 {
	const longest, earliestTime = 300, 1_000_000_000
	seconds, err := strconv.ParseInt(header.Get("Retry-After"), 10, 64)
	if err != nil {
		seconds, _ = strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64) // without either, a second
	}
	if seconds > earliestTime {
		seconds -= serverTime(header).Unix()
	}
	return min(max(seconds, 1), longest)
}

func serverTime(header http.Header) time.Time {
	if at, err := http.ParseTime(header.Get("Date")); err == nil {
		return at
	}
	return time.Now()
}
