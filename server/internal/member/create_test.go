package member_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"uix.su/teamboard/api"
	st "uix.su/teamboard/server/servertest"
)

func TestAMemberComesWithItsLinkOrItsPlaceAsResponderOrNotAtAll(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Agent("coder")
	s.Project("WEB", api.ProjectFields{})
	s.Project("API", api.ProjectFields{Responder: api.Set("coder")})

	st.Refused(t, api.CodeInvalid, s.Owner, api.MemberCreate, api.MemberCreateInput{Name: "ann", Kind: api.KindHuman, Responder: true})
	st.Refused(t, api.CodeInvalid, s.Owner, api.MemberCreate, api.MemberCreateInput{Name: "architect", Kind: api.KindAgent, LoginLink: true})

	ann := st.Do(t, s.Owner, api.MemberCreate, api.MemberCreateInput{Name: "ann", Kind: api.KindHuman, LoginLink: true})
	assert.Contains(t, ann.LoginLink, "/welcome#")
	st.Do(t, s.Owner, api.MemberCreate, api.MemberCreateInput{Name: "architect", Kind: api.KindAgent, Responder: true})
	assert.Equal(t, "architect", st.Do(t, s.Owner, api.BoardGet, api.Empty{}).Responder)
	for project, want := range map[string]string{"WEB": "architect", "API": "coder"} {
		assert.Equal(t, want, st.Do(t, s.Owner, api.ProjectGet, api.ProjectInput{Project: project}).Responder)
	}
}
