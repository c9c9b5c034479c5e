package ask

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/ask/askdb"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/store"
)

// The codes of the tracker's questions, which name their wording for translation.
const (
	DependencyCancelled = "dependency_cancelled"
	DependencyArchived  = "dependency_archived"
	NoCapability        = "no_capability"
	Attempts            = "attempts"
	Rerun               = "rerun"
	NoCheck             = "no_check"
	UnnamedCheck        = "unnamed_check"
	NoReviewer          = "no_reviewer"
	SilentCI            = "ci_silent"
	SkippedCI           = "ci_skipped"
	UntestedCI          = "ci_untested"
	BaseRed             = "base_red"
	MergeRefused        = "merge_refused"
	RepositoryStuck     = "repository_stuck"
	Fruitless           = "fruitless"
	Login               = "login"
	ReplyFailed         = "reply_failed"
)

// Question is what the tracker itself asks a person.
type Question struct {
	Code string
	// Subject tells one cause from another of the same code. The tasks of a project that agree on both share one Ask.
	Subject string
	// Task is for Open alone: the one task that the question is about, which does not wait for it.
	Task string
	Says words.Phrase
	// Args, if set, are stored in place of the values in Says. words.OfAsk words the question from them.
	Args    map[string]string
	Options []string
	// Aside leaves the tasks ready meanwhile.
	Aside bool
}

// Cause names what the question is about.
func (q *Question) Cause() string {
	if q == nil {
		return ""
	}
	return q.Code + " " + q.Subject
}

// row is a new Ask, by its columns.
type row struct {
	api.Ask
	Project   string            `json:"project"`
	Asker     string            `json:"asker"`
	Code      string            `json:"code"`
	Args      map[string]string `json:"args"`
	Blocks    bool              `json:"blocks"`
	Cause     string            `json:"cause,omitempty"`
	Addressee string            `json:"addressee"`
	ForPerson bool              `json:"for_person"`
	ReplyBy   *time.Time        `json:"reply_by,omitempty"`
}

func newRow(tx *call.Tx, a api.Ask, blocks bool) row {
	a.ID, a.State, a.CreatedAt, a.Options = call.NewID("ask"), api.AskOpen, tx.Now(), append([]string{}, a.Options...)
	if a.Args == nil {
		a.Args = map[string]string{}
	}
	r := row{Ask: a, Project: a.Project, Asker: a.From, Code: a.Code, Args: a.Args, Blocks: blocks, Addressee: a.To, ForPerson: a.ForPerson}
	if a.To != "" {
		r.ReplyBy = new(tx.Now().Add(agentPatience))
	}
	return r
}

func (q *Question) row(tx *call.Tx, project string) row {
	args := q.Says.Args
	if q.Args != nil {
		args = q.Args
	}
	r := newRow(tx, api.Ask{Kind: api.AskQuestion, Project: project, Task: q.Task, Code: q.Code, Args: args, Text: q.Says.String(), Options: q.Options}, !q.Aside)
	r.Cause = q.Cause()
	return r
}

func insert(ctx context.Context, tx *call.Tx, rows ...row) error {
	encoded, err := json.Marshal(rows)
	if err != nil {
		return err
	}
	return askdb.New(tx.Later()).AskInsert(ctx, encoded)
}

// Open asks a person as the tracker, unless the question is open already, and returns the Ask's id.
// A question that lasts as long as a task's wait goes through Sync instead.
func Open(ctx context.Context, tx *call.Tx, project string, q Question) (string, error) {
	if err := tx.NeedExclusive(); err != nil {
		return "", err
	}
	open, err := askdb.New(tx).AskListOpenCauses(ctx, []string{project}, []string{q.Cause()})
	if err != nil {
		return "", err
	} else if len(open) > 0 {
		return open[0].ID, nil
	}
	r := q.row(tx, project)
	emit(tx, call.Tracker, api.EventAskCreated, r.Ask)
	return r.ID, insert(ctx, tx, r)
}

// IsOpen reports whether a question that Open has asked still waits for its answer.
func IsOpen(ctx context.Context, db store.Querier, project, code, subject string) (bool, error) {
	open, err := askdb.New(db).AskListOpenCauses(ctx, []string{project}, []string{(&Question{Code: code, Subject: subject}).Cause()})
	return len(open) > 0, err
}

// Withdraw expires such a question, if it is open.
func Withdraw(ctx context.Context, tx *call.Tx, project, code, subject string) error {
	_, err := expireWhere(ctx, tx, "project = $1 and cause = $2", project, (&Question{Code: code, Subject: subject}).Cause())
	return err
}

const defaultTimeoutSeconds = 600

// OpenForRun stores what the call's run asks. The caller has checked its addressee, and ends the write with KeepEvent.
func OpenForRun(ctx context.Context, tx *call.Tx, in api.AskCreateInput) (api.Ask, error) {
	if strings.TrimSpace(in.Text) == "" {
		return api.Ask{}, words.Invalid("text", "input.blank")
	}
	a := api.Ask{
		Kind: cmp.Or(in.Kind, api.AskQuestion), Project: tx.Run.Project, Task: tx.Run.Task,
		From: tx.Actor.Name, Run: tx.Run.ID, Text: in.Text, Options: in.Options, To: in.To, ForPerson: in.ForPerson,
	}
	if a.Kind == api.AskPermission {
		a.Options = []string{api.Allow, api.Deny}
		a.ExpiresAt = new(tx.Now().Add(time.Duration(cmp.Or(in.TimeoutSeconds, defaultTimeoutSeconds)) * time.Second))
	}
	// A conversation in a task's thread does not hold up the task.
	r := newRow(tx, a, tx.Run.Kind != api.RunReply)
	emit(tx, tx.Actor, api.EventAskCreated, r.Ask)
	return r.Ask, insert(ctx, tx, r)
}
