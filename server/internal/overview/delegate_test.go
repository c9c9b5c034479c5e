package overview_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/server/servertest"
)

func (b *board) delegate() *client.Client {
	made := servertest.Do(b.t, b.Owner, api.TokenCreate, api.TokenCreateInput{Member: "owner", Label: "voice", Delegate: true})
	return client.New(b.URL(), made.Token)
}

func TestADelegateCannotApproveGrantOrAdminister(t *testing.T) {
	b := newBoard(t)
	voice := b.delegate()
	permission := servertest.Do(t, b.coder, api.AskCreate, api.AskCreateInput{
		RunWrite: b.take(b.Todo("WEB", "Deploy", api.TaskFields{}).Key), Kind: api.AskPermission, Text: "deploy"})
	noApprovals := api.Set(api.PolicyPatch{HumanApprovals: api.Set(0)})
	waiting := b.Todo("WEB", "Gated", api.TaskFields{Gated: api.Set(true)}).Key
	before := len(b.Events(api.EventTaskUpdated, api.EventTaskCreated, api.EventMemberUpdated, api.EventProjectUpdated, api.EventAskAnswered))

	for _, attempt := range []struct {
		spec *api.Spec
		in   any
	}{
		{api.TaskReview.Spec, api.TaskReviewInput{Task: "HR-1", Revision: b.Task("HR-1").Revision, Verdict: api.Approve}},
		{api.TaskMove.Spec, api.TaskMoveInput{Task: "HR-1", Status: api.StatusDone}},
		{api.TaskUpdate.Spec, api.TaskUpdateInput{Task: "HR-1", TaskFields: api.TaskFields{Policy: noApprovals}}},
		{api.TaskUpdate.Spec, api.TaskUpdateInput{Task: waiting, TaskFields: api.TaskFields{Gated: api.Set(false)}}},
		{api.TaskCreate.Spec, api.TaskCreateInput{Project: "WEB", Title: "Unreviewed", TaskFields: api.TaskFields{Policy: noApprovals}}},
		{api.TaskCreate.Spec, api.TaskCreateInput{Project: "WEB", Title: "Run", TaskFields: api.TaskFields{Command: api.Set(api.Command{Name: "deploy", Args: []string{}})}}},
		{api.AskAnswer.Spec, api.AskAnswerInput{Ask: permission.ID, Answer: api.Allow}},
		{api.MemberUpdate.Spec, api.MemberUpdateInput{Member: "coder", MemberFields: api.MemberFields{Level: api.LevelManager}}},
		{api.MemberCreate.Spec, api.MemberCreateInput{Name: "friend", Kind: api.KindHuman}},
		{api.MemberLink.Spec, api.MemberLinkInput{Member: "owner", Identity: "telegram:9"}},
		{api.MemberLinkCode.Spec, api.LinkCodeInput{}},
		{api.MemberLoginLink.Spec, api.MemberLoginLinkInput{Member: "owner"}},
		{api.TokenCreate.Spec, api.TokenCreateInput{Member: "owner", Label: "full"}},
		{api.TokenList.Spec, api.TokenListInput{Member: "owner"}},
		{api.ProjectCreate.Spec, api.ProjectCreateInput{Key: "NEW", Name: "New"}},
		{api.ProjectUpdate.Spec, api.ProjectUpdateInput{Project: "WEB", ProjectFields: api.ProjectFields{Policy: noApprovals}}},
		{api.BridgeUpdate.Spec, api.BridgeUpdateInput{Member: "telegram", Disconnect: true}},
		{api.CallbackList.Spec, api.CallbackListInput{}},
	} {
		require.Equal(t, api.CodeForbidden, api.CodeOf(voice.Call(t.Context(), attempt.spec.Name, attempt.in, nil)), "%s %+v", attempt.spec.Name, attempt.in)
	}
	require.Len(t, b.Events(api.EventTaskUpdated, api.EventTaskCreated, api.EventMemberUpdated, api.EventProjectUpdated, api.EventAskAnswered), before)
}

func TestDictatedWordsReachTheResponderAsTheOwnersOwn(t *testing.T) {
	b := newBoard(t)
	voice, architect := b.delegate(), b.Member("architect", api.KindAgent, api.MemberFields{Level: api.LevelManager})
	servertest.Do(t, b.Owner, api.BoardUpdate, api.BoardUpdateInput{Responder: api.Set("architect")})

	servertest.Do(t, voice, api.ChatSend, api.ChatSendInput{Text: "Добавь тёмную тему"})
	heard := servertest.Do(t, architect, api.ChatTake, api.ChatTakeInput{WaitSeconds: 50}).Messages
	require.Len(t, heard, 1)
	require.Equal(t, []string{"owner", "voice", "Добавь тёмную тему"}, []string{heard[0].Actor, heard[0].Via, heard[0].Data.Text})

	digest := servertest.Do(t, voice, api.BoardDigest, api.BoardDigestInput{})
	require.Equal(t, servertest.Do(t, b.Owner, api.BoardDigest, api.BoardDigestInput{}).Text, digest.Text)
	answered := servertest.Do(t, voice, api.AskAnswer, api.AskAnswerInput{Ask: digest.NeedsYou.Items[0].Ask, Answer: "Синий"})
	require.Equal(t, "owner", answered.AnsweredBy)
}
