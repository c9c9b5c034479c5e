package server

import (
	"cmp"
	"context"
	"time"

	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/merge"
)

// MergeConfig holds the settings of repositories and the merge queue.
type MergeConfig struct {
	// Forges reach repositories. Their keys are api.ForgeGit and api.ForgeGitea.
	Forges map[string]forge.Forge
	// MergeTurn is how long the first in a queue may wait for its checks before others go ahead.
	MergeTurn time.Duration
	// CIWait is how long CI may stay unsettled before a person is asked.
	CIWait time.Duration
	// ForgePoll is the interval at which open merge requests are read from their forges.
	ForgePoll time.Duration
}

// The defaults of MergeConfig.
const (
	DefaultMergeTurn = 30 * time.Minute
	DefaultCIWait    = 30 * time.Minute
	DefaultForgePoll = 10 * time.Second
)

func (s *Server) wireMerge(context.Context) error {
	c := s.config.MergeConfig
	rules := merge.Register(s.pipeline, s.tasks, s.reviews, merge.Config{
		Forges: c.Forges, Turn: cmp.Or(c.MergeTurn, DefaultMergeTurn), CIWait: cmp.Or(c.CIWait, DefaultCIWait), Poll: cmp.Or(c.ForgePoll, DefaultForgePoll),
	})
	s.projects.CheckRepo, s.reviews.Inspect = rules.Connect, rules.Inspect
	s.gateway.Open("POST "+merge.WebhookPath, rules)
	return nil
}
