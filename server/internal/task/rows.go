package task

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/merge/mr"
	"uix.su/teamboard/server/internal/task/taskdb"
)

// manyRows is how many new rows may outgrow the plans that check their foreign keys.
const manyRows = 200

// changes gathers the rows that Write stores, so that each table takes one statement.
type changes struct {
	tasks []*Task
	// relinked and overridden name the stored tasks whose dependencies and policy are replaced.
	relinked, overridden []string
	dependencies         []dependencyRow
	policies             []policyRow
	earlier              []earlierRow
	queues               map[string]Route
	requests             []mr.Request
}

// row is a row of tasks. What it leaves out is null.
type row struct {
	Key              string     `json:"key"`
	ID               int64      `json:"id"`
	Project          string     `json:"project"`
	Title            string     `json:"title"`
	Description      *string    `json:"description,omitzero"`
	Acceptance       *string    `json:"acceptance,omitzero"`
	Result           *string    `json:"result,omitzero"`
	Status           api.Status `json:"status"`
	Priority         int        `json:"priority"`
	Labels           []string   `json:"labels"`
	Capabilities     []string   `json:"capabilities"`
	Profile          string     `json:"profile,omitzero"`
	Assignee         string     `json:"assignee,omitzero"`
	NotBefore        *time.Time `json:"not_before,omitzero"`
	CommandName      string     `json:"command_name,omitzero"`
	CommandArgs      []string   `json:"command_args,omitzero"`
	Parent           string     `json:"parent,omitzero"`
	Ancestors        []string   `json:"ancestors"`
	ConditionTask    string     `json:"condition_task,omitzero"`
	ConditionOutcome string     `json:"condition_outcome,omitzero"`
	Gated            bool       `json:"gated"`
	PlanApproved     bool       `json:"plan_approved"`
	Draft            bool       `json:"draft"`
	Placed           int64      `json:"placed"`
	Reshaped         bool       `json:"reshaped"`
	Trimmed          bool       `json:"trimmed"`
	WorkLeft         bool       `json:"work_left"`
	Feature          bool       `json:"feature"`
	Landed           bool       `json:"landed"`
	Resolves         string     `json:"resolves,omitzero"`
	Reverts          string     `json:"reverts,omitzero"`
	RevertedBy       string     `json:"reverted_by,omitzero"`
	Advice           bool       `json:"advice"`
	Origin           string     `json:"origin"`
	ExternalID       string     `json:"external_id"`
	Holder           string     `json:"holder,omitzero"`
	LastHolder       string     `json:"last_holder,omitzero"`
	Lapsed           bool       `json:"lapsed"`
	Attempts         int        `json:"attempts"`
	BackoffUntil     *time.Time `json:"backoff_until,omitzero"`
	ReservedUntil    *time.Time `json:"reserved_until,omitzero"`
	EarlierBranches  []string   `json:"earlier_branches"`
	Outcome          string     `json:"outcome"`
	Revision         string     `json:"revision,omitzero"`
	WaitingFor       []api.Wait `json:"waiting_for"`
	Held             bool       `json:"held"`
	HasParts         bool       `json:"has_parts"`
	Queue            string     `json:"queue,omitzero"`
	WakeAt           *time.Time `json:"wake_at,omitzero"`
	Version          int        `json:"version"`
	CreatedBy        string     `json:"created_by"`
	CreatedAt        time.Time  `json:"created_at"`
	UpdatedAt        time.Time  `json:"updated_at"`
}

type dependencyRow struct {
	Task      string `json:"task"`
	DependsOn string `json:"depends_on"`
	Position  int    `json:"position"`
	Locked    bool   `json:"locked"`
	Implied   bool   `json:"implied"`
}

type policyRow struct {
	Task string `json:"task"`
	Kind string `json:"kind"`
	authority.Waivers
}

func (t *Task) row() row {
	changed := func(text *string, stored string) *string {
		if t.isNew || *text != stored {
			return text
		}
		return nil
	}
	command, condition := cmp.Or(t.Command, &api.Command{}), cmp.Or(t.Condition, &Condition{})
	return row{
		Key: t.Key, ID: t.ID, Project: t.Project, Title: t.Title, Description: changed(&t.Description, t.storedTexts.Description),
		Acceptance: changed(&t.Acceptance, t.storedTexts.Acceptance), Result: changed(&t.Result, t.storedTexts.Result),
		Status: t.status, Priority: t.Priority, Labels: orEmpty(t.Labels), Capabilities: orEmpty(t.Capabilities), Assignee: t.Assignee,
		Profile: t.Profile, NotBefore: t.NotBefore, CommandName: command.Name, CommandArgs: command.Args, Parent: t.Parent, Ancestors: orEmpty(t.Ancestors),
		ConditionTask: condition.Task, ConditionOutcome: condition.Outcome, Gated: t.Gated, PlanApproved: t.PlanApproved, Draft: t.Draft,
		Placed: t.Placed, Reshaped: t.reshaped, Trimmed: t.trimmed, WorkLeft: t.workLeft, Advice: t.Advice,
		Feature: t.Feature, Landed: t.landed, Resolves: t.Resolves, Reverts: t.Reverts, RevertedBy: t.RevertedBy,
		Origin: t.Origin, ExternalID: t.ExternalID, Holder: t.Holder, LastHolder: t.LastHolder, Lapsed: t.Lapsed,
		Attempts: t.Attempts, BackoffUntil: t.BackoffUntil, ReservedUntil: t.ReservedUntil, EarlierBranches: orEmpty(t.EarlierBranches),
		Outcome: t.Outcome, Revision: t.Revision, WaitingFor: orEmpty(t.waits), Held: t.held, Queue: t.queue, WakeAt: t.wakeAt,
		HasParts: len(t.Dependencies) > 0 || t.Override != nil || t.MR.Exists(),
		Version:  t.Version, CreatedBy: t.CreatedBy, CreatedAt: t.CreatedAt, UpdatedAt: t.UpdatedAt,
	}
}

func (c *changes) add(t *Task) {
	c.tasks = append(c.tasks, t)
	if row, names := t.replaced(); len(names) > 0 {
		c.earlier = append(c.earlier, row)
	}
	if !slices.Equal(t.Dependencies, t.stored.Dependencies) {
		if len(t.stored.Dependencies) > 0 {
			c.relinked = append(c.relinked, t.Key)
		}
		for i, d := range t.Dependencies {
			c.dependencies = append(c.dependencies, dependencyRow{t.Key, d.Key, i + 1, d.Locked, d.Implied})
		}
	}
	if !reflect.DeepEqual(t.Override, t.stored.Override) {
		if t.stored.Override != nil {
			c.overridden = append(c.overridden, t.Key)
		}
		override := cmp.Or(t.Override, &authority.Override{})
		for _, row := range []policyRow{{t.Key, "set", override.Set}, {t.Key, "floor", authority.Waivers{PolicyPatch: override.Floor}}} {
			if !reflect.ValueOf(row.PolicyPatch).IsZero() {
				c.policies = append(c.policies, row)
			}
		}
	}
	if t.queue != "" && t.queue != t.stored.queue {
		if c.queues == nil {
			c.queues = map[string]Route{}
		}
		c.queues[t.queue], _ = t.readyRoute()
	}
	// Any change to its task may give the merge queue something to do.
	if t.MR.Exists() {
		c.requests = append(c.requests, t.MR)
	}
}

// store queues the statements, in the order that the foreign keys need.
func (c *changes) store(ctx context.Context, tx *call.Tx) (err error) {
	db := taskdb.New(tx.Later())
	for name, r := range c.queues {
		err = cmp.Or(err, db.QueueAdd(ctx, taskdb.QueueAddParams{
			Name: name, Project: r.Project, Member: r.Member, Capabilities: orEmpty(r.Capabilities), Command: r.Command, Profile: r.Profile,
		}))
	}
	return cmp.Or(err,
		storeTasks(ctx, tx, c.tasks), asJSON(ctx, c.earlier, db.EarlierTextAdd),
		unlessEmpty(ctx, c.relinked, db.DependencyClear), asJSON(ctx, c.dependencies, db.DependencyAdd),
		unlessEmpty(ctx, c.overridden, db.PolicyClear), asJSON(ctx, c.policies, db.PolicyAdd),
		unlessEmpty(ctx, c.requests, func(ctx context.Context, requests []mr.Request) error { return mr.Put(ctx, tx, requests) }))
}

func storeTasks(ctx context.Context, tx *call.Tx, tasks []*Task) error {
	if len(tasks) == 1 {
		storeOne(tx, tasks[0])
		return nil
	}
	var inserted []row
	var updated [][]byte
	for _, t := range tasks {
		if t.isNew {
			inserted = append(inserted, t.row())
			continue
		}
		encoded, err := json.Marshal(t.row())
		if err != nil {
			return err
		}
		updated = append(updated, encoded)
	}
	if len(inserted) > manyRows {
		tx.Replan()
	}
	db := taskdb.New(tx.Later())
	return cmp.Or(asJSON(ctx, inserted, db.TaskInsert), unlessEmpty(ctx, updated, db.TaskUpdate))
}

func unlessEmpty[T any](ctx context.Context, rows []T, store func(context.Context, []T) error) error {
	if len(rows) == 0 {
		return nil
	}
	return store(ctx, rows)
}

func asJSON[T any](ctx context.Context, rows []T, store func(context.Context, []byte) error) error {
	if len(rows) == 0 {
		return nil
	}
	encoded, err := json.Marshal(rows)
	if err != nil {
		return err
	}
	return store(ctx, encoded)
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
