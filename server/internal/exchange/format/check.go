package format

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"uix.su/teamboard/api"
)

// add takes a record whose Status is still the file's own word.
func (f *File) add(r Record) error {
	if len(r.Title) <= api.MaxTextBytes { // A longer one is refused without being taken apart.
		r.Title = strings.Join(strings.Fields(r.Title), " ")
	}
	if len(f.Records) == MaxRecords {
		return RowError(r.Row, "one import holds at most %d tasks; split the file", MaxRecords)
	}
	if fault := r.fault(); fault != "" {
		return RowError(r.Row, "%s", fault)
	}
	if err := f.countItems(&r); err != nil {
		return err
	}
	status, known := statuses[fold(string(r.Status))]
	if !known {
		f.Warn("row %d: the status %.60q is unknown, so the task goes to backlog", r.Row, r.Status)
		status = api.StatusBacklog
	}
	r.Status = status
	f.Records = append(f.Records, r)
	return nil
}

// fault holds a record to a task's limits here, where its row is still known.
func (r Record) fault() string {
	names := slices.Concat(r.Labels, r.Capabilities)
	policy := api.DefaultPolicy()
	if r.Policy != nil {
		policy = r.Policy.Over(policy)
	}
	names = append(names, policy.Checks...)
	texts := slices.Concat([]string{r.Ref, r.Title, r.Description, r.Acceptance, r.Result, r.Outcome, r.Assignee, r.Parent}, r.DependsOn, r.Locked)
	if r.When != nil {
		texts = append(texts, r.When.Task, r.When.Outcome)
	}
	for _, comment := range r.Comments {
		texts = append(texts, comment.Author, comment.Text)
	}
	if r.Command != nil {
		names, texts = append(names, r.Command.Name), append(texts, r.Command.Args...)
	}
	badName := func(name string) bool {
		return utf8.RuneCountInString(name) > 100 || strings.ContainsFunc(name, unicode.IsControl)
	}
	badTime := func(at *time.Time) bool { return at != nil && (at.UTC().Year() < 1970 || at.UTC().Year() > 9998) }
	switch {
	case r.Title == "":
		return "the title is empty; give it one or remove the row"
	case utf8.RuneCountInString(r.Title) > 300:
		return "the title is longer than 300 characters; move the rest to the description"
	case utf8.RuneCountInString(r.Ref) > 300: // Every link to the task repeats it.
		return "the id is longer than 300 characters"
	case r.Priority < 0 || r.Priority > 4:
		return "the priority is not from 0 (urgent) to 4"
	case len(r.Labels) > 50 || len(r.Capabilities) > 50 || max(len(r.DependsOn), len(r.Locked)) > 200:
		return listLimits
	case slices.ContainsFunc(names, badName) || (r.Command != nil && r.Command.Name == ""):
		return "a label, capability, check or command is named by one line of up to 100 characters"
	case r.Profile != "" && !api.ValidProfile(strings.ToLower(strings.TrimSpace(r.Profile))):
		return api.ProfileRule
	case badTime(r.NotBefore) || (!r.CreatedAt.IsZero() && badTime(&r.CreatedAt)):
		return "a date is not between the years 1970 and 9998"
	case min(policy.HumanApprovals, policy.AgentApprovals) < 0 || max(policy.HumanApprovals, policy.AgentApprovals) > 10 ||
		(policy.Merge != api.MergeCommit && policy.Merge != api.MergeSquash):
		return "a policy takes 0 to 10 approvals, and merge or squash"
	case slices.ContainsFunc(texts, func(text string) bool { return len(text) > api.MaxTextBytes }):
		return "a text is longer than 256 KiB"
	case slices.ContainsFunc(texts, func(text string) bool { return strings.ContainsRune(text, 0) }):
		return "a text holds the character U+0000, which cannot be stored"
	}
	return ""
}
