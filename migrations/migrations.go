// Package migrations holds the database schema as goose files. A released
// migration is never edited.
package migrations

import "embed"

// Files are the migrations, in order of their names.
//
//go:embed *.sql
var Files embed.FS
