package main

import (
	"path/filepath"

	"github.com/spf13/pflag"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git"
	"uix.su/teamboard/bridges/gitea"
	"uix.su/teamboard/bridges/github"
	"uix.su/teamboard/internal/envflag"
	"uix.su/teamboard/server/forge"
)

// forgeSettings say which forges the tracker is connected to.
type forgeSettings struct {
	gitea  gitea.Config
	github github.Config
}

func forgeFlags(flags *pflag.FlagSet) *forgeSettings {
	s := new(forgeSettings)
	flags.StringVar(&s.gitea.URL, "gitea-url", "", "The `URL` of a Gitea server, with TEAMBOARD_GITEA_TOKEN")
	flags.Var(origin(&s.gitea.WebhookURL), "gitea-webhook-url", "The `URL` by which Gitea's webhooks reach the tracker (default the public URL)")
	flags.StringVar(&s.github.URL, "github-url", "", "The `URL` of a GitHub Enterprise server, with TEAMBOARD_GITHUB_TOKEN (default github.com)")
	return s
}

// open touches no network.
func (s *forgeSettings) open(dataDir string) (map[string]forge.Forge, error) {
	err := readSecrets(map[string]*string{"TEAMBOARD_GITEA_TOKEN": &s.gitea.Token, "TEAMBOARD_GITHUB_TOKEN": &s.github.Token})
	switch {
	case err != nil:
		return nil, err
	case (s.gitea.URL == "") != (s.gitea.Token == ""):
		return nil, envflag.Usagef("Gitea needs both TEAMBOARD_GITEA_URL and TEAMBOARD_GITEA_TOKEN")
	case s.github.URL != "" && s.github.Token == "":
		return nil, envflag.Usagef("--github-url needs TEAMBOARD_GITHUB_TOKEN")
	}
	mirrors := func(kind string) string { return filepath.Join(dataDir, "mirrors", kind) }
	all := map[string]forge.Forge{api.ForgeGit: git.New(mirrors(api.ForgeGit))}
	if s.gitea.Token != "" {
		s.gitea.Dir = mirrors(api.ForgeGitea)
		if all[api.ForgeGitea], err = gitea.New(s.gitea); err != nil {
			return nil, err
		}
	}
	if s.github.Token != "" {
		s.github.Dir = mirrors(api.ForgeGitHub)
		all[api.ForgeGitHub], err = github.New(s.github)
	}
	return all, err
}
