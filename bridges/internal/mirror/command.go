package mirror

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
	"uix.su/teamboard/internal/words"
)

// Command is one entry of the bot's menu.
type Command struct{ Name, Description string }

// Commands lists the bot's commands in a language.
func Commands(language string) []Command {
	var commands []Command
	for _, name := range []string{"task", "status", "report", "inbox", "stop", "revert", "pause", "resume", "link", "help"} {
		commands = append(commands, Command{name, words.New("command." + name).In(language)})
	}
	return commands
}

func (s *session) command(ctx context.Context, u Update) error {
	switch u.Command {
	case "task":
		return s.createTask(ctx, u)
	case "status":
		return s.status(ctx, u)
	case "report":
		return s.report(ctx, u)
	case "inbox":
		return s.inbox(ctx, u)
	case "stop":
		// Once more, it would stop whatever has begun since.
		if answered, err := s.answeredAlready(ctx, u); err != nil || answered {
			return err
		}
		return s.stop(ctx, u)
	case "revert":
		return s.offerRevert(ctx, u)
	case "pause", "resume":
		return s.pause(ctx, u)
	case "help":
		return s.help(ctx, u)
	}
	return s.store(ctx, u) // words that only start like a command are still words
}

func (s *session) help(ctx context.Context, u Update) error {
	if member, err := s.memberOf(ctx, u.From); err != nil || member == "" && !s.mayAnswerGuest() {
		return err
	}
	text := s.say(words.New("room.help")) + "\n"
	if u.Private {
		text = s.say(words.New("private.help")) + "\n"
	}
	for _, command := range Commands(s.settings().Language) {
		text += "\n" + s.Dialect.Prefix + command.Name + " — " + command.Description
	}
	return s.reply(ctx, u, card{text: richtext.Plain(text)})
}

// projectAsked returns the project that a command names, or else that of its topic.
func (s *session) projectAsked(u Update) string {
	return cmp.Or(strings.TrimSpace(u.Text.String()), s.projectOf(u))
}

func (s *session) status(ctx context.Context, u Update) error {
	digest, err := api.BoardDigest.Call(ctx, s.socket,
		api.BoardDigestInput{Project: s.projectAsked(u), Lang: s.settings().Language, OnBehalfOf: s.writeFor(u).OnBehalfOf})
	if err != nil {
		return err
	}
	c := card{text: richtext.Plain(digest.Text)}
	for _, item := range slices.Concat(digest.Finished.Items, digest.InProgress.Items, digest.Stuck.Items, digest.NeedsYou.Items) {
		// A digest is to be spoken, so it gives a task's title and not its key.
		c.listed = slices.Concat(c.listed, listedTasks(richtext.Plain(item.Task)), listedItem("", item.Ask, item.Seq))
	}
	return s.reply(ctx, u, c)
}

// pause pauses or resumes everything, a project, or an agent.
func (s *session) pause(ctx context.Context, u Update) error {
	what, paused := strings.TrimSpace(u.Text.String()), api.Set(u.Command == "pause")
	keys, err := s.projects(ctx, u)
	switch {
	case err != nil:
	case what == "":
		what = s.say(words.New("room.whole_team"))
		_, err = api.BoardUpdate.Call(ctx, s.socket, api.BoardUpdateInput{Write: s.writeFor(u), Paused: paused})
	case slices.Contains(keys, strings.ToUpper(what)):
		_, err = api.ProjectUpdate.Call(ctx, s.socket,
			api.ProjectUpdateInput{Write: s.writeFor(u), Project: what, ProjectFields: api.ProjectFields{Paused: paused}})
	default:
		_, err = api.MemberUpdate.Call(ctx, s.socket,
			api.MemberUpdateInput{Write: s.writeFor(u), Member: strings.TrimPrefix(what, "@"), MemberFields: api.MemberFields{Paused: paused}})
	}
	if err != nil {
		return err
	}
	return s.reply(ctx, u, card{text: richtext.Plain(s.say(words.New("room."+u.Command+"d", "what", what)))})
}
