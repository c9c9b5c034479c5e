// Package cli is the client half of the teamboard program: every operation as
// a command, and the few commands that combine or stream them.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/envflag"
	"uix.su/teamboard/internal/words"
)

const defaultURL = "http://127.0.0.1:8080"

// The groups of the program's help.
const (
	groupClient     = "client"
	groupOperations = "operations"
)

// AddCommands adds the client commands to the program's root.
func AddCommands(root *cobra.Command) {
	root.AddGroup(&cobra.Group{ID: groupClient, Title: "Use the board:"},
		&cobra.Group{ID: groupOperations, Title: "Every operation, as <noun> <verb>:"})
	for _, cmd := range []*cobra.Command{statusCommand(), reportCommand(), checkoutCommand(), importCommand(), exportCommand(), mcpCommand()} {
		cmd.GroupID = groupClient
		root.AddCommand(cmd)
	}
	for _, spec := range api.Operations() {
		if !spec.SocketOnly {
			name, _, _ := strings.Cut(spec.Name, ".")
			addVerbs(root, name, operationCommand(spec))
		}
	}
	addVerbs(root, "file", filePutCommand(), fileGetCommand())
}

// addVerbs makes the noun's command if need be, and sums it up by its verbs.
func addVerbs(root *cobra.Command, name string, verbs ...*cobra.Command) {
	noun, _, _ := root.Find([]string{name})
	if noun == nil || noun == root {
		noun = &cobra.Command{Use: name, GroupID: groupOperations}
		root.AddCommand(noun)
	}
	noun.AddCommand(verbs...)
	var names []string
	for _, verb := range noun.Commands() {
		names = append(names, verb.Name())
	}
	noun.Short = strings.Join(names, ", ")
}

// Address returns the tracker's address and the token, from the environment.
func Address() (address, token string, err error) {
	address = cmp.Or(os.Getenv("TEAMBOARD_URL"), defaultURL)
	if parsed, err := url.Parse(address); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return "", "", envflag.Usagef("TEAMBOARD_URL must look like %s", defaultURL)
	}
	token, err = envflag.Secret("TEAMBOARD_TOKEN")
	if err == nil && token == "" {
		err = envflag.Usagef("%s", words.New("cli.no_token").In(language()))
	}
	return address, token, err
}

func connect() (*client.Client, error) {
	address, token, err := Address()
	return client.New(address, token, client.WithLanguage(language())), err
}

// connected turns a command that needs the tracker into a RunE. Its errors may
// quote what other people wrote, so they are made printable.
func connected(run func(cmd *cobra.Command, c *client.Client, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, err := connect()
		if err != nil {
			return err
		}
		err = run(cmd, c, args)
		if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
			return fmt.Errorf("cannot reach %s (%w); start `teamboard serve`, or set TEAMBOARD_URL", c.URL(), failure.Err)
		}
		if api.CodeOf(err) == api.CodeUnauthenticated {
			return tokenRefused(c.URL())
		}
		if api.CodeOf(err) != "" {
			return errors.New(printable(err.Error()))
		}
		return err
	}
}

// tokenRefused stands in for the tracker's refusal, which speaks of signing in and of a header.
func tokenRefused(address string) error {
	variable := "TEAMBOARD_TOKEN"
	if os.Getenv(variable+"_FILE") != "" {
		variable += "_FILE"
	}
	return api.Errorf(api.CodeUnauthenticated, "%s", words.New("cli.token_refused", "url", address, "variable", variable).In(language()))
}
