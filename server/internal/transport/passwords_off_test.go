package transport_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server"
	st "uix.su/teamboard/server/servertest"
)

func passwords(on bool) api.SignInUpdateInput { return api.SignInUpdateInput{Passwords: api.Set(on)} }

// hostLink is the input that uses the link which `teamboard login-link` prints.
func (s sso) hostLink(name string) string {
	s.t.Helper()
	link, err := server.LoginLink(s.t.Context(), s.Config.DatabaseURL, s.PublicURL(), name)
	require.NoError(s.t, err)
	return fmt.Sprintf(`{"code":%q}`, linkCode(s.t, s.Server, link))
}

func TestWithPasswordsOffNoneIsUsedOrSet(t *testing.T) {
	t.Parallel()
	s := newSSO(t)
	page := browser(t, s.Server, welcome(t, s.Server, "owner", "long enough"))
	assertRefused(t, "member.password_length", send(t, s.Server, "POST /auth/welcome", s.hostLink("owner"), nil))
	assert.Equal(t, "signin.off_needs_account", st.Refused(t, api.CodeConflict, s.Owner, api.SignInUpdate, passwords(false)).Key)
	s.through(`{"link":true}`, page, "1")
	peer := s.Peer()
	assert.False(t, st.Do(t, s.Owner, api.SignInUpdate, passwords(false)).Passwords)

	assert.Contains(t, send(t, peer, "POST /auth/methods", "", nil).body, `"passwords":false,"provider":"127.0.0.1:`)
	assertRefused(t, "signin.passwords_off", login(t, peer, "owner", "long enough", nil))
	assertRefused(t, "signin.passwords_off", welcome(t, s.Server, "owner", "another password"))
	assertRefused(t, "signin.passwords_off", send(t, s.Server, "POST /auth/password", `{"old":"long enough","new":"another password"}`, page))
	assertRefused(t, "signin.link_needs_provider", send(t, s.Server, "POST /auth/welcome", s.invitation("owner"), nil))
	_, ann := s.join("ann", api.LevelWorker, "2")
	assert.Equal(t, []string{"owner", "ann"}, []string{s.who(page), s.who(ann)})

	fromHost := s.hostLink("owner")
	assertRefused(t, "signin.passwords_off", send(t, s.Server, "POST /auth/welcome", strings.Replace(fromHost, "{", `{"password":"another password",`, 1), nil))
	assert.Equal(t, "owner", s.who(browser(t, s.Server, send(t, s.Server, "POST /auth/welcome", fromHost, nil))))
	assertRefused(t, "member.link_spent", send(t, s.Server, "POST /auth/welcome", fromHost, nil))

	s.Config.OIDC = server.OIDC{}
	s.Restart()
	require.Eventually(t, func() bool { return strings.Contains(s.log(), "teamboard login-link") }, st.Patience, 10*time.Millisecond)
	assertRefused(t, "signin.passwords_off", login(t, s.Server, "owner", "long enough", nil))
	assertRefused(t, "signin.no_provider", send(t, s.Server, "POST /auth/oidc/start", `{}`, nil))
	page = browser(t, s.Server, send(t, s.Server, "POST /auth/welcome", s.hostLink("owner"), nil))
	assert.Equal(t, 200, send(t, s.Server, "POST /api/v1/signin.update", `{"passwords":true}`, page).StatusCode)
	assert.Equal(t, 200, login(t, s.Server, "owner", "long enough", nil).StatusCode)
	assert.Equal(t, "signin.off_needs_provider", st.Refused(t, api.CodeConflict, s.Owner, api.SignInUpdate, passwords(false)).Key)
}

func TestWithPasswordsOffAnOwnerKeepsAWayIn(t *testing.T) {
	t.Parallel()
	s := newSSO(t)
	chief, _ := s.join("chief", api.LevelOwner, "1")
	ann, page := s.join("ann", api.LevelWorker, "2")
	st.Do(t, chief, api.SignInUpdate, passwords(false))
	demote := api.MemberUpdateInput{Member: "chief", MemberFields: api.MemberFields{Level: api.LevelManager}}
	for _, refusal := range []*api.Error{
		st.Refused(t, api.CodeConflict, s.Owner, api.SignInUnlink, api.SignInUnlinkInput{Member: "chief"}),
		st.Refused(t, api.CodeConflict, s.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: "chief", Disabled: api.Set(true)}),
		st.Refused(t, api.CodeConflict, s.Owner, api.MemberUpdate, demote),
	} {
		assert.Equal(t, "signin.last_linked_owner", refusal.Key)
	}
	assert.Equal(t, "signin.only_way_in", st.Refused(t, api.CodeConflict, ann, api.SignInUnlink, api.SignInUnlinkInput{Member: "ann"}).Key)
	assert.Nil(t, st.Do(t, s.Owner, api.SignInUnlink, api.SignInUnlinkInput{Member: "ann"}).Account)
	assert.Empty(t, s.who(page))

	s.through(s.invitation("owner"), nil, "3")
	st.Do(t, s.Owner, api.MemberUpdate, demote)
}

func TestABackupKeepsAccountsAndPasswordsOff(t *testing.T) {
	t.Parallel()
	s := newSSO(t)
	chief, _ := s.join("chief", api.LevelOwner, "1")
	st.Do(t, chief, api.SignInUpdate, passwords(false))
	archive, err := os.Create(filepath.Join(t.TempDir(), "backup"))
	require.NoError(t, err)
	_, err = server.Backup(t.Context(), s.Config, archive)
	require.NoError(t, errors.Join(err, archive.Close()))
	st.Do(t, chief, api.SignInUpdate, passwords(true))
	st.Do(t, s.Owner, api.SignInUnlink, api.SignInUnlinkInput{Member: "chief"})
	s.Stop()
	_, err = server.Restore(t.Context(), s.Config, archive.Name(), func() error { return nil })
	require.NoError(t, err)
	s.Restart()
	assert.Equal(t, "chief", s.who(browser(t, s.Server, s.through(`{}`, nil, "1"))))
	assertRefused(t, "signin.passwords_off", login(t, s.Server, "chief", "long enough", nil))
}
