package api

import (
	"reflect"
	"time"
)

// The routes of single sign-on. Each takes POST with a JSON object.
const (
	RouteMethods    = "/auth/methods"
	RouteOIDCStart  = "/auth/oidc/start"
	RouteOIDCFinish = "/auth/oidc/finish"
)

// PageOIDCCallback is the page to which the provider sends a browser back. It is the redirect URI to register there.
const PageOIDCCallback = "/auth/oidc/callback"

// SignInMethods are the ways in which people sign in. Anyone may read them at /auth/methods.
type SignInMethods struct {
	Passwords bool   `json:"passwords"`
	Provider  string `json:"provider,omitempty" doc:"The host of this server's OpenID provider, if it has one"`
}

// OIDCStartInput is the input of /auth/oidc/start. With no field it signs in an account that is already linked.
type OIDCStartInput struct {
	Code string `json:"code,omitempty" doc:"Of a sign-in link, whose person gets the account"`
	Name string `json:"name,omitempty" doc:"Of the first owner"`
	Link bool   `json:"link,omitempty" doc:"Give the account to the person who is signed in"`
}

// OIDCStart says where the browser goes next.
type OIDCStart struct {
	URL string `json:"url"`
}

// OIDCFinishInput is the input of /auth/oidc/finish, which returns the Member. Its fields are those that the provider sent to the callback page.
type OIDCFinishInput struct {
	State string `json:"state"`
	Code  string `json:"code,omitempty"`
	Error string `json:"error,omitempty"`
}

// SignInAccount is a person's account at an OpenID provider.
type SignInAccount struct {
	Issuer   string    `json:"issuer"`
	Subject  string    `json:"subject"`
	Label    string    `json:"label,omitempty" doc:"What the provider called it when it was linked. It decides nothing"`
	LinkedAt time.Time `json:"linked_at"`
	Usable   bool      `json:"usable" doc:"Its issuer is this server's provider"`
}

// SignIn says how the board lets people in, and what one person has to get in with.
type SignIn struct {
	SignInMethods
	Member      string         `json:"member"`
	HasPassword bool           `json:"has_password"`
	Account     *SignInAccount `json:"account,omitempty"`
	Unlinked    []string       `json:"unlinked,omitempty" doc:"For an owner: the enabled people who have no usable account"`
}

// SignInGetInput is the input of signin.get.
type SignInGetInput struct {
	Member string `json:"member,omitempty" doc:"The caller, unless given"`
}

// SignInUpdateInput is the input of signin.update.
type SignInUpdateInput struct {
	Write
	Passwords Patch[bool] `json:"passwords,omitzero" doc:"Whether people may sign in with a password, or set one"`
}

// SignInUnlinkInput is the input of signin.unlink.
type SignInUnlinkInput struct {
	Write
	Member string `json:"member"`
}

// Operations on how people sign in.
var (
	SignInGet = declare[SignInGetInput, SignIn](Spec{
		Name: "signin.get", Summary: "Show the ways to sign in, and a person's account at the provider: one's own, or anyone's as an owner",
		Level: LevelViewer, Args: []string{"member"}, HumanOnly: true})
	SignInUpdate = declare[SignInUpdateInput, SignIn](Spec{
		Name: "signin.update", Summary: "Turn passwords off or on for everyone", Level: LevelOwner, HumanOnly: true})
	SignInUnlink = declare[SignInUnlinkInput, SignIn](Spec{
		Name: "signin.unlink", Summary: "Unlink a person's account at the provider: one's own, or anyone's as an owner",
		Level: LevelViewer, Args: []string{"member"}, HumanOnly: true})
)

func init() {
	otherSchemas = append(otherSchemas, reflect.TypeFor[Empty](), reflect.TypeFor[SignInMethods](),
		reflect.TypeFor[OIDCStartInput](), reflect.TypeFor[OIDCStart](), reflect.TypeFor[OIDCFinishInput]())
}
