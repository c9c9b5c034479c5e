package github

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	sdk "github.com/google/go-github/v93/github"

	"uix.su/teamboard/bridges/internal/hosting"
)

const (
	// pageSize is the most that GitHub gives.
	pageSize = 100
	// maxPages ends a list that has no end.
	maxPages     = 200
	maxRedirects = 5

	// GitHub refuses longer texts, which it counts in characters.
	maxTitle       = 256
	maxBody        = 65_536
	maxDescription = 140
)

// sameCall follows the redirects by which GitHub serves a renamed repository. It follows none
// to another host, and none that would turn a write into a read whose success means nothing.
func sameCall(next *http.Request, earlier []*http.Request) error {
	if first := earlier[0]; next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host || next.Method != first.Method || len(earlier) > maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

// everyPage reads a whole list. A full page is not taken for the last one, since an ETag
// covers only the body: a page that has not changed can come with links from before the list grew.
func everyPage[T any](list func(sdk.ListOptions) ([]T, *sdk.Response, error)) ([]T, error) {
	var all []T
	for page := 1; page <= maxPages; page++ {
		items, response, err := list(sdk.ListOptions{Page: page, PerPage: pageSize})
		if err != nil {
			return nil, err
		}
		if all = append(all, items...); len(items) < pageSize && response.NextPage == 0 {
			return all, nil
		}
	}
	return nil, fmt.Errorf("a list has more than %d pages", maxPages)
}

// displayError is an error that a task may show: one short line, without the token.
func (h *host) displayError(err error) error {
	if err == nil {
		return nil
	}
	if limit, ok := errors.AsType[*limitError](err); ok {
		return limit
	}
	return errors.New("github: " + h.reason(err))
}

// reason is what GitHub said, without the call that it said it to.
func (h *host) reason(err error) string {
	said := err.Error()
	if answer, ok := errors.AsType[*sdk.ErrorResponse](err); ok {
		parts := []string{cmp.Or(answer.Message, answer.Response.Status)}
		for _, detail := range answer.Errors {
			parts = append(parts, cmp.Or(detail.Message, detail.Field+" is "+detail.Code))
		}
		said = strings.Join(parts, ": ")
	} else if redirect, ok := errors.AsType[*sdk.RedirectionError](err); ok {
		said = redirect.Response.Status // where it leads may be a signed link
	}
	return hosting.Printable(said, h.token)
}

// statusOf returns the HTTP status of a call that GitHub turned down, and 0 for any other outcome.
func statusOf(err error) int {
	if answer, ok := errors.AsType[*sdk.ErrorResponse](err); ok {
		return answer.Response.StatusCode
	}
	return 0
}

// unoffered reports a part of GitHub that a plan, a server's version or its settings leave out.
func unoffered(err error) bool {
	return statusOf(err) == http.StatusNotFound || statusOf(err) == http.StatusForbidden
}

func clip(text string, characters int) *string { return new(fmt.Sprintf("%.*s", characters, text)) }
