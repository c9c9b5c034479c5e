package doctor

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

type agent struct {
	Name   string
	Online bool
	// At is when its last telling run began, if it has one, and Version is what its runner reported there.
	At      *time.Time
	Version string
}

func (e *exam) runners(ctx context.Context) {
	// A runner gives its version with a run's first transcript. A run with none tells nothing: it has only begun, or an MCP client holds it.
	agents, ok := rows[agent](ctx, e, "runners", `
		with latest as (
			select distinct on (member) member, id from runs
			where started_at > now() - interval '30 days' and (entries > 0 or ended_at is not null and to_jsonb(runs) ->> 'agent' is not null)
			order by member, started_at desc)
		select name, exists (select from presence where member = name and until > now()), started_at,
			coalesce(to_jsonb(runs) -> 'agent' ->> 'runner_version', '')
		from members left join latest on latest.member = name left join runs using (id)
		where members.kind = 'agent' and not disabled order by name`)
	if ok && len(agents) == 0 {
		e.Note("the board has no agent")
	}
	for _, a := range agents {
		e.runner(a)
	}
	e.archives()
}

func (e *exam) runner(a agent) {
	who := a.Name + " (offline)"
	if a.Online && e.running {
		who = a.Name + " (online)"
	}
	if a.At == nil {
		e.Note("%s will show its runner's version with its next run", who)
		return
	}
	const remedy = "To upgrade a runner that a pasted line installed, choose Connect again on the agent's page, and paste the new line."
	switch ran := who + " last ran " + humanize.Time(*a.At); a.Version {
	case e.Version:
		e.OK("%s, with this version's runner", ran)
	case "":
		e.Warn(ran+", with the first release's runner, which reports no version", "It still works, but lacks what is newer, such as profiles. "+remedy)
	default:
		e.Warn(fmt.Sprintf("%s, with runner %s; this is %s", ran, a.Version, e.Version), "Upgrade whichever is the older, since a runner must not be newer than its server. "+remedy)
	}
}

func (e *exam) archives() {
	list := e.Releases.List()
	if list.Problem != "" {
		e.Fail("the release archives cannot be read: "+list.Problem, "Let the server's user read "+list.Folder+" and the files in it.")
	} else if len(list.Archives) == 0 && list.Folder != "" {
		e.Note("the board hands out no runner, since %s has no release archives with their SHA256SUMS", list.Folder)
	}
	for _, archive := range list.Archives {
		switch {
		case strings.Contains(list.Problem, archive.Name): // It was named above.
		case !archive.Intact:
			e.Fail(archive.Name+" does not have its SHA-256", "Copy it to "+list.Folder+" again.")
		case archive.Version != e.Version:
			e.Warn(archive.Name+" is not of this version, "+e.Version, "Put this release's archives and SHA256SUMS in "+list.Folder+".")
		default:
			e.OK("the board hands out the runner for %s", archive.Platform)
		}
	}
}
