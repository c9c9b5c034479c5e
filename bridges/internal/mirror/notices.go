package mirror

import (
	"regexp"

	"uix.su/teamboard/api"
)

var placeholder = regexp.MustCompile(`\{\w+\}`)

// translate words a notice or an Ask of the tracker's own in the room's language.
// The English text serves for a code, or a set of values, that this bridge does not know.
func (s *session) translate(code string, args map[string]string, english string) string {
	wording, known := russianNotices[code]
	wording = russianEnds[args["end"]] + wording
	text := placeholder.ReplaceAllStringFunc(wording, func(name string) string {
		value, given := args[name[1:len(name)-1]]
		known = known && given
		return value
	})
	if !known || s.settings().Language != api.LangRussian {
		return english
	}
	return text
}

// russianEnds says how the last run of a task that is out of attempts ended.
var russianEnds = map[string]string{
	"completed": "Результат вернули на доработку. ",
	"expired":   "Запуск перестал отвечать: возможно, раннер не работает. ",
	"failed":    "Запуск завершился сбоем. ",
	"released":  "Агент вернул задачу. {reason}\n",
	"stopped":   "Запуск остановила модель. ",
}

// russianNotices leaves out the tasks, which the heading of a post names.
var russianNotices = map[string]string{
	"attempts":             "Попытки исчерпаны: {attempts}. Любой ответ обнулит счётчик, и следующий запуск его прочитает.",
	"ci_silent":            "CI не завершился вовремя. Запустите его снова или уберите CI из политики.",
	"dependency_cancelled": "Задача {dependency} отменена, а от неё зависит другая работа. Продолжить без неё или отменить и эту работу?",
	"rerun":                "Команда была прервана, или её результат отклонили. Она могла уже сработать, поэтому запустится снова только после вашего ответа.",
	"fruitless":            "Несколько запусков ({purpose}) закончились без вердикта. Причина — в их журналах; ответьте, чтобы повторить.",
	"login":                "{member} на паузе: модель не приняла учётные данные. Исправьте их на машине раннера и ответьте, чтобы продолжить. {reason}",
	"no_capability":        "Работу некому взять. Добавьте или измените участника либо поправьте задачи. {needs} {assignee}",
	"no_check":             "Нужна проверка {check}, но её не предлагает ни один раннер. Добавьте команду в настройки раннера или измените политику.",
	"no_reviewer":          "В команде не хватает тех, кто может проверить эту работу. Добавьте проверяющего или измените политику.",
	"reply_failed":         "{member} несколько раз не смог ответить на сообщения. Повторить или пропустить? {reason}",
	"unnamed_check":        "Агент добавил проверку {check}, которую не называл ни один человек. Разрешить раннерам выполнять эту команду для этой работы или пропустить проверку?",

	"account_unlinked": "Аккаунт Gitea {account} не привязан к участнику, поэтому его действие не учтено. Привяжите {identity}.",
	"branch_protected": "Ветка {branch} защищена ({member}).",
	"budget_member":    "Дневной бюджет {member} исчерпан. Новых запусков не будет до завтра или до увеличения бюджета.",
	"budget_project":   "Дневной бюджет проекта {project} исчерпан. Новых запусков не будет до завтра или до увеличения бюджета.",
	"budget_zero":      "Дневной бюджет {budget} равен нулю. Новых запусков не будет, пока его не увеличат.",
	"callback_failed":  "Доставка событий для {member} на {host} остановлена: {error}. Возобновите её в настройках.",
	"command_parked":   "У задачи есть команда, поэтому она останется в бэклоге, пока её не запустит человек.",
	"commits_kept":     "В сданной работе нет части коммитов из ветки задачи. Они сохранены в {branch}.",
	"files_kept":       "Эти файлы изменились во время слияния, поэтому версии из задачи остались черновиками: {paths}",
	"pull_refused":     "{url} не принят как результат этой задачи: {reason}",
	"repository_fault": "Репозиторий недоступен: {error}",
	"merged_untested":  "Ветка {branch} изменилась во время слияния в Gitea, поэтому это сочетание не проверялось.",
	"change_differs":   "Ветка {branch} изменилась, и слияние этой работы сделало бы не то, что было показано. Это новая версия, её нужно проверить заново.",
	"merge_refused":    "Репозиторий отклоняет слияние. Устраните причину или выполните слияние вручную; трекер продолжает попытки. Причина: {reason}",
	"merged_unshown":   "Ветка {branch} изменилась, пока Gitea сливала {task}, и коммит {commit} отличается от одобренного. Посмотрите его и при необходимости отмените.",
	"repository_stuck": "Работа стоит, потому что репозиторий недоступен. Исправьте его или измените настройки проекта; трекер продолжает попытки. Причина: {reason}",
	"squashed_commits": "Работа влита одним коммитом: её ветка начата с коммитов, которых в {branch} больше нет.",
	"squashed_files":   "Работа влита одним коммитом, чтобы в историю {branch} не попало то, что есть в коммитах ветки, но не в одобренном результате. Файлы: {files}",
	"outage":           "{member} не может связаться со своей моделью и повторит попытку сам. {reason}",
	"schedule_failed":  "Расписание {template} ничего не запустило: {error}",
	"task_budget":      "{member} больше не может создавать задачи. Дневной предел по бюджету {budget} без запроса от человека: {limit}.",
	"task_limit":       "{member} не может создать больше задач: предел на один запрос — {limit}.",
	"template_deleted": "Шаблон {template} удалён ({member}).",
	"template_stored":  "Шаблон {template} сохранён ({member}).",
	"verdict_refused":  "Проверка от {account} в Gitea не учтена: {reason}.\n\n{remarks}",
	"verdict_stale":    "Проверка от {account} в Gitea относится к прежнему коммиту и не учтена.\n\n{remarks}",
	"wake_limit":       "Агенты исчерпали число обращений друг к другу по одному запросу ({limit}) и ждут сообщения от человека.",
}
