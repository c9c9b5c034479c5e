package main

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/bridges/git"
	"uix.su/teamboard/internal/double/scripted"
	"uix.su/teamboard/internal/postgres"
	"uix.su/teamboard/runner"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/forge"
)

const (
	project   = "SHOP"
	architect = "architect-scripted"
	backend   = "backend-scripted"
	frontend  = "frontend-scripted"
	reviewer  = "reviewer-scripted"
)

// board is the running tracker, as its owner sees it.
type board struct {
	*client.Client
	dir string
}

// withBoard runs a database, a tracker and a runner for as long as use does, and then removes them.
func withBoard(ctx context.Context, listen string, use func(context.Context, *board) error) (err error) {
	dir, err := os.MkdirTemp("", "teamboard-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	cluster, err := postgres.Start(ctx, postgres.Config{Dir: filepath.Join(dir, "postgres"), Throwaway: true, Log: slog.Default()})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()

	config := server.Config{Listen: listen, DatabaseURL: cluster.URL(), DataDir: dir, Version: "demo", Log: log}
	config.ForgePoll = time.Second
	config.OwnerToken = rand.Text() + rand.Text()
	config.Forges = map[string]forge.Forge{api.ForgeGit: git.New(filepath.Join(dir, "mirrors"))}
	tracker, err := server.New(ctx, config)
	if err != nil {
		return err
	}
	return during(ctx, tracker.Run, func(ctx context.Context) error {
		b := &board{Client: client.New(tracker.URL(), config.OwnerToken), dir: dir}
		team, err := b.hire(ctx)
		if err != nil {
			return err
		}
		if err := b.addProject(ctx); err != nil {
			return err
		}
		team.Logger = log
		return during(ctx, func(ctx context.Context) error { return runner.Run(ctx, team) },
			func(ctx context.Context) error { return use(ctx, b) })
	})
}

// during keeps a service up until work is over. If the service fails, the work is cancelled.
func during(ctx context.Context, service, work func(context.Context) error) error {
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	working, abort := context.WithCancel(ctx)
	defer abort()
	served := make(chan error, 1)
	go func() {
		served <- service(serving)
		abort()
	}()
	err := work(working)
	stop()
	if failure := <-served; failure != nil {
		return failure
	}
	return err
}

// hire adds the agents, and returns the configuration of their runner.
func (b *board) hire(ctx context.Context) (runner.Config, error) {
	team := map[string]runner.Agent{
		architect: {Role: "architect", Command: scripted.Command("architect")},
		backend:   {Role: "coder", Command: scripted.Command("coder"), Slots: 2, Capabilities: []string{"backend"}},
		// It may edit, and run the one check; for any other command it asks the owner.
		frontend: {Role: "coder", Command: scripted.Command("coder"), Slots: 2, Capabilities: []string{"frontend"},
			Access: "read-write", Allow: []string{checkCommand}},
		reviewer: {Role: "reviewer", Command: scripted.Command("reviewer")},
	}
	for name, agent := range team {
		fields := api.MemberFields{Runner: api.Set(name == reviewer)}
		if name == architect {
			fields.Level = api.LevelManager
		}
		member, err := api.MemberCreate.Call(ctx, b, api.MemberCreateInput{Name: name, Kind: api.KindAgent, MemberFields: fields})
		if err != nil {
			return runner.Config{}, err
		}
		agent.Token, agent.Env = member.Token, map[string]string{"TMPDIR": b.dir}
		team[name] = agent
	}
	_, err := api.BoardUpdate.Call(ctx, b, api.BoardUpdateInput{Responder: api.Set(architect)})
	return runner.Config{URL: b.URL(), WorkDir: filepath.Join(b.dir, "work"), Agents: team,
		Commands: map[string]runner.Command{"imports": {Run: []string{"sh", "-c", checkCommand}}}}, err
}

func (b *board) addProject(ctx context.Context) error {
	if err := b.makeRepository(ctx); err != nil {
		return err
	}
	_, err := api.ProjectCreate.Call(ctx, b, api.ProjectCreateInput{Key: project, Name: "Bookshop", ProjectFields: api.ProjectFields{
		Instructions: api.Set("This is a demo. Its agents are scripted: no model is called, and their costs are made up."),
		Repo:         api.Set(api.RepoPatch{URL: b.repository()}),
		Responder:    api.Set(architect),
		Policy:       api.Set(api.PolicyPatch{AgentApprovals: api.Set(1), Checks: api.Set([]string{"imports"}), Merge: api.Set(api.MergeSquash)}),
	}})
	return err
}

func (b *board) signInLink(ctx context.Context) (string, error) {
	link, err := api.MemberLoginLink.Call(ctx, b, api.MemberLoginLinkInput{Member: "owner"})
	return link.URL, err
}
