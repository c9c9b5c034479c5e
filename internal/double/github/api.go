package github

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// call is one request to the API.
type call struct {
	*Server
	request   *http.Request
	operation string
	params    map[string]string
	body      gjson.Result
	account   *Account
	repo      *Repo
	// header is the reply's.
	header http.Header
}

func (c *call) query(name string) string { return c.request.URL.Query().Get(name) }

// matches reports whether a value passes the filter in a parameter, if the call has one.
func (c *call) matches(parameter string, value any) bool {
	return c.query(parameter) == "" || c.query(parameter) == fmt.Sprint(value)
}

func (c *call) number(param string) int64 {
	number, _ := strconv.ParseInt(c.params[param], 10, 64)
	return number
}

func (c *call) may(permission Permission) bool { return c.repo.permission(c.account) >= permission }

func (s *Server) serveAPI(w http.ResponseWriter, request *http.Request) {
	sent, err := io.ReadAll(request.Body)
	if err != nil {
		return
	}
	defer s.lock()()
	what := request.Method + " " + request.URL.RequestURI()
	input, err := checkRequest(request, s.describedPath(request), sent)
	if err != nil {
		s.violation("The request "+what, err)
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	c := &call{
		Server: s, request: request, operation: input.Route.Operation.OperationID, params: input.PathParams,
		body: gjson.ParseBytes(sent), account: s.authenticate(request), header: w.Header(),
	}
	answer, limited := c.admit()
	if answer.status == 0 {
		answer = c.withFaults(c.dispatch)
	}
	var body []byte
	if answer.body != nil {
		body = s.encode(answer.body)
		c.header.Set("Content-Type", "application/json; charset=utf-8")
	}
	if err := checkReply(input, answer.status, c.header, body); err != nil {
		s.violation("The reply to "+what, err)
	}
	if request.Method == http.MethodGet && answer.status == http.StatusOK && c.unchanged(body) {
		answer.status, body = http.StatusNotModified, nil
	}
	c.charge(answer.status, limited)
	w.WriteHeader(answer.status)
	_, _ = w.Write(body)
}

var byID = regexp.MustCompile(`^/repositories/(\d+)(.*)`)

// describedPath spells out /repositories/{id}, where redirects and Link headers lead and which the description lacks.
func (s *Server) describedPath(request *http.Request) string {
	path := strings.TrimPrefix(request.URL.EscapedPath(), apiPrefix)
	if match := byID.FindStringSubmatch(path); match != nil {
		for _, r := range s.repos {
			if fmt.Sprint(r.id) == match[1] {
				return "/repos/" + r.fullName() + match[2]
			}
		}
	}
	return path
}

// addressByID is the request's address with the repository's id in place of its name.
func (c *call) addressByID() string {
	address := fmt.Sprint(c.API, "/repositories/", c.repo.id)
	if parts := strings.SplitN(c.describedPath(c.request), "/", 5); len(parts) == 5 {
		address += "/" + parts[4]
	}
	return address
}

func (c *call) dispatch() reply {
	route := routes[c.operation]
	if route.needs == None {
		return route.serve(c)
	}
	var renamed bool
	c.repo, renamed = c.findRepo(c.params["owner"], c.params["repo"])
	reads := c.request.Method == http.MethodGet
	switch {
	case c.repo == nil || !c.may(Read):
		return notFound()
	case renamed:
		location := strings.TrimSuffix(c.addressByID()+"?"+c.request.URL.RawQuery, "?")
		c.header.Set("Location", location)
		status := http.StatusTemporaryRedirect
		if reads {
			status = http.StatusMovedPermanently
		}
		return reply{status, object{"message": "Moved Permanently", "url": location, "documentation_url": documentation}}
	case !c.may(route.needs):
		// GitHub hides what an account may not use.
		return notFound()
	case !reads && c.repo.settings.Archived:
		return refuse(http.StatusForbidden, "Repository was archived so is read-only.")
	}
	return route.serve(c)
}

// unchanged sets the ETag and compares it. The tag covers the body alone, so a full
// last page stays unchanged when another page appears. GitHub does not promise Link on a 304, so it is left out.
func (c *call) unchanged(body []byte) bool {
	tag := fmt.Sprintf(`"%x"`, sha256.Sum256(append([]byte(c.account.Token), body...)))
	maps.Copy(c.header, http.Header{
		"Etag": {"W/" + tag}, "Cache-Control": {"private, max-age=60, s-maxage=60"}, "Vary": {"Accept, Authorization, Cookie, X-GitHub-OTP"},
	})
	if !strings.Contains(c.request.Header.Get("If-None-Match"), tag) {
		return false
	}
	c.header.Del("Link")
	return true
}

func (s *Server) encode(value any) []byte {
	body, err := json.Marshal(value)
	if err != nil {
		s.t.Errorf("encode %v: %v", value, err)
	}
	return body
}
