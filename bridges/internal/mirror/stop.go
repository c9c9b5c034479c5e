package mirror

import (
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
	"uix.su/teamboard/internal/words"
)

// stop ends the work on a task, or an agent's work, and parks the task, which would otherwise be taken again at once.
func (s *session) stop(ctx context.Context, u Update) error {
	member, err := s.author(ctx, u)
	if err != nil {
		return err
	}
	what := strings.TrimPrefix(strings.TrimSpace(u.Text.String()), "@")
	if what == "" {
		target, err := s.target(ctx, u)
		if what = target.Task; err != nil {
			return err
		}
	}
	live, err := all(func(page api.Page) (api.List[api.Run], error) {
		return api.RunList.Call(ctx, s.socket, api.RunListInput{State: api.RunLive, Page: page})
	})
	if err != nil {
		return err
	}
	live = slices.DeleteFunc(live, func(r api.Run) bool {
		return r.Kind != api.RunWork || !sees(member, r.Project) || !strings.EqualFold(r.Task, what) && !strings.EqualFold(r.Member, what)
	})
	if len(live) == 0 {
		return s.reply(ctx, u, card{text: richtext.Plain(s.say(words.New("room.stop_usage")))})
	}
	var lines []richtext.Text
	for _, r := range live {
		write := s.writeFor(u)
		write.Run, write.IdempotencyKey = r.ID, write.IdempotencyKey+":"+r.ID
		_, err := api.RunStop.Call(ctx, s.socket, api.RunStopInput{RunWrite: api.RunWrite(write), Park: true})
		if err != nil {
			return err
		}
		lines = append(lines, richtext.Join(" ", richtext.Plain(s.say(words.New("room.stopped", "member", r.Member))), s.thread(r.Project, r.Task)))
	}
	return s.reply(ctx, u, card{text: richtext.Join("\n", lines...)})
}
