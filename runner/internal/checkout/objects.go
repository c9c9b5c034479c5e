package checkout

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"uix.su/teamboard/internal/gitrepo"
	"uix.su/teamboard/internal/words"
)

// refs returns what each ref under the prefix points at, by the rest of its name.
func (m *mirror) refs(ctx context.Context, prefix string) (map[string]string, error) {
	list, err := m.git(ctx, Command{}, "for-each-ref", "--format=%(objectname) %(refname)", prefix)
	refs := map[string]string{}
	for line := range strings.SplitSeq(list, "\n") {
		if id, name, ok := strings.Cut(line, " "+prefix); ok {
			refs[name] = id
		}
	}
	return refs, err
}

// revList returns the whole output, of which a search must not miss the end.
func (m *mirror) revList(ctx context.Context, revisions []string, options ...string) ([]string, error) {
	var list strings.Builder
	_, err := m.git(ctx, Command{Stdout: &list}, slices.Concat([]string{"rev-list"}, options, revisions)...)
	return strings.Fields(list.String()), err
}

// changes lists what each of the commits adds or edits. Of a merge, that is what none of its parents has.
func (m *mirror) changes(ctx context.Context, revisions []string) ([]gitrepo.Change, error) {
	commits, err := m.revList(ctx, revisions)
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	var raw strings.Builder
	_, err = m.git(ctx, Command{Stdin: joinLines(commits), Stdout: &raw},
		"diff-tree", "--stdin", "-r", "-z", "-c", "--raw", "--root", "--no-commit-id", "--ignore-submodules=none")
	return gitrepo.Changes(raw.String()), err
}

type object struct {
	id, kind string
	size     int64
}

// read streams each of the objects to visit, which must read it to its end.
func (m *mirror) read(ctx context.Context, ids []string, visit func(object, io.Reader) error) error {
	if len(ids) == 0 {
		return nil
	}
	return pipe(func(w io.Writer) error {
		_, err := m.git(ctx, Command{Stdin: joinLines(ids), Stdout: w}, "cat-file", "--batch", "--buffer")
		return err
	}, func(r io.Reader) error {
		stream := bufio.NewReader(r)
		for range ids {
			var o object
			if _, err := fmt.Fscanf(stream, "%s %s %d\n", &o.id, &o.kind, &o.size); err != nil {
				return words.Error("runner.object", "id", o.id, "cause", err)
			}
			err := visit(o, io.LimitReader(stream, o.size))
			if _, unread := stream.Discard(len("\n")); err != nil || unread != nil {
				return errors.Join(err, unread)
			}
		}
		return nil
	})
}
