package executor

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"uix.su/teamboard/internal/words"
)

// Command is a command of the runner's configuration, with its time-out filled in.
type Command struct {
	Run []string
	// Args holds a regular expression for each argument that a task may add.
	Args    []string
	Timeout time.Duration
	PassEnv []string
	Env     map[string]string
	// RedGreen and Evidence hold patterns for Matching.
	RedGreen, Evidence []string
}

// Project is what the configuration offers for one project.
type Project struct {
	// Setup has no Run if the project needs none.
	Setup    Command
	Commands map[string]Command
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Line is the command as it would be typed into a shell.
func (c Command) Line() string {
	words := slices.Clone(c.Run)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// WithArgs adds a task's arguments, having checked each whole against the pattern at its place.
func (c Command) WithArgs(args []string) (Command, error) {
	if len(args) > len(c.Args) {
		return Command{}, words.Error("runner.arguments", "allowed", len(c.Args), "given", len(args))
	}
	for i, arg := range args {
		pattern := c.Args[i]
		if matched, err := regexp.MatchString(`^(?:`+pattern+`)$`, arg); err != nil || !matched {
			return Command{}, words.Error("runner.argument", "number", i+1, "value", strconv.Quote(arg), "pattern", pattern)
		}
		// A pattern such as [\w.-]+ is rarely meant to let a task pass options.
		if strings.HasPrefix(arg, "-") && !strings.HasPrefix(strings.TrimLeft(pattern, "^(?:"), "-") {
			return Command{}, words.Error("runner.option", "number", i+1, "value", strconv.Quote(arg))
		}
	}
	c.Run = slices.Concat(c.Run, args)
	return c, nil
}

// Matching keeps the files that a pattern names. One with no slash names a file at any depth.
func Matching(files, patterns []string) []string {
	return slices.DeleteFunc(files, func(file string) bool {
		return !slices.ContainsFunc(patterns, func(pattern string) bool {
			return doublestar.MatchUnvalidated(pattern, file) || !strings.Contains(pattern, "/") && doublestar.MatchUnvalidated(pattern, path.Base(file))
		})
	})
}
