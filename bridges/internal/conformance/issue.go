package conformance

import (
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/forgetest"
	"uix.su/teamboard/server/forge"
)

func issueIsReadAndClosed(s *scene) {
	ctx, tracker, guest := s.Context(), s.hosted.(forge.IssueTracker), s.repo.Account("guest")
	s.repo.Admit(guest, forgetest.Read)
	first, other, second := s.repo.OpenIssue(guest, "Сломано", "It broke"), s.repo.OpenIssue(guest, "Other", ""), s.repo.OpenIssue(guest, "Second", "")
	require.Empty(s, must(tracker.LabelledIssues(ctx, "board"))(s), "the label does not exist yet")
	for _, number := range []int64{second, first, s.propose("feature", files{"a": "a\n"}).Number} {
		s.repo.Label(s.repo.Person, number, "board")
	}
	s.repo.Label(s.repo.Bot, first, "later")
	s.repo.Comment(guest, first, "Me too")

	issues := must(tracker.LabelledIssues(ctx, "Board"))(s)
	require.Len(s, issues, 2)
	require.Equal(s, forge.Issue{Number: first, URL: issues[0].URL, Title: "Сломано", Body: "It broke", Author: guest.Login, Comments: 1, UpdatedAt: issues[0].UpdatedAt}, issues[0])
	require.NotZero(s, issues[0].URL)
	require.NotZero(s, issues[0].UpdatedAt)
	require.Equal(s, s.repo.Person.Login, must(tracker.Labeller(ctx, first, "Board"))(s))
	require.Empty(s, must(tracker.Labeller(ctx, other, "board"))(s))

	for range 2 {
		require.NoError(s, tracker.CloseIssue(ctx, first, "merged", "Done in WEB-1"))
	}
	require.False(s, s.repo.IssueIsOpen(first))
	require.Len(s, s.repo.Comments(first), 2)
	comments := must(tracker.IssueComments(ctx, first))(s)
	require.Len(s, comments, 1)
	require.Equal(s, []string{guest.Login, "Me too"}, []string{comments[0].Account, comments[0].Text})
	require.Equal(s, second, must(tracker.LabelledIssues(ctx, "board"))(s)[0].Number)
	require.NoError(s, tracker.CloseIssue(ctx, 999, "merged", "Done"), "an issue that was deleted needs no closing")
}
