package forge

import "time"

// Pruner is an optional ability of a Forge that keeps clones.
type Pruner interface {
	// Prune removes the clones of every repository but those at these URLs. It spares one that
	// was first opened, or was checked, after asOf, since its project may have been made after the list was.
	Prune(urls []string, asOf time.Time) error
}
