package erase

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/feed"
)

func (e *erasure) clearAsks(ctx context.Context) error {
	ids, err := column[string](ctx, e.tx, "select id from asks where "+inScope+" and created_at >= $2", e.project, e.since)
	if err != nil {
		return err
	}
	asks, err := ask.Load(ctx, e.tx, ids)
	if err != nil {
		return err
	}
	for _, a := range asks {
		if next := e.stripAsk(a); !reflect.DeepEqual(next, a) {
			e.asks = append(e.asks, a.ID)
			e.tx.Queue("update asks set text = $2, options = $3, answer = $4, args = coalesce($5::jsonb, args) where id = $1", a.ID, next.Text, next.Options, next.Answer, next.Args)
		}
	}
	if len(e.asks) == 0 {
		return nil
	}
	err = e.elide(ctx, func(event *api.Event) { event.Data.Ask = new(e.stripAsk(*event.Data.Ask)) },
		"type = any($1) and data #>> '{ask,id}' = any($2)", askEvents, e.asks)
	if err != nil {
		return err
	}
	if err := e.clearWaits(ctx); err != nil {
		return err
	}
	// Nobody may allow what they can no longer read in full.
	return ask.Deny(ctx, e.tx, e.asks)
}

var askEvents = []api.EventType{api.EventAskCreated, api.EventAskUpdated, api.EventAskAnswered, api.EventAskExpired}

// stripAsk leaves the tracker's options and names alone, since its rules read them.
func (e *erasure) stripAsk(a api.Ask) api.Ask {
	a.Text, a.Options, a.Args = e.text.stripRecord(a.Text), slices.Clone(a.Options), e.stripReasons(a.Args)
	a.Wording = e.text.stripWording(a.Wording)
	if a.From != "" && a.Kind == api.AskQuestion {
		a.Answer = e.text.stripRecord(a.Answer)
		for i, option := range a.Options {
			a.Options[i] = e.text.stripRecord(option)
		}
	}
	return a
}

// stripReasons strips those values of the tracker's wording that repeat why a run ended.
func (e *erasure) stripReasons(args map[string]string) map[string]string {
	args = maps.Clone(args)
	for name, value := range args {
		if strings.HasPrefix(name, "reason") && !strings.HasSuffix(name, ":key") {
			args[name] = e.text.stripRecord(value)
		}
	}
	return args
}

// clearNotices follows a run's reason into what the tracker has said of it.
func (e *erasure) clearNotices(ctx context.Context) error {
	return e.elide(ctx, func(notice *api.Event) {
		notice.Data.Text, notice.Data.Args = e.text.stripRecord(notice.Data.Text), e.stripReasons(notice.Data.Args)
	}, inScope+" and type = 'notice' and at >= $2 and data #> '{args,reason}' is not null", e.project, e.since)
}

// clearWaits follows the Asks to their tasks, each of which shows the beginning of the question that it waits for.
// That may end in the middle of the erased words, so the whole of it is replaced.
func (e *erasure) clearWaits(ctx context.Context) error {
	tasks, err := column[string](ctx, e.tx,
		"select task from asks where id = any($1) and task is not null union select task from ask_tasks where ask = any($1)", e.asks)
	if err != nil {
		return err
	}
	elided := func(waits string) string {
		return `(select jsonb_agg(case when w ->> 'subject' = any($2) then jsonb_build_object('code', w -> 'code', 'subject', w -> 'subject', 'text', $3::text)
			else w end order by n) from jsonb_array_elements(` + waits + `) with ordinality waits(w, n))`
	}
	e.tx.Queue("update tasks set waiting_for = "+elided("waiting_for")+" where key = any($1) and waiting_for <> '[]'", tasks, e.asks, api.Elision)
	e.tx.Queue("update events set data = jsonb_set(data, '{task,waiting_for}', "+elided("data #> '{task,waiting_for}'")+`)
		where task = any($1) and task <> '' and data #> '{task,waiting_for,0}' is not null`, tasks, e.asks, api.Elision)
	return announce(ctx, e.tx, tasks)
}

// clearMessages takes quotations and purged attachments out of later messages. Any other words stay, since they are their author's own.
func (e *erasure) clearMessages(ctx context.Context) error {
	changed, err := rewrite(ctx, e.tx, func(message *api.Event) {
		d, strip := &message.Data, e.text.stripQuotations
		if slices.Contains(e.events, d.ReplyTo) || slices.Contains(e.asks, d.Answers) {
			strip = e.text.strip
		}
		if d.Text = strip(d.Text); d.Voice != nil {
			e.stripVoice(message, strip)
		}
		d.Attachments = slices.DeleteFunc(slices.Clone(d.Attachments), func(f api.File) bool { return slices.Contains(e.files, f.ID) })
	}, inScope+` and type = 'message' and at >= $2
		and (data ->> 'text' like '%>%' or data ->> 'reply_to' is not null or data -> 'attachments' is not null or data -> 'voice' is not null)`, e.project, e.since)
	for _, message := range changed {
		// To every reader that holds a copy, this is an edit.
		e.messages = append(e.messages, message.Seq)
		e.tx.EmitAs(call.Tracker, api.Event{Type: api.EventMessageEdited, Project: message.Project, Task: message.Task, Data: api.EventData{Edits: message.Seq}})
	}
	return err
}

type earlierText struct {
	Task                           string
	Version                        int
	Title, Description, Acceptance *string
}

func (e *erasure) clearEarlierTexts(ctx context.Context) error {
	texts, err := records[earlierText](ctx, e.tx, `select task, x.version, x.title, x.description, x.acceptance
		from earlier_texts x join tasks on key = task where `+inScope+" and replaced_at >= $2", e.project, e.since)
	for _, x := range texts {
		changed := false
		for _, text := range []*string{x.Title, x.Description, x.Acceptance} {
			if text != nil && e.text.stripRecord(*text) != *text {
				*text, changed = e.text.stripRecord(*text), true
			}
		}
		if changed {
			e.tx.Queue("update earlier_texts set title = $3, description = $4, acceptance = $5 where task = $1 and version = $2",
				x.Task, x.Version, x.Title, x.Description, x.Acceptance)
		}
	}
	return err
}

// rewrite passes the events that meet a condition to change, and stores and returns those that it has changed.
// change must replace what the event points to, and not alter it.
func rewrite(ctx context.Context, tx *call.Tx, change func(*api.Event), condition string, args ...any) (changed []api.Event, err error) {
	const atOnce = 200
	seqs, err := column[int64](ctx, tx, "select seq from events where "+condition+" order by seq", args...)
	if err != nil {
		return nil, err
	}
	for some := range slices.Chunk(seqs, atOnce) {
		events, err := feed.BySeq(ctx, tx, some...)
		if err != nil {
			return nil, err
		}
		for _, event := range events {
			next := event
			if change(&next); reflect.DeepEqual(next, event) {
				continue
			}
			if err := feed.Rewrite(tx.Tx, next); err != nil {
				return nil, err
			}
			changed = append(changed, next)
		}
	}
	return changed, nil
}
