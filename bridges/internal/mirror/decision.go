package mirror

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
	"uix.su/teamboard/internal/words"
)

// A decision is a message that waits for a person: an Ask, or a revision to review.
// Its saved subject says which, so a button needs to carry only the choice.
const (
	subjectAsk    = "ask "
	subjectReview = "review "
)

// cardTasks bounds the tasks that the heading of an Ask names.
const cardTasks = 5

var (
	decisionTypes = []api.EventType{api.EventAskCreated, api.EventAskUpdated, api.EventTaskUpdated, api.EventTaskReviewed,
		api.EventMRCreated, api.EventMRUpdated, api.EventMRApproved, api.EventCheckReported}
	outcomeTypes = []api.EventType{api.EventAskAnswered, api.EventAskExpired, api.EventTaskUpdated, api.EventMessageEdited}
)

// needsDecision picks Asks, and the events after which a task may need a person's review.
func (p *publisher) needsDecision(e api.Event) bool {
	if !p.typeEnabled(api.EventAskCreated) {
		return false
	}
	if e.Data.Ask != nil {
		return callsPeople(e)
	}
	return e.Task != "" && (e.Data.Task == nil || e.Data.Task.Status == api.StatusInReview)
}

// callsPeople picks the event at which an Ask comes to wait for people. A member's Ask is updated
// only as it passes to them. The board's own gain and lose tasks, and are still the same question.
func callsPeople(e api.Event) bool {
	return e.Data.Ask.To == "" && (e.Type == api.EventAskCreated || e.Type == api.EventAskUpdated && e.Data.Ask.From != "")
}

// postDecision shows the thing as it is now, which after a wait may differ from its event.
func (p *publisher) postDecision(ctx context.Context) error {
	event := p.decisions.queue[0]
	c, err := p.decisionCard(ctx, event)
	if err != nil && api.CodeOf(err) != api.CodeNotFound {
		return err
	}
	if c.text == nil {
		return p.advancePast(ctx, &p.decisions, event)
	}
	c.about[0].Seq = event.Seq
	return p.show(ctx, &p.decisions, c, event)
}

func (p *publisher) decisionCard(ctx context.Context, event api.Event) (card, error) {
	if event.Data.Ask != nil {
		ask, err := api.AskGet.Call(ctx, p.socket, api.AskInput{Ask: event.Data.Ask.ID})
		// One of the board's own that ended unseen is no news, and an upgrade may end thousands.
		if err != nil || (ask.From == "" && ask.State == api.AskExpired) {
			return card{}, err
		}
		return p.askCard(ask), nil
	}
	task, err := api.TaskGet.Call(ctx, p.socket, api.TaskInput{Task: event.Task})
	if err != nil || !awaitsPerson(task) {
		return card{}, err
	}
	shown, err := p.find(ctx, api.BridgeFindInput{Subject: reviewSubject(task.Task)})
	if err != nil || len(shown) > 0 && p.decisions.place.Partial != event.Seq {
		return card{}, err
	}
	return p.reviewCard(ctx, task), nil
}

func awaitsPerson(task api.TaskDetail) bool {
	return slices.ContainsFunc(task.WaitingFor, func(w api.Wait) bool { return w.Code == api.WaitHumanReview })
}

func (s *session) askCard(ask api.Ask) card {
	c := card{project: ask.Project, about: []api.BridgeMessage{{Project: ask.Project, Task: ask.Task, Subject: subjectAsk + ask.ID}}}
	title, body := s.say(words.New("room.ask_"+ask.Kind, "member", ask.From)), richtext.FromMarkdown(ask.Text)
	if ask.Kind == api.AskPermission {
		body = richtext.Styled(ask.Text, richtext.Format{Block: true}) // exactly what is being allowed
	}
	if ask.From == "" {
		title, body = s.say(words.New("room.ask_board")), richtext.Plain(s.say(words.OfAsk(ask)))
	}
	footer := s.say(words.New("room.reply_to_answer"))
	if ask.From == "" && !slices.Contains(ask.Options, "retry") {
		footer = s.say(words.New("room.choose_or_mend"))
	}
	switch ask.State {
	case api.AskAnswered:
		footer, c.silent = s.say(words.New("room.answered_by", "member", ask.AnsweredBy, "answer", clip(s.choice(ask, ask.Answer), 300))), true
	case api.AskExpired:
		footer, c.silent = s.say(words.New("room.ask_expired")), true
	default:
		for i, option := range options(ask) {
			label := cmp.Or(strings.TrimSpace(s.choice(ask, option)), "—")
			if short := clip(label, 40); short != label {
				body = richtext.Join("\n", body, richtext.Plain(strconv.Itoa(i+1)+". "+label))
				label = strconv.Itoa(i+1) + ". " + short
			}
			c.buttons = append(c.buttons, Button{Label: label, Data: strconv.Itoa(i)})
		}
	}
	c.text = richtext.Join("\n", richtext.Join(" · ", richtext.Bold(title), s.askTasks(ask, cardTasks)),
		body, richtext.Styled(footer, richtext.Format{Italic: true}))
	return c
}

// askTasks says what an Ask is about: up to limit of its tasks, or else its project.
func (s *session) askTasks(ask api.Ask, limit int) richtext.Text {
	if ask.Task != "" || len(ask.Tasks) == 0 {
		return s.thread(ask.Project, ask.Task)
	}
	var links []richtext.Text
	for _, task := range ask.Tasks[:min(len(ask.Tasks), limit)] {
		links = append(links, s.thread(ask.Project, task))
	}
	text := richtext.Join(", ", links...)
	if rest := ask.TaskCount - len(links); rest > 0 {
		text = richtext.Join(" ", text, richtext.Plain(s.say(words.New("room.and_more", "count", rest))))
	}
	return text
}

func options(ask api.Ask) []string {
	if ask.Kind == api.AskPermission {
		return []string{api.Allow, api.Deny}
	}
	return ask.Options
}

func (s *session) taskLine(title string, task api.Task) richtext.Text {
	return richtext.Join(" · ", richtext.Bold(title), s.thread(task.Project, task.Key), richtext.Plain(task.Title))
}

// settlesDecision picks the events after which a decision's buttons are of no use, and the edits of answers.
func settlesDecision(e api.Event) bool {
	if ask := e.Data.Ask; ask != nil {
		return ask.State != api.AskOpen
	}
	return e.Data.Answers != "" || (e.Data.Task != nil && e.Data.From == api.StatusInReview)
}

// postOutcome writes the outcome in place of a decision's buttons.
func (p *publisher) postOutcome(ctx context.Context) error {
	event := p.outcomes.queue[0]
	var subject string
	var text richtext.Text
	if id := cmp.Or(event.Data.Ask, &api.Ask{ID: event.Data.Answers}).ID; id != "" {
		ask, err := api.AskGet.Call(ctx, p.socket, api.AskInput{Ask: id}) // its answer may have been edited since
		if api.CodeOf(err) == api.CodeNotFound {
			return p.advancePast(ctx, &p.outcomes, event)
		} else if err != nil {
			return err
		}
		subject, text = subjectAsk+id, p.askCard(ask).text
	} else {
		subject, text = reviewSubject(*event.Data.Task), p.taskLine(p.called(string(event.Data.Task.Status)), *event.Data.Task)
	}
	shown, err := p.find(ctx, api.BridgeFindInput{Subject: subject})
	if err != nil {
		return err
	}
	parts := p.Limits.Message.Split(text)
	if err := p.settlePrivately(ctx, subject, parts[len(parts)-1]); err != nil {
		return err
	}
	if len(shown) > 0 {
		// Any earlier copy keeps its buttons, which say that they are stale when pressed.
		if err := p.edit(ctx, shown[len(shown)-1].ID, parts[len(parts)-1]); err != nil && !errors.Is(err, ErrRefused) {
			return err
		}
	}
	return p.advancePast(ctx, &p.outcomes, event)
}
