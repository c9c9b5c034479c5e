package overview

import (
	"cmp"
	"fmt"
	"strings"

	"golang.org/x/text/feature/plural"
	"golang.org/x/text/message"

	"uix.su/teamboard/api"
)

// reportWording is a report in one language. It has the digest's words for all that both say.
type reportWording struct {
	wording
	merged, alsoFinished, failed, queued counted
	nothingMerged, cost, money           string
	byFeature, byAgent, outsideFeatures  string
	// failures take the member, or the check. A key that ends in @ is for a reply outside any task.
	failures map[string]string
	times    counted
	since    map[api.Status]string
	// unattendedBy words a reason for one agent, for several, and for none.
	unattendedBy map[api.UnattendedCode][3]string
	stopped      [3]string
	resting      string
}

var reportWordings = map[string]reportWording{
	api.LangEnglish: {
		wording:       wordings[api.LangEnglish],
		merged:        counted{plural.One: "%d change merged", plural.Other: "%d changes merged"},
		alsoFinished:  counted{plural.One: "%d task finished with nothing to merge", plural.Other: "%d tasks finished with nothing to merge"},
		failed:        counted{plural.One: "%d task had failures", plural.Other: "%d tasks had failures"},
		queued:        counted{plural.One: "%d task waits its turn", plural.Other: "%d tasks wait their turn"},
		nothingMerged: "Nothing has merged or finished.", cost: "It cost %s.", money: "$%.2f",
		byFeature: "By feature", byAgent: "By agent", outsideFeatures: "Other work",
		failures: map[string]string{
			"failed": "a run of %s failed", "expired": "%s stopped responding", "released": "%s gave it back",
			"rejected": "%s sent it back", "check": "the check %s failed", "conflict": "it had a merge conflict%.0s",
			"returned": "the tracker sent it back%.0s",
			"failed@":  "%s could not reply in the chat", "expired@": "%s stopped responding in the chat", "released@": "%s did not reply in the chat",
		},
		times: counted{plural.One: "%d failure in all", plural.Other: "%d failures in all"},
		since: map[api.Status]string{api.StatusDone: "done since", api.StatusCancelled: "cancelled since", api.StatusInReview: "in review now",
			api.StatusInProgress: "in progress again"},
		unattendedBy: map[api.UnattendedCode][3]string{
			api.UnattendedOffline: {"%s is offline", "%s are offline", "no agent takes such work"},
			api.UnattendedPaused:  {"%s is paused", "%s are paused", "work is paused"},
			api.UnattendedBudget:  {"%s is out of budget for today", "%s are out of budget for today", "the project is out of budget for today"},
			api.UnattendedBusy:    {"%s is busy with other work", "%s are busy with other work"},
		},
		stopped: [3]string{"%s is stopped", "%s are stopped"},
		resting: "%s is waiting for its model to be available again",
	},
	api.LangRussian: {
		wording: wordings[api.LangRussian],
		merged:  counted{plural.One: "Влито %d изменение", plural.Few: "Влиты %d изменения", plural.Many: "Влито %d изменений"},
		alsoFinished: counted{plural.One: "Завершена %d задача, не требующая слияния", plural.Few: "Завершены %d задачи, не требующие слияния",
			plural.Many: "Завершено %d задач, не требующих слияния"},
		failed:        counted{plural.One: "Неудачи в %d задаче", plural.Few: "Неудачи в %d задачах", plural.Many: "Неудачи в %d задачах"},
		queued:        counted{plural.One: "В очереди %d задача", plural.Few: "В очереди %d задачи", plural.Many: "В очереди %d задач"},
		nothingMerged: "Ничего не влито и не завершено.", cost: "Потрачено %s.", money: "%.2f\u00a0$",
		byFeature: "По фичам", byAgent: "По агентам", outsideFeatures: "Остальная работа",
		failures: map[string]string{
			"failed": "сбой у агента %s", "expired": "агент %s перестал отвечать", "released": "агент %s вернул задачу",
			"rejected": "возвращена на доработку после ревью от %s", "check": "не прошла проверка %s", "conflict": "конфликт слияния%.0s",
			"returned": "трекер вернул задачу на доработку%.0s",
			"failed@":  "агент %s не смог ответить в чате", "expired@": "агент %s перестал отвечать в чате", "released@": "агент %s не ответил в чате",
		},
		times: counted{plural.One: "всего %d неудача", plural.Few: "всего %d неудачи", plural.Many: "всего %d неудач"},
		since: map[api.Status]string{api.StatusDone: "уже готова", api.StatusCancelled: "уже отменена", api.StatusInReview: "сейчас на проверке",
			api.StatusInProgress: "снова в работе"},
		unattendedBy: map[api.UnattendedCode][3]string{
			api.UnattendedOffline: {"%s не в сети", "%s не в сети", "ни один агент не берёт такие задачи"},
			api.UnattendedPaused:  {"%s на паузе", "%s на паузе", "работа на паузе"},
			api.UnattendedBudget:  {"у агента %s исчерпан дневной бюджет", "у агентов %s исчерпан дневной бюджет", "дневной бюджет проекта исчерпан"},
			api.UnattendedBusy:    {"агент %s занят другой работой", "агенты %s заняты другой работой"},
		},
		stopped: [3]string{"агент %s остановлен", "агенты %s остановлены"},
		resting: "агент %s ждёт, когда модель снова станет доступна",
	},
}

func reportWordingIn(lang string) reportWording { return reportWordings[cmp.Or(lang, api.LangEnglish)] }

// write lays a report out as plain text. Every item is one line, so nobody's words can pass for a heading.
func (w reportWording) write(r api.Report) string {
	var parts []string
	add := func(part string) {
		if part != "" {
			parts = append(parts, part)
		}
	}
	if r.Paused {
		add(w.paused)
	}
	add(cmp.Or(w.list(w.heading(w.needs, r.NeedsYou), r.NeedsYou), w.nothingNeeded))
	if r.Merged.Count+r.Finished.Count == 0 {
		add(w.nothingMerged)
	}
	add(w.list(w.heading(w.merged, r.Merged), r.Merged))
	add(w.list(w.heading(w.alsoFinished, r.Finished), r.Finished))
	add(w.list(w.heading(w.failed, r.Failed), r.Failed))
	add(w.list(w.heading(w.stuck, r.Stuck), r.Stuck))
	add(w.list(w.heading(w.inProgress, r.InProgress), r.InProgress))
	add(w.list(w.heading(w.queued, r.Queued), r.Queued))
	if r.CostUSD > 0 {
		add(fmt.Sprintf(w.cost, w.dollars(r.CostUSD)))
	}
	add(w.list(w.byFeature, r.ByFeature))
	add(w.list(w.byAgent, r.ByAgent))
	return strings.Join(parts, "\n\n")
}

func (w reportWording) heading(opening counted, g api.ReportGroup) string {
	heading := w.count(opening, g.Count)
	if most := fmt.Sprint(api.MaxCount); g.Count == api.MaxCount {
		return strings.Replace(heading, most, most+"+", 1)
	}
	return heading
}

func (w reportWording) list(heading string, g api.ReportGroup) string {
	if g.Count == 0 {
		return ""
	}
	lines := []string{heading + ":"}
	for _, item := range g.Items {
		line := "- " + strings.TrimSpace(item.Task+" "+item.Text)
		if item.CostUSD > 0 {
			line += ": " + w.dollars(item.CostUSD)
		}
		lines = append(lines, line)
	}
	if rest := g.Count - len(g.Items); rest > 0 {
		more := "- " + fmt.Sprintf(w.andMore, rest)
		if g.Count == api.MaxCount {
			more = strings.Replace(more, fmt.Sprint(rest), fmt.Sprint(rest)+"+", 1)
		}
		lines = append(lines, more)
	}
	return strings.Join(lines, "\n")
}

// dollars rounds a cost of less than a cent up, since it is not nothing.
func (w reportWording) dollars(cost float64) string {
	return message.NewPrinter(w.tag).Sprintf(w.money, max(cost, 0.01))
}

func (w reportWording) failure(item api.ReportItem) string {
	var notes []string
	if item.Times > 1 {
		notes = append(notes, w.count(w.times, item.Times))
	}
	if since := w.since[item.Status]; since != "" {
		notes = append(notes, since)
	}
	text := fmt.Sprintf(w.failures[item.Reason+"@"], item.Member)
	if item.Task != "" {
		text = phrase(item.DigestItem, w.title, nil) + " — " + fmt.Sprintf(w.failures[item.Reason], cmp.Or(item.Check, item.Member))
	}
	if item.Detail != "" {
		text += ": " + item.Detail
	}
	if len(notes) > 0 {
		text += " (" + strings.Join(notes, "; ") + ")"
	}
	return text
}

func (w reportWording) unattended(item api.DigestItem, why api.Unattended) string {
	forms := w.unattendedBy[why.Code]
	if why.Stopped {
		forms = w.stopped
	}
	reason := forms[2]
	switch agents := strings.Join(why.Agents, ", "); {
	case why.Until != nil:
		reason = fmt.Sprintf(w.resting, agents)
	case agents != "":
		reason = fmt.Sprintf(forms[min(len(why.Agents), 2)-1], agents)
	}
	return phrase(item, w.title, nil) + " — " + reason
}
