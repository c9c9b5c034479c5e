package checkout

import (
	"fmt"
	"slices"
	"strings"

	"uix.su/teamboard/internal/words"
)

// fault is a reason not to push a path.
type fault int

// An agent may confirm the faults from privateKey on, and none before.
const (
	noFault fault = iota
	passedSecret
	nestedRepository
	submoduleWork
	strayFiles
	noLFSContent
	noLFSProgram
	privateKey
	newEnvFile
	tooLarge
	onceIgnored
	madeBySetup
	sameLinesAsSetup
)

func (f fault) confirmable() bool { return f >= privateKey }

// advice words each fault for the agent. The first argument lists the paths, and the second is one of them.
var advice = [...]string{
	passedSecret: "A secret from the runner's configuration is in %[1]s. It is never pushed, and cannot be confirmed: " +
		"take it out, and have the code read it from the environment. If the value is no secret, ask a person to stop passing it as one.",
	nestedRepository: "%[1]s is a git repository of its own, whose files would be left out: " +
		"delete its .git or have git ignore it, and if you have added it, run `git rm --cached %[2]s`.",
	submoduleWork: "The submodule %[1]s has changes or commits that its own remote lacks, and this task cannot push there. " +
		"They are kept on this host. Create a task in that repository's project with the change in its description, or ask a person. " +
		"To submit the rest, run `git -C %[2]s stash --include-untracked`, and check out there a commit that its remote has.",
	strayFiles: "The submodule %[1]s is not checked out, so the files in it would be left out, and this task cannot push there. " +
		"They are kept on this host. Move them elsewhere, or delete them, to submit the rest.",
	noLFSContent: "%[1]s is a Git LFS pointer whose content is not here. Put the real file in its place.",
	noLFSProgram: "%[1]s belongs in Git LFS, and git-lfs is not installed on this host. Ask a person to install it.",
	privateKey:   "A private key is in %[1]s.",
	newEnvFile:   "%[1]s is a new file of environment settings, which often hold passwords.",
	tooLarge:     fmt.Sprintf("%%[1]s is larger than %d MiB, and would stay in the history for ever.", largeFile>>20),
	onceIgnored:  "Git ignored %[1]s when you began, so it may come from the project's setup or the runner rather than from you.",
	madeBySetup:  "The project's setup made %[1]s, and you have changed it, so the whole file would be submitted as your work.",
	sameLinesAsSetup: "The project's setup or a git filter changed %[1]s where you did too, so its changes would be submitted with yours. " +
		"Undo those that the task does not need, and submit again.",
}

type finding struct {
	path  string
	fault fault
}

func paths(findings []finding) []string {
	var all []string
	for _, f := range findings {
		all = append(all, f.path)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func pathsWith(kind fault, findings []finding) []string {
	return paths(slices.DeleteFunc(slices.Clone(findings), func(f finding) bool { return f.fault != kind }))
}

// refusal tells the agent why its work was not submitted, and what to do.
type refusal []finding

func (r refusal) Error() string {
	var lines []string
	for f, text := range advice {
		if names := pathsWith(fault(f), r); len(names) > 0 {
			lines = append(lines, fmt.Sprintf(text, Some(names), names[0]))
		}
	}
	if slices.ContainsFunc(r, func(f finding) bool { return f.fault.confirmable() && f.fault != sameLinesAsSetup }) {
		lines = append(lines, "Delete such a file if it does not belong in the repository, or have git ignore it and no longer track it. "+
			"If it does belong there, submit again to confirm that.")
	}
	return strings.Join(lines, "\n")
}

// Some lists paths for a sentence, and counts those that would make it too long.
func Some(names []string) string { return some(names).String() }

func some(names []string) words.Phrase {
	const most = 20
	if len(names) > most {
		return words.New("runner.and_more", "names", strings.Join(names[:most], ", "), "number", len(names)-most)
	}
	return words.Plain(strings.Join(names, ", "))
}
