package overview

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"

	"uix.su/teamboard/api"
)

// spokenItems is as many of a sort as a listener can hold.
const spokenItems = 3

// counted words a count in each plural form of a language.
type counted map[plural.Form]string

// wording is a digest in one language. An item's format takes its title and its member.
type wording struct {
	tag                                  language.Tag
	finished, inProgress, stuck, needs   counted
	paused, idle, nothingNeeded, andMore string
	title, held                          string
	// reasons words a stuck task by its wait, and wants an item of the inbox. A key that ends in @ is for an item that names a member.
	reasons, wants map[string]string
}

var wordings = map[string]wording{
	api.LangEnglish: {
		tag:        language.English,
		finished:   counted{plural.One: "%d task finished", plural.Other: "%d tasks finished"},
		inProgress: counted{plural.One: "%d task is in progress", plural.Other: "%d tasks are in progress"},
		stuck:      counted{plural.One: "%d task is stuck", plural.Other: "%d tasks are stuck"},
		needs:      counted{plural.One: "%d thing needs you", plural.Other: "%d things need you"},
		paused:     "Work is paused.", idle: "Nothing has finished, and nothing is in progress.",
		nothingNeeded: "Nothing needs you.", andMore: "and %d more",
		title: "“%[1]s”", held: "“%[1]s”, with %[2]s",
		reasons: map[string]string{
			"ask": "“%[1]s” waits for an answer", "budget": "“%[1]s” is over budget", "capability": "nobody can take “%[1]s”",
			"dependency": "“%[1]s” waits for another task", "check": "“%[1]s” waits for a check", "ci": "“%[1]s” waits for CI",
			"agent_review": "“%[1]s” waits for a review", "human_review": "“%[1]s” waits for a review", "merge": "“%[1]s” cannot be merged",
			"backoff": "“%[1]s” waits for a model's limit to reset", "paused": "“%[1]s” waits for a pause to end",
			"offline": "“%[1]s” waits for a reviewer or a runner that is offline", "stopped": "“%[1]s” waits for an agent that is stopped",
			"callback": "“%[1]s” waits for an agent whose callback has failed",
		},
		wants: map[string]string{
			"paused": "“%[1]s” waits for the pause to end", "paused@": "“%[1]s” waits while %[2]s is paused",
			"budget": "“%[1]s” waits, since the budget of %[2]s is 0", "callback": "“%[1]s” waits, since the callback of %[2]s has failed",
			"dependency": "“%[1]s” waits for a task that is yours to start or to do", "stuck@": "a decision about %[2]s",
			"elsewhere": "another project waits for “%[1]s”", "stopped": "“%[1]s” waits, since %[2]s is stopped",
			"permission": "%[2]s asks for permission: “%[1]s”", "question": "%[2]s asks “%[1]s”", "stuck": "a decision on “%[1]s”",
			"plan": "the plan for “%[1]s”", "review": "a review of “%[1]s”", "mention": "%[2]s wrote “%[1]s”",
			"rejected": "“%[1]s” was sent back to you", "assigned": "“%[1]s” is yours to do",
		},
	},
	api.LangRussian: {
		tag:        language.Russian,
		finished:   counted{plural.One: "Завершена %d задача", plural.Few: "Завершены %d задачи", plural.Many: "Завершено %d задач"},
		inProgress: counted{plural.One: "В работе %d задача", plural.Few: "В работе %d задачи", plural.Many: "В работе %d задач"},
		stuck:      counted{plural.One: "Застряла %d задача", plural.Few: "Застряли %d задачи", plural.Many: "Застряло %d задач"},
		needs:      counted{plural.One: "Вас ждёт %d дело", plural.Few: "Вас ждут %d дела", plural.Many: "Вас ждут %d дел"},
		paused:     "Работа на паузе.", idle: "Ничего не завершено, и в работе ничего нет.",
		nothingNeeded: "Вас ничего не ждёт.", andMore: "и ещё %d",
		title: "«%[1]s»", held: "«%[1]s» у %[2]s",
		reasons: map[string]string{
			"ask": "«%[1]s» ждёт ответа", "budget": "на «%[1]s» не хватает бюджета", "capability": "«%[1]s» некому взять",
			"dependency": "«%[1]s» ждёт другую задачу", "check": "«%[1]s» ждёт автоматической проверки", "ci": "«%[1]s» ждёт CI",
			"agent_review": "«%[1]s» ждёт проверки", "human_review": "«%[1]s» ждёт проверки", "merge": "«%[1]s» не удаётся слить",
			"backoff": "«%[1]s» ждёт сброса лимита модели", "paused": "«%[1]s» ждёт снятия паузы",
			"offline": "«%[1]s» некому проверить: нужный агент не в сети", "stopped": "«%[1]s» некому проверить: нужный агент остановлен",
			"callback": "«%[1]s» некому проверить: до нужного агента не доходят события",
		},
		wants: map[string]string{
			"paused": "«%[1]s» ждёт снятия паузы", "paused@": "«%[1]s» ждёт, пока %[2]s на паузе",
			"budget": "«%[1]s» ждёт, потому что бюджет %[2]s равен нулю", "callback": "«%[1]s» ждёт, потому что доставка событий для %[2]s остановлена",
			"dependency": "«%[1]s» ждёт задачу, которую вам нужно запустить или сделать", "stuck@": "решение по агенту %[2]s",
			"elsewhere": "другой проект ждёт задачу «%[1]s»", "stopped": "«%[1]s» ждёт, потому что агент %[2]s остановлен",
			"permission": "%[2]s просит разрешения: «%[1]s»", "question": "%[2]s спрашивает «%[1]s»", "stuck": "решение по «%[1]s»",
			"plan": "план для «%[1]s»", "review": "проверка «%[1]s»", "mention": "%[2]s пишет «%[1]s»",
			"rejected": "«%[1]s» возвращена вам на доработку", "assigned": "«%[1]s» назначена вам",
		},
	},
}

// speak words a digest for the ear: titles rather than keys, and no markup.
func speak(d api.Digest, lang string) string {
	w := wordings[cmp.Or(lang, api.LangEnglish)]
	var sentences []string
	if d.Paused {
		sentences = append(sentences, w.paused)
	}
	if d.Finished.Count+d.InProgress.Count == 0 {
		sentences = append(sentences, w.idle)
	}
	sentences = append(sentences, w.sentence(w.finished, d.Finished, w.title, nil), w.sentence(w.inProgress, d.InProgress, w.held, nil),
		w.sentence(w.stuck, d.Stuck, w.title, w.reasons), cmp.Or(w.sentence(w.needs, d.NeedsYou, w.title, w.wants), w.nothingNeeded))
	return strings.Join(strings.Fields(strings.Join(sentences, " ")), " ")
}

func (w wording) sentence(opening counted, g api.DigestGroup, plain string, byReason map[string]string) string {
	if g.Count == 0 {
		return ""
	}
	var named []string
	for _, item := range g.Items[:min(len(g.Items), spokenItems)] {
		named = append(named, phrase(item, plain, byReason))
	}
	if rest := g.Count - len(named); rest > 0 {
		named = append(named, fmt.Sprintf(w.andMore, rest))
	}
	return w.count(opening, g.Count) + ": " + strings.Join(named, "; ") + "."
}

func (w wording) count(forms counted, n int) string {
	return fmt.Sprintf(forms[plural.Cardinal.MatchPlural(w.tag, n, 0, 0, 0, 0)], n)
}

func phrase(item api.DigestItem, plain string, byReason map[string]string) string {
	format := cmp.Or(byReason[item.Reason], plain)
	if item.Member != "" {
		format = cmp.Or(byReason[item.Reason+"@"], format)
	}
	title := item.Title
	if item.Ask == "" || item.Reason == string(api.InboxStuck) {
		title = shorten(title) // a member's Ask has been, and may be a command that would lose more
	}
	return fmt.Sprintf(format, title, oneLine(item.Member))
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
