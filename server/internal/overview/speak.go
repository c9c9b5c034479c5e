package overview

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// spokenItems is as many of a sort as a listener can hold.
const spokenItems = 3

// speaker is the language of a digest or a report.
type speaker string

func (s speaker) say(p words.Phrase) string { return p.In(string(s)) }

// count opens a group, as in "3 tasks finished".
func (s speaker) count(key string, n int) string { return s.say(words.New(key, "count", n)) }

// speak words a digest for the ear: titles rather than keys, and no markup.
func speak(d api.Digest, lang string) string {
	s := speaker(lang)
	var sentences []string
	if d.Paused {
		sentences = append(sentences, s.say(words.New("digest.paused")))
	}
	if d.Finished.Count+d.InProgress.Count == 0 {
		sentences = append(sentences, s.say(words.New("digest.idle")))
	}
	sentences = append(sentences, s.sentence("digest.finished", d.Finished, s.title), s.sentence("digest.in_progress", d.InProgress, s.held),
		s.sentence("digest.stuck", d.Stuck, s.stuck),
		cmp.Or(s.sentence("digest.needs_you", d.NeedsYou, s.wanted), s.say(words.New("digest.nothing_needed"))))
	return strings.Join(strings.Fields(strings.Join(sentences, " ")), " ")
}

func (s speaker) sentence(opening string, g api.DigestGroup, word func(api.DigestItem) string) string {
	if g.Count == 0 {
		return ""
	}
	var named []string
	for _, item := range g.Items[:min(len(g.Items), spokenItems)] {
		named = append(named, word(item))
	}
	if rest := g.Count - len(named); rest > 0 {
		named = append(named, s.count("digest.and_more", rest))
	}
	return s.count(opening, g.Count) + ": " + strings.Join(named, "; ") + "."
}

func (s speaker) title(item api.DigestItem) string { return s.item(item, "digest.title") }

func (s speaker) held(item api.DigestItem) string { return s.item(item, "digest.held") }

// stuck words a task by its wait.
func (s speaker) stuck(item api.DigestItem) string { return s.item(item, "stuck."+item.Reason) }

// wanted words an item of the inbox. Some have a wording of their own for when they name a member.
func (s speaker) wanted(item api.DigestItem) string {
	if item.Reason == string(api.InboxMention) && item.Title == "" {
		return s.item(item, "wanted.wordless")
	}
	if item.Member == "" {
		return s.item(item, "wanted."+item.Reason)
	}
	return s.item(item, "wanted."+item.Reason+"_member", "wanted."+item.Reason)
}

// item uses the first of the keys that has a wording, or else gives only the title.
func (s speaker) item(item api.DigestItem, keys ...string) string {
	title := itemTitle(item)
	for _, key := range keys {
		if p := words.New(key, "title", title, "member", oneLine(item.Member)); p.Known() {
			return s.say(p)
		}
	}
	return s.say(words.New("digest.title", "title", title))
}

func itemTitle(item api.DigestItem) string {
	if item.Ask == "" || item.Reason == string(api.InboxStuck) {
		return shorten(item.Title)
	}
	return item.Title // a member's Ask has been shortened, and may be a command that would lose more
}

// markup matches a fence with its language, code, a heading's mark and emphasis. What is in code stays as it is, stars and all.
var markup = regexp.MustCompile("(?s)```(?:\\w*\n)?(.*?)(?:```|$)|`([^`]*)`|(?m:^#+ )|\\*+(\\pL[^*\n]*[^*\\s])\\*+")

// shorten makes one short line of a text, with no markup.
func shorten(text string) string { return oneLine(markup.ReplaceAllString(text, "$1$2$3")) }

func oneLine(text string) string {
	line := strings.Join(strings.Fields(text), " ")
	if short := fmt.Sprintf("%.120s", line); short != line {
		return fmt.Sprintf("%.119s…", line)
	}
	return line
}
