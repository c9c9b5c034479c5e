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
		"waiting|pending|in progress|doing|started|active|in review|review|testing|rejected|submitted|to be discussed|code review|in testing|" +
		"to verify|under review|needs review|in development|unresolved|untitled section|later|ideas|" +
		"бэклог|беклог|открыт|открытый|открыта|открыто|новый|новая|новое|идея|черновик|отложено|отложена|заблокировано|в ожидании|" +
		"в работе|в процессе|выполняется|на ревью|ревью|на проверке|проверка|тестирование|на доработке|" +
		"зарегистрирована|в обработке|подлежит обсуждению|открыта повторно|переоткрыт|переоткрыта|переоткрыто|в разработке|" +
		"на тестировании|на рассмотрении|не решено|не решён|не решена|нет решения|идеи|раздел без названия",
	api.StatusTodo: "to do|ready|not started|unstarted|planned|selected for development|up next|" +
		"к выполнению|сделать|нужно сделать|надо сделать|к работе|готово к работе|не начато|не начата|запланировано|запланирована|" +
		"выбрано для разработки|к исполнению",
	api.StatusDone: "done|closed|complete|completed|resolved|finished|fixed|merged|released|verified|" +
		"готово|готов|готова|сделано|сделана|выполнено|выполнен|выполнена|завершено|завершен|завершена|" +
		"закрыто|закрыт|закрыта|решено|решен|решена|решённые|исправлено|исправлен|исправлена|проверено|проверена",
	api.StatusCancelled: "cancelled|canceled|won't do|won't fix|not planned|duplicate|declined|obsolete|" +
		"can't reproduce|cannot reproduce|invalid|not a bug|works as designed|as designed|" +
		"отменено|отменен|отменена|отмена|дубликат|не актуально|дубль|отклонено|отклонен|отклонена|устарело|устарела|" +
		"не будет выполнено|не будет сделано|не будет исправлено|не будет исправлена|исправление не планируется|не делать|" +
		"не воспроизводится|не удаётся воспроизвести|невозможно воспроизвести|не может быть воспроизведена",
})

// givenUp holds the words that mean cancelled only of a task that is known to be closed.
var givenUp = vocabulary(map[bool]string{true: "rejected|incomplete|abandoned|не завершена|неполная|неполный|не полностью"})

// nobody holds what trackers write for no assignee.
var nobody = vocabulary(map[bool]string{true: "unassigned|no assignee|не назначен|не назначена|не назначено|нет исполнителя|без исполнителя"})

var priorities = vocabulary(map[int]string{
	0: "urgent|highest|critical|blocker|immediate|show-stopper|срочно|срочный|критический|критичный|блокер|наивысший|самый высокий|" +
		"неотложная|неотложный|критическая|блокирующий|высший",
	1: "high|major|важно|важный|высокий|высокая|серьёзный|серьёзная|значительный|основной",
	2: "medium|normal|none|n/a|no priority|средний|средняя|обычный|обычная|нормальный|без приоритета",
	3: "low|minor|низкий|низкая|незначительный|незначительная|второстепенный",
	4: "lowest|trivial|backlog|самый низкий|минимальный|тривиальный|низший|наименьший",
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
