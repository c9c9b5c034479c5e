package mirror

import (
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
	"uix.su/teamboard/internal/words"
)

// runsListed bounds the runs that the bot offers to stop.
const runsListed = 10

// afterName is the punctuation that may part a key or a name from the reason.
const afterName = ",:.!"

// stop reads "[TASK or AGENT] [reason]". With neither it is about the task that it answers, or else the only run there is.
// It parks a task whose work it ends, which would otherwise be taken again at once.
func (s *session) stop(ctx context.Context, u Update) error {
	member, err := s.author(ctx, u)
	if err != nil {
		return err
	}
	live, err := all(func(page api.Page) (api.List[api.Run], error) {
		return api.RunList.Call(ctx, s.socket, api.RunListInput{State: api.RunLive, Page: page})
	})
	if err != nil {
		return err
	}
	live = slices.DeleteFunc(live, func(r api.Run) bool { return !sees(member, r.Project) })
	what, reason, err := s.whatToStop(ctx, u)
	if err != nil {
		return err
	}
	chosen := slices.DeleteFunc(slices.Clone(live), func(r api.Run) bool {
		return what == "" || !strings.EqualFold(r.Task, what) && !strings.EqualFold(r.Member, what)
	})
	// Words that name nothing may be a misspelt name, so they stop no other run.
	if what == "" && reason == "" && len(live) == 1 {
		chosen = live
	}
	var lines []richtext.Text
	for _, r := range chosen {
		write := s.writeFor(u)
		write.Run, write.IdempotencyKey = r.ID, write.IdempotencyKey+":"+r.ID
		_, err := api.RunStop.Call(ctx, s.socket, api.RunStopInput{RunWrite: api.RunWrite(write), Reason: clip(reason, 500), Park: r.Kind == api.RunWork})
		if api.CodeOf(err) == api.CodeLeaseLost { // it has just ended by itself
			live = slices.DeleteFunc(slices.Clone(live), func(other api.Run) bool { return other.ID == r.ID })
			continue
		} else if err != nil {
			return err
		}
		lines = append(lines, s.stoppedLine(r))
	}
	if len(lines) == 0 {
		lines = s.nothingStopped(what, live)
	}
	return s.reply(ctx, u, card{text: richtext.Join("\n", lines...)})
}

// whatToStop falls back on the task that the command answers.
func (s *session) whatToStop(ctx context.Context, u Update) (what, reason string, err error) {
	members, err := all(func(page api.Page) (api.List[api.Member], error) {
		return api.MemberList.Call(ctx, s.socket, api.MemberListInput{Page: page})
	})
	if err != nil {
		return "", "", err
	}
	if what, reason = splitStop(u.Text.String(), members); what != "" {
		return what, reason, nil
	}
	target, err := s.target(ctx, u)
	return target.Task, reason, err
}

// splitStop takes the first word for a name only if it is a task's key or a member's name, or is written as a mention.
func splitStop(arguments string, members []api.Member) (what, reason string) {
	text := singleSpaced(arguments)
	word, rest, _ := strings.Cut(text, " ")
	name, mentioned := strings.CutPrefix(strings.TrimRight(word, afterName), "@")
	if name != "" && (mentioned || leadingKey(name) == name ||
		slices.ContainsFunc(members, func(m api.Member) bool { return strings.EqualFold(m.Name, name) })) {
		return name, rest
	}
	return "", text
}

// singleSpaced also drops NUL, which the tracker refuses.
func singleSpaced(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(text, "\x00", "")), " ")
}

func (s *session) stoppedLine(r api.Run) richtext.Text {
	says := words.New("room.stopped_judging", "member", r.Member)
	switch r.Kind {
	case api.RunWork:
		says = words.New("room.stopped", "member", r.Member)
	case api.RunReply:
		return richtext.Plain(s.say(words.New("room.stopped_reply", "member", r.Member)))
	}
	return richtext.Join(" ", richtext.Plain(s.say(says)), s.thread(r.Project, r.Task))
}

// nothingStopped says why, and lists what could be.
func (s *session) nothingStopped(what string, live []api.Run) []richtext.Text {
	if len(live) == 0 {
		return []richtext.Text{richtext.Plain(s.say(words.New("room.stop_idle")))}
	}
	says := words.New("room.stop_usage")
	if what != "" {
		says = words.New("room.stop_no_run", "name", clip(what, 40))
	}
	lines := []richtext.Text{richtext.Plain(s.say(says))}
	for _, r := range live[:min(len(live), runsListed)] {
		lines = append(lines, richtext.Join(" · ", richtext.Plain("• "+r.Member), s.thread(r.Project, r.Task)))
	}
	if rest := len(live) - runsListed; rest > 0 {
		lines = append(lines, richtext.Plain(s.say(words.New("room.and_more", "count", rest))))
	}
	return lines
}
