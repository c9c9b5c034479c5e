package format

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

var (
	untitled = words.New("import.untitled")
	repeated = words.New("import.repeated")
)

// add takes a record whose Status is still the file's own word.
func (f *File) add(r Record) error {
	if err := f.countItems(&r); err != nil {
		return err
	}
	f.dropZeros(&r)
	r.Title = oneLine(r.Title)
	named := [2]string{strings.ToLower(r.Ref), r.Title}
	switch {
	case r.Title == "":
		return f.leaveOut(r.Row, untitled)
	case r.Ref != "" && f.titled[named]:
		// Asana lists a subtask again if it is also in the project itself.
		return f.leaveOut(r.Row, repeated)
	case len(f.Records) == MaxRecords:
		return rowError(r.Row, words.New("import.many_tasks", "limit", MaxRecords))
	}
	f.titled[named] = true
	f.mend(&r)
	if fault := r.fault(); fault != nil {
		return rowError(r.Row, fault)
	}
	f.settleStatus(&r)
	f.Records = append(f.Records, r)
	return nil
}

// oneLine leaves a huge title as it is beyond the part that is kept, since taking it apart would cost many times its size.
func oneLine(title string) string {
	title = strings.TrimSpace(title)
	head := prefix(title, api.MaxTextBytes)
	return strings.Join(strings.Fields(head), " ") + title[len(head):]
}

func badName(name string) bool {
	return utf8.RuneCountInString(name) > 100 || strings.ContainsFunc(name, unicode.IsControl)
}

// fault checks what only our own export holds, here where the row is still known. To drop any of that could take a review away.
func (r Record) fault() error {
	policy := api.DefaultPolicy()
	if r.Policy != nil {
		policy = r.Policy.Over(policy)
	}
	names, texts := slices.Clone(policy.Checks), append([]string{r.Outcome}, r.Locked...)
	if r.When != nil {
		texts = append(texts, r.When.Task, r.When.Outcome)
	}
	if r.Command != nil {
		names, texts = append(names, r.Command.Name), append(texts, r.Command.Args...)
	}
	switch {
	case len(r.Locked) > maxDependencies:
		return words.New("import.long_list", "limit", maxDependencies)
	case slices.ContainsFunc(names, badName) || (r.Command != nil && r.Command.Name == ""):
		return words.New("import.bad_name")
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
