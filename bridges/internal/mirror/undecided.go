package mirror

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
	"uix.su/teamboard/internal/words"
)

const (
	// subjectAbout marks the bot's notice about a decision, whose subject follows. No outcome is written over it.
	subjectAbout = "about "
	// memoReplied is followed by an account and its message, and holds the subject of the decision that the message has left open.
	memoReplied = "replied "
	// memoUndecided is followed by an account and a decision about which it has had the notice.
	memoUndecided = "undecided "
)

// decisionBehind takes a reply for one to the decision itself if it answers the bot's notice about that, the words of a spoken
// reply to it, or its sender's own earlier attempt.
func (s *session) decisionBehind(ctx context.Context, u Update, target api.BridgeMessage) (api.BridgeMessage, error) {
	if subject, isNotice := strings.CutPrefix(target.Subject, subjectAbout); isNotice {
		target.Subject = subject
		shown, err := s.find(ctx, api.BridgeFindInput{Subject: subject})
		for _, post := range shown {
			target.Seq = cmp.Or(target.Seq, post.Seq)
		}
		return target, err
	}
	if target.Seq == 0 || isDecision(target) {
		return target, nil
	}
	if ask, err := s.askSpokenTo(ctx, u, target); err != nil || ask != "" {
		target.Subject = subjectAsk + ask
		return target, err
	}
	subject, err := s.memo(ctx, memoReplied+u.From.ID+" "+target.ID)
	target.Subject = cmp.Or(subject, target.Subject)
	return target, err
}

// askSpokenTo returns the Ask that a recording was meant to answer, if target shows its words, or is the sender's own from anywhere.
func (s *session) askSpokenTo(ctx context.Context, u Update, target api.BridgeMessage) (string, error) {
	note, err := s.event(ctx, target.Seq)
	if err != nil || note.Data.Voice == nil {
		return "", err
	}
	if target.Subject != subjectHeard {
		if member, err := s.memberOf(ctx, u.From); err != nil || member != note.Actor {
			return "", err
		}
	}
	return note.Data.Voice.Ask, nil
}

// undecided tells a linked person that their reply to a decision has not settled it, and what would. A remark is no mistake, so each person
// hears this once for each decision.
func (s *session) undecided(ctx context.Context, u Update, decision api.BridgeMessage, message api.Event, refusal *api.Error) error {
	if !isDecision(decision) && !strings.HasPrefix(decision.Subject, subjectRevert) {
		return nil
	}
	if member, err := s.memberOf(ctx, u.From); err != nil || member == "" {
		return err
	}
	notice := api.BridgeMessage{Project: decision.Project, Task: decision.Task}
	if isDecision(decision) {
		notice.Subject = subjectAbout + decision.Subject
		if err := s.saveMemo(ctx, memoReplied+u.From.ID+" "+u.Message, decision.Subject); err != nil {
			return err
		}
	}
	if voice := message.Data.Voice; voice != nil && voice.Ask != "" {
		return nil // it may yet answer, and the bot says so with its words if it does not
	}
	says, state, err := s.howToDecide(ctx, decision, refusal)
	if api.CodeOf(err) == api.CodeNotFound {
		return nil
	} else if err != nil || state == "" {
		return err
	}
	key := fmt.Sprintf("%s%s %.12x", memoUndecided, u.From.ID, sha256.Sum256([]byte(state+" "+decision.Task+" "+decision.Subject)))
	return s.once(ctx, key, func() error {
		return s.reply(ctx, u, card{text: richtext.Plain(s.say(says)), about: []api.BridgeMessage{notice}})
	})
}

// howToDecide words the notice for a decision in its present state, which is "" if there is nothing to say.
func (s *session) howToDecide(ctx context.Context, decision api.BridgeMessage, refusal *api.Error) (says words.Phrase, state string, err error) {
	how := words.New("undecided.press")
	if s.Dialect.Reactions {
		how = words.New("undecided.react")
	}
	kind, id, _ := strings.Cut(decision.Subject, " ")
	switch kind + " " {
	case subjectRevert:
		if id != "" {
			state = api.AskOpen
		}
		return words.New("undecided.revert", "how", how), state, nil
	case subjectReview:
		task, err := api.TaskGet.Call(ctx, s.socket, api.TaskInput{Task: decision.Task})
		if awaitsPerson(task) && reviewSubject(task.Task) == decision.Subject {
			state = api.AskOpen
		}
		return words.New("undecided.review", "how", how), state, err
	}
	ask, err := api.AskGet.Call(ctx, s.socket, api.AskInput{Ask: id})
	switch {
	case ask.State != api.AskOpen:
		says = words.New("undecided.late")
	case refusal != nil:
		says = words.New("undecided.refused", "refusal", s.wordRefusal(refusal))
	case ask.Kind == api.AskPermission:
		says = words.New("undecided.permission")
	case ask.From == "":
		says = words.New("undecided.board", "how", how)
	default:
		says = words.New("undecided.question")
	}
	return says, ask.State, err
}
