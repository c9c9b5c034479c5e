package setup

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"uix.su/teamboard/internal/shellword"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/runner/internal/process"
)

var (
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	assignment   = regexp.MustCompile(`\b([A-Za-z_]\w*)=`)
)

// errName does not repeat the name, since a mistaken one is often NAME=secret.
var errName = words.Error("install.variable")

// gitVariables tell git how to reach a server.
var gitVariables = []string{"GIT_SSH", "GIT_SSH_COMMAND", "GIT_SSL_CAINFO", "GIT_CONFIG_GLOBAL"}

// localeVariables come with the terminal from which the user logs in.
var localeVariables = []string{"TZ", "LANG", "LC_ALL", "LC_CTYPE"}

// Environment is the file of variables that the runner starts with, since a service gets none from the user's shell.
type Environment struct {
	*File
	saved map[string]string
	// shell is what this process had before Apply.
	shell map[string]string
}

// ReadEnvironment has a shell read the file, as the start script will.
func ReadEnvironment(ctx context.Context, l Layout) (*Environment, error) {
	file, err := Read(l.Env, Private)
	e := &Environment{File: file, saved: map[string]string{}, shell: map[string]string{}}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		e.shell[name] = value
	}
	if err != nil || len(file.Old) == 0 {
		return e, err
	}
	script := `. "$0" >/dev/null; `
	for _, found := range assignment.FindAllSubmatch(file.Old, -1) {
		script += fmt.Sprintf(`printf '%%s\000' "${%[1]s+%[1]s=$%[1]s}"; `, found[1])
	}
	// What looks like a name may be a part of a secret, so the script is no argument.
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", `eval "$(cat)"`, l.Env)
	cmd.Env, cmd.Stdin = []string{"HOME=" + l.Home, "PATH=" + os.Getenv("PATH")}, strings.NewReader(script)
	out, err := cmd.Output()
	if err != nil {
		// The shell's complaint would quote the file.
		return nil, words.Error("install.environment", "path", l.Env, "cause", err)
	}
	for pair := range strings.SplitSeq(string(out), "\x00") {
		if name, value, ok := strings.Cut(pair, "="); ok {
			e.saved[name] = value
		}
	}
	return e, nil
}

// Get returns what the runner will see in a variable.
func (e *Environment) Get(name string) string { return e.saved[name] }

// Keep saves this shell's value of a variable. A value that is saved already stays, since other agents may use it,
// and Keep then reports whether the shell's differs.
func (e *Environment) Keep(name string) (differs bool, err error) {
	if !variableName.MatchString(name) {
		return false, errName
	}
	value := e.shell[name]
	if saved, ok := e.saved[name]; ok {
		return value != "" && value != saved, nil
	}
	if value != "" {
		e.set(name, value)
	}
	return false, nil
}

// Replace saves a value, whatever the variable had.
func (e *Environment) Replace(name, value string) error {
	if !variableName.MatchString(name) {
		return errName
	}
	e.set(name, value)
	return nil
}

// ProgramName is the runner's own.
const ProgramName = "teamboard-runner"

// KeepSurroundings saves the PATH on which programs were found, with the locale, the proxies and the like.
// ownDir, where the runner is copied, joins PATH at once, as it would at the user's next login.
// A change restarts the runner, so what merely differs from one login to the next is taken only the first time.
func (e *Environment) KeepSurroundings(ownDir string) {
	dirs := filepath.SplitList(e.saved["PATH"])
	first := len(dirs) == 0
	for _, dir := range append(filepath.SplitList(os.Getenv("PATH")), ownDir) {
		if filepath.IsAbs(dir) && !slices.Contains(dirs, dir) && (first || addsProgram(dir, dirs)) {
			dirs = append(dirs, dir)
		}
	}
	if path := strings.Join(dirs, string(filepath.ListSeparator)); path != e.saved["PATH"] {
		e.set("PATH", path)
	}
	for _, name := range slices.Concat(process.Preferences, gitVariables) {
		if first || !slices.Contains(localeVariables, name) {
			_, _ = e.Keep(name) // These names are valid, and the earlier value is as good.
		}
	}
}

// addsProgram reports whether dir, at the end of a PATH, would let anything more be found.
func addsProgram(dir string, path []string) bool {
	entries, _ := os.ReadDir(dir) // One that cannot be read adds nothing.
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		has := func(dir string) bool {
			_, err := exec.LookPath(filepath.Join(dir, entry.Name()))
			return err == nil
		}
		return entry.Name() != ProgramName && has(dir) && !slices.ContainsFunc(path, has)
	})
}

func (e *Environment) set(name, value string) {
	if len(e.New) == 0 {
		e.Append("# The runner's environment, which a shell reads. Restart the runner after you change it.\n")
	}
	e.saved[name] = value
	e.Append(name + "=" + shellword.Quote(value) + "\n")
}

// Apply gives this process the saved values, so that it tries what the service will do.
func (e *Environment) Apply() error {
	for name, value := range e.saved {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return nil
}
