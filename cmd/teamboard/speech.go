package main

import (
	"github.com/spf13/pflag"

	"uix.su/teamboard/internal/envflag"
	"uix.su/teamboard/server"
)

// speechFlags returns the function that completes the settings once the flags are parsed.
func speechFlags(flags *pflag.FlagSet, config *server.Speech) (resolve func() error) {
	flags.StringVar(&config.URL, "speech-url", "", "The base `URL`, ending in /v1, of an OpenAI-compatible service that transcribes voice notes")
	flags.StringVar(&config.Model, "speech-model", "", "The `model` that the speech service is asked for (default whisper-1)")
	flags.Var(period(&config.Timeout, server.DefaultSpeechTimeout), "speech-timeout", "The `time` that the speech service may take, beyond a recording's own length")
	return func() (err error) {
		if config.Token, err = envflag.Secret("TEAMBOARD_SPEECH_TOKEN"); err != nil {
			return err
		}
		if err := config.Validate(); err != nil {
			return envflag.Usagef("%w", err)
		}
		return nil
	}
}
