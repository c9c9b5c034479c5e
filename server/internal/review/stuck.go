package review

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/task"
)

// How the two waits begin in English, whichever version stored them.
const (
	troublePrefix = "Trouble with the repository: "
	refusalPrefix = "Cannot merge yet: "
)

// Trouble is what a task says while its repository cannot be worked with.
func Trouble(cause words.Phrase) words.Phrase { return words.New("wait.trouble", "reason", cause) }

// Refused is what it says while the forge refuses its merge.
func Refused(cause words.Phrase) words.Phrase { return words.New("wait.refused", "reason", cause) }

// Cause takes the cause out of what Trouble or Refused has made.
func Cause(wait words.Phrase) words.Phrase {
	if cause := wait.Value("reason"); cause.Key != "" {
		return cause
	}
	return words.Plain(strings.TrimPrefix(strings.TrimPrefix(wait.String(), troublePrefix), refusalPrefix))
}

// troubled reports a merge request whose repository is in the way, at whatever stage.
func troubled(t *task.Task) bool {
	return t.MR.Unread() || t.MR.Open() && (t.MR.Stalled || strings.HasPrefix(t.MR.Wait, troublePrefix))
}

func mergeWait(t *task.Task) api.Wait {
	reason := words.From(t.MR.WaitWording, t.MR.Wait)
	switch {
	case strings.HasPrefix(t.MR.Wait, troublePrefix) || t.MR.Stuck != "":
	case t.MR.Unread():
		reason = Trouble(words.New("wait.unread"))
	case t.MR.Stalled:
		reason = Trouble(words.New("wait.stalled"))
	case t.MR.Wait == "":
		return words.New("wait.turn").Wait(api.Wait{Code: api.WaitMerge})
	}
	return reason.Wait(api.Wait{Code: api.WaitMerge, Subject: reason.String()})
}

// askIfStuck calls a person to a merge request that the queue cannot move. Those that wait for the same reason share the Ask.
func (j *judging) askIfStuck() {
	stuck := j.t.MR.Stuck
	if stuck == "" || !j.t.MR.Open() {
		return
	}
	reason := Cause(words.From(j.t.MR.WaitWording, stuck))
	if strings.HasPrefix(stuck, refusalPrefix) {
		j.ask(ask.MergeRefused, Gist(reason.String()), words.New("notice.merge_refused", "reason", reason))
		return
	}
	j.ask(ask.RepositoryStuck, Gist(reason.String()), words.New("notice.repository_stuck", "reason", reason))
}

// Gist is equal for reasons that differ only in words with digits, as times, hashes and the numbers of requests are.
func Gist(reason string) string {
	kept := slices.DeleteFunc(strings.Fields(reason), func(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) })
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(kept, " "))))
}
