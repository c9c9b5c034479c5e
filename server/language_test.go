package server_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/words"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func TestARefusalComesInTheCallersLanguage(t *testing.T) {
	b := tb.New(t)
	russian := client.New(b.URL(), st.OwnerToken, client.WithLanguage("ru-RU"))
	socket, err := russian.Dial(t.Context(), client.SocketOptions{})
	require.NoError(t, err)
	defer socket.Close()
	for caller, want := range map[api.Caller]string{
		b.Owner: "There is no task “WEB-9”.", russian: "Задачи «WEB-9» нет.", socket: "Задачи «WEB-9» нет.",
	} {
		refusal := st.Refused(t, api.CodeNotFound, caller, api.TaskGet, api.TaskInput{Task: "WEB-9"})
		require.Equal(t, want, refusal.Detail)
		require.Equal(t, "task.not_found", refusal.Key)
		require.Equal(t, map[string]string{"task": "WEB-9"}, refusal.Args.Map())
	}
	broken := api.TemplatePutInput{Name: "x", Source: "steps:\n  - id: a\n    title: A\n    needs: [b]\n"}
	require.Equal(t, "source: строка 4. Шага с идентификатором «b» нет.", st.Refused(t, api.CodeInvalid, russian, api.TemplatePut, broken).Detail)

	response, err := http.Get(b.URL() + api.RouteWordings + "ru.json")
	require.NoError(t, err)
	defer response.Body.Close()
	var catalogue map[string]map[string]string
	require.NoError(t, json.NewDecoder(response.Body).Decode(&catalogue))
	require.Equal(t, "Задачи «{{.task}}» нет.", catalogue["task.not_found"]["other"])
}

func TestARunsReasonKeepsItsWording(t *testing.T) {
	b := tb.New(t)
	coder := b.Agent("coder")
	for want, end := range map[string]api.RunEndInput{
		"агент завис: он молчал 5s": {Reason: "stalled", ReasonKey: "runner.stalled", ReasonArgs: &api.Args{"time": "5s"}},
		"from a released runner":    {Reason: "from a released runner"},
		"from a newer runner":       {Reason: "from a newer runner", ReasonKey: "runner.newer"},
		"with too large a value":    {Reason: "with too large a value", ReasonKey: "runner.stalled", ReasonArgs: &api.Args{"time": strings.Repeat("x", 1<<16)}},
	} {
		task := b.Todo("WEB", want, api.TaskFields{})
		end.Run, end.EndReason = st.Do(t, coder, api.TaskTake, api.TaskTakeInput{Task: task.Key}).Run.ID, api.EndFailed
		st.Do(t, coder, api.RunEnd, end)
		run := st.Do(t, b.Owner, api.RunGet, api.RunInput{Run: end.Run})
		require.Equal(t, want, words.From(run.Wording, run.Reason).In(api.LangRussian))
	}

	task := b.Todo("WEB", "Stopped", api.TaskFields{})
	run := st.Do(t, coder, api.TaskTake, api.TaskTakeInput{Task: task.Key}).Run
	st.Do(t, b.Owner, api.TaskMove, api.TaskMoveInput{Task: task.Key, Status: api.StatusCancelled})
	stopped := st.Do(t, b.Owner, api.RunGet, api.RunInput{Run: run.ID})
	require.Equal(t, "the task is cancelled", stopped.Reason)
	require.Equal(t, "задача отменена", words.From(stopped.Wording, "").In(api.LangRussian))
}

func TestFaultsOfTheRequestItselfAreWordedToo(t *testing.T) {
	b := tb.New(t)
	file := st.Do(t, b.Owner, api.FileWrite, api.FileWriteInput{Project: "WEB", Path: "a.txt", Text: "12345"})
	circle := `{"project":"WEB","tasks":[{"ref":"a","title":"A","depends_on":["b"]},{"ref":"b","title":"B","depends_on":["a"]}]}`
	for _, c := range []struct {
		path, header, body, want string
		status                   int
	}{
		{api.AttachmentURL(file.ID), "Range: bytes=9-", "", "выходит за пределы файла", 416},
		{api.AttachmentURL(file.ID), "Range: lines", "", "записан неверно", 416},
		{api.AttachmentURL(file.ID), `If-Match: "other"`, "", "Версия файла не совпадает", 412},
		{"/", "Range: bytes=99999999-", "", "выходит за пределы файла", 416},
		{"/api/v1/task.get?task=%zz", "", "", "знак процента", 400},
		{"/api/v1/task.get", "", `{"task":`, "обрывается", 400},
		{"/api/v1/task.get", "", `{"task":"я",}`, "символ 13, с которого начинается «}»", 400},
		{"/api/v1/task.get", "", `{"task":1e999}`, "число слишком велико", 400},
		{"/api/v1/task.plan", "", circle, "«a» → «b» → «a»", 409},
	} {
		method := http.MethodPost
		if c.body == "" {
			method = http.MethodGet
		}
		request, err := http.NewRequestWithContext(t.Context(), method, b.URL()+c.path, strings.NewReader(c.body))
		require.NoError(t, err)
		request.Header = http.Header{"Authorization": {"Bearer " + st.OwnerToken}, "Accept-Language": {"ru"}}
		if name, value, ok := strings.Cut(c.header, ": "); ok {
			request.Header.Set(name, value)
		}
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		var refusal api.Error
		require.NoError(t, json.NewDecoder(response.Body).Decode(&refusal), c.want)
		require.NoError(t, response.Body.Close())
		require.Equal(t, c.status, response.StatusCode, c.want)
		require.NotEmpty(t, refusal.Key, c.want)
		require.Contains(t, refusal.Detail, c.want)
		require.NotRegexp(t, "[a-z]{3}", refusal.Detail)
	}
}

func TestABuiltInTemplateSpeaksTheLanguageOfWhoeverStartsIt(t *testing.T) {
	b := tb.New(t)
	russian := client.New(b.URL(), st.OwnerToken, client.WithLanguage("ru"))
	templates := st.Do(t, russian, api.TemplateList, api.TemplateListInput{}).Items
	require.Len(t, templates, 4)
	for _, template := range templates {
		shown := template.Description
		for _, param := range template.Params {
			shown += param.Description
		}
		root := st.Do(t, russian, api.TemplateStart, api.TemplateStartInput{Template: template.Name, Project: "WEB", Title: "Вход"})
		for _, step := range b.Task(root.Key).Children {
			shown += step.Title
		}
		require.Contains(t, shown, ": Вход")
		require.NotRegexp(t, "[A-Za-z]", shown)
	}
	root := st.Do(t, b.Owner, api.TemplateStart, api.TemplateStartInput{Template: "bugfix", Project: "WEB", Title: "Login"})
	require.Equal(t, "Reproduce: Login", b.Task(root.Key).Children[0].Title)
}
