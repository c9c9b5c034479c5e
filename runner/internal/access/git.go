package access

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// ReadGitEnv belongs in the environment of an agent with ReadGit. Without it, a folder of the
// checkout that looks like a bare repository could name a program in its configuration.
const ReadGitEnv = "GIT_CONFIG_PARAMETERS='safe.bareRepository=explicit'"

var (
	// token is an operator, or a word in which the shell would expand nothing.
	token     = regexp.MustCompile(`^[ \t]*(?:(&&|\|\||[|;])|((?:[\pL\pN_@%+=:,./^~-]|'[^'\n]*'|"[^"$` + "`" + `\\!\n]*")+)(?:[ \t]+2>&1(?:[ \t]|$))?)[ \t]*`)
	quotation = regexp.MustCompile(`'([^']*)'|"([^"]*)"`)

	readingCommands = strings.Fields("log show diff blame grep status shortlog describe ls-files ls-tree cat-file rev-list rev-parse merge-base")
	// Options are listed by what is safe, since git has some that write a file or start a program, and takes abbreviations of those.
	readingOptions = strings.Fields(`abbrev abbrev-commit abbrev-ref after all all-match always and author author-date-order before
		branches cached color committer contains context count date date-order decorate diff-filter email extended-regexp files-with-matches
		find-renames first-parent fixed-strings follow format full-history function-context graph grep heading ignore-all-space ignore-case
		invert-grep left-right line-number list long max-count merges name-only name-status no-color no-decorate no-ext-diff no-merges no-patch not
		numbered numstat oneline patch perl-regexp pickaxe-regex points-at porcelain pretty regexp-ignore-case remotes reverse short shortstat
		show-current show-toplevel since skip sort stat summary tags topo-order unified until verify word-diff word-regexp`)
	shortOptions = regexp.MustCompile(`^-(?:[ABCEFGLMPSUabceghilmnpqrstuvwz]*\d*|L[\d,+]+(?::.*)?)$`)
	// searches take their text attached in log, and a file's name in blame.
	searches = regexp.MustCompile(`^-[SGL]`)
	filter   = regexp.MustCompile(`^(?:(?:head|tail)(?: -n)?(?: -?\d+)?|wc(?: -[lwc])?)$`)
)

// readsGit reports whether a line only has git read the run's own repositories. Whatever it does not know fails it.
func (p Policy) readsGit(at folders, line string) bool {
	var words []string
	piped := false
	simple := func() bool {
		return piped && filter.MatchString(strings.Join(words, " ")) || p.gitReads(at, words) || p.enters(at, words)
	}
	for line = strings.TrimSpace(line); line != ""; {
		match := token.FindStringSubmatch(line)
		switch {
		case match == nil:
			return false
		case match[1] == "":
			words = append(words, quotation.ReplaceAllString(match[2], "$1$2"))
		case !simple():
			return false
		default:
			words, piped = nil, match[1] == "|"
		}
		line = line[len(match[0]):]
	}
	return simple()
}

func (p Policy) gitReads(at folders, words []string) bool {
	outside := func(name string) bool { return slices.ContainsFunc(at.reach(name), p.outside) }
	if len(words) < 2 || words[0] != "git" {
		return false
	}
	words, dir := slices.DeleteFunc(words[1:], func(word string) bool { return word == "--no-pager" }), "."
	if len(words) > 2 && words[0] == "-C" {
		dir, words = words[1], words[2:]
	}
	if len(words) == 0 || outside(dir) {
		return false
	}
	command, args := words[0], words[1:]
	if command == "tag" || command == "branch" {
		// With a name or most options, these two make something.
		return !slices.ContainsFunc(args, func(arg string) bool {
			return !slices.Contains([]string{"-l", "--list", "-a", "-r", "--show-current"}, arg) && !strings.HasPrefix(arg, "--sort=")
		})
	}
	return slices.Contains(readingCommands, command) && !slices.ContainsFunc(args, func(arg string) bool {
		if option, long := strings.CutPrefix(arg, "--"); long {
			name, _, _ := strings.Cut(option, "=")
			return name != "" && !slices.Contains(readingOptions, name)
		}
		if strings.HasPrefix(arg, "-") {
			return !shortOptions.MatchString(arg) && (command != "log" || !searches.MatchString(arg))
		}
		// Given a path outside its repository, diff reads any file.
		if path.IsAbs(arg) || strings.HasPrefix(arg, "~") {
			return outside(arg)
		}
		return outside(dir + "/" + arg)
	})
}
