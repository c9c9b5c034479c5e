package transport

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strings"
	"sync"

	"github.com/labstack/echo/v4"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/ranges"
)

// webApp serves the built application. Its file names never change, so browsers
// check each one by its ETag before they reuse it.
type webApp struct {
	files  fs.FS
	assets sync.Map // name -> func() (*asset, error)
}

// serve answers an unknown page with index.html, where the application routes it.
func (w *webApp) serve(c echo.Context) error {
	req := c.Request()
	name := strings.TrimPrefix(path.Clean(req.URL.Path), "/")
	if info, err := fs.Stat(w.files, name); err != nil || info.IsDir() {
		if strings.HasPrefix(name, "assets/") || strings.HasPrefix(name, ".well-known/") ||
			(path.Ext(name) != "" && !strings.Contains(req.Header.Get("Accept"), "text/html")) {
			return words.Refuse(api.CodeNotFound, "request.no_asset")
		}
		name = "index.html"
	}
	load, _ := w.assets.LoadOrStore(name, sync.OnceValues(func() (*asset, error) {
		content, err := fs.ReadFile(w.files, name)
		return newAsset(name, content), err
	}))
	found, err := load.(func() (*asset, error))()
	if err != nil {
		return err
	}
	return found.serve(c)
}

// asset is a fixed document. Only its compressed form is kept when it has one,
// since nearly every client asks for that.
type asset struct {
	contentType, etag string
	content           []byte
	gzipped           bool
}

// contentTypes covers what Go knows only from a system table, which a container may lack.
var contentTypes = map[string]string{
	".md":          "text/markdown; charset=utf-8",
	".webmanifest": "application/manifest+json",
	".woff2":       "font/woff2",
}

func newAsset(name string, content []byte) *asset {
	a := &asset{
		contentType: cmp.Or(contentTypes[path.Ext(name)], mime.TypeByExtension(path.Ext(name)), echo.MIMEOctetStream),
		etag:        fmt.Sprintf(`W/"%.12x"`, sha256.Sum256(content)),
		content:     content,
	}
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	_, _ = zip.Write(content) // A bytes.Buffer never fails.
	_ = zip.Close()
	if packed.Len() < len(content)*9/10 {
		a.content, a.gzipped = bytes.Clone(packed.Bytes()), true
	}
	return a
}

func (a *asset) serve(c echo.Context) error {
	header, content := c.Response().Header(), a.content
	header.Set("Content-Type", a.contentType)
	header.Set("Cache-Control", "no-cache")
	header.Set("ETag", a.etag)
	header.Set("Vary", "Accept-Encoding")
	if a.gzipped {
		if acceptsGzip(c.Request()) {
			header.Set("Content-Encoding", "gzip")
		} else {
			unzip, err := gzip.NewReader(bytes.NewReader(content))
			if err != nil {
				return err
			}
			if content, err = io.ReadAll(unzip); err != nil {
				return err
			}
		}
	}
	return ranges.Serve(c.Response(), c.Request(), bytes.NewReader(content))
}

func acceptsGzip(req *http.Request) bool {
	for coding := range strings.SplitSeq(req.Header.Get("Accept-Encoding"), ",") {
		name, weight, weighted := strings.Cut(strings.ToLower(strings.Join(strings.Fields(coding), "")), ";q=")
		if name == "gzip" {
			return !weighted || strings.Trim(weight, "0.") != ""
		}
	}
	return false
}

// document serves what build returns, which it calls on the first request.
func document(name string, build func() []byte) echo.HandlerFunc {
	load := sync.OnceValue(func() *asset { return newAsset(name, build()) })
	return func(c echo.Context) error { return load().serve(c) }
}
