// Package web holds the built browser application. Its source is in src;
// "npm run build" writes dist, which is committed so that Go alone builds the product.
package web

import (
	"embed"
	"io/fs"
)

//go:embed all:dist
var embedded embed.FS

// Dist is the application's files, with index.html at the root.
var Dist = dist()

func dist() fs.FS {
	sub, err := fs.Sub(embedded, "dist")
	if err != nil {
		panic(err) // Sub fails only on a malformed constant.
	}
	return sub
}
