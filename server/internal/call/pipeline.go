// Package call is the one pipeline behind every adapter. It authenticates,
// validates, admits the caller, runs the handler, appends its events and commits.
// No handler runs before the database has confirmed the caller's rights, idempotency key and run.
package call

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"time"

	"golang.org/x/time/rate"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/feed"
	"uix.su/teamboard/server/internal/openid"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/store"
)

// Settings are the server's settings that rules depend on.
type Settings struct {
	PublicURL    string
	Version      string
	Timezone     *time.Location
	Lease        time.Duration
	Heartbeat    time.Duration
	Reserve      time.Duration
	RetryBackoff time.Duration
	// Clock, if set, tells the time in place of the database's clock.
	Clock func() time.Time
	// Provider is nil on a server without single sign-on.
	Provider *openid.Provider
}

// Renewer queues the renewal of a member's leases: those of the runs named, or all for nil.
type Renewer func(tx *store.Tx, now time.Time, member string, runs []string)

// Judge says what an actor may do, beyond the rights that an operation's declaration states.
type Judge interface {
	// Request comes before the handler. A route that is no operation has no input.
	Request(c *Call, spec *api.Spec, input map[string]any) error
	// Changes comes before the commit, with the write's events.
	Changes(c *Call, spec *api.Spec, events []api.Event) error
}

// Pipeline runs operations. Handlers and background work are added before Start.
type Pipeline struct {
	DB       *store.DB
	Feed     *feed.Feed
	Log      *slog.Logger
	Settings Settings

	rosters  *roster.Cache
	renew    Renewer
	judge    Judge
	handlers map[string]handler
	loops    []func(context.Context)
	chores   map[chore]func(context.Context) error
	// awayLog keeps an outage from writing a line for every call.
	awayLog rate.Sometimes
}

type handler func(ctx context.Context, c *Call, input []byte) error

// New returns a pipeline with no handlers. It renews the run that a write names.
func New(ctx context.Context, db *store.DB, log *slog.Logger, settings Settings, renew Renewer, judge Judge) (*Pipeline, error) {
	events, err := feed.New(ctx, db, log)
	if err != nil {
		return nil, err
	}
	rosters, err := roster.NewCache(ctx, db)
	if err != nil {
		return nil, err
	}
	p := &Pipeline{
		DB: db, Feed: events, Log: log, Settings: settings, rosters: rosters, renew: renew, judge: judge,
		handlers: map[string]handler{}, chores: map[chore]func(context.Context) error{},
		awayLog: rate.Sometimes{Interval: 5 * time.Second},
	}
	p.Go(events.Run)
	p.Every("refresh statistics", statisticsInterval, p.analyzeAfterGrowth())
	p.Daily("idempotency", p.forgetKeys)
	return p, nil
}

// Roster returns the cached roster, which outside a transaction may be a moment old.
func (p *Pipeline) Roster() *roster.Roster { return p.rosters.Get() }

// ClockShift is how far the board's clock is ahead of the real one: not at all, unless Settings has a Clock.
func (p *Pipeline) ClockShift() time.Duration {
	if p.Settings.Clock == nil {
		return 0
	}
	return time.Until(p.Settings.Clock())
}

// Now is the board's time by this server's clock, for a first look outside any transaction.
func (p *Pipeline) Now() time.Time { return time.Now().Add(p.ClockShift()) }

// Day names the day of a moment, in the server's time zone.
func (p *Pipeline) Day(at time.Time) string { return at.In(p.Settings.Timezone).Format(time.DateOnly) }

// Handler serves an operation inside one transaction.
type Handler[In, Out any] func(ctx context.Context, tx *Tx, in In) (Out, error)

// Handle serves op in one transaction: a snapshot for a read, and an Exclusive one for a write.
func Handle[In, Out any](p *Pipeline, op api.Op[In, Out], fn Handler[In, Out]) {
	mode := store.Snapshot
	if op.Write {
		mode = Exclusive
	}
	HandleIn(p, op, func(In) store.Mode { return mode }, fn)
}

// HandleUnlocked serves a write that no rule depends on.
func HandleUnlocked[In, Out any](p *Pipeline, op api.Op[In, Out], fn Handler[In, Out]) {
	HandleIn(p, op, func(In) store.Mode { return Unlocked }, fn)
}

// HandleShared serves a write that mostly concerns one task or run; see Tx.NeedExclusive.
func HandleShared[In, Out any](p *Pipeline, op api.Op[In, Out], fn Handler[In, Out]) {
	HandleIn(p, op, func(In) store.Mode { return Shared }, fn)
}

// HandleIn is Handle for a write whose mode depends on its input.
func HandleIn[In, Out any](p *Pipeline, op api.Op[In, Out], mode func(In) store.Mode, fn Handler[In, Out]) {
	register(p, op, func(ctx context.Context, c *Call, in In) (Out, error) {
		return Commit(ctx, c, mode(in), func(tx *Tx) (Out, error) { return fn(ctx, tx, in) })
	})
}

// HandleSteps serves an operation that waits or uses the network, and so opens
// its own transactions: any number of c.Read, then at most one Commit. fn runs
// again from the top if members or projects changed under it.
func HandleSteps[In, Out any](p *Pipeline, op api.Op[In, Out], fn func(ctx context.Context, c *Call, in In) (Out, error)) {
	register(p, op, func(ctx context.Context, c *Call, in In) (none Out, err error) {
		if err := c.admit(ctx); err != nil {
			return none, err
		}
		return fn(ctx, c, in)
	})
}

// HandleOrElse is HandleShared for an operation that only sometimes waits or uses the network. If
// the caller was admitted and fn's transaction fails, orElse gets the cause, and goes on as in HandleSteps.
func HandleOrElse[In, Out any](p *Pipeline, op api.Op[In, Out], fn Handler[In, Out], orElse func(ctx context.Context, c *Call, in In, cause error) (Out, error)) {
	register(p, op, func(ctx context.Context, c *Call, in In) (Out, error) {
		admitted := false
		out, err := Commit(ctx, c, Shared, func(tx *Tx) (Out, error) {
			admitted = true
			return fn(ctx, tx, in)
		})
		if err == nil || !admitted {
			return out, err
		}
		return orElse(ctx, c, in, err)
	})
}

func register[In, Out any](p *Pipeline, op api.Op[In, Out], fn func(ctx context.Context, c *Call, in In) (Out, error)) {
	p.handlers[op.Name] = func(ctx context.Context, c *Call, input []byte) error {
		var in In
		if err := decode(input, &in); err != nil {
			return err
		}
		if w, ok := any(in).(api.Writer); ok {
			c.Envelope = w.Envelope()
		}
		if err := c.checkRights(); err != nil {
			return err
		}
		out, err := fn(ctx, c, in)
		if err == nil && c.result == nil {
			c.result, err = json.Marshal(out)
		}
		return err
	}
}

// Handles reports whether the operation has a handler.
func (p *Pipeline) Handles(operation string) bool { return p.handlers[operation] != nil }

// Transport is the way that a call came.
type Transport string

// The transports.
const (
	HTTP   Transport = "http"
	Socket Transport = "socket"
	MCP    Transport = "mcp"
)

// Request is one call of an operation.
type Request struct {
	Token     string
	Operation string
	// Input is a JSON object; empty stands for {}.
	Input []byte
	// IdempotencyKey is the header's; a key in the input comes first.
	IdempotencyKey string
	Transport      Transport
	// Language is the caller's, for words in a result.
	Language string
}

// Do performs a request and returns its result as JSON. Every error is an *api.Error.
func (p *Pipeline) Do(ctx context.Context, req Request) (json.RawMessage, error) {
	var checked *input
	return p.perform(ctx, req, func(c *Call) (err error) {
		c.spec = api.Lookup(req.Operation)
		handle := p.handlers[req.Operation]
		switch {
		case c.spec != nil && c.spec.SocketOnly:
			return words.Refuse(api.CodeInvalid, "request.socket_only", "operation", req.Operation)
		case handle == nil:
			return words.Refuse(api.CodeNotFound, "request.no_operation", "operation", req.Operation)
		}
		if checked == nil {
			if checked, err = validate(c.spec, req.Input); err != nil {
				return err
			}
		}
		c.input = checked
		if req.Transport == MCP {
			// MCP clients send no heartbeats, so any call renews all of their runs.
			if err := c.transact(ctx, Unlocked, renewAll); err != nil {
				return err
			}
			c.checked = false // that knew nothing of the input's key and run
		}
		return handle(ctx, c, checked.raw)
	})
}

func renewAll(tx *Tx) error {
	tx.Pipeline.renew(tx.Tx, tx.now, tx.Actor.Name, nil)
	return nil
}

// Route gives a route that is no operation, such as a file stream, the same
// treatment. spec states its rights and whether it writes. fn may run again, as
// in HandleSteps. The result is that of its Commit, or of an earlier one with
// the same key and input.
func (p *Pipeline) Route(ctx context.Context, req Request, spec *api.Spec, envelope api.Write, fn func(c *Call) error) (json.RawMessage, error) {
	return p.perform(ctx, req, func(c *Call) error {
		c.spec, c.Envelope, c.input = spec, envelope, &input{raw: req.Input}
		if err := CheckText("", envelope.Run+envelope.IdempotencyKey+envelope.OnBehalfOf); err != nil {
			c.Envelope = api.Write{}
			return err
		}
		if err := c.checkRights(); err != nil {
			return err
		}
		if err := c.admit(ctx); err != nil {
			return err
		}
		return fn(c)
	})
}

func (p *Pipeline) perform(ctx context.Context, req Request, fn func(c *Call) error) (json.RawMessage, error) {
	for started := time.Now(); ; {
		c := &Call{Pipeline: p, Roster: p.Roster(), Started: started, Transport: req.Transport, Language: req.Language, headerKey: req.IdempotencyKey}
		err := c.authenticate(ctx, req.Token)
		if err == nil {
			err = fn(c)
		}
		if !c.checked && api.CodeOf(err) != "" {
			// The refusal rests on the cached roster alone. A changed roster, a
			// recorded result and a lost lease all come before it.
			if earlier := c.admit(ctx); earlier != nil {
				err = earlier
			}
		}
		if repeat, ok := errors.AsType[*replay](err); ok {
			c.result, err = c.replay(ctx, repeat)
		}
		if errors.Is(err, errStale) {
			if err = p.rosters.Replace(ctx, c.Roster); err == nil {
				continue
			}
		}
		if err != nil {
			return nil, p.Problem(ctx, req.Operation, err)
		}
		return c.result, nil
	}
}

// Problem turns any error into a problem document, and logs the causes that it hides.
func (p *Pipeline) Problem(ctx context.Context, operation string, err error) *api.Error {
	if problem, ok := errors.AsType[*api.Error](err); ok {
		return problem
	}
	switch {
	case ctx.Err() != nil:
		return words.Refuse(api.CodeUnavailable, "server.interrupted")
	case store.DiskFull(err):
		p.Log.ErrorContext(ctx, "the disk is full", "operation", operation, "error", err)
		return words.Refuse(api.CodeUnavailable, "server.disk_full")
	case store.Away(err):
		p.awayLog.Do(func() { p.Log.WarnContext(ctx, "the database is away", "operation", operation, "error", err) })
		return words.Refuse(api.CodeUnavailable, "server.database")
	}
	p.Log.ErrorContext(ctx, "operation failed", "operation", operation, "error", err)
	return words.Refuse(api.CodeInternal, "server.failed")
}

// Caller returns an api.Caller that acts with token, without a network.
func (p *Pipeline) Caller(token string, transport Transport) api.Caller {
	return caller{p, token, transport}
}

type caller struct {
	pipeline  *Pipeline
	token     string
	transport Transport
}

func (c caller) Call(ctx context.Context, operation string, in, out any) error {
	input, err := json.Marshal(in)
	if err != nil {
		return err
	}
	result, err := c.pipeline.Do(ctx, Request{Token: c.token, Operation: operation, Input: input, Transport: c.transport})
	if err != nil || out == nil {
		return err
	}
	return json.Unmarshal(result, out)
}
