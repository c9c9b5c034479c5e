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

// inboxLines is how many items /inbox lists, and inboxCards how many of them get buttons.
const inboxLines, inboxCards = 20, 3

// Command is one entry of the bot's menu.
type Command struct{ Name, Description string }

// Commands lists the bot's commands in a language.
func Commands(language string) []Command {
	var commands []Command
	for _, name := range []string{"task", "status", "report", "inbox", "stop", "pause", "resume", "link", "help"} {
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
		return s.stop(ctx, u)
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
	for _, command := range Commands(s.settings().Language) {
		text += "\n" + s.Dialect.Prefix + command.Name + " — " + command.Description
	}
	return s.reply(ctx, u, card{text: richtext.Plain(text)})
}

func (s *session) projects(ctx context.Context) ([]string, error) {
	projects, err := all(func(page api.Page) (api.List[api.Project], error) {
		return api.ProjectList.Call(ctx, s.socket, api.ProjectListInput{Page: page})
	})
	var keys []string
	for _, project := range projects {
		keys = append(keys, project.Key)
	}
	return keys, err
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
	return s.reply(ctx, u, card{text: richtext.Plain(digest.Text)})
}

// inbox lists what needs the author, and shows the first few again with their buttons.
func (s *session) inbox(ctx context.Context, u Update) error {
	inbox, err := api.InboxList.Call(ctx, s.socket, api.InboxListInput{OnBehalfOf: s.writeFor(u).OnBehalfOf, Page: api.Page{Limit: inboxLines}})
	if err != nil {
		return err
	}
	if inbox.Count == 0 {
		return s.reply(ctx, u, card{text: richtext.Plain(s.say(words.New("room.inbox_empty")))})
	}
	cards := []card{{text: richtext.Bold(s.say(words.New("room.inbox", "count", inbox.Count)))}}
	for i, item := range inbox.Items {
		cards[0].text = richtext.Join("\n", cards[0].text, s.inboxLine(item))
		switch {
		case i >= inboxCards:
		case item.Ask != nil:
			cards = append(cards, s.askCard(*item.Ask))
		case item.Kind == api.InboxPlan || item.Kind == api.InboxReview:
			task, err := api.TaskGet.Call(ctx, s.socket, api.TaskInput{Task: item.Task.Key})
			if err != nil {
				return err
			}
			cards = append(cards, s.reviewCard(task))
		}
	}
	for _, c := range cards {
		if err := s.reply(ctx, u, c); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) inboxLine(item api.InboxItem) richtext.Text {
	var thread richtext.Text
	var text string
	switch {
	case item.Ask != nil:
		thread, text = s.askTasks(*item.Ask, 1), s.say(words.OfAsk(*item.Ask))
	case item.Message != nil:
		thread, text = s.thread(item.Message.Project, item.Message.Task), item.Message.Data.Text
	case item.Wait != nil:
		thread, text = s.thread(item.Task.Project, item.Task.Key), s.hold(*item.Wait)
	default:
		thread, text = s.thread(item.Task.Project, item.Task.Key), item.Task.Title
	}
	return richtext.Join(" ", richtext.Plain(inboxSigns[item.Kind]), thread, richtext.Plain(clip(strings.Join(strings.Fields(text), " "), 100)))
}

// pause pauses or resumes everything, a project, or an agent.
func (s *session) pause(ctx context.Context, u Update) error {
	what, paused := strings.TrimSpace(u.Text.String()), api.Set(u.Command == "pause")
	keys, err := s.projects(ctx)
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
