package checkout

import (
	"context"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"uix.su/teamboard/internal/gitrepo"
	"uix.su/teamboard/internal/words"
)

// largeFile is the size above which a file in git, rather than in LFS, is more likely a mistake than not.
const largeFile = 10 << 20

// ownFiles is where the runner puts attachments and the link to other projects.
const ownFiles = ".teamboard"

var (
	envFile     = regexp.MustCompile(`^\.env([.-].+)?$|.\.env$`)
	envTemplate = regexp.MustCompile(`(?i)(^|[._-])(example|sample|template|tmpl|dist|defaults?)($|[._-])`)
)

// verdict is what the commits that the remote lacks would bring to it.
type verdict struct {
	findings []finding
	// lfs lists the LFS objects that must go with them.
	lfs []string
}

// screen copies a commit to the mirror, and there, out of the agent's reach, looks at it and at all of its history that is new.
func (c *Checkout) screen(ctx context.Context, commit string) (v verdict, err error) {
	if err := c.send(ctx, commit); err != nil {
		return v, err
	}
	news := c.news(commit)
	changes, err := c.mirror.changes(ctx, news)
	if err != nil {
		return v, err
	}
	search := c.newSearch(ctx)
	contents, err := c.contents(ctx, news, search)
	if err != nil {
		return v, err
	}
	noted := map[finding]bool{}
	note := func(f finding) {
		if !noted[f] {
			v.findings, noted[f] = append(v.findings, f), true
		}
	}
	for _, content := range contents {
		if content.kind == "commit" && content.secret {
			note(finding{"a commit's message", passedSecret})
		}
		if content.oid != "" && !c.mirror.lacks(content.oid) {
			v.lfs = append(v.lfs, content.oid)
		}
	}
	ignored := map[string]bool{ownFiles: true}
	for _, name := range c.Record().Unseen {
		ignored[strings.TrimSuffix(name, "/")] = true
	}
	setups, err := c.setupsFiles(ctx)
	if err != nil {
		return v, err
	}
	for _, change := range changes {
		if len(change.Earlier) == 0 && !change.Link && setups[change.Path] {
			note(finding{change.Path, madeBySetup})
		}
		if len(change.Earlier) == 0 && !change.Link && within(change.Path, ignored) {
			note(finding{change.Path, onceIgnored})
		}
		faults, err := c.faults(ctx, change, contents[change.ID], search)
		if err != nil {
			return v, err
		}
		for _, fault := range faults {
			note(finding{change.Path, fault})
		}
	}
	bypassed, err := c.bypassingLFS(ctx, changes, contents)
	for _, f := range bypassed {
		note(f)
	}
	return v, err
}

// within reports whether the set has the path, or a directory above it.
func within(name string, set map[string]bool) bool {
	return name != "." && name != "/" && (set[name] || within(path.Dir(name), set))
}

// news selects the commit's history up to what was submitted or is another's. Earlier saves
// count as new, since a runner with other secrets, or of an older version, may have made them.
func (c *Checkout) news(commit string) []string {
	revisions := []string{"--ignore-missing", commit, "--not", "--exclude=teamboard/runs/*", "--branches", "--tags"}
	if start := c.Record().Start; start != "" {
		revisions = append(revisions, start)
	}
	return revisions
}

// foundation returns the commits that the new history stands on, beginning with the one that it continues.
func (c *Checkout) foundation(ctx context.Context, commit string) ([]string, error) {
	list, err := c.mirror.revList(ctx, c.news(commit), "--boundary")
	if err != nil || len(list) == 0 {
		return []string{commit}, err
	}
	var boundary []string
	for _, line := range list {
		if id, ok := strings.CutPrefix(line, "-"); ok {
			boundary = append(boundary, id)
		}
	}
	if len(boundary) == 0 {
		return nil, words.Error("runner.unrelated")
	}
	independent, err := c.mirror.git(ctx, Command{}, append([]string{"merge-base", "--independent"}, boundary...)...)
	if err != nil {
		return nil, err
	}
	parents := strings.Fields(independent)
	line, err := c.mirror.revList(ctx, c.news(commit), "--first-parent")
	if err != nil {
		return nil, err
	}
	first, err := c.mirror.git(ctx, Command{}, "rev-parse", "--revs-only", line[len(line)-1]+"^")
	if i := slices.Index(parents, first); i > 0 {
		parents[0], parents[i] = parents[i], parents[0]
	}
	return parents, err
}

// content is what one new object holds. For an LFS pointer, that is what it points to.
type content struct {
	object
	traces
	oid string
}

func (c *Checkout) contents(ctx context.Context, news []string, search *search) (map[string]content, error) {
	ids, err := c.mirror.revList(ctx, news, "--objects", "--no-object-names")
	if err != nil {
		return nil, err
	}
	contents := map[string]content{}
	var oids []string
	err = c.mirror.read(ctx, ids, func(o object, from io.Reader) (err error) {
		found, start := content{object: o}, &head{limit: gitrepo.MaxPointer + 1}
		found.traces, err = search.in(io.TeeReader(from, start))
		if found.oid = gitrepo.PointedTo([]byte(start.String())); found.oid != "" {
			oids = append(oids, found.oid)
		}
		contents[o.id] = found
		return err
	})
	if err == nil {
		err = c.sendLFS(ctx, oids)
	}
	if err != nil {
		return nil, err
	}
	for id, found := range contents {
		if found.oid == "" || c.mirror.lacks(found.oid) {
			continue
		}
		file, err := os.Open(filepath.Join(c.mirror.dir, gitrepo.LFSPath(found.oid)))
		if err != nil {
			return nil, err
		}
		found.traces, err = search.in(file)
		if err := errors.Join(err, file.Close()); err != nil {
			return nil, err
		}
		contents[id] = found
	}
	return contents, nil
}

// faults gets an empty content for a blob that the remote has, such as that of a renamed file.
func (c *Checkout) faults(ctx context.Context, change gitrepo.Change, found content, search *search) (faults []fault, err error) {
	if inName, _ := search.in(strings.NewReader(change.Path)); found.secret || inName.secret { // a string cannot fail
		faults = append(faults, passedSecret)
	}
	if change.Link {
		fault, err := c.brokenLink(ctx, change)
		if fault != noFault {
			faults = append(faults, fault)
		}
		return faults, err
	}
	if name := path.Base(change.Path); len(change.Earlier) == 0 && envFile.MatchString(name) && !envTemplate.MatchString(name) {
		faults = append(faults, newEnvFile)
	}
	if found.size > largeFile {
		faults = append(faults, tooLarge)
	}
	if len(found.keys) == 0 {
		return faults, nil
	}
	// A key that the file held before, as a test's may, is no news.
	keys := slices.Clone(found.keys)
	err = c.mirror.read(ctx, change.Earlier, func(_ object, from io.Reader) error {
		earlier, err := search.in(from)
		keys = slices.DeleteFunc(keys, func(key string) bool { return slices.Contains(earlier.keys, key) })
		return err
	})
	if len(keys) > 0 {
		faults = append(faults, privateKey)
	}
	return faults, err
}

// bypassingLFS finds files that belong in LFS and would not arrive there: a pointer
// with no content, and content on a host where nothing makes pointers.
func (c *Checkout) bypassingLFS(ctx context.Context, changes []gitrepo.Change, contents map[string]content) (found []finding, err error) {
	var hollow, plain []string
	for _, change := range changes {
		switch content := contents[change.ID]; {
		case content.oid != "" && c.mirror.lacks(content.oid):
			hollow = append(hollow, change.Path)
		case content.oid == "" && content.size > 0:
			plain = append(plain, change.Path)
		}
	}
	for _, group := range []struct {
		fault fault
		paths []string
		guard string
	}{{noLFSContent, hollow, ""}, {noLFSProgram, plain, "if command -v git-lfs >/dev/null; then exec cat >/dev/null; fi\n"}} {
		if len(group.paths) == 0 {
			continue
		}
		out, err := c.script(ctx, "git check-attr", group.guard+"git check-attr -z --stdin filter", Command{Stdin: joinNUL(group.paths)})
		if err != nil {
			return nil, err
		}
		for answer := range slices.Chunk(strings.Split(out, "\x00"), 3) {
			if len(answer) == 3 && answer[2] == "lfs" {
				found = append(found, finding{answer[0], group.fault})
			}
		}
	}
	return found, nil
}
