package server

import (
	"context"
	"net/http"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/answer"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/bridge"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/callback"
	"uix.su/teamboard/server/internal/chat"
	"uix.su/teamboard/server/internal/chat/delivery"
	"uix.su/teamboard/server/internal/dispatch"
	"uix.su/teamboard/server/internal/erase"
	"uix.su/teamboard/server/internal/exchange"
	"uix.su/teamboard/server/internal/file"
	"uix.su/teamboard/server/internal/intake"
	"uix.su/teamboard/server/internal/issue"
	"uix.su/teamboard/server/internal/member"
	"uix.su/teamboard/server/internal/merge"
	"uix.su/teamboard/server/internal/merge/mr"
	"uix.su/teamboard/server/internal/openid"
	"uix.su/teamboard/server/internal/overview"
	"uix.su/teamboard/server/internal/plan"
	"uix.su/teamboard/server/internal/project"
	"uix.su/teamboard/server/internal/release"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/retention"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/rights"
	"uix.su/teamboard/server/internal/run"
	"uix.su/teamboard/server/internal/search"
	"uix.su/teamboard/server/internal/speech"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/task"
	"uix.su/teamboard/server/internal/transport"
	"uix.su/teamboard/server/internal/workflow"
	"uix.su/teamboard/web"
)

// wire builds the server from the bottom up. Each package calls only those that come before it.
func (s *Server) wire(ctx context.Context, db *store.DB) error {
	c := s.config
	blobs, err := c.openBlobs(ctx)
	if err != nil {
		return err
	}
	provider, err := openid.New(c.OIDC, c.PublicURL+api.PageOIDCCallback)
	if err != nil {
		return err
	}
	p, err := call.New(ctx, db, transport.WithRequestIDs(c.Log), call.Settings{
		PublicURL: c.PublicURL, Version: c.Version, Timezone: c.Timezone, Clock: c.Clock, Provider: provider,
		Lease: c.Lease, Heartbeat: c.Heartbeat, Reserve: c.Reserve, RetryBackoff: c.RetryBackoff,
	}, run.Renew, authority.Table{})
	if err != nil {
		return err
	}

	// What a task is made of, and the task.
	ask.Register(p)
	delivery.Register(p)
	run.Register(p)
	mr.Register(p)
	attendance := new(task.Attendance)
	task.Register(p, attendance)
	files := file.Register(p, blobs, c.MaxFileBytes)
	forges := repository.Register(p, c.Forges)
	recordings, err := speech.NewQueue(p, files, c.Speech)
	if err != nil {
		return err
	}

	// The writes to tasks, each of which ends in review.Save.
	review.Register(p, forges, attendance)
	plan.Register(p)
	workflow.Register(p)
	tasks := exchange.New(p)
	intakes := intake.Register(p)
	issues := issue.Register(p, forges, c.ForgePoll)
	queue := merge.Register(p, forges, files, merge.Config{
		Turn: c.MergeTurn, CIWait: c.CIWait, CISettle: c.CISettle, BaseWait: c.BaseWait, Poll: c.ForgePoll, Delivered: issues.Want})
	dispatcher := dispatch.Register(p)
	chat.Register(p, dispatcher, recordings, answer.ByMessage)

	// The team, each change to which ends in dispatch.Reconcile.
	project.Register(p, forges)
	answer.Register(p, queue)
	member.Register(p)
	presence := member.NewPresence(p)
	bridge.Register(p)

	// What takes content out of all the tables above and below.
	erase.Register(p, files, forges)

	// The readers of the log and the tables.
	search.Register(p, files)
	overview.Register(p, attendance)
	rights.Register(p)
	callback.Register(p, callback.Config{
		Networks: c.CallbackNetworks, Backoff: c.CallbackBackoff, Seen: func(name string) { presence.Touch(name, call.HTTP) },
	})

	// What removes the old routine that those readers do not need.
	retention.Register(p)

	// The way in.
	releases := release.Register(p, release.Folder(c.Releases))
	gateway, err := transport.New(p, presence, transport.Config{
		RateLimit: c.RateLimit, MaxSockets: c.MaxSockets, MaxCalls: c.MaxCalls, StallTimeout: c.StallTimeout,
		TrustedProxies: c.TrustedProxies, MetricsToken: c.MetricsToken, Web: web.Dist,
	})
	if err != nil {
		return err
	}
	gateway.Route("PUT /api/v1/files/{project}/{path...}", files.Upload)
	gateway.Route("GET /api/v1/files/{project}/{path...}", files.Download)
	gateway.Route("GET /api/v1/attachments/{id}", files.Download)
	gateway.Route("POST /api/v1/import/{project}", tasks.Import)
	gateway.Route("GET /api/v1/export/{project}", tasks.Export)
	gateway.Route("GET "+api.RouteReleases+"{name}", releases.Download)
	gateway.Open("GET "+api.RouteJoin, http.HandlerFunc(releases.Script))
	gateway.Open("POST "+repository.WebhookPath("{forge}"), queue)
	gateway.Receive("POST "+api.RouteIntake+"{id}", intakes.Receive)

	s.pipeline, s.transport = p, gateway
	s.setupLink, err = member.FirstOwner(ctx, p, c.OwnerToken)
	return err
}
