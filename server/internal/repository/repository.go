// Package repository reaches projects' repositories through their forges: to connect one, check it, and inspect what is submitted.
package repository

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/call"
)

// BranchPrefix starts the name of every branch that the tracker or a runner makes.
const BranchPrefix = "teamboard/"

// Forges are the forges that this server is connected to.
type Forges struct {
	byKind    map[string]forge.Forge
	publicURL string
	// watched holds the IDs of the repositories whose webhook this server has tried to install.
	watched sync.Map
	// connecting has a *string for the URL of each repository that is being checked, and that no project may have yet.
	connecting sync.Map
}

// Register adds the operations on forges and repositories.
func Register(p *call.Pipeline, byKind map[string]forge.Forge) *Forges {
	r := &Forges{byKind: byKind, publicURL: p.Settings.PublicURL}
	call.HandleSteps(p, api.ForgeGet, r.giteaConnection)
	call.HandleSteps(p, api.ForgeList, r.connections)
	call.HandleSteps(p, api.RepoCheck, r.check)
	call.HandleSteps(p, api.RepoProtect, r.protect)
	return r
}

// Open touches no network.
func (r *Forges) Open(repo api.Repo) (forge.Repository, error) {
	f := r.byKind[repo.Forge]
	if f == nil {
		return nil, words.New("repo.not_connected", "forge", repo.Forge, "variable", "TEAMBOARD_"+strings.ToUpper(repo.Forge)+"_TOKEN")
	}
	return f.Open(repo.URL)
}

// Prune has each forge drop its clones of all repositories but these; see forge.Pruner.
func (r *Forges) Prune(used []api.Repo, asOf time.Time) (err error) {
	urls := make([]string, len(used))
	for i, repo := range used {
		urls[i] = repo.URL
	}
	for url := range r.connecting.Range {
		urls = append(urls, *url.(*string))
	}
	for _, f := range r.byKind {
		if pruner, ok := f.(forge.Pruner); ok {
			err = errors.Join(err, pruner.Prune(urls, asOf))
		}
	}
	return err
}

// Contains reports whether commit is tip or one of its ancestors.
func Contains(ctx context.Context, repo forge.Repository, tip, commit string) (bool, error) {
	if tip == "" || commit == "" {
		return false, nil
	}
	base, err := repo.MergeBase(ctx, tip, commit)
	return base == commit, err
}

// Parent returns a commit's first parent.
func Parent(ctx context.Context, repo forge.Repository, commit string) (string, error) {
	return repo.MergeBase(ctx, commit+"^", commit)
}

// Unreadable is the refusal of a call that needs a repository which cannot be read.
func Unreadable(err error) error {
	return words.Refuse(api.CodeUnavailable, "repo.away", "cause", err)
}
