package doctor

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"uix.su/teamboard/server/forge"
)

// fetchTimeout bounds the look at one repository, which is fetched afresh.
const fetchTimeout = 2 * time.Minute

type project struct{ Key, Forge, URL, BaseBranch string }

func (e *exam) forges(ctx context.Context) {
	away := map[string]bool{}
	for _, kind := range slices.Sorted(maps.Keys(e.Forges)) {
		if host, ok := e.Forges[kind].(forge.Host); ok {
			away[kind] = !e.account(ctx, kind, host)
		}
	}
	projects, ok := rows[project](ctx, e, "repositories", `select * from (
			select key, coalesce(p ->> 'forge', p -> 'repo' ->> 'forge', ''), coalesce(p ->> 'repo_url', p -> 'repo' ->> 'url', '') as url,
				coalesce(p ->> 'base_branch', p -> 'repo' ->> 'base_branch', '')
			from projects, to_jsonb(projects) p where p ->> 'archived' is distinct from 'true'
		) used where url <> '' order by key`)
	if ok && len(projects) == 0 {
		e.Note("no project has a repository")
	}
	for _, p := range projects {
		switch {
		case e.Forges[p.Forge] == nil:
			e.Fail(p.Key+" is kept in "+p.Forge+", to which the server is not connected",
				"Set TEAMBOARD_"+strings.ToUpper(p.Forge)+"_TOKEN, and the forge's URL, for the server and for the doctor.")
		case away[p.Forge]:
			e.Note("the repository of %s was not tried", p.Key)
		default:
			e.repository(ctx, p)
		}
	}
}

func (e *exam) account(ctx context.Context, kind string, host forge.Host) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	account, err := host.Account(ctx)
	if err == nil {
		e.OK("%s at %s accepts the token of %s", kind, host.URL(), account)
		return true
	}
	remedy := "Check its URL, and TEAMBOARD_" + strings.ToUpper(kind) + "_TOKEN."
	if site, ok := host.(forge.Site); ok {
		remedy = site.Advice(err).Text
	}
	e.Fail(kind+" at "+host.URL()+" cannot be used", remedy)
	return false
}

// repository never prints the URL, which may hold a password. A forge's own findings say what to do.
func (e *exam) repository(ctx context.Context, p project) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	what := "the repository of " + p.Key
	repo, err := e.Forges[p.Forge].Open(p.URL)
	if err != nil {
		e.Fail(what+": "+err.Error(), "Correct its URL in the project's settings, or the forge's URL on the server.")
		return
	}
	report := repo.Check(ctx, p.BaseBranch)
	if ctx.Err() != nil {
		e.Warn(what+" was not fetched in two minutes", "If it is merely large, `teamboard repo check "+p.Key+"` uses the server's own copy.")
		return
	}
	if len(report.Missing) == 0 {
		e.OK("%s, with its branch %s", what, report.BaseBranch)
	}
	for _, finding := range report.Missing {
		e.Fail(what+" cannot be used", finding.Text)
	}
	for _, finding := range report.Warnings {
		e.Warn(what+" is limited", finding.Text)
	}
}
