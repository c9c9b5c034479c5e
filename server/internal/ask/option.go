package ask

import (
	"regexp"
	"slices"
	"strings"

	"uix.su/teamboard/api"
)

// The options of the tracker's questions.
const (
	// Retry lets the work go on. Where it is offered, so do any other words.
	Retry = "retry"
	// Cancel cancels the Ask's tasks.
	Cancel = "cancel"
	// Continue drops a cancelled dependency.
	Continue = "continue"
	// Skip gives up on a message, or on a check that only a model asked for.
	Skip = "skip"
	// Seen closes a warning.
	Seen = "ok"
	// Wait gives CI its whole time again.
	Wait = "wait"
	// Waive takes CI out of the policies of the Ask's tasks.
	Waive = "waive"
	// Revert undoes the merge of the Ask's task.
	Revert = "revert"
)

// labels are the words on the options' buttons, which people also type and say.
var labels = map[string][]string{
	Retry:     {"try again", "повторить"},
	Cancel:    {"cancel task", "cancel the task", "cancel these tasks", "отмена", "отменить", "отменить задачу", "отменить эти задачи"},
	Continue:  {"continue without it", "продолжить", "продолжить без неё", "продолжить без нее"},
	Skip:      {"пропустить"},
	Seen:      {"got it", "понятно"},
	Wait:      {"keep waiting", "ждать", "ждать дальше"},
	Waive:     {"go on without ci", "продолжить без ci"},
	Revert:    {"revert it", "откатить"},
	api.Allow: {"разрешить"},
}

// countedCancel is the button of an Ask about several tasks.
var countedCancel = regexp.MustCompile(`^(cancel|отменить) \d[\d,\pZ]* (tasks?|задач[уи]?)$`)

// Chooses reports whether an answer is one of the options of the tracker's question.
func Chooses(a api.Ask, answer, option string) bool {
	words := strings.ToLower(strings.TrimRight(strings.TrimSpace(answer), ".!"))
	if countedCancel.MatchString(words) {
		words = Cancel
	}
	return a.From == "" && slices.Contains(a.Options, option) && (words == option || slices.Contains(labels[option], words))
}

// chosen returns the option that an answer names, or "".
func chosen(a api.Ask, answer string) string {
	for _, option := range a.Options {
		if Chooses(a, answer, option) {
			return option
		}
	}
	return ""
}

// Settles reports whether an answer does something about what was asked. Words that
// choose nothing leave a stuck task as it is, unless another try is all that it needs.
func Settles(a api.Ask, answer string) bool {
	return a.From != "" || slices.Contains(a.Options, Retry) || chosen(a, answer) != ""
}
