package api

import "reflect"

// NotifyCancel is the method of the one notification that a client sends over
// its socket. Its params, {id}, name a call whose answer is no longer wanted.
const NotifyCancel = "$/cancelRequest"

// The browser's sign-in routes. Each takes POST with a JSON object.
const (
	RouteLink     = "/auth/link"
	RouteWelcome  = "/auth/welcome"
	RouteLogin    = "/auth/login"
	RouteLogout   = "/auth/logout"
	RoutePassword = "/auth/password"
)

// Limits on a password, in characters.
const (
	MinPasswordLength = 8
	MaxPasswordLength = 1000
)

// LinkInput is the input of /auth/link, which looks at a link without using it.
type LinkInput struct {
	Code string `json:"code" doc:"What follows # in the link"`
}

// LinkInfo says whom a sign-in link is for.
type LinkInfo struct {
	Setup  bool   `json:"setup" doc:"The link creates the first owner, so it needs a name"`
	Member string `json:"member,omitempty"`
	Direct bool   `json:"direct,omitempty" doc:"Passwords are off, and the link signs in with neither a password nor the provider"`
}

// WelcomeInput is the input of /auth/welcome, which uses a link, sets the
// person's password, signs them in and returns the Member.
type WelcomeInput struct {
	Code     string `json:"code"`
	Name     string `json:"name,omitempty" doc:"Of the first owner"`
	Password string `json:"password,omitempty" minLength:"8" maxLength:"1000" doc:"Left out for a direct link"`
}

// LoginInput is the input of /auth/login, which returns the Member.
type LoginInput struct {
	Name     string `json:"name"`
	Password string `json:"password"`
}

// PasswordInput is the input of /auth/password, which also signs out the
// person's other browsers.
type PasswordInput struct {
	Old string `json:"old"`
	New string `json:"new" minLength:"8" maxLength:"1000"`
}

func init() {
	otherSchemas = append(otherSchemas,
		reflect.TypeFor[LinkInput](), reflect.TypeFor[LinkInfo](), reflect.TypeFor[WelcomeInput](),
		reflect.TypeFor[LoginInput](), reflect.TypeFor[PasswordInput]())
}
