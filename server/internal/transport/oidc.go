package transport

import (
	"crypto/rand"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/member"
)

// browserSecretLength is that of rand.Text.
const browserSecretLength = 26

// signInMethods checks no secret, so it does not count against an address's sign-ins.
func (t *Transport) signInMethods(c echo.Context) error {
	methods, err := member.Methods(c.Request().Context(), t.pipeline)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, methods)
}

func (t *Transport) startOIDC(c echo.Context, in api.OIDCStartInput) (out api.OIDCStart, err error) {
	req := c.Request()
	// The provider sends the browser back to the public URL, where a cookie of another address is not seen.
	if from, err := url.Parse(req.Header.Get("Origin")); err == nil && from.Host != "" && !sameOrigin(from, t.publicURL) {
		return out, words.Refuse(api.CodeForbidden, "signin.other_address", "url", t.publicURL)
	}
	var actor call.Actor
	if in.Link {
		if _, actor, err = t.identify(req); err != nil {
			return out, err
		}
	}
	// A browser keeps its secret, so that an attempt in one tab does not spoil that in another.
	secret := t.browserSecret(req)
	if len(secret) < browserSecretLength {
		secret = rand.Text()
	}
	if out.URL, err = member.StartAttempt(req.Context(), t.pipeline, secret, actor, in); err != nil {
		return out, err
	}
	cookie := t.sessionCookie(secret, int(member.AttemptLifetime.Seconds()))
	cookie.Name = t.browserCookieName()
	c.SetCookie(cookie)
	return out, nil
}

func (t *Transport) finishOIDC(c echo.Context, in api.OIDCFinishInput) (api.Member, error) {
	ctx := c.Request().Context()
	session, err := member.FinishAttempt(ctx, t.pipeline, t.browserSecret(c.Request()), in)
	if err == nil && session.Token != "" {
		t.signIn(c, session)
	} else if api.CodeOf(err) == api.CodeForbidden {
		t.log.WarnContext(ctx, "sign-in refused", "address", c.RealIP(), "reason", err)
	}
	return session.Member, err
}

func (t *Transport) browserSecret(req *http.Request) string {
	return cookieValue(req, t.browserCookieName())
}

func (t *Transport) browserCookieName() string { return t.cookieName() + "-oidc" }
