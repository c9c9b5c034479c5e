package transport

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/labstack/echo/v4"

	"uix.su/teamboard/server/internal/call"
)

// Route serves something that is no operation, such as a file stream, to
// members. pattern is written as for http.ServeMux, with a method, and GET
// brings HEAD. The caller's token and limits are checked first; handle passes
// req to Pipeline.Route for its rights, and its error becomes a problem document.
func (t *Transport) Route(pattern string, handle func(w http.ResponseWriter, r *http.Request, req call.Request) error) {
	t.mount(pattern, func(w http.ResponseWriter, r *http.Request) error {
		req, actor, err := t.identify(r)
		if err != nil {
			return err
		}
		req.Operation = pattern
		if err := t.admitHTTP(r, actor.Name, req); err != nil {
			return err
		}
		defer t.callQuota.release(actor.Name)
		return handle(w, r, req)
	})
}

// Open serves anyone; handler must authenticate its requests by itself.
func (t *Transport) Open(pattern string, handler http.Handler) {
	t.mount(pattern, func(w http.ResponseWriter, r *http.Request) error {
		handler.ServeHTTP(w, r)
		return nil
	})
}

var wildcard = regexp.MustCompile(`\{(\w+)(\.\.\.)?\}`)

func (t *Transport) mount(pattern string, handle func(http.ResponseWriter, *http.Request) error) {
	method, path, _ := strings.Cut(pattern, " ")
	methods := []string{method}
	if method == http.MethodGet {
		methods = append(methods, http.MethodHead)
	}
	var names []string
	for _, match := range wildcard.FindAllStringSubmatch(path, -1) {
		param := ":" + match[1]
		if match[2] != "" {
			param = "*"
		}
		names, path = append(names, match[1]), strings.Replace(path, match[0], param, 1)
	}
	t.router.Match(methods, path, func(c echo.Context) error {
		r := c.Request()
		for i, value := range c.ParamValues() {
			// Echo matches the escaped path when there is one, and net/http has checked its escapes.
			if r.URL.RawPath != "" {
				value, _ = url.PathUnescape(value)
			}
			r.SetPathValue(names[i], value)
		}
		return handle(c.Response(), r)
	})
}
