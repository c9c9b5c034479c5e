package checkout

import (
	"context"
	"fmt"
	"path"
	"slices"

	"uix.su/teamboard/internal/gitrepo"
)

// strays lists the submodules that are not checked out, and in which the agent has put files.
func (c *Checkout) strays(ctx context.Context) ([]string, error) {
	list, err := c.trees(ctx, "look at submodules", `[ ! -f .gitmodules ] || each_repository strays`, Command{})
	unseen := c.Record().Unseen
	return slices.DeleteFunc(splitNUL(list), func(name string) bool { return slices.Contains(unseen, name) }), err
}

// moveStrays clears the folder of a submodule that can be checked out at last. One rename keeps its files whole, also through a crash.
func (p *placement) moveStrays(ctx context.Context, parent Dir, module gitrepo.Submodule) error {
	if p.force {
		return nil // a directory with the agent's strays was set aside before
	}
	top, name := parent, path.Join(parent.submodule, module.Path)
	top.submodule = ""
	kept, err := top.trees(ctx, "move the files in its folder", `has_strays "$1" || exit 0
kept=$(mktemp -d .git/strays.XXXXXX)/${1##*/}
mv "./$1" "$kept"
mkdir "./$1"
printf %s "$kept"`, Command{}, name)
	if kept != "" {
		p.gaps = append(p.gaps, fmt.Sprintf("The files that lay in the empty submodule %s were in the way of its checkout, and are now in %s. "+
			"Take from there what the task needs, and then delete that folder.", name, kept))
	}
	return err
}

// movedStrays lists the folders that moveStrays has made, while they hold anything.
func (c *Checkout) movedStrays(ctx context.Context) ([]string, error) {
	list, err := c.script(ctx, "look at submodules",
		`find .git -maxdepth 2 -path '.git/strays.*/*' ! -empty -print0`, Command{})
	return splitNUL(list), err
}
