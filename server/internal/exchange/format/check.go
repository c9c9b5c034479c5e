package format

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

const maxTitle = 300

var (
	untitled = words.New("import.untitled")
	repeated = words.New("import.repeated")
)

// add takes a record whose Status is still the file's own word.
func (f *File) add(r Record) error {
	if err := f.countItems(&r); err != nil {
		return err
	}
	if len(r.Title) > api.MaxTextBytes { // It is refused without being taken apart.
		return rowError(r.Row, words.New("import.long_text"))
	}
	r.Title = strings.Join(strings.Fields(r.Title), " ")
	switch {
	case r.Title == "":
		return f.leaveOut(r.Row, untitled)
	case r.Ref != "" && f.titles[r.Ref] == r.Title:
		// Asana lists a subtask again if it is also in the project itself.
		return f.leaveOut(r.Row, repeated)
	case len(f.Records) == MaxRecords:
		return rowError(r.Row, words.New("import.many_tasks", "limit", MaxRecords))
	}
	f.titles[r.Ref] = r.Title
	f.mend(&r)
	if fault := r.fault(); fault != nil {
		return rowError(r.Row, fault)
	}
	f.settleStatus(&r)
	f.Records = append(f.Records, r)
	return nil
}

// mend fits in what other trackers allow and this one does not.
func (f *File) mend(r *Record) {
	if utf8.RuneCountInString(r.Title) > maxTitle {
		f.Warn(r.Row, words.New("import.long_title", "limit", maxTitle))
		r.Title, r.Description = string([]rune(r.Title)[:maxTitle-1])+"…", strings.TrimSpace(r.Title+"\n\n"+r.Description)
	}
	r.Labels = slices.DeleteFunc(r.Labels, func(label string) bool {
		if badName(label) {
			f.Warn(r.Row, words.New("import.bad_label", "value", Short(label)))
		}
		return badName(label)
	})
	if r.Profile != "" && !api.ValidProfile(strings.ToLower(strings.TrimSpace(r.Profile))) {
		f.Warn(r.Row, words.New("import.bad_profile", "value", Short(r.Profile)))
		r.Profile, r.signs.unheld = "", true
	}
	if nobody[fold(r.Assignee)] {
		r.Assignee = ""
	}
}

func badName(name string) bool {
	return utf8.RuneCountInString(name) > 100 || strings.ContainsFunc(name, unicode.IsControl)
}

// fault holds a record to a task's limits here, where its row is still known.
func (r Record) fault() error {
	policy := api.DefaultPolicy()
	if r.Policy != nil {
		policy = r.Policy.Over(policy)
	}
	names := slices.Concat(r.Capabilities, policy.Checks)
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
	switch {
	case utf8.RuneCountInString(r.Ref) > maxTitle: // Every link to the task repeats it.
		return words.New("import.long_id", "limit", maxTitle)
	case len(r.Labels) > 50 || len(r.Capabilities) > 50 || max(len(r.DependsOn), len(r.Locked)) > 200:
		return errLongList
	case slices.ContainsFunc(names, badName) || (r.Command != nil && r.Command.Name == ""):
		return words.New("import.bad_name")
	case (r.NotBefore != nil && !storable(*r.NotBefore)) || (!r.CreatedAt.IsZero() && !storable(r.CreatedAt)):
		return words.New("import.bad_year")
	case min(policy.HumanApprovals, policy.AgentApprovals) < 0 || max(policy.HumanApprovals, policy.AgentApprovals) > 10 ||
		(policy.Merge != api.MergeCommit && policy.Merge != api.MergeSquash):
		return words.New("import.bad_policy")
	case slices.ContainsFunc(texts, func(text string) bool { return len(text) > api.MaxTextBytes }):
		return words.New("import.long_text")
	case slices.ContainsFunc(texts, func(text string) bool { return strings.ContainsRune(text, 0) }):
		return words.New("import.zero_byte")
	}
	return nil
}
