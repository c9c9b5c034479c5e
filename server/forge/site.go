package forge

import "context"

// Site is an optional ability of a Host: to say what it is, so that the tracker needs to know no forge by name.
type Site interface {
	// Name is the product's, as people write it.
	Name() string
	// Serves reports whether a repository's URL, in any spelling, leads to this host. It may ask the host.
	Serves(ctx context.Context, url string) bool
	// Advice says what to check when Account has failed with cause.
	Advice(cause error) Finding
}
