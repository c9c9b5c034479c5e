package executor

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/runner/internal/host"
	"uix.su/teamboard/runner/internal/process"
)

func TestWithArgs(t *testing.T) {
	deploy := Command{Run: []string{"deploy"}, Args: []string{`staging|production`, `[\w.-]+`, `--force|-n`}}
	for name, c := range map[string]struct {
		args    []string
		refusal string
	}{
		"none":                        {},
		"fewer than allowed":          {args: []string{"staging"}},
		"an option that is allowed":   {args: []string{"production", "v1.2", "--force"}},
		"too many":                    {[]string{"staging", "v1", "-n", "x"}, "allows 3 arguments, and the task gives 4"},
		"only the start matches":      {[]string{"staging2"}, "argument 1"},
		"only the end matches":        {[]string{"preproduction"}, "argument 1"},
		"a further line":              {[]string{"staging\n"}, "does not match"},
		"the pattern of another":      {[]string{"v1.2"}, "does not match"},
		"an option that slips inside": {[]string{"staging", "--help"}, "is an option"},
	} {
		t.Run(name, func(t *testing.T) {
			command, err := deploy.WithArgs(c.args)
			if c.refusal != "" {
				require.ErrorContains(t, err, c.refusal)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, append([]string{"deploy"}, c.args...), command.Run)
		})
	}
}

func TestMatching(t *testing.T) {
	files := []string{"a_test.go", "pkg/b_test.go", "pkg/b.go", "pkg/testdata/x/in.txt", "out/log"}
	for pattern, want := range map[string][]string{
		"*_test.go":      {"a_test.go", "pkg/b_test.go"},
		"pkg/*.go":       {"pkg/b_test.go", "pkg/b.go"},
		"**/testdata/**": {"pkg/testdata/x/in.txt"},
		"testdata/**":    {},
	} {
		assert.Equal(t, want, Matching(slices.Clone(files), []string{pattern}), pattern)
	}
}

func TestOwnExit(t *testing.T) {
	for name, c := range map[string]struct {
		ssh *process.SSH
		err error
		own bool
	}{
		"success":            {},
		"a time-out":         {err: context.DeadlineExceeded},
		"a failure":          {err: fmt.Errorf("test: %w", &process.ExitError{Code: 1}), own: true},
		"255 here":           {err: &process.ExitError{Code: 255}, own: true},
		"a failure over SSH": {ssh: &process.SSH{}, err: &process.ExitError{Code: 1}, own: true},
		"255 over SSH":       {ssh: &process.SSH{}, err: &process.ExitError{Code: 255}},
	} {
		_, own := New(host.Host{SSH: c.ssh}, nil).OwnExit(c.err)
		assert.Equal(t, c.own, own, name)
	}
}
