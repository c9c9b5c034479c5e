package github

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

var gitPath = regexp.MustCompile(`^/([^/]+)/([^/]+?)(?:\.git)?/+(info/refs|git-upload-pack|git-receive-pack)$`)

func (s *Server) serveGit(w http.ResponseWriter, request *http.Request) {
	match := gitPath.FindStringSubmatch(request.URL.Path)
	body, err := io.ReadAll(request.Body)
	if match == nil || err != nil {
		http.NotFound(w, request)
		return
	}
	defer s.lock()()
	account := s.authenticate(request)
	r, _ := s.findRepo(match[1], match[2])
	pushes := match[3] == "git-receive-pack" || request.URL.Query().Get("service") == "git-receive-pack"
	// Git takes a token only in a basic pair, and a wrong one is refused even where none is needed.
	_, _, basic := request.BasicAuth()
	anonymous := request.Header.Get("Authorization") == "" && r != nil && !r.settings.Private && !pushes
	switch {
	case !anonymous && (account == nil || !basic):
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		http.Error(w, "Invalid username or token. Password authentication is not supported for Git operations.", http.StatusUnauthorized)
	case r == nil || r.permission(account) < Read:
		http.Error(w, "Repository not found.", http.StatusNotFound)
	case pushes && r.permission(account) < Write:
		http.Error(w, fmt.Sprintf("Permission to %s.git denied to %s.", r.fullName(), account.Login), http.StatusForbidden)
	case pushes && r.settings.Archived:
		http.Error(w, "This repository was archived so it is read-only.", http.StatusForbidden)
	case match[3] == "git-receive-pack":
		objections := r.objections(account, body)
		answer := r.backend(request, match[3], body, objections.env())
		r.refresh(account)
		answer.Body = bytes.NewBuffer(objections.reword(answer.Body.Bytes()))
		relay(w, answer)
	default:
		relay(w, r.backend(request, match[3], body, nil))
	}
}

// backend runs git http-backend. The body is given whole, because Go's CGI host refuses a chunked one.
func (r *Repo) backend(request *http.Request, service string, body []byte, env []string) *httptest.ResponseRecorder {
	request = request.Clone(request.Context())
	request.URL.Path = "/" + filepath.Base(r.dir) + "/" + service
	request.Body, request.ContentLength, request.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	var args []string
	for setting := range strings.FieldsSeq(`http.receivePack=true receive.hideRefs=refs/pull receive.autoGC=false receive.fsckObjects=true
		uploadpack.allowAnySHA1InWant=true uploadpack.allowFilter=true`) {
		args = append(args, "-c", setting)
	}
	program, _ := exec.LookPath("git")
	handler := cgi.Handler{
		Path: program, Args: append(args, "-c", "core.hooksPath="+r.server.dir, "http-backend"), Dir: r.dir, Stderr: io.Discard,
		Env: append(append(gitEnv(), env...), "GIT_PROJECT_ROOT="+r.server.dir, "GIT_HTTP_EXPORT_ALL=1"),
	}
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, request)
	return answer
}

func relay(w http.ResponseWriter, answer *httptest.ResponseRecorder) {
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w)
}
