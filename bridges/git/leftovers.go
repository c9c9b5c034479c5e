package git

import (
	"context"
	"maps"
	"os/exec"
	"slices"
	"strings"

	"uix.su/teamboard/internal/patch"
)

// credentialForms are what a secret looks like in a file. A false match costs only a squash.
var credentialForms = []string{
	`(key|secret|token|passw(or)?d|credentials?)[a-z0-9_]*["']?[[:blank:]]*(:|:?=)[[:blank:]]*["'][^"'[:space:]]{6,}`,
	`(key|secret|token|passw(or)?d|credentials?)[a-z0-9_]*(=|: | = )[a-z0-9_+/=!@#%^-]{6,}[[:space:]]*$`,
	`://[^/:[:space:]]+:[^/@[:space:]]+@`,
	`bearer [a-z0-9._+/=-]{16,}`,
	`-----BEGIN [a-z ]*PRIVATE KEY`,
}

func (r *repository) Leftovers(ctx context.Context, base, head, result string) ([]string, error) {
	written, err := r.written(ctx, base, head)
	if err != nil {
		return nil, err
	}
	before, err := r.objects(ctx, base)
	if err != nil {
		return nil, err
	}
	after, err := r.objects(ctx, result)
	if err != nil {
		return nil, err
	}
	left := map[string]bool{}
	var overwritten []entry
	var blobs []string
	for _, e := range written {
		switch was, is := before[e.path], after[e.path]; {
		case e.mode() == noMode || e.object() == is:
		case is == "" || is == was: // the diff shows nothing of it
			left[patch.Name(e.path)] = true
		case e.mode() != linkMode:
			overwritten, blobs = append(overwritten, e), append(blobs, e.object(), was, is)
		}
	}
	found, err := r.credentials(ctx, blobs)
	for _, e := range overwritten {
		for credential := range found[e.object()] {
			if !found[before[e.path]][credential] && !found[after[e.path]][credential] {
				left[patch.Name(e.path)] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(left)), err
}

// written lists each change to a file in the commits that head has and base has not.
func (r *repository) written(ctx context.Context, base, head string) ([]entry, error) {
	commits, err := r.git(ctx, "rev-list", "--end-of-options", head, "^"+base, "--")
	if err != nil {
		return nil, err
	}
	// -c shows what a merge commit has that none of its parents had.
	out, err := r.gitWith(ctx, func(cmd *exec.Cmd) { cmd.Stdin = strings.NewReader(commits + "\n") },
		compare("--stdin", "--no-commit-id", "--root", "-c", "--raw", "-z", "--no-renames")...)
	written, _ := entries(out)
	return written, err
}

// objects returns the object at each of a commit's paths.
func (r *repository) objects(ctx context.Context, commit string) (map[string]string, error) {
	out, err := r.git(ctx, "ls-tree", "-r", "-z", "--end-of-options", commit)
	objects := map[string]string{}
	for _, record := range names(out) {
		about, path, _ := strings.Cut(record, "\t")
		objects[path] = about[strings.LastIndexByte(about, ' ')+1:]
	}
	return objects, err
}

// blobsPerSearch keeps a command line within every system's limit.
const blobsPerSearch = 1000

// credentials returns, by blob, the set of texts in it that have one of credentialForms. Names of anything but a blob are passed over.
func (r *repository) credentials(ctx context.Context, objects []string) (map[string]map[string]bool, error) {
	if len(objects) == 0 {
		return nil, nil
	}
	slices.Sort(objects)
	kinds, err := r.gitWith(ctx, func(cmd *exec.Cmd) { cmd.Stdin = strings.NewReader(strings.Join(slices.Compact(objects), "\n") + "\n") },
		"cat-file", "--batch-check=%(objecttype) %(objectname)")
	if err != nil {
		return nil, err
	}
	var blobs []string
	for line := range strings.SplitSeq(kinds, "\n") {
		if blob, ok := strings.CutPrefix(line, "blob "); ok {
			blobs = append(blobs, blob)
		}
	}
	search := []string{
		"grep", "--text", "--ignore-case", "--only-matching", "--null", "--no-line-number", "--no-column", "--no-color",
		"--extended-regexp", "-e", strings.Join(credentialForms, "|"),
	}
	found := map[string]map[string]bool{}
	for some := range slices.Chunk(blobs, blobsPerSearch) {
		out, err := r.git(ctx, slices.Concat(search, some, []string{"--"})...)
		if err != nil && !exitedWithOne(err) {
			return nil, err
		}
		for line := range strings.Lines(out) {
			blob, credential, _ := strings.Cut(line, "\x00")
			if found[blob] == nil {
				found[blob] = map[string]bool{}
			}
			found[blob][strings.TrimSpace(credential)] = true
		}
	}
	return found, nil
}
