// Package git is the forge for a plain git remote: any URL or path. It runs the
// git program, 2.38 or later, in a bare mirror that is only a cache.
package git

import (
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"uix.su/teamboard/server/forge"
)

// Forge opens plain git remotes.
type Forge struct {
	dir      string
	password *Password

	mu    sync.Mutex
	repos map[string]*repository
}

// Password signs in to HTTP remotes. Git receives it through its environment,
// so it is in no argument list, URL or file.
type Password struct{ User, Secret string }

// New returns a forge that keeps its mirrors in dir and signs in with the
// host's own git credentials.
func New(dir string) *Forge { return &Forge{dir: dir, repos: map[string]*repository{}} }

// NewWithPassword returns a forge that sends password to every URL that it opens.
func NewWithPassword(dir string, password Password) *Forge {
	f := New(dir)
	f.password = &password
	return f
}

// Open implements forge.Forge.
func (f *Forge) Open(url string) (forge.Repository, error) {
	remote, err := ParseURL(url)
	if err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.repos[url] == nil {
		dir, err := filepath.Abs(filepath.Join(f.dir, mirrorName(url)))
		if err != nil {
			return nil, err
		}
		f.repos[url] = &repository{forge: f, url: url, remote: remote, dir: dir, password: f.password, claimed: time.Now(), fetching: make(chan struct{}, 1)}
	}
	return f.repos[url], nil
}

func mirrorName(url string) string {
	sum := sha256.Sum256([]byte(url))
	return hex.EncodeToString(sum[:12]) + ".git"
}

type repository struct {
	forge    *Forge
	url      string
	remote   Remote
	dir      string
	password *Password
	// claimed is when the repository was first opened or last checked, as it is before a project gets it. The forge's mu guards it.
	claimed time.Time
	// fetching is a lock on the mirror's refs that a cancelled caller can stop waiting for.
	fetching chan struct{}
	// verified holds the ids of the pointers whose content the remote was seen to have.
	verified sync.Map
}

func (r *repository) ID() string {
	path := strings.TrimSuffix(strings.Trim(r.remote.Path, "/"), ".git")
	return r.remote.Host + "/" + strings.TrimSuffix(path, "/")
}
