package intake

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/stranger"
	"uix.su/teamboard/internal/words"
)

// alert is one entry of Alertmanager's webhook body, version 4. Grafana sends the same with more fields.
type alert struct {
	Status, StartsAt, EndsAt, GeneratorURL, Fingerprint string
	Labels, Annotations                                 map[string]anyText
}

// parseAlerts makes a report of each alert. A body holds a whole group, in which some may be firing and others resolved.
func parseAlerts(body []byte) (sent batch, err error) {
	var in struct {
		Status          string
		Alerts          []alert
		TruncatedAlerts anyText
	}
	if err := decode(body, &in); err != nil {
		return sent, err
	}
	if in.Alerts == nil {
		return sent, words.Refuse(api.CodeInvalid, "intake.no_alerts")
	}
	sent.truncated, _ = strconv.Atoi(string(in.TruncatedAlerts)) // no alert is refused over this count
	places := map[string]int{}
	for i, a := range in.Alerts {
		if len(a.Labels) == 0 && len(a.Annotations) == 0 {
			return sent, words.Invalid(fmt.Sprintf("alerts[%d].labels", i), "input.required")
		}
		a.Status = cmp.Or(a.Status, in.Status)
		r := a.report()
		if place, repeated := places[r.key]; repeated {
			sent.reports[place] = r
		} else {
			places[r.key], sent.reports = len(sent.reports), append(sent.reports, r)
		}
	}
	return sent, nil
}

func (a alert) report() report {
	r := report{Resolved: strings.EqualFold(a.Status, "resolved")}
	// A fingerprint is itself a hash of the labels, which stand in where a sender gives none.
	r.key = hash(cmp.Or(a.Fingerprint, fmt.Sprintf("%q", a.Labels)))
	facts := map[string]anyText{"Started": anyText(a.StartsAt), "Source": anyText(a.GeneratorURL)}
	if r.Resolved { // a firing alert's end is a zero, or a guess that moves on with each evaluation
		facts["Resolved"] = anyText(cmp.Or(a.EndsAt, "yes"))
	}
	notes := maps.Clone(a.Annotations)
	delete(notes, "description")
	parts := []string{string(a.Annotations["description"]), listed("Annotations", notes), listed("Labels", a.Labels), listed("Alert", facts)}
	r.Title, r.Body = a.title(), stranger.Clean(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n"))
	return r
}

// title adds the instance, since the alerts of one rule often share their summary.
func (a alert) title() string {
	line := func(text anyText) string { return stranger.Line(string(text)) }
	title := cmp.Or(line(a.Annotations["summary"]), line(a.Labels["alertname"]), "Alert")
	if instance := line(a.Labels["instance"]); !strings.Contains(title, instance) {
		return title + " on " + instance
	}
	return title
}

func listed(heading string, values map[string]anyText) (list string) {
	var items []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if values[name] != "" {
			items = append(items, "- "+name+": "+string(values[name]))
		}
	}
	if len(items) == 0 {
		return ""
	}
	return heading + ":\n" + strings.Join(items, "\n")
}
