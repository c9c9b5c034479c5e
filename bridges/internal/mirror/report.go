package mirror

import (
	"context"
	"regexp"
	"strconv"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
	"uix.su/teamboard/internal/words"
)

// Keys of the saved state. The text is kept while it goes out, so that a successor sends the rest of the very same report.
const (
	keyReportUntil = "report.until"
	keyReportText  = "report.text"
	keyReportSent  = "report.sent"
)

// reportedUntil is the end of the last report's period. It is zero before the first.
func (p *publisher) reportedUntil() time.Time {
	until, _ := time.Parse(time.RFC3339Nano, p.saved(keyReportUntil))
	return until
}

// owesReport is true once for any number of hours that were missed.
func (p *publisher) owesReport() bool {
	var due *time.Time
	p.locked(func() { due = p.reportDue })
	return p.saved(keyReportText) != "" || (due != nil && due.After(p.reportedUntil()))
}

func (p *publisher) postReport(ctx context.Context) error {
	if p.saved(keyReportText) == "" {
		report, err := api.BoardReport.Call(ctx, p.socket, api.BoardReportInput{Since: p.reportedUntil(), Lang: p.settings().Language})
		if err != nil {
			return err
		}
		text := p.say(words.New("room.report")) + "\n\n" + report.Text
		if err := p.save(ctx, map[string]string{keyReportText: text, keyReportUntil: report.Until.Format(time.RFC3339Nano)}); err != nil {
			return err
		}
	}
	skip, _ := strconv.Atoi(p.saved(keyReportSent)) // none is saved before the first message
	return p.deliver(ctx, card{text: p.reportText(p.saved(keyReportText))}, skip, false, func(sent, total int) map[string]string {
		if sent < total {
			return map[string]string{keyReportSent: strconv.Itoa(sent)}
		}
		return map[string]string{keyReportText: "", keyReportSent: ""}
	})
}

// report answers the command with the author's own report.
func (s *session) report(ctx context.Context, u Update) error {
	report, err := api.BoardReport.Call(ctx, s.socket,
		api.BoardReportInput{Project: s.projectAsked(u), Lang: s.settings().Language, OnBehalfOf: s.writeFor(u).OnBehalfOf})
	if err != nil {
		return err
	}
	c := card{text: s.reportText(report.Text)}
	for _, item := range report.NeedsYou.Items {
		c.listed = append(c.listed, listedItem("", item.Ask, item.Seq)...)
	}
	return s.reply(ctx, u, c)
}

var reportItem = regexp.MustCompile(`^- ([A-Z][A-Z0-9]*-\d+)( .*)`)

// reportText puts the headings in bold, and links each item to its task.
func (s *session) reportText(plain string) (text richtext.Text) {
	for i, line := range strings.Split(plain, "\n") {
		if i > 0 {
			text = append(text, richtext.Plain("\n")...)
		}
		if item := reportItem.FindStringSubmatch(line); item != nil {
			text = richtext.Join("", text, richtext.Plain("- "), s.thread("", item[1]), richtext.Plain(item[2]))
		} else if strings.HasPrefix(line, "- ") {
			text = append(text, richtext.Plain(line)...)
		} else {
			text = append(text, richtext.Bold(line)...)
		}
	}
	return text
}
