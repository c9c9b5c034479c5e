package mattermost

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mattermost/mattermost/server/public/model"

	"uix.su/teamboard/bridges/internal/mirror"
)

// propChoices keeps a post's choices in the post itself, so they outlast the bridge's process.
const propChoices = "teamboard_choices"

// choice stands in for a button, whose press Mattermost would deliver only to an inbound port.
type choice struct {
	Emoji string `json:"emoji"`
	Data  string `json:"data"`
	// Label is dropped once the matter is settled.
	Label string `json:"label,omitempty"`
}

type choices []choice

var (
	// There are as many as an Ask may have options.
	numberEmoji = []string{"one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "keycap_ten"}
	signEmoji   = map[string]string{"✅": "white_check_mark", "↩️": "leftwards_arrow_with_hook", "⏪": "rewind"}
)

// offer numbers the buttons. One of the bridge's own, such as Approve, takes the sign that its label starts with.
func offer(buttons []mirror.Button) (offered choices) {
	for i, button := range buttons[:min(len(buttons), len(numberEmoji))] {
		c := choice{Emoji: numberEmoji[i], Data: button.Data, Label: strings.Join(strings.Fields(button.Label), " ")}
		if sign, label, _ := strings.Cut(c.Label, " "); signEmoji[sign] != "" && !isNumber(c.Data) {
			c.Emoji, c.Label = signEmoji[sign], label
		} else if !isNumber(c.Data) && i > 0 && i == len(buttons)-1 {
			c.Emoji = "x" // it declines
		}
		offered = append(offered, c)
	}
	return offered
}

func choicesOf(post *model.Post) (offered choices) {
	text, _ := post.GetProp(propChoices).(string)
	if json.Unmarshal([]byte(text), &offered) != nil {
		return nil
	}
	return offered
}

func (cs choices) prop() string {
	data, _ := json.Marshal(cs) // strings always marshal
	return string(data)
}

func (cs choices) markdown() (text string) {
	for _, c := range cs {
		text += "\n:" + c.Emoji + ": " + escape(c.Label)
	}
	return text
}

func (cs choices) open() bool { return len(cs) > 0 && cs[0].Label != "" }

// settled keeps enough to tell whoever chooses now that it is too late.
func (cs choices) settled() choices {
	cs = slices.Clone(cs)
	for i := range cs {
		cs[i].Label = ""
	}
	return cs
}

// byEmoji counts any reaction to an open matter, so that a thumb is told that it has decided nothing. Its data is "".
func (cs choices) byEmoji(name string) (data string, counts bool) {
	if i := slices.IndexFunc(cs, func(c choice) bool { return c.Emoji == name }); i >= 0 {
		return cs[i].Data, true
	}
	return "", cs.open()
}

// byWords matches a whole reply with a label, with a choice's English name, or with its number if no label is a number too.
func (cs choices) byWords(reply string) (data string, ok bool) {
	if reply = bare(reply); reply == "" {
		return "", false
	}
	numbered := cs.open() && !slices.ContainsFunc(cs, func(c choice) bool { return isNumber(bare(c.Label)) })
	for i, c := range cs {
		if reply == bare(c.Label) || reply == c.Data && !isNumber(reply) || numbered && c.Emoji == numberEmoji[i] && reply == strconv.Itoa(i+1) {
			return c.Data, true
		}
	}
	return "", false
}

// bare keeps a question mark: "approve?" approves nothing.
func bare(text string) string {
	return strings.ToLower(strings.TrimRightFunc(strings.TrimSpace(text), func(r rune) bool { return r == '.' || r == '!' || unicode.IsSpace(r) }))
}

func isNumber(text string) bool {
	_, err := strconv.Atoi(text)
	return err == nil
}
