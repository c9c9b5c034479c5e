package mirror

import (
	"cmp"
	"fmt"

	"uix.su/teamboard/api"
)

type phrase struct{ en, ru string }

func (p phrase) in(language string) string {
	if language == api.LangRussian {
		return p.ru
	}
	return p.en
}

// say words a phrase in the room's language. A status that a newer tracker added stays as it is.
func (s *session) say(key string, args ...any) string {
	p, ok := phrases[key]
	if !ok {
		return key
	}
	return fmt.Sprintf(p.in(s.settings().Language), args...)
}

// choice words an answer that the tracker defines, and leaves any other as it is.
func (s *session) choice(ask api.Ask, option string) string {
	key := "choice_" + option
	if option == "cancel" && ask.TaskCount > 1 {
		key += "_all"
	}
	if p, ok := phrases[key]; ok && (ask.From == "" || ask.Kind == api.AskPermission) {
		return p.in(s.settings().Language)
	}
	return option
}

// hold words a wait in the inbox.
func (s *session) hold(wait api.Wait) string {
	switch {
	case wait.Code == api.WaitPaused:
		return s.say("held_paused", cmp.Or(wait.Subject, s.say("whole_team")))
	case wait.Code == api.WaitBudget:
		return s.say("held_budget", wait.Subject)
	case wait.Code == api.WaitCallback:
		return s.say("held_callback", wait.Subject)
	case wait.Code == api.WaitStopped:
		return s.say("held_stopped", wait.Subject)
	case wait.Code == api.WaitElsewhere:
		return s.say("held_other")
	case wait.Subject == string(api.StatusBacklog):
		return s.say("held_backlog", wait.Task)
	}
	return s.say("held_yours", wait.Task)
}

var permissionWords = map[string]string{
	"allow": api.Allow, "yes": api.Allow, "да": api.Allow, "разрешить": api.Allow, "разрешаю": api.Allow,
	"deny": api.Deny, "no": api.Deny, "нет": api.Deny, "запретить": api.Deny, "запрещаю": api.Deny,
}

var inboxSigns = map[api.InboxKind]string{api.InboxPermission: "🔐", api.InboxQuestion: "❓", api.InboxStuck: "🚧",
	api.InboxPlan: "🗺", api.InboxReview: "👀", api.InboxRejected: "↩️", api.InboxMention: "💬", api.InboxAssigned: "📌"}

var phrases = map[string]phrase{
	"connected": {
		"This chat is now connected to the board. To act as yourself, get a link code in the board's settings and send /link CODE. /help lists the commands.",
		"Чат подключён к доске. Чтобы действовать от своего имени, получите код в настройках доски и отправьте /link КОД. Список команд: /help."},
	"linked": {"Your account is now linked to %s.", "Ваш аккаунт привязан к участнику %s."},
	"guest": {
		"A guest can only talk. Get a link code in the board's settings and send /link CODE.",
		"Гость может только писать в чат. Получите код в настройках доски и отправьте /link КОД."},
	"refusal": {"The board refused: %s", "Доска отказала: %s"},
	"help": {
		"Write here to talk to the team; @name wakes an agent. A reply to a message about a task goes to that task's thread.\n",
		"Пишите сюда, чтобы говорить с командой; @имя будит агента. Ответ на сообщение о задаче попадает в её обсуждение.\n"},
	"/task":   {"create a task: [PROJECT] title", "создать задачу: [ПРОЕКТ] название"},
	"/status": {"what is finished, in progress and stuck", "что готово, что в работе и что застряло"},
	"/report": {"what merged, failed and was spent in the last day", "что влито, что не вышло и сколько потрачено за сутки"},
	"/inbox":  {"what needs you", "что ждёт вас"},
	"/stop":   {"stop the work on a task, and move it to the backlog", "остановить работу над задачей и убрать её в бэклог"},
	"/pause":  {"pause everything, a project or an agent", "приостановить всё, проект или агента"},
	"/resume": {"resume everything, a project or an agent", "возобновить всё, проект или агента"},
	"/link":   {"link your account with a code", "привязать аккаунт по коду"},
	"/help":   {"list the commands", "список команд"},
	"task_usage": {
		"Write /task PROJECT title, with a description on further lines. Projects: %s",
		"Напишите /task ПРОЕКТ название, а описание — на следующих строках. Проекты: %s"},
	"stop_usage": {
		"No such work is in progress. Write /stop with a task's key or an agent's name.",
		"Такая работа сейчас не идёт. Напишите /stop и ключ задачи или имя агента."},
	"stopped":       {"⏹ Stopped %s. In the backlog now:", "⏹ Работа %s остановлена. Теперь в бэклоге:"},
	"last_round":    {"In this round:", "В этой доработке:"},
	"created":       {"Created (%s)", "Создана (%s)"},
	"whole_team":    {"the whole team", "вся команда"},
	"paused":        {"⏸ Paused: %s", "⏸ На паузе: %s"},
	"resumed":       {"▶️ Resumed: %s", "▶️ Снова в работе: %s"},
	"inbox":         {"Waiting for you: %d", "Ждёт вас: %d"},
	"held_paused":   {"waits for a pause to end: %s", "ждёт снятия паузы: %s"},
	"held_budget":   {"waits, since the budget of %s is 0", "ждёт: бюджет %s равен нулю"},
	"held_stopped":  {"waits, since the agent %s is stopped", "ждёт: агент %s остановлен"},
	"held_callback": {"waits, since the callback of %s has failed", "ждёт: доставка событий для %s остановлена"},
	"held_backlog":  {"waits for %s, which is in the backlog", "ждёт задачу %s, которая лежит в бэклоге"},
	"held_yours":    {"waits for %s, which is yours to do", "ждёт задачу %s, а она за вами"},
	"held_other":    {"holds up work in another project", "задерживает работу в другом проекте"},
	"inbox_empty":   {"Nothing needs you.", "Вас ничего не ждёт."},

	"via":                {"via %s", "через %s"},
	"edited":             {"(edited)", "(изменено)"},
	"notice":             {"ℹ️ Board", "ℹ️ Доска"},
	"run_failed":         {"⚠️ %s failed", "⚠️ Сбой у %s"},
	"run_expired":        {"⚠️ %s stopped responding", "⚠️ %s не отвечает"},
	"check_fail":         {"❌ Check %s failed", "❌ Проверка %s не пройдена"},
	"check_inconclusive": {"⚠️ Check %s gave no result", "⚠️ Проверка %s не дала результата"},
	"offline":            {"🔌 %s is offline", "🔌 %s не в сети"},
	"file_on_board":      {"📎 %s (open it on the board)", "📎 %s (откройте на доске)"},
	"file_in_room":       {"📎 %s (not copied; open it in the group)", "📎 %s (файл не скопирован, откройте его в группе)"},
	"refused_post":       {"A message could not be shown here. Read it on the board.", "Сообщение не удалось показать здесь. Прочитайте его на доске."},

	"ask_question":      {"❓ %s asks", "❓ %s спрашивает"},
	"ask_permission":    {"🔐 %s asks for permission", "🔐 %s просит разрешения"},
	"ask_board":         {"🚧 The board needs a decision", "🚧 Нужно ваше решение"},
	"and_more":          {"and %d more", "и ещё %d"},
	"reply_to_answer":   {"Reply to this message to answer.", "Ответ можно написать в ответ на это сообщение."},
	"choose_or_mend":    {"Press a button, or mend the cause. A reply only goes to the chat.", "Нажмите кнопку или устраните причину. Ответ текстом лишь попадёт в чат."},
	"still_open":        {"Your words are in the chat, but the work is still stuck.", "Ваши слова записаны в чат, но работа по-прежнему стоит."},
	"answered_by":       {"✔️ %s answered: %s", "✔️ Ответ от %s: %s"},
	"ask_expired":       {"This no longer needs an answer.", "Ответ больше не нужен."},
	"choice_allow":      {"Allow", "Разрешить"},
	"choice_deny":       {"Deny", "Запретить"},
	"choice_retry":      {"Try again", "Повторить"},
	"choice_cancel":     {"Cancel the task", "Отменить задачу"},
	"choice_cancel_all": {"Cancel these tasks", "Отменить эти задачи"},
	"choice_continue":   {"Continue without it", "Продолжить без неё"},
	"choice_ok":         {"Got it", "Понятно"},
	"choice_skip":       {"Skip", "Пропустить"},
	"review":            {"👀 Review", "👀 Нужна проверка"},
	"review_plan":       {"🗺 Review the plan", "🗺 Проверьте план"},
	"merge_into":        {"Merges %s into %s", "Слияние %s в %s"},
	"reply_to_comment":  {"To ask for changes, reply with what to change, then reject.", "Если нужны правки, опишите их в ответе и отклоните."},
	"approve":           {"✅ Approve", "✅ Принять"},
	"reject":            {"↩️ Reject", "↩️ Отклонить"},
	"pressed_answer":    {"Answered.", "Ответ принят."},
	"pressed_approve":   {"Approved.", "Принято."},
	"pressed_reject":    {"Rejected.", "Отклонено."},
	"stale":             {"This button is stale: the matter is settled or has changed. See /inbox.", "Кнопка устарела: вопрос уже решён или изменился. Посмотрите /inbox."},

	"report":          {"☀️ Daily report", "☀️ Ежедневный отчёт"},
	"changes":         {"Changes", "Изменения"},
	"more":            {"…%d more on the board", "…ещё %d на доске"},
	"backlog":         {"backlog", "в бэклоге"},
	"todo":            {"to do", "к выполнению"},
	"in_progress":     {"in progress", "в работе"},
	"in_review":       {"in review", "на проверке"},
	"rejected":        {"sent back", "возвращена"},
	"done":            {"done", "готово"},
	"cancelled":       {"cancelled", "отменена"},
	"task_created":    {"created", "создана"},
	"task_reviewed":   {"reviewed", "проверена"},
	"mr_created":      {"merge request opened", "открыт запрос на слияние"},
	"mr_approved":     {"approved", "одобрена"},
	"mr_rejected":     {"sent back", "возвращена"},
	"mr_merged":       {"merged", "изменения слиты"},
	"run_started":     {"run started", "начат запуск"},
	"agent_connected": {"online", "в сети"},
	"file_updated":    {"changed", "изменён"},

	warnPrivacy: {
		"Privacy mode hides ordinary messages from the bot. Make the bot an administrator of the group.",
		"Режим приватности скрывает от бота обычные сообщения. Сделайте бота администратором группы."},
	warnCannotPost: {
		"The bot cannot post in its group. Add it again, or let it send messages; nothing is lost meanwhile.",
		"Бот не может писать в группу. Добавьте его снова или разрешите отправку сообщений; до тех пор ничего не пропадёт."},
	warnNoTopics: {
		"The bot cannot create topics. Let it manage topics, and each project will get its own.",
		"Бот не может создавать темы. Разрешите ему управлять темами, и у каждого проекта появится своя."},
	warnOtherPoller: {
		"Another program, or a webhook, reads this bot's messages. Stop it, or give the board a bot of its own.",
		"Сообщения этого бота читает другая программа или вебхук. Остановите их или заведите для доски отдельного бота."},
}
