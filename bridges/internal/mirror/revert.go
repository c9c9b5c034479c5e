package mirror

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
	"uix.su/teamboard/internal/words"
)

// The subject of an offer to revert holds all that the offer shows: the commit and the reason. A settled offer has neither.
const (
	subjectRevert = "revert "
	// A subject has room for this much of each.
	commitLength, maxReason = 12, 180

	choiceRevert, choiceKeep = "revert", "keep"
)

// keyFirst spells out its letters and its end, since (?i) admits the Kelvin sign, and \b takes a Russian letter for the end of a word.
var keyFirst = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9]{1,9}-\d+)(?:$|[^\pL\pN_])`)

// leadingKey returns the task's key with which a text begins, if there is one.
func leadingKey(text string) string {
	if match := keyFirst.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// offerRevert reads "[TASK] [reason]", and shows what a press would undo.
func (s *session) offerRevert(ctx context.Context, u Update) error {
	key, reason := splitRevert(u.Text.String())
	reason = cmp.Or(reason, s.say(words.New("undo.no_reason")))
	target, err := s.target(ctx, u)
	if err != nil {
		return err
	}
	key = strings.ToUpper(cmp.Or(key, target.Task))
	if err := s.mayRevert(ctx, u, key); err != nil {
		return err
	}
	if key == "" || utf8.RuneCountInString(reason) > maxReason {
		return s.tell(ctx, u, words.New("undo.usage", "limit", maxReason))
	}
	task, err := api.TaskGet.Call(ctx, s.socket, api.TaskInput{Task: key})
	switch {
	case api.CodeOf(err) == api.CodeNotFound:
		return noSuchTask(key)
	case err != nil:
		return err
	case task.MR == nil || task.MR.State != api.MRMerged:
		return words.Refuse(api.CodeConflict, "revert.nothing_merged", "task", key)
	}
	if err := s.notReverted(ctx, task.Task); err != nil {
		return err
	}
	// A merge that an early release recorded has no commit.
	commit := task.MR.MergeCommit[:min(len(task.MR.MergeCommit), commitLength)]
	return s.reply(ctx, u, card{
		text: richtext.Join("\n", s.taskLine(s.say(words.New("undo.offer")), task.Task),
			richtext.Plain(s.say(words.New("undo.effect", "commit", shortCommit(cmp.Or(commit, task.MR.Head)), "branch", task.MR.BaseBranch))),
			richtext.Plain(s.say(words.New("undo.reason", "reason", reason)))),
		buttons: []Button{{Label: s.say(words.New("undo.confirm")), Data: choiceRevert}, {Label: s.say(words.New("undo.keep")), Data: choiceKeep}},
		about:   []api.BridgeMessage{{Project: task.Project, Task: task.Key, Subject: subjectRevert + commit + " " + reason}},
	})
}

func splitRevert(arguments string) (key, reason string) {
	text := singleSpaced(arguments)
	if key = leadingKey(text); key != "" {
		text = strings.TrimLeft(text[len(key):], afterName)
	}
	return key, strings.TrimLeft(text, " :,")
}

// notReverted refuses a task whose merge is being undone, or has been. A revert that was cancelled, or undone in turn, does not count.
func (s *session) notReverted(ctx context.Context, task api.Task) error {
	if task.RevertedBy == "" {
		return nil
	}
	undoing, err := api.TaskGet.Call(ctx, s.socket, api.TaskInput{Task: task.RevertedBy})
	switch {
	case err != nil:
		return err
	case !undoing.Status.Closed():
		return words.Refuse(api.CodeConflict, "revert.under_way", "task", task.Key, "other", undoing.Key)
	case undoing.MR != nil && undoing.MR.State == api.MRMerged && undoing.RevertedBy == "":
		return words.Refuse(api.CodeConflict, "undo.already", "task", task.Key, "other", undoing.Key)
	}
	return nil
}

// mayRevert keeps an offer from whoever could not take it, and from being declined by them. The tracker judges the revert itself.
func (s *session) mayRevert(ctx context.Context, u Update, key string) error {
	member, err := s.author(ctx, u)
	switch project, _, _ := strings.Cut(key, "-"); {
	case err != nil:
		return err
	case member.Kind != api.KindHuman || !member.Level.AtLeast(api.TaskRevert.Level):
		return words.Refuse(api.CodeForbidden, "undo.manager_only")
	case !sees(member, project):
		return noSuchTask(key)
	}
	return nil
}

// noSuchTask is the same for a task that is hidden and one that does not exist.
func noSuchTask(key string) error {
	return words.Refuse(api.CodeNotFound, "undo.no_task", "task", clip(key, 40))
}

// settleRevert takes or declines an offer, once.
func (s *session) settleRevert(ctx context.Context, u Update, offer api.BridgeMessage) error {
	if err := s.mayRevert(ctx, u, offer.Task); err != nil {
		return err
	}
	commit, reason, open := strings.Cut(strings.TrimPrefix(offer.Subject, subjectRevert), " ")
	if !open || u.Data != choiceRevert && u.Data != choiceKeep {
		return s.acknowledge(ctx, u, s.say(words.New("undo.stale")))
	}
	member, err := s.memberOf(ctx, u.From)
	if err != nil {
		return err
	}
	outcome := richtext.Plain(s.say(words.New("undo.kept", "member", member)))
	if u.Data == choiceRevert {
		// The socket would repeat the call for as long as the repository is away, and nobody would be heard meanwhile.
		undoing, err := api.TaskRevert.Call(ctx, s.Tracker, api.TaskRevertInput{Write: s.writeFor(u), Task: offer.Task, Reason: reason, MergeCommit: commit})
		switch refusal, _ := errors.AsType[*api.Error](err); api.CodeOf(err) {
		case api.CodeConflict:
			outcome = richtext.Plain(s.wordRefusal(refusal))
		case api.CodeUnavailable:
			// That may have taken too long for the answer to a press to be seen. The offer stays.
			return s.reply(ctx, u, card{text: richtext.Plain(s.wordRefusal(refusal))})
		default:
			if err != nil {
				return err
			}
			outcome = richtext.Join(" ", richtext.Plain(s.say(words.New("undo.begun", "member", member))), s.thread(undoing.Project, undoing.Key))
		}
	}
	offer.Subject = subjectRevert
	if err := s.save(ctx, nil, offer); err != nil {
		return err
	}
	if err := s.acknowledge(ctx, u, outcome.String()); err != nil {
		return err
	}
	return s.queueReply(ctx, u, queuedReply{Over: offer.ID, Text: richtext.Join(" · ", s.thread(offer.Project, offer.Task), outcome)})
}
