package format

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"uix.su/teamboard/api"
)

// Work that was under way elsewhere waits in the backlog: no agent should start it unasked.
var statuses = vocabulary(map[api.Status]string{
	api.StatusBacklog: "|backlog|open|opened|new|reopened|triage|icebox|idea|draft|someday|blocked|deferred|pinned|hooked|on hold|" +
		"waiting|pending|in progress|doing|started|active|in review|review|testing|rejected|" +
		"бэклог|беклог|открыт|открыта|открыто|новый|новая|новое|идея|черновик|отложено|отложена|заблокировано|в ожидании|" +
		"в работе|в процессе|выполняется|на ревью|ревью|на проверке|проверка|тестирование|на доработке",
	api.StatusTodo: "to do|ready|not started|unstarted|planned|selected for development|up next|" +
		"к выполнению|сделать|нужно сделать|надо сделать|к работе|готово к работе|не начато|не начата|запланировано|запланирована",
	api.StatusDone: "done|closed|complete|completed|resolved|finished|fixed|merged|released|" +
		"готово|готов|готова|сделано|сделана|выполнено|выполнен|выполнена|завершено|завершен|завершена|" +
		"закрыто|закрыт|закрыта|решено|решен|решена",
	api.StatusCancelled: "cancelled|canceled|won't do|won't fix|not planned|duplicate|declined|obsolete|" +
		"отменено|отменен|отменена|отмена|дубликат|не актуально",
})

var priorities = vocabulary(map[int]string{
	0: "urgent|highest|critical|blocker|immediate|срочно|срочный|критический|критичный|блокер|наивысший|самый высокий",
	1: "high|major|важно|важный|высокий|высокая",
	2: "medium|normal|none|n/a|no priority|средний|средняя|обычный|нормальный|без приоритета",
	3: "low|minor|низкий|низкая|незначительный",
	4: "lowest|trivial|backlog|самый низкий|минимальный",
})

var answers = vocabulary(map[bool]string{true: "true|yes|1|x|да|истина", false: "|false|no|0|нет|ложь"})

func vocabulary[T comparable](meanings map[T]string) map[string]T {
	words := map[string]T{}
	for meaning, list := range meanings {
		for word := range strings.SplitSeq(list, "|") {
			words[fold(word)] = meaning
		}
	}
	return words
}

// fold keeps a word's letters and digits, so that "To Do", "to_do" and "✅ TODO" are one.
func fold(word string) string {
	// No known word is so long, and normalising can make a text eleven times longer.
	if len(word) > 100 {
		return word
	}
	return strings.Map(func(r rune) rune {
		switch r = unicode.ToLower(r); {
		case r == 'ё':
			return 'е'
		case unicode.IsLetter(r), unicode.IsDigit(r), r == '#':
			return r
		}
		return -1
	}, norm.NFKC.String(word))
}
