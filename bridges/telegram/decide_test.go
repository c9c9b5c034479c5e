package telegram_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/servertest"
)

func TestALinkedOwnerCreatesAnswersAndMergesWhileAGuestCannot(t *testing.T) {
	w, _ := linkedWorld(t, false)
	remote, clone := t.TempDir(), t.TempDir()
	git(t, remote, "init", "--bare", "-b", "main")
	git(t, clone, "init", "-b", "main")
	git(t, clone, "commit", "--allow-empty", "-m", "Start")
	git(t, clone, "push", remote, "main")
	servertest.Do(t, w.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB",
		ProjectFields: api.ProjectFields{Repo: api.Set(api.RepoPatch{URL: remote})}})

	w.write(guest, "/task Чужая задача")
	w.tg.Await("A guest can only talk")
	w.write(owner, "/task@board_bot Страница входа\nС паролем.")
	w.tg.Await("Created", "WEB-1")
	task := w.Task("WEB-1")
	require.Equal(t, []string{"Страница входа", "С паролем.", "owner", "todo"},
		[]string{task.Title, *task.Description, task.CreatedBy, string(task.Status)})

	ask := servertest.Do(t, w.coder, api.AskCreate, api.AskCreateInput{RunWrite: w.take("WEB-1"), Text: "Какой цвет?", Options: []string{"Синий", "Красный"}})
	question := w.tg.Await("coder asks", "Какой цвет?")
	require.Contains(t, w.tg.Press(guest, question, "Синий"), "A guest can only talk")
	require.Equal(t, api.AskOpen, servertest.Do(t, w.Owner, api.AskGet, api.AskInput{Ask: ask.ID}).State)
	require.Equal(t, "Answered.", w.tg.Press(owner, question, "Красный"))
	ask = servertest.Do(t, w.Owner, api.AskGet, api.AskInput{Ask: ask.ID})
	require.Equal(t, []string{"Красный", "owner"}, []string{ask.Answer, ask.AnsweredBy})
	require.Nil(t, w.tg.Await("Какой цвет?", "owner answered: Красный").ReplyMarkup)
	require.Contains(t, w.tg.Press(owner, question, "Синий"), "stale")

	submit := func(content string) {
		require.NoError(t, os.WriteFile(filepath.Join(clone, "login.txt"), []byte(content), 0o600))
		git(t, clone, "add", ".")
		git(t, clone, "commit", "-m", content)
		git(t, clone, "push", remote, "HEAD:refs/heads/work")
		servertest.Do(t, w.coder, api.TaskSubmit, api.TaskSubmitInput{RunWrite: w.take("WEB-1"), Result: content,
			Branch: "work", Head: git(t, clone, "rev-parse", "HEAD")})
	}
	submit("первый вариант")
	first := w.tg.Await("Review", "первый вариант")
	require.Equal(t, "Rejected.", w.tg.Press(owner, first, "Reject"))
	submit("второй вариант")
	latest := w.tg.Await("Review", "второй вариант", "into main")
	require.Contains(t, w.tg.Press(owner, first, "Approve"), "stale")
	require.Contains(t, w.tg.Press(guest, latest, "Approve"), "A guest can only talk")
	require.Len(t, w.Task("WEB-1").Reviews, 1)

	require.Equal(t, "Approved.", w.tg.Press(owner, latest, "Approve"))
	w.WaitStatus("WEB-1", api.StatusDone)
	require.Equal(t, "второй вариант", git(t, remote, "show", "main:login.txt"))
	approval := w.Events(api.EventMRApproved)[0]
	require.Equal(t, []string{"owner", "telegram"}, []string{approval.Actor, approval.Via})
	require.Nil(t, w.tg.Await("done · WEB-1").ReplyMarkup)
}

func TestATypedReplyAnswers(t *testing.T) {
	w, _ := linkedWorld(t, false)
	run := w.take(w.Todo("WEB", "Чистка", api.TaskFields{}).Key)
	answered := func(ask api.Ask) string {
		return w.WaitEvent(func(e api.Event) bool { return e.Type == api.EventAskAnswered && e.Data.Ask.ID == ask.ID }).Data.Ask.Answer
	}

	permission := servertest.Do(t, w.coder, api.AskCreate, api.AskCreateInput{RunWrite: run, Kind: api.AskPermission, Text: "rm *.tmp *.bak"})
	post := w.tg.Await("permission", "rm *.tmp *.bak")
	w.reply(owner, post, "а зачем?")
	require.Equal(t, "WEB-1", w.heard("а зачем?").Task)
	w.reply(owner, post, "Да!")
	require.Equal(t, api.Allow, answered(permission))

	question := servertest.Do(t, w.coder, api.AskCreate, api.AskCreateInput{RunWrite: run, Text: "Сколько хранить?"})
	post = w.tg.Await("Сколько хранить?")
	w.reply(guest, post, "вечно")
	require.Equal(t, "Гость", w.heard("вечно").Data.Guest)
	w.reply(owner, post, "неделю")
	require.Equal(t, "неделю", answered(question))
}

func TestCommandsInRussian(t *testing.T) {
	w, stop := linkedWorld(t, false)
	w.Project("API", api.ProjectFields{})
	w.configure(stop, api.BridgeUpdateInput{Language: api.LangRussian})

	w.write(owner, "/task Без проекта")
	w.tg.Await("Проекты: API, WEB")
	w.write(owner, "/task api Отчёт")
	w.reply(owner, w.tg.Await("Создана", "API-1", "Отчёт"), "срочно")
	require.Equal(t, "API-1", w.heard("срочно").Task)

	servertest.Do(t, w.coder, api.TaskSubmit, api.TaskSubmitInput{RunWrite: w.take("API-1"), Result: "Готов"})
	w.write(owner, "/status")
	w.tg.Await("Вас ждёт 1 дело: ревью «Отчёт».")
	w.write(owner, "/inbox")
	w.tg.Await("Ждёт вас: 1", "API-1 Отчёт")

	w.write(guest, "/pause")
	w.tg.Await("Гость может только")
	require.False(t, servertest.Do(t, w.Owner, api.BoardGet, api.Empty{}).Paused)
	for _, command := range []string{"/pause", "/pause web", "/pause @coder", "/resume web", "/help"} {
		w.write(owner, command)
	}
	w.tg.Await("/inbox — что ждёт вас")
	require.True(t, servertest.Do(t, w.Owner, api.BoardGet, api.Empty{}).Paused)
	require.True(t, servertest.Do(t, w.coder, api.MemberMe, api.Empty{}).Paused)
	require.False(t, servertest.Do(t, w.Owner, api.ProjectGet, api.ProjectInput{Project: "WEB"}).Paused)
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=coder", "-c", "user.email=coder@example.com"}, args...)...)
	command.Dir, command.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null")
	out, err := command.CombinedOutput()
	require.NoError(t, err, string(out))
	return strings.TrimSpace(string(out))
}

func TestAQuestionToAnAgentIsPostedOnlyWhenItPassesToPeople(t *testing.T) {
	w, _ := linkedWorld(t, false)
	planner := w.Member("planner", api.KindAgent, api.MemberFields{Level: api.LevelManager})
	ask := func(text, to string) {
		servertest.Do(t, w.coder, api.AskCreate, api.AskCreateInput{RunWrite: w.take(w.Todo("WEB", "Export", api.TaskFields{}).Key), Text: text, To: to})
	}
	ask("Which separator?", "planner")
	ask("Which price?", "")
	w.tg.Await("Which price?") // decisions are posted in order
	require.NotContains(t, w.posted(), "Which separator?")

	reply := servertest.Do(t, planner, api.ChatTake, api.ChatTakeInput{}).Run
	servertest.Do(t, planner, api.RunEnd, api.RunEndInput{RunWrite: api.RunWrite{Run: reply.ID}, EndReason: api.EndCompleted})
	w.tg.Await("coder asks", "Which separator?")
}

func TestStopParksTheTask(t *testing.T) {
	w, _ := linkedWorld(t, false)
	for _, name := range []string{"web-1", "@coder"} {
		key := w.Todo("WEB", "Export", api.TaskFields{}).Key
		w.take(key)
		w.write(owner, "/stop "+name)
		w.tg.Await("Stopped coder", key)
		require.Equal(t, api.StatusBacklog, w.Task(key).Status)
	}
	key := w.Todo("WEB", "Import", api.TaskFields{}).Key
	w.take(key)
	w.write(guest, "/stop "+key)
	w.tg.Await("A guest can only talk")
	w.write(owner, "/stop importer")
	w.tg.Await("Nothing is stopped yet", key)
	require.Equal(t, api.StatusInProgress, w.Task(key).Status)
}
