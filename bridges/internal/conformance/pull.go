package conformance

import (
	"errors"
	"strings"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/forgetest"
	"uix.su/teamboard/server/forge"
)

func pullIsOpenedAndChanged(s *scene) {
	ctx, head := s.Context(), s.push("teamboard/WEB-1", files{"a": "a\n"})
	want := forge.Pull{Branch: "teamboard/WEB-1", BaseBranch: "main", Title: "Добавить a", Body: "Why"}
	pull := must(s.hosted.PutPull(ctx, want))(s)
	want.Number, want.URL, want.Author, want.Head, want.State = pull.Number, pull.URL, s.repo.Bot.Login, head, api.MROpen
	require.Equal(s, want, pull)
	require.Equal(s, []forge.Pull{want}, must(s.hosted.OpenPulls(ctx))(s))

	pull = must(s.hosted.PutPull(ctx, forge.Pull{Number: pull.Number, Title: strings.Repeat("я", 300)}))(s)
	require.True(s, strings.HasPrefix(pull.Title, strings.Repeat("я", 100)), "a title that is too long is cut")
	require.Empty(s, pull.Body)
	for range 2 {
		require.NoError(s, s.hosted.Comment(ctx, pull.Number, "1", "approved on the board"))
	}
	require.Len(s, s.repo.Comments(pull.Number), 1)

	s.push("trunk", nil)
	require.Equal(s, "trunk", must(s.hosted.(forge.Retargeter).RetargetPull(ctx, pull.Number, "trunk"))(s).BaseBranch)
	require.NoError(s, s.hosted.ClosePull(ctx, pull.Number))
	require.Empty(s, must(s.hosted.OpenPulls(ctx))(s))
	for _, number := range []int64{pull.Number, pull.Number + 1} {
		closed := must(s.hosted.Pull(ctx, number))(s)
		require.Equal(s, []string{api.MRClosed, ""}, []string{closed.State, closed.MergeCommit})
	}
	_, stranger := s.repo.Open(s.repo.Account("stranger"))
	_, err := stranger.Pull(ctx, pull.Number)
	require.Error(s, err, "a repository that is hidden is not a pull request that is gone")
}

// merge waits out a forge that is still looking for conflicts.
func (s *scene) merge(number int64, c forge.Commit) (refusal *forge.Refusal) {
	var err error
	require.Eventually(s, func() bool {
		err = s.hosted.MergePull(s.Context(), number, c)
		refusal, _ = errors.AsType[*forge.Refusal](err)
		return refusal == nil || !refusal.Transient || !strings.Contains(refusal.Reason, "try again later")
	}, patience, retry)
	if refusal == nil {
		require.NoError(s, err)
	} else {
		require.Contains(s, refusal.Reason, s.host.(forge.Site).Name()+" refuses: ")
		require.NotZero(s, refusal.Words)
	}
	return refusal
}

func refusalsHaveReasons(s *scene) {
	ctx, base := s.Context(), s.work.Start("main")
	pull := s.propose("feature", files{"a": "a\n"})
	planned := forge.Commit{Head: pull.Head, Message: "Merge it\n\nFor a reason"}
	require.True(s, s.merge(pull.Number, forge.Commit{Head: base}).Transient, "the head is another")

	require.NoError(s, s.hosted.Protect(ctx, "main"))
	require.Contains(s, s.merge(pull.Number, planned).Reason, "status check")
	must(s.hosted.Fetch(ctx))(s)
	require.ErrorAs(s, s.hosted.Push(ctx, "main", base, pull.Head), new(*forge.Refusal))
	require.NoError(s, s.hosted.SetStatus(ctx, pull.Head, forge.Status{Context: forge.StatusContext, State: forge.Pending}))
	require.Contains(s, s.merge(pull.Number, planned).Reason, "status check")
	require.NoError(s, s.hosted.SetStatus(ctx, pull.Head, forge.Status{Context: forge.StatusContext, State: forge.Success}))
	s.repo.SetOpen(pull.Number, false)
	require.NotNil(s, s.merge(pull.Number, planned))
	s.repo.SetOpen(pull.Number, true)

	require.Nil(s, s.merge(pull.Number, planned))
	require.NotNil(s, s.merge(pull.Number, planned))
	pull = must(s.hosted.Pull(ctx, pull.Number))(s)
	require.Equal(s, []string{api.MRMerged, s.work.Start("main")}, []string{pull.State, pull.MergeCommit})
	require.Equal(s, base+" "+planned.Head+"\n"+planned.Message, s.work.Git("log", "-1", "--format=%P%n%B"))

	squashed := s.propose("second", files{"b": "b\n"})
	require.NoError(s, s.hosted.SetStatus(ctx, squashed.Head, forge.Status{Context: forge.StatusContext, State: forge.Success}))
	require.Nil(s, s.merge(squashed.Number, forge.Commit{Head: squashed.Head, Squash: true, Message: "Squash it"}))
	require.Equal(s, pull.MergeCommit+" Squash it", s.work.Git("log", "-1", "--format=%P %s", s.work.Start("main")))
}

func verdictsAreReadInFull(s *scene) {
	pull, other := s.propose("feature", files{"a": "a\nb\n", "README.md": "other\n"}), s.repo.Account("other")
	s.repo.Admit(other, forgetest.Write)
	single := []api.LineComment{{Path: "a", Line: 1, Text: "Left by itself"}}
	s.repo.Review(other, pull.Number, forge.Verdict{Comment: "went with the earlier verdict", Commit: pull.Head, Lines: single})
	s.repo.Review(other, pull.Number, forge.Verdict{Verdict: api.Reject, Comment: "Not yet", Commit: pull.Head})
	s.repo.Review(s.repo.Person, pull.Number, forge.Verdict{Comment: "goes with the next verdict", Commit: pull.Head, Lines: single})
	for range s.PageSize {
		s.repo.Review(s.repo.Person, pull.Number, forge.Verdict{Comment: "no verdict"})
	}
	want := []forge.Verdict{
		{Account: s.repo.Person.Login, Verdict: api.Reject, Commit: pull.Head, Comment: "No",
			Lines: []api.LineComment{{Path: "README.md", Line: 1, Old: true, Text: "Keep this"}, {Path: "a", Line: 2, Text: "Почему b?"}}},
		{Account: other.Login, Verdict: api.Approve, Commit: pull.Head},
	}
	s.repo.Review(s.repo.Person, pull.Number, want[0])
	s.repo.Review(other, pull.Number, want[1])
	s.work.Commit(files{"c": "c\n"})
	s.work.Push("feature")

	got := must(s.hosted.Verdicts(s.Context(), pull.Number, nil))(s)
	require.Len(s, got, 2)
	require.ElementsMatch(s, append(single, want[0].Lines...), got[0].Lines)
	want[0].ID, want[0].Lines, want[1].ID = got[0].ID, got[0].Lines, got[1].ID
	require.Equal(s, want, got)
	require.Equal(s, want[1:], must(s.hosted.Verdicts(s.Context(), pull.Number, []int64{got[0].ID}))(s))
}
