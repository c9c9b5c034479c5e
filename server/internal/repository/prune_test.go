package repository

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/forge"
)

// busyForge does something while a repository is being opened, and notes which clones it was last told to keep.
type busyForge struct {
	meanwhile func()
	kept      []string
}

func (f *busyForge) Open(string) (forge.Repository, error) {
	f.meanwhile()
	return nil, errors.New("no such repository")
}

func (f *busyForge) Prune(urls []string, _ time.Time) error {
	f.kept = urls
	return nil
}

func TestACloneIsKeptWhileItsRepositoryIsBeingConnected(t *testing.T) {
	git := &busyForge{}
	forges := &Forges{byKind: map[string]forge.Forge{api.ForgeGit: git}}
	git.meanwhile = func() { require.NoError(t, forges.Prune(nil, time.Now())) }
	_, err := forges.Connect(t.Context(), api.Repo{URL: "/srv/new.git"})
	require.Error(t, err)
	require.Equal(t, []string{"/srv/new.git"}, git.kept)
	git.meanwhile()
	require.Empty(t, git.kept)
}
