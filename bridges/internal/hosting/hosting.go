// Package hosting is what the adapters of hosted forges have in common.
package hosting

import (
	"regexp"
	"strings"
	"time"

	"uix.su/teamboard/bridges/git"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
)

// Mirrors keeps the clones of one host's repositories. Only the owner and the name are taken from a
// repository's URL, which is the runners' way to it. The tracker goes through
// the configured address, so that its token never travels anywhere else.
type Mirrors struct {
	url string
	git *git.Forge
}

// NewMirrors keeps in dir the clones of the host at url.
func NewMirrors(url, dir string, password git.Password) *Mirrors {
	return &Mirrors{url: url, git: git.NewWithPassword(dir, password)}
}

// Mirror is all that git alone does for a hosted repository.
type Mirror struct {
	forge.Repository
	forge.Comparer
	forge.Verifier
	forge.Reverter
}

// Address is what a repository's URL says.
type Address struct {
	// Folder is the path before the owner, without slashes at its ends.
	Host, Folder, Owner, Name string
}

var fullName = regexp.MustCompile(`(?:^|/)(\w[\w.-]*)/([\w.-]+?)(?:\.git)?/?$`)

// Open touches no network.
func (m *Mirrors) Open(url string) (Mirror, Address, error) {
	address, err := m.Address(url)
	if err != nil {
		return Mirror{}, address, err
	}
	clone, err := m.git.Open(m.cloneURL(address))
	if err != nil {
		return Mirror{}, address, err
	}
	return Mirror{clone, clone.(forge.Comparer), clone.(forge.Verifier), clone.(forge.Reverter)}, address, nil
}

// Prune is forge.Pruner's.
func (m *Mirrors) Prune(urls []string, asOf time.Time) error {
	var mirrored []string
	for _, url := range urls {
		if address, err := m.Address(url); err == nil {
			mirrored = append(mirrored, m.cloneURL(address))
		}
	}
	return m.git.Prune(mirrored, asOf)
}

// Address reads a repository's URL. Its error is for the person who typed that.
func (m *Mirrors) Address(url string) (Address, error) {
	remote, err := git.ParseURL(url)
	if err != nil {
		return Address{}, err
	}
	match := fullName.FindStringSubmatch(remote.Path)
	if remote.Host == "" || match == nil || strings.Trim(match[2], ".") == "" {
		return Address{}, words.Error("repo.clone_url", "url", m.url)
	}
	return Address{Host: remote.Host, Folder: strings.Trim(strings.TrimSuffix(remote.Path, match[0]), "/"), Owner: match[1], Name: match[2]}, nil
}

func (m *Mirrors) cloneURL(a Address) string { return m.url + "/" + a.Owner + "/" + a.Name + ".git" }
