package agent

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// authenticateTimeout ends a sign-in that turns out to wait for a person.
const authenticateTimeout = 30 * time.Second

var keyWords = regexp.MustCompile(`(?i)api.?key|token`)

// authMethod is one of the ways to sign in that an agent offers.
type authMethod struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Type string `json:"type"`
	Vars []struct {
		Name     string `json:"name"`
		Optional bool   `json:"optional"`
	} `json:"vars"`
	Meta map[string]any `json:"_meta"`
}

// signedIn sends a request that opens a session, and sends it again after signing in if the agent requires that.
// Signing in unasked could replace the user's own login.
func (s *Session) signedIn(ctx context.Context, method string, params any) (opened, error) {
	session, err := acp.SendRequest[opened](s.conn, ctx, method, params)
	for needsLogin(err) && len(s.logins) > 0 {
		login := s.logins[0]
		s.logins = s.logins[1:]
		if refusal := s.authenticate(ctx, login); refusal != nil {
			err = words.Error("runner.signing_in", "cause", err, "method", login, "refusal", describe(refusal))
			continue
		}
		session, err = acp.SendRequest[opened](s.conn, ctx, method, params)
	}
	return session, err
}

func (s *Session) authenticate(ctx context.Context, method string) error {
	ctx, cancel := context.WithTimeout(ctx, authenticateTimeout)
	defer cancel()
	return s.conn.SendRequestNoResult(ctx, acp.AgentMethodAuthenticate, map[string]any{"methodId": method})
}

// needsLogin looks at the words too, since agents use the same code for other errors.
func needsLogin(err error) bool {
	var refusal *acp.RequestError
	return errors.As(err, &refusal) && refusal.Code == acp.NewAuthRequired(nil).Code && classify(describe(refusal)) != api.CauseOutage
}

// unattended picks the sign-in methods that should need no person, since a runner has no terminal or browser.
func (l *launch) unattended(methods []authMethod) []string {
	isSet := func(name string) bool { return l.command.Getenv(name) != "" }
	var ids []string
	for _, m := range methods {
		usable := false
		switch {
		case m.Type == "env_var":
			usable = true
			for _, variable := range m.Vars {
				usable = usable && (variable.Optional || isSet(variable.Name))
			}
		case l.preset.Name != "":
			usable = slices.ContainsFunc(l.preset.Keys[m.ID], isSet)
		case m.Type != "terminal" && m.Meta["terminal-auth"] == nil:
			// An agent's only method is often no more than the order to use its stored login.
			usable = len(methods) == 1 || keyWords.MatchString(m.ID+" "+m.Name)
		}
		if usable {
			ids = append(ids, m.ID)
		}
	}
	return ids
}

// signInCommand is what a person should run. It leads to the program as the configuration does.
func (s *Session) signInCommand() string {
	login := s.launch.preset.SignIn(s.identity.Name)
	program, args, _ := strings.Cut(login, " ")
	if own := s.config.Command; len(own) > 0 && slices.Equal(s.launch.preset.Command, []string{program}) {
		return strings.Join(own, " ") + " " + args
	}
	return login
}
