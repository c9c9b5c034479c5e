package envflag

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"
)

func TestAFlagBeatsItsVariable(t *testing.T) {
	t.Setenv("TEAMBOARD_PUBLIC_URL", "from the variable")
	t.Setenv("TEAMBOARD_LISTEN", "from the variable")
	t.Setenv("TEAMBOARD_SLOTS", "")
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	url, listen, slots := flags.String("public-url", "", ""), flags.String("listen", "", ""), flags.Int("slots", 3, "")
	require.NoError(t, flags.Parse([]string{"--listen", "from the flag"}))

	require.NoError(t, Apply(flags))
	require.Equal(t, []any{"from the variable", "from the flag", 3}, []any{*url, *listen, *slots})

	t.Setenv("TEAMBOARD_SLOTS", "many")
	require.ErrorContains(t, Apply(flags), "TEAMBOARD_SLOTS")
}

func TestASecretComesFromAVariableOrAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "token")
	t.Setenv("A_TOKEN_FILE", path)
	_, err := Secret("A_TOKEN")
	require.ErrorIs(t, err, os.ErrNotExist)

	require.NoError(t, os.WriteFile(path, []byte("hush\n"), 0o600))
	secret, err := Secret("A_TOKEN")
	require.NoError(t, err)
	require.Equal(t, "hush", secret)

	t.Setenv("A_TOKEN", "other")
	_, err = Secret("A_TOKEN")
	require.ErrorContains(t, err, "not both")
}

func TestExitCodes(t *testing.T) {
	outcomes := map[string]error{"fails": errors.New("refused"), "misused": Usagef("missing KEY")}
	for line, code := range map[string]int{
		"noun verb works": ExitOK, "noun": ExitOK, "--help": ExitOK, "completion bash": ExitOK,
		"noun verb fails": ExitFailure, "noun verb misused": ExitUsage, "noun verb": ExitUsage,
		"noun verb works --what": ExitUsage, "noun vreb": ExitUsage, "nuon": ExitUsage,
	} {
		root, noun := &cobra.Command{Use: "program"}, &cobra.Command{Use: "noun"}
		noun.AddCommand(&cobra.Command{Use: "verb", Args: cobra.ExactArgs(1),
			RunE: func(_ *cobra.Command, args []string) error { return outcomes[args[0]] }})
		root.AddCommand(noun)
		root.SetOut(io.Discard)
		root.SetErr(io.Discard)
		root.SetArgs(strings.Fields(line))
		require.Equal(t, code, Execute(t.Context(), root), line)
	}
}
