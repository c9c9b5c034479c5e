package main

import (
	"github.com/spf13/pflag"

	"uix.su/teamboard/internal/envflag"
	"uix.su/teamboard/server"
)

// oidcFlags returns the function that completes the settings once the flags are parsed.
func oidcFlags(flags *pflag.FlagSet, config *server.OIDC) (resolve func() error) {
	flags.StringVar(&config.Issuer, "oidc-issuer", "", "The issuer `URL` of an OpenID Connect provider, through which people sign in")
	flags.StringVar(&config.ClientID, "oidc-client-id", "", "The board's client `id` at that provider, with TEAMBOARD_OIDC_CLIENT_SECRET")
	return func() (err error) {
		if config.ClientSecret, err = envflag.Secret("TEAMBOARD_OIDC_CLIENT_SECRET"); err != nil {
			return err
		}
		if err := config.Validate(); err != nil {
			return envflag.Usagef("%w", err)
		}
		return nil
	}
}
