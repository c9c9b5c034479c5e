package review

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/task"
)

const (
	// TroublePrefix starts what a task says while its repository cannot be worked with.
	TroublePrefix = "Trouble with the repository: "
	// RefusalPrefix starts what it says while the forge refuses its merge.
	RefusalPrefix = "Cannot merge yet: "
)

// troubled reports a merge request whose repository is in the way, at whatever stage.
func troubled(t *task.Task) bool {
	return t.MR.Unread() || t.MR.Open() && (t.MR.Stalled || strings.HasPrefix(t.MR.Wait, TroublePrefix))
}

func mergeWait(t *task.Task) api.Wait {
	reason := t.MR.Wait
	switch {
	case strings.HasPrefix(reason, TroublePrefix) || t.MR.Stuck != "":
	case t.MR.Unread():
		reason = TroublePrefix + "it does not answer, so the submitted commits have yet to be read. The work is kept, and the tracker keeps trying."
	case t.MR.Stalled:
		reason = TroublePrefix + "it is slow to answer, or does not answer at all. The tracker keeps trying."
	}
	return api.Wait{Code: api.WaitMerge, Text: cmp.Or(reason, "Waits for its turn to merge."), Subject: reason}
}

// askIfStuck calls a person to a merge request that the queue cannot move. Those that wait for the same reason share the Ask.
func (j *judging) askIfStuck() {
	stuck := j.t.MR.Stuck
	if stuck == "" || !j.t.MR.Open() {
		return
	}
	if reason, refused := strings.CutPrefix(stuck, RefusalPrefix); refused {
		j.ask(ask.MergeRefused, Gist(reason), map[string]string{"reason": reason},
			"The repository refuses the merge. Remove the cause, or merge the change by hand; the tracker keeps trying. The reason: "+sentence(reason))
		return
	}
	reason := strings.TrimPrefix(stuck, TroublePrefix)
	j.ask(ask.RepositoryStuck, Gist(reason), map[string]string{"reason": reason},
		"Work waits because the repository cannot be used. Mend it, or change the project's settings; the tracker keeps trying. The reason: "+sentence(reason))
}

func sentence(text string) string { return strings.TrimRight(text, ". ") + "." }

// Gist is equal for reasons that differ only in words with digits, as times, hashes and the numbers of requests are.
func Gist(reason string) string {
	words := slices.DeleteFunc(strings.Fields(reason), func(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) })
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(words, " "))))
}
