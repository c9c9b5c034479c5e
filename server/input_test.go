package server_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	st "uix.su/teamboard/server/servertest"
)

// postRaw sends bytes that no client would, and returns the problem document.
func postRaw(t *testing.T, s *st.Server, operation, body string) api.Error {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL()+"/api/v1/"+operation, strings.NewReader(body))
	require.NoError(t, err)
	req.Header.Set("Authorization", "Bearer "+st.OwnerToken)
	resp, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	defer resp.Body.Close()
	var problem api.Error
	require.NoError(t, json.NewDecoder(resp.Body).Decode(&problem))
	assert.Equal(t, "application/problem+json", resp.Header.Get("Content-Type"), operation)
	assert.Equal(t, resp.StatusCode, problem.Status, operation)
	return problem
}

func TestMalformedRequestsChangeNothing(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	before := lastingEvents(s)
	task := func(rest string) string { return `{"project":"WEB",` + rest + `}` }
	for name, c := range map[string]struct {
		body, says string
		status     int
	}{
		"broken JSON":    {`{"project":"WEB","title":`, "not valid JSON", 400},
		"two objects":    {task(`"title":"a"`) + `{}`, "not valid JSON", 400},
		"an array":       {`[]`, "JSON object", 400},
		"invalid UTF-8":  {task("\"title\":\"a\xff\""), "UTF-8", 400},
		"NUL":            {task(`"title":"a\u0000"`), "title", 400},
		"long title":     {task(`"title":"` + strings.Repeat("я", 301) + `"`), "title", 400},
		"long text":      {task(`"title":"a","description":"` + strings.Repeat("a", api.MaxTextBytes+1) + `"`), "description", 400},
		"long request":   {task(`"title":"a"` + strings.Repeat(" ", api.MaxRequestBytes)), "at most", 413},
		"too deep":       {task(`"title":"a","labels":` + strings.Repeat("[", 40) + strings.Repeat("]", 40)), "nested", 400},
		"far too deep":   {task(`"title":"a","labels":` + strings.Repeat("[", 200_000)), "nested", 400},
		"unknown field":  {task(`"title":"a","colour":"red"`), "colour", 400},
		"wrong case":     {task(`"title":"a","Priority":1`), "Priority", 400},
		"wrong type":     {task(`"title":7`), "title", 400},
		"huge number":    {task(`"title":"a","priority":1e99`), "priority", 400},
		"missing field":  {`{"project":"WEB"}`, "title", 400},
		"null for title": {task(`"title":null`), "title", 400},
		"bad time":       {task(`"title":"a","not_before":"soon"`), "not_before", 400},
	} {
		problem := postRaw(t, s, api.TaskCreate.Name, c.body)
		assert.Equal(t, c.status, problem.Status, name)
		assert.Contains(t, problem.Detail, c.says, name)
	}
	assert.Equal(t, before, lastingEvents(s))
}

func TestEveryTextFieldRefusesNUL(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	values := newSamples(t, s, "WEB", "open")
	before := lastingEvents(s)
	for _, spec := range api.Operations() {
		for _, field := range fieldNames(spec) {
			if spec.SocketOnly || spec.InputSchema().Properties[field].Type != huma.TypeString {
				continue
			}
			in := values.input(spec)
			in[field] = "a\x00b"
			var problem *api.Error
			require.ErrorAs(t, s.Owner.Call(t.Context(), spec.Name, in, nil), &problem, "%s %s", spec.Name, field)
			assert.Equal(t, field, problem.Field, "%s: %v", spec.Name, problem)
		}
	}
	assert.Equal(t, before, lastingEvents(s))
}

// An odd value may be taken or refused, but must never make the server fail.
func TestNoFieldBreaksTheServer(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	values := newSamples(t, s, "WEB", "open")
	odd := map[string][]any{
		huma.TypeString:  {nil, "", `%_\'"; -- (`},
		huma.TypeInteger: {nil, -1, int64(1) << 40},
		huma.TypeArray:   {nil, []any{}, []any{""}, []any{nil}},
		huma.TypeObject:  {nil, map[string]any{}},
	}
	for _, spec := range api.Operations() {
		for _, field := range fieldNames(spec) {
			for _, value := range odd[spec.InputSchema().Properties[field].Type] {
				if spec.Write && (field == "idempotency_key" || field == "on_behalf_of") && spec != api.ChatSend.Spec {
					continue // The pipeline handles these alike for every write.
				}
				in := values.input(spec)
				in[field] = value
				if err := s.Owner.Call(t.Context(), spec.Name, in, nil); err != nil {
					var problem *api.Error
					require.ErrorAs(t, err, &problem, "%s with %s = %v", spec.Name, field, value)
					assert.Less(t, problem.Status, 500, "%s with %s = %v", spec.Name, field, value)
				}
			}
		}
	}
}

func TestOptionLikeGitArgumentsAreRefused(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	agent := s.Agent("coder")
	run := st.Do(t, agent, api.TaskTake, api.TaskTakeInput{Task: s.Todo("WEB", "a", api.TaskFields{}).Key}).Run
	before := lastingEvents(s)
	for _, repo := range []api.RepoPatch{
		{URL: "--upload-pack=false"},
		{URL: "ext::false"},
		{URL: "ssh://-oProxyCommand=false/repo"},
		{URL: t.TempDir(), BaseBranch: "--output=x"},
		{URL: t.TempDir(), BaseBranch: "main..x"},
	} {
		fields := api.ProjectFields{Repo: api.Set(repo)}
		problem := st.Refused(t, api.CodeInvalid, s.Owner, api.ProjectCreate, api.ProjectCreateInput{Key: "NEW", Name: "n", ProjectFields: fields})
		if repo.BaseBranch != "" {
			assert.Equal(t, "repo.base_branch", problem.Field)
		}
		st.Refused(t, api.CodeInvalid, s.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", ProjectFields: fields})
	}
	st.Refused(t, api.CodeInvalid, agent, api.TaskSubmit, api.TaskSubmitInput{
		RunWrite: api.RunWrite{Run: run.ID}, Result: "done", Branch: "--upload-pack=false", Head: strings.Repeat("a", 40)})
	assert.Equal(t, before, lastingEvents(s))
}
