package gitrepo

import (
	"net/url"
	"path"
	"regexp"
	"strings"
)

// Submodule is an entry of .gitmodules.
type Submodule struct {
	Name, Path, URL string
	// Skipped says that a recursive clone leaves it empty.
	Skipped bool
}

// ListSubmodules returns the arguments with which git prints a commit's .gitmodules for Submodules.
func ListSubmodules(commit string) []string {
	return []string{"config", "-z", "--list", "--no-includes", "--blob", commit + ":.gitmodules"}
}

// Submodules reads what `git config -z --list` prints for .gitmodules, and returns the entries by path.
func Submodules(list string) map[string]Submodule {
	byName := map[string]Submodule{}
	for setting := range strings.SplitSeq(list, "\x00") {
		key, value, _ := strings.Cut(setting, "\n")
		key, ok := strings.CutPrefix(key, "submodule.")
		dot := strings.LastIndexByte(key, '.')
		if !ok || dot < 0 {
			continue
		}
		module := byName[key[:dot]]
		switch module.Name = key[:dot]; key[dot+1:] {
		case "path":
			module.Path = path.Clean(value)
		case "url":
			module.URL = value
		case "update":
			module.Skipped = value == "none"
		}
		byName[module.Name] = module
	}
	byPath := map[string]Submodule{}
	for _, module := range byName {
		if module.Path != "" && module.URL != "" {
			byPath[module.Path] = module
		}
	}
	return byPath
}

var scpForm = regexp.MustCompile(`^((?:[^@/:]+@)?([^@/:]+):)(.*)$`)

// Address is a remote's URL in parts. A path on this host has the scheme "file".
type Address struct {
	Scheme, Host, Path string
	// prefix is all that stands before the path.
	prefix string
}

// ParseAddress reads any of the forms in which git takes a remote.
func ParseAddress(remote string) Address {
	if scheme, rest, ok := strings.Cut(remote, "://"); ok {
		authority := rest[:strings.IndexAny(rest+"/", "/?#")]
		return Address{Scheme: scheme, Host: strings.ToLower(authority[strings.LastIndexByte(authority, '@')+1:]),
			Path: rest[len(authority):], prefix: scheme + "://" + authority}
	}
	if match := scpForm.FindStringSubmatch(remote); match != nil {
		return Address{Scheme: "ssh", Host: strings.ToLower(match[2]), Path: match[3], prefix: match[1]}
	}
	return Address{Scheme: "file", Path: remote}
}

func (a Address) String() string { return a.prefix + a.Path }

// Hostname is the host without its port.
func (a Address) Hostname() string { return (&url.URL{Host: a.Host}).Hostname() }

// HTTP reports whether a password can sign in there.
func (a Address) HTTP() bool { return a.Scheme == "http" || a.Scheme == "https" }

// SameServer reports whether both have the same scheme, host and port.
func (a Address) SameServer(b Address) bool { return a.Scheme == b.Scheme && a.Host == b.Host }

// Resolve returns the address of a submodule of the repository at a.
func (a Address) Resolve(submoduleURL string) Address {
	if !strings.HasPrefix(submoduleURL, "./") && !strings.HasPrefix(submoduleURL, "../") {
		return ParseAddress(submoduleURL)
	}
	return a.at(path.Join(a.Path, submoduleURL))
}

// at returns another path on the same server. In a URL it follows a slash, or it would be read as more of the host's name.
func (a Address) at(path string) Address {
	if a.Path = path; strings.Contains(a.prefix, "://") && !strings.HasPrefix(path, "/") {
		a.Path = "/" + path
	}
	return a
}

// Addresses returns the ways to a submodule of the repository at a, best first. A forge serves a repository
// at the same path over SSH and HTTP, and a host that reaches it in one way may have no credentials for the other.
func (a Address) Addresses(submoduleURL string) []Address {
	written := a.Resolve(submoduleURL)
	if a.Host == "" || a.Hostname() != written.Hostname() || a.HTTP() == written.HTTP() {
		return []Address{written}
	}
	return []Address{a.at(strings.TrimPrefix(written.Path, "/")), written}
}
