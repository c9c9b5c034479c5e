package telegram

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-telegram/bot/models"

	"uix.su/teamboard/bridges/internal/mirror"
	"uix.su/teamboard/bridges/internal/richtext"
)

// content reads who sent a message, and what it holds.
func (m *message) content() mirror.Update {
	u := mirror.Update{Message: messageID(m.Chat, m.ID), Room: room(m.Chat), From: m.sender(), Origin: m.origin()}
	for _, file := range m.attachments() {
		u.Files = append(u.Files, file.File)
	}
	shown := richtext.Join("\n\n", formatted(m.Text, m.Entities), m.page.text, m.describe())
	u.Text = richtext.Join("\n\n", formatted(m.Caption, m.CaptionEntities), shown)
	// A caption alone belongs to something that was not recognised.
	u.Unreadable = m.damaged || m.page.unreadable || strings.TrimSpace(shown.String()) == "" && len(u.Files) == 0
	return u
}

// typed reports whether a message starts with its sender's own typing, where a command may stand.
func (m *message) typed() bool { return m.Text != "" || m.Caption != "" || len(m.page.text) > 0 }

// describe puts into words what is neither text nor a file. Signs stand for the kinds, so that it reads alike in every language.
func (m *message) describe() richtext.Text {
	switch {
	case m.Sticker != nil:
		return richtext.Plain(m.Sticker.Emoji)
	case m.Dice != nil:
		return richtext.Plain(fmt.Sprint(m.Dice.Emoji, " ", m.Dice.Value))
	case m.Contact != nil:
		return richtext.Plain("👤 " + strings.TrimSpace(m.Contact.FirstName+" "+m.Contact.LastName) + ", " + m.Contact.PhoneNumber)
	case m.Venue != nil || m.Location != nil:
		return spot(m.Venue, m.Location)
	case m.Poll != nil:
		return poll(m.Poll)
	case m.PollOptionAdded != nil:
		return richtext.Join(" ", richtext.Plain("📊 ➕"), formatted(m.PollOptionAdded.OptionText, m.PollOptionAdded.OptionTextEntities))
	case m.Checklist != nil:
		return richtext.Join("\n\n", formatted(m.Checklist.Title, m.Checklist.TitleEntities), checklist(m.Checklist.Tasks))
	case m.ChecklistTasksAdded != nil:
		return checklist(m.ChecklistTasksAdded.Tasks)
	case m.ChecklistTasksDone != nil:
		return m.ticks()
	case m.Game != nil:
		return richtext.Join("\n\n", richtext.Plain("🎮 "+m.Game.Title), richtext.Plain(m.Game.Description), formatted(m.Game.Text, m.Game.TextEntities))
	case m.Invoice != nil:
		return richtext.Join("\n\n", richtext.Plain("🧾 "+m.Invoice.Title), richtext.Plain(m.Invoice.Description))
	}
	return nil
}

// changes returns the checklist or the poll that a message adds to, or 0.
func (m *message) changes() int {
	switch {
	case m.ChecklistTasksAdded != nil && m.ChecklistTasksAdded.ChecklistMessage != nil:
		return m.ChecklistTasksAdded.ChecklistMessage.ID
	case m.ChecklistTasksDone != nil && m.ChecklistTasksDone.ChecklistMessage != nil:
		return m.ChecklistTasksDone.ChecklistMessage.ID
	case m.PollOptionAdded != nil && m.PollOptionAdded.PollMessage != nil && m.PollOptionAdded.PollMessage.Message != nil:
		return m.PollOptionAdded.PollMessage.Message.ID
	}
	return 0
}

func spot(venue *models.Venue, at *models.Location) richtext.Text {
	var name string
	if venue != nil {
		name, at = venue.Title+", "+venue.Address, &venue.Location
	}
	if at == nil {
		return nil
	}
	return richtext.Join(" ", richtext.Plain("📍"), richtext.Plain(name), richtext.Plain(fmt.Sprintf("(%.6f, %.6f)", at.Latitude, at.Longitude)))
}

func poll(p *models.Poll) richtext.Text {
	besides := func(m *models.PollMedia) richtext.Text {
		if m == nil {
			return nil
		}
		return (&message{Message: models.Message{Sticker: m.Sticker, Venue: m.Venue, Location: m.Location}}).describe()
	}
	var options richtext.Text
	for _, option := range p.Options {
		line := richtext.Join(" ", formatted(option.Text, option.TextEntities), besides(option.Media))
		options = richtext.Join("\n", options, richtext.Indent(line, "- ", "  "))
	}
	return richtext.Join("\n\n", richtext.Join(" ", richtext.Plain("📊"), formatted(p.Question, p.QuestionEntities)),
		formatted(p.Description, p.DescriptionEntities), besides(p.Media), options,
		formatted(p.Explanation, p.ExplanationEntities), besides(p.ExplanationMedia))
}

func checklist(tasks []models.ChecklistTask) (list richtext.Text) {
	for _, task := range tasks {
		list = richtext.Join("\n", list, checkLine(task, task.CompletionDate != 0))
	}
	return list
}

// ticked is the checklist whose tasks a message marks. It is empty if Telegram has left it out.
func (m *message) ticked() *models.Checklist {
	return cmp.Or(cmp.Or(m.ChecklistTasksDone.ChecklistMessage, &models.Message{}).Checklist, &models.Checklist{})
}

func (m *message) ticks() (list richtext.Text) {
	for _, task := range m.ticked().Tasks {
		done := slices.Contains(m.ChecklistTasksDone.MarkedAsDoneTaskIDs, task.ID)
		if done || slices.Contains(m.ChecklistTasksDone.MarkedAsNotDoneTaskIDs, task.ID) {
			list = richtext.Join("\n", list, checkLine(task, done))
		}
	}
	return list
}

func checkLine(task models.ChecklistTask, done bool) richtext.Text {
	return richtext.Indent(formatted(task.Text, task.TextEntities), "- "+checkbox(done), "  ")
}

func checkbox(done bool) string {
	if done {
		return "[x] "
	}
	return "[ ] "
}

func checklistName(list *models.Checklist) string { return strings.TrimSpace("☑ " + list.Title) }
