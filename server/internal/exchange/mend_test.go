package exchange_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

func numbered(pattern string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, pattern, i, i+1)
	}
	return text.String()
}

func TestOneOddRowWarnsAndTheFileArrives(t *testing.T) {
	s := board(t)
	long, projects := strings.Repeat("я", api.MaxTextBytes), 0
	for _, c := range []struct {
		file, warning string
		created       int
	}{
		{"Title,Depends on\nHen,Egg\nEgg,Hen", "Row 3. The dependency on “Hen” is dropped, since the tasks would wait for each other", 2},
		{"Key,Title,Depends on\nA-1,Alone,A-1", "The dependency on “Alone” is dropped", 1},
		{"Title,Parent,Depends on\nA,,\nB,,\nA1,A,B\nB1,B,A", "in a circle", 4},
		{"Title,Parent\nHen,Egg\nEgg,Hen", "Row 3. The parents go round in a circle", 2},
		{"Key,Title,Parent\nA-1,Alone,A-1", "The parents go round in a circle", 1},
		{"Parent,Title\n" + numbered("T%d,T%d\n", api.MaxTaskDepth+1), "Tasks nest at most", api.MaxTaskDepth + 1},
		{"Title,Parent\nChild,Nobody", "The parent “Nobody” is not in this project", 1},
		{"Title,Parent,Status\nEpic,,Done\nStory,Epic,Odd", "The status “Odd” is unknown", 2},
		{"Key,Title\nA-1,First\na-1,Second\nA-1,Second", "Row 3. An earlier row has the id “a-1” too", 2},
		{"Key,Title\n,\"No id\"\nrow 2,Other\n" + strings.Repeat("a", 301) + ",Long", "An id of more than 300 characters", 3},
		{"Title,Labels\nMany," + numbered("l%d-%d;", 51), "at most 50 labels, so the others are listed in its description", 1},
		{"Title,Labels\nWide," + strings.Repeat("x", 101), "is dropped, since a label is one line", 1},
		{"Title,Capabilities\nWide," + strings.Repeat("x", 101), "at most 50 capabilities", 1},
		{"Title,Depends on\nMany," + numbered("X%d-%d;", 201), "Only the first 200 dependencies", 1},
		{"Title\n" + long, "The title is cut", 1},
		{"Title,Description,Comment\nLong," + long + "," + long, "goes on in comments", 1},
		{"Title,Status,Labels\nZero\x00,odd\x00,a\x00", "U+0000", 1},
		{"Title,Created\nOld,0001-02-03", "A date of creation such as", 1},
		{`{"data":[{"gid":"1","name":"Old","created_at":"1969-12-31T00:00:00.000Z"}]}`, "A date of creation such as", 1},
		{`{"cards":[{"id":"a","name":"Zero\u0000","desc":"a\u0000b"}]}`, "U+0000", 1},
	} {
		projects++
		project := fmt.Sprint("P", projects)
		s.Project(project, api.ProjectFields{})
		report := bring(t, s, project, c.file, false)
		require.Contains(t, strings.Join(report.Warnings, "\n"), c.warning)
		require.Equal(t, c.created, report.Created, c.warning)
		require.Zero(t, bring(t, s, project, c.file, false).Created, c.warning)
	}
}

func TestWhatDoesNotFitIsKeptElsewhere(t *testing.T) {
	s := board(t)
	long := strings.Repeat("я", api.MaxTextBytes) + "end"
	bring(t, s, "WEB", "Title,Description,Labels\nLong,"+long+",\nMany,,"+numbered("l%d-%d;", 51), false)
	whole := *s.Task("WEB-1").Description
	for _, comment := range s.Events(api.EventMessage) {
		whole += comment.Data.Text
	}
	require.Equal(t, long, whole)
	require.Len(t, s.Task("WEB-2").Labels, 50)
	require.Equal(t, "## Labels\n\nl50-51", *s.Task("WEB-2").Description)
}

func TestACircleLosesOneLinkAndThatTaskWaitsInTheBacklog(t *testing.T) {
	s := board(t)
	file := "Key,Title,Status,Depends on\nA-1,A,To do,A-2\nA-2,B,To do,A-3\nA-3,C,To do,A-1\nA-4,D,To do,A-1"
	preview, report := bring(t, s, "WEB", file, true), bring(t, s, "WEB", file, false)
	require.Equal(t, preview.Warnings, report.Warnings)
	var got []string
	for _, task := range report.Tasks {
		got = append(got, fmt.Sprint(task.Status, task.DependsOn, s.Task(task.Key).DependsOn))
	}
	require.Equal(t, []string{"todo[A-2] [WEB-2]", "todo[A-3] [WEB-3]", "backlog[] []", "todo[A-1] [WEB-1]"}, got)

	later := bring(t, s, "WEB", "Key,Title,Parent,Depends on\nA-5,Part of C,A-3,A-4", false)
	require.Equal(t, []string{"Row 2. The dependency on “WEB-4” is dropped, since the tasks would wait for each other in a circle."}, later.Warnings)
}

func TestAnyTangleOfLinksArrives(t *testing.T) {
	s := board(t)
	random := rand.New(rand.NewPCG(1, 2))
	var file strings.Builder
	for i := range 300 {
		near := func() int { return i/15*15 + random.IntN(20) }
		fmt.Fprintf(&file, "A-%d,Task,A-%d,A-%d;A-%d\n", i, near(), near(), near())
	}
	require.Equal(t, 300, bring(t, s, "WEB", "Key,Title,Parent,Depends on\n"+file.String(), true).Created)
}
