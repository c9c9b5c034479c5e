package patch

import (
	"path"
	"slices"
	"strings"

	"uix.su/teamboard/api"
)

var (
	generatedNames = []string{
		"*.lock", "*.lockb", "*.lockfile", "*-lock.json", "*-lock.yaml", "*.lock.json", "*.lock.hcl", "npm-shrinkwrap.json", "go.sum", "go.work.sum",
		"Package.resolved", "*.min.js", "*.min.css", "*.js.map", "*.css.map", "*.snap",
		"*.pb.go", "*_pb2.py", "*.sql.go", "*.gen.*", "*_gen.go", "*.generated.*", "*_generated.*", "*.g.dart",
	}
	generatedFolders = []string{"node_modules", "vendor", "dist", "__generated__"}
)

// Generated reports a file that a tool has probably written. It goes by the name alone, and by both names of
// a renamed one: a mark in the file or in .gitattributes would let an author fold any file away.
func Generated(file api.DiffFile) bool {
	return generatedName(file.Path) && (file.From == "" || generatedName(file.From))
}

func generatedName(file string) bool {
	folders, name := path.Split(file)
	return slices.ContainsFunc(generatedNames, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	}) || slices.ContainsFunc(strings.Split(folders, "/"), func(folder string) bool { return slices.Contains(generatedFolders, folder) })
}
