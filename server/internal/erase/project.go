package erase

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/dispatch"
	"uix.su/teamboard/server/internal/feed"
	"uix.su/teamboard/server/internal/member"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/task"
	"uix.su/teamboard/server/internal/workflow"
)

// The conditions under which a row belongs to the project $1.
const (
	ofProject = "project = $1"
	ofTasks   = "task in (select key from tasks where project = $1)"
	ofRuns    = "run in (select id from runs where project = $1)"
)

// projectRows lists the tables from which a project's rows are deleted. Those that are missing either
// follow by a cascade or are dealt with in deleteProject, and a test fails for one that is neither.
var projectRows = map[string]string{
	"asks":           ofProject,
	"ask_tasks":      ofTasks,
	"budget_hits":    ofProject,
	"checks":         ofTasks,
	"corrections":    ofRuns,
	"deliveries":     ofProject,
	"dependencies":   ofTasks,
	"fruitless_runs": "revision in (select id from revisions where " + ofTasks + ")",
	"merge_requests": ofProject,
	"origins":        "id in (select key from tasks where project = $1)",
	"pull_authors":   ofTasks,
	"queues":         ofProject,
	"reviews":        ofTasks,
	"revisions":      ofTasks,
	"runs":           ofProject,
	"task_counts":    ofProject,
	"task_files":     ofTasks,
	"task_policies":  ofTasks,
	"tasks":          ofProject,
	"transcripts":    ofRuns,
	"wanted_runs":    ofTasks,
}

func (r rules) deleteProject(ctx context.Context, tx *call.Tx, in api.ProjectDeleteInput) (none api.Event, err error) {
	project, err := tx.Project(in.Project)
	if err != nil {
		return none, err
	}
	key := project.Key
	if err := authority.MayDeleteProject(project.Project); err != nil {
		return none, err
	}
	if err := clearRunsElsewhere(ctx, tx, key); err != nil {
		return none, err
	}
	if err := releaseDependents(ctx, tx, key); err != nil {
		return none, err
	}
	if err := workflow.DropSchedules(ctx, tx, key); err != nil {
		return none, err
	}
	if err := leaveTeam(ctx, tx, key); err != nil {
		return none, err
	}
	// What was uploaded to the team room and then attached here goes too, unless it is also used elsewhere.
	borrowed, err := column[string](ctx, tx, "select file from task_files where "+ofTasks+`
		union select jsonb_path_query(data, '$.attachments[*].id') #>> '{}' from events where type = 'message' and project = $1`, key)
	if err != nil {
		return none, err
	}
	// Events that this write has caused in the project must be in the log before it is cleared.
	if _, err := tx.Events(ctx); err != nil {
		return none, err
	}
	if err := dropNumbers(ctx, tx, key); err != nil {
		return none, err
	}
	deleteRows(tx, key)
	if borrowed, err = unusedAttachments(ctx, tx, borrowed); err != nil {
		return none, err
	}
	files, err := column[string](ctx, tx, "select id from files where project = $1 or id = any($2)", key, borrowed)
	if err != nil {
		return none, err
	}
	if _, err := r.dropFiles(ctx, tx, files); err != nil {
		return none, err
	}
	if err := dispatch.Reconcile(ctx, tx); err != nil {
		return none, err
	}
	return tx.Append(ctx, api.Event{Type: api.EventProjectDeleted, Data: api.EventData{Args: map[string]string{"project": key}}})
}

// releaseDependents lets the tasks of other projects stop waiting for this one's, and says so to those that still did.
func releaseDependents(ctx context.Context, tx *call.Tx, project string) error {
	set := task.Open(tx)
	return tx.As(call.Tracker, func() error {
		released, err := set.DropDependenciesOn(ctx, project)
		if err != nil {
			return err
		}
		for _, t := range released {
			tx.Notice(t.Project, t.Key, words.New("notice.dependency_deleted", "project", project))
		}
		return review.Save(ctx, set)
	})
}

// leaveTeam takes the key out of members' projects and projects' siblings. A member who
// had no other is left with an empty list, which is no project, where nil would be all.
func leaveTeam(ctx context.Context, tx *call.Tx, key string) error {
	without := func(keys []string) []string {
		return slices.DeleteFunc(slices.Clone(keys), func(other string) bool { return other == key })
	}
	team := tx.Roster
	for _, other := range slices.Sorted(maps.Keys(team.Projects)) {
		if p := team.Projects[other].Project; slices.Contains(p.Siblings, key) {
			p.Siblings = without(p.Siblings)
			roster.PutProject(tx.Tx, p, team.Projects[other].PausedBy)
			tx.Emit(api.Event{Type: api.EventProjectUpdated, Project: other, Data: api.EventData{Project: &p, Changed: []string{"siblings"}}})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(team.Members)) {
		if m := team.Members[name].Member; slices.Contains(m.Projects, key) {
			m.Projects = without(m.Projects)
			roster.PutMember(tx.Tx, m, team.Members[name].PausedBy)
			if _, err := member.Announce(ctx, tx, name); err != nil {
				return err
			}
		}
	}
	return nil
}

// dropNumbers lets a later project of the key count its tasks from 1, unless this one's had branches.
// Those are named after their tasks and stay in the repository, where a new task would take one for its own.
func dropNumbers(ctx context.Context, tx *call.Tx, key string) error {
	var branched bool
	err := tx.QueryRow(ctx, `select exists (select from merge_requests where project = $1
		union all select from runs where project = $1 and git ->> 'branch' <> '')`, key).Scan(&branched)
	if !branched {
		tx.Queue("drop sequence " + roster.TaskNumbers(key))
	}
	return err
}

func deleteRows(tx *call.Tx, key string) {
	// The agents' days go on counting what they spent here.
	tx.Queue(`with moved as (delete from spending where project = $1 returning *)
		insert into spending (day, member, project, runs, cost_usd) select day, member, '', runs, cost_usd from moved
		on conflict (day, member, project) do update set runs = spending.runs + excluded.runs, cost_usd = spending.cost_usd + excluded.cost_usd`, key)
	// Work elsewhere that began here must not count against a later task of the same key.
	for _, table := range []string{"tasks", "runs", "deliveries"} {
		tx.Queue("update "+table+" set origin = 'deleted ' || origin where project <> $1 and starts_with(origin, $1 || '-')", key)
	}
	tx.Queue(`update bridge_messages set project = '', task = '', subject = $2
		where project = $1 or $1 = any(string_to_array(subject, ' '))`, key, api.SubjectErased)
	tx.Queue("update origins set project = '' where project = $1", key)
	tx.Queue("delete from merge_pulls where url in (select data #>> '{args,url}' from events where type = 'notice' and project = $1)", key)
	forgetResults(tx, "convert_from(result, 'UTF8') ~ $1", `"(project|key)":"`+key+`"|"projects":\[[^]]*"`+key+`"`)
	unindex(tx, ofProject, key)
	feed.EraseProject(tx.Tx, key)

	// Tasks, revisions and runs refer to each other, and foreign keys are checked at the end of a statement.
	var deletes []string
	for _, table := range slices.Sorted(maps.Keys(projectRows)) {
		deletes = append(deletes, fmt.Sprintf("no_%s as (delete from %[1]s where %s)", table, projectRows[table]))
	}
	tx.Queue("with "+strings.Join(deletes, ", ")+" delete from projects where key = $1", key)
}
