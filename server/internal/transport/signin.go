package transport

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/member"
)

const maxSignInBytes = 16 << 10

// signInRoute serves a route that checks a secret, and so limits guesses by address.
func signInRoute[In, Out any](t *Transport, handle func(echo.Context, In) (Out, error)) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := t.checkOrigin(c.Request(), false); err != nil {
			return err
		}
		if err := t.addressRates.spend(addressGroup(c)); err != nil {
			return err
		}
		body, err := readBody(c.Request(), maxSignInBytes)
		if err != nil {
			return err
		}
		var in In
		if err := decodeStrict(body, &in); err != nil {
			return err
		}
		out, err := handle(c, in)
		if err != nil {
			return err
		}
		return c.JSON(http.StatusOK, out)
	}
}

func (t *Transport) peekLink(c echo.Context, in api.LinkInput) (api.LinkInfo, error) {
	return member.PeekLink(c.Request().Context(), t.pipeline, in.Code)
}

func (t *Transport) welcome(c echo.Context, in api.WelcomeInput) (api.Member, error) {
	session, err := member.Welcome(c.Request().Context(), t.pipeline, in)
	if err == nil {
		t.signIn(c, session)
	}
	return session.Member, err
}

func (t *Transport) login(c echo.Context, in api.LoginInput) (api.Member, error) {
	ctx := c.Request().Context()
	if err := t.nameRates.spend(call.Clip(strings.ToLower(strings.TrimSpace(in.Name)), 40)); err != nil {
		return api.Member{}, err
	}
	session, err := member.Login(ctx, t.pipeline, in)
	if err == nil {
		t.signIn(c, session)
	} else if api.CodeOf(err) == api.CodeUnauthenticated {
		// The name is left out: people type their password there by mistake.
		t.log.WarnContext(ctx, "sign-in refused", "address", c.RealIP())
	}
	return session.Member, err
}

func (t *Transport) signIn(c echo.Context, session member.Session) {
	t.nameRates.forgive(session.Member.Name)
	t.log.InfoContext(c.Request().Context(), "signed in", "member", session.Member.Name, "address", c.RealIP())
	c.SetCookie(t.sessionCookie(session.Token, int(member.SessionLifetime.Seconds())))
}

func (t *Transport) changePassword(c echo.Context, in api.PasswordInput) (none api.Empty, err error) {
	_, actor, err := t.identify(c.Request())
	if err != nil {
		return none, err
	}
	if err := t.nameRates.spend(actor.Name); err != nil {
		return none, err
	}
	if err := member.ChangePassword(c.Request().Context(), t.pipeline, actor, in); err != nil {
		return none, err
	}
	t.nameRates.forgive(actor.Name)
	return none, nil
}

// logout succeeds also for a browser that is no longer signed in.
func (t *Transport) logout(c echo.Context) error {
	req, actor, err := t.identify(c.Request())
	if api.CodeOf(err) == api.CodeUnauthenticated {
		err = t.checkOrigin(c.Request(), false)
	} else if err == nil && actor.Session {
		err = member.Logout(c.Request().Context(), t.pipeline, req.Token)
	}
	if err != nil {
		return err
	}
	c.SetCookie(t.sessionCookie("", -1))
	return c.JSON(http.StatusOK, api.Empty{})
}

func (t *Transport) sessionCookie(token string, maxAge int) *http.Cookie {
	return &http.Cookie{
		Name: t.cookieName(), Value: token, Path: "/", MaxAge: maxAge,
		HttpOnly: true, Secure: t.secure(), SameSite: http.SameSiteLaxMode,
	}
}

func (t *Transport) sessionToken(req *http.Request) string { return cookieValue(req, t.cookieName()) }

func cookieValue(req *http.Request, name string) string {
	cookie, err := req.Cookie(name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// cookieName has, under TLS, the prefix that keeps a neighbouring subdomain from setting it.
func (t *Transport) cookieName() string {
	if t.secure() {
		return "__Host-teamboard"
	}
	return "teamboard"
}
