package workflow_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/dev/alloctest"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func TestASourceIsParsedWithoutTheBoardsLock(t *testing.T) {
	m := newTeam(t)
	defer tb.Observe(t, m.Config.DatabaseURL).HoldBoard()()
	st.Refused(t, api.CodeInvalid, m.Owner, api.TemplatePut, api.TemplatePutInput{Name: "broken", Source: "steps: ["})
}

func TestStoringATemplateDoesNotParseTheOthersAgain(t *testing.T) {
	m := team{Server: st.New(t), t: t}
	// Each comment costs the parser a token, and the check of the steps nothing.
	source := strings.Repeat("# a\n", 15_000) + "steps: [{id: a, title: A}]\n"
	for i := range 10 {
		m.put(fmt.Sprint("large", i), fmt.Sprintf("%sdescription: Number %d", source, i))
	}
	alloctest.AtMost(t, 10, func() { m.put("small", "steps: [{id: a, title: A}]") })
}

func TestAServerSeesTheTemplateThatAnotherChanged(t *testing.T) {
	m := newTeam(t)
	peer := m.Peer()
	for _, title := range []string{"First", "Second", "First"} {
		m.put("one", "steps: [{id: a, title: "+title+"}]")
		root := st.Do(t, peer.Owner, api.TemplateStart, api.TemplateStartInput{Template: "one", Project: "WEB", Title: "T"})
		require.Equal(t, title, m.Task(root.Key).Children[0].Title)
	}
}
