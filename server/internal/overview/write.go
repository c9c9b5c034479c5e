package overview

import (
	"cmp"
	"fmt"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// write lays a report out as plain text. Every item is one line, so nobody's words can pass for a heading.
func (s speaker) write(r api.Report) string {
	var parts []string
	add := func(part string) {
		if part != "" {
			parts = append(parts, part)
		}
	}
	if r.Paused {
		add(s.say(words.New("digest.paused")))
	}
	add(cmp.Or(s.group("digest.needs_you", r.NeedsYou), s.say(words.New("digest.nothing_needed"))))
	if r.Merged.Count+r.Finished.Count == 0 {
		add(s.say(words.New("report.nothing_merged")))
	}
	add(s.group("report.merged", r.Merged))
	add(s.group("report.finished", r.Finished))
	add(s.group("report.failed", r.Failed))
	add(s.group("digest.stuck", r.Stuck))
	add(s.group("digest.in_progress", r.InProgress))
	add(s.group("report.queued", r.Queued))
	if r.CostUSD > 0 {
		add(s.say(words.New("report.cost", "amount", s.dollars(r.CostUSD))))
	}
	add(s.list(s.say(words.New("report.by_feature")), r.ByFeature))
	add(s.list(s.say(words.New("report.by_agent")), r.ByAgent))
	return strings.Join(parts, "\n\n")
}

// group lists a group under a heading that counts it.
func (s speaker) group(opening string, g api.ReportGroup) string {
	heading := s.count(opening, g.Count)
	if most := fmt.Sprint(api.MaxCount); g.Count == api.MaxCount {
		heading = strings.Replace(heading, most, most+"+", 1)
	}
	return s.list(heading, g)
}

func (s speaker) list(heading string, g api.ReportGroup) string {
	if g.Count == 0 {
		return ""
	}
	lines := []string{heading + ":"}
	for _, item := range g.Items {
		line := "- " + strings.TrimSpace(item.Task+" "+item.Text)
		if item.CostUSD > 0 {
			line += ": " + s.dollars(item.CostUSD)
		}
		lines = append(lines, line)
	}
	if rest := g.Count - len(g.Items); rest > 0 {
		more := "- " + s.count("digest.and_more", rest)
		if g.Count == api.MaxCount {
			more = strings.Replace(more, fmt.Sprint(rest), fmt.Sprint(rest)+"+", 1)
		}
		lines = append(lines, more)
	}
	return strings.Join(lines, "\n")
}

// dollars rounds a cost of less than a cent up, since it is not nothing.
func (s speaker) dollars(cost float64) string {
	amount := message.NewPrinter(language.Make(cmp.Or(string(s), api.LangEnglish))).Sprintf("%.2f", max(cost, 0.01))
	return s.say(words.New("report.dollars", "amount", amount))
}

func (s speaker) failure(item api.ReportItem) string {
	var notes []string
	if item.Times > 1 {
		notes = append(notes, s.count("report.times", item.Times))
	}
	if since := words.New("report.now_" + string(item.Status)); since.Known() {
		notes = append(notes, s.say(since))
	}
	text := s.say(words.New("failure."+item.Reason+"_reply", "name", item.Member))
	if item.Task != "" {
		text = s.title(item.DigestItem) + " — " + s.say(words.New("failure."+item.Reason, "name", cmp.Or(item.Check, item.Member)))
	}
	if item.Detail != "" {
		text += ": " + item.Detail
	}
	if len(notes) > 0 {
		text += " (" + strings.Join(notes, "; ") + ")"
	}
	return text
}

func (s speaker) unattended(item api.DigestItem, why api.Unattended) string {
	state := string(why.Code)
	if why.Stopped {
		state = "stopped"
	}
	switch {
	case why.Until != nil:
		state = "resting"
	case len(why.Agents) == 0:
		state += "_none"
	case len(why.Agents) > 1:
		state += "_many"
	}
	return s.title(item) + " — " + s.say(words.New("absent."+state, "agents", strings.Join(why.Agents, ", ")))
}
