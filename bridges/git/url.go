package git

import (
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"uix.su/teamboard/internal/words"
)

// Remote is where a repository is. A local one has no Host.
type Remote struct{ Host, Path string }

// No error repeats the URL, which may hold a password.
var (
	errForm       = words.Error("repo.url_form")
	errCredential = words.Error("repo.url_credentials")
	errTail       = words.Error("repo.url_tail")
)

var (
	scpForm  = regexp.MustCompile(`^(?:\w[\w.+-]*@)?(\w[\w.-]*|\[[0-9a-fA-F:]+\]):([^:@-][^@]*)$`)
	hostForm = regexp.MustCompile(`^[\pL\pN_:][\pL\pN_.:%-]*$`)
)

// ParseURL accepts the addresses that git reaches by itself. It refuses those
// that git would read as an option, or hand to a helper program, as it does ext::.
func ParseURL(raw string) (Remote, error) {
	switch {
	case strings.ContainsFunc(raw, unicode.IsControl):
		return Remote{}, errForm
	case filepath.IsAbs(raw):
		return Remote{Path: filepath.Clean(raw)}, nil
	case strings.Contains(raw, "://"):
		return parseWithScheme(raw)
	}
	if match := scpForm.FindStringSubmatch(raw); match != nil {
		return Remote{Host: strings.ToLower(match[1]), Path: match[2]}, nil
	}
	return Remote{}, errForm
}

func parseWithScheme(raw string) (Remote, error) {
	u, err := url.Parse(raw)
	if err != nil || !strings.HasPrefix(raw, u.Scheme+"://") {
		return Remote{}, errForm
	}
	_, hasPassword := u.User.Password()
	if u.Scheme == "git+ssh" || u.Scheme == "ssh+git" {
		u.Scheme = "ssh"
	}
	if hasPassword || u.User != nil && u.Scheme != "ssh" {
		return Remote{}, errCredential
	}
	// A browser's address bar adds these, and a query may also hold a token.
	if u.RawQuery != "" || strings.HasPrefix(u.Scheme, "http") && strings.ContainsAny(raw, "?#") {
		return Remote{}, errTail
	}
	switch u.Scheme {
	case "file":
		if u.Host == "" && filepath.IsAbs(u.Path) {
			return Remote{Path: filepath.Clean(u.Path)}, nil
		}
	case "http", "https", "ssh", "git":
		if hostForm.MatchString(u.Hostname()) && !strings.HasPrefix(u.User.Username(), "-") {
			return Remote{Host: strings.ToLower(u.Hostname()), Path: u.Path}, nil
		}
	}
	return Remote{}, errForm
}
