package file

import (
	"cmp"
	"errors"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"slices"
	"strconv"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/ranges"
)

var (
	// PutSpec states the rights of an upload.
	PutSpec = &api.Spec{Name: "file.put", Level: api.LevelWorker, Write: true, Bridge: true, Delegate: true}
	getSpec = &api.Spec{Name: "file.get", Level: api.LevelViewer}
)

// Upload serves PUT at api.FileURL.
func (r *Rules) Upload(w http.ResponseWriter, request *http.Request, req call.Request) error {
	ctx := request.Context()
	at, envelope, err := parse(request)
	if err != nil {
		return err
	}
	to := target{project: at.project, path: at.path, task: at.task, version: at.version}
	if to.attachment, err = strconv.ParseBool(cmp.Or(request.URL.Query().Get("attachment"), "false")); err != nil {
		return words.Invalid("attachment", "input.boolean")
	}
	if to.create, err = strconv.ParseBool(cmp.Or(request.URL.Query().Get("create"), "false")); err != nil {
		return words.Invalid("create", "input.boolean")
	}

	// Refuse before the content travels. A key is judged with the content, and
	// its repeat is answered even if the run or the version has moved on.
	_, err = r.pipeline.Route(ctx, call.Request{Token: req.Token, Operation: PutSpec.Name}, PutSpec, envelope, func(c *call.Call) error {
		return c.Read(ctx, func(tx *call.Tx) error {
			_, err := place(ctx, tx, to, api.File{ContentType: plainText})
			return err
		})
	})
	if code := api.CodeOf(err); err != nil && (req.IdempotencyKey == "" || (code != api.CodeLeaseLost && code != api.CodeConflict)) {
		return err
	}
	if request.ContentLength > r.maxBytes {
		return r.tooLarge()
	}

	upload, err := r.blobs.Spool(http.MaxBytesReader(w, request.Body, r.maxBytes))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return r.tooLarge()
	} else if _, ours := errors.AsType[*fs.PathError](err); ours {
		return r.unavailable(ctx, err)
	} else if err != nil {
		return words.Refuse(api.CodeInvalid, "file.upload_cut")
	}
	defer upload.Discard()
	req.Input = []byte(request.URL.RequestURI() + " " + upload.SHA256)
	file, err := r.pipeline.Route(ctx, req, PutSpec, envelope, func(c *call.Call) error {
		_, err := r.keep(ctx, c, to, upload)
		return err
	})
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(file) // The file is stored, whether or not the client hears it.
	}
	return err
}

func (r *Rules) tooLarge() error {
	return words.Refuse(api.CodeTooLarge, "file.too_large", "count", r.maxBytes)
}

// Download serves GET at api.FileURL and api.AttachmentURL.
func (r *Rules) Download(w http.ResponseWriter, request *http.Request, req call.Request) error {
	ctx := request.Context()
	at, envelope, err := parse(request)
	if err != nil {
		return err
	}
	var file api.File
	_, err = r.pipeline.Route(ctx, req, getSpec, envelope, func(c *call.Call) error {
		return c.Read(ctx, func(tx *call.Tx) (err error) {
			file, err = find(ctx, tx, at)
			return err
		})
	})
	if err != nil {
		return err
	}
	content, err := r.Open(ctx, file)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()

	served, disposition := presentation(file.ContentType)
	header := w.Header()
	header.Set("Content-Type", served)
	header.Set("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": path.Base(file.Path)}))
	header.Set("Content-Security-Policy", "sandbox; default-src 'none'; media-src 'self'; img-src 'self'; style-src 'unsafe-inline'")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "private, no-cache")
	header.Set("ETag", strconv.Quote(file.SHA256))
	return ranges.Serve(w, request, content)
}

func parse(request *http.Request) (at address, envelope api.Write, err error) {
	query := request.URL.Query()
	for name := range query {
		if !slices.Contains([]string{"run", "task", "attachment", "on_behalf_of", "version", "create"}, name) {
			return at, envelope, words.Invalid(strconv.Quote(call.Clip(name, 40)), "input.unknown_parameter")
		}
	}
	at = address{id: request.PathValue("id"), project: request.PathValue("project"), path: request.PathValue("path"), task: query.Get("task")}
	if query.Has("version") {
		if at.version, err = strconv.ParseInt(query.Get("version"), 10, 64); err != nil || at.version < 1 {
			return at, envelope, words.Invalid("version", "input.minimum", "limit", 1)
		}
	}
	return at, api.Write{Run: query.Get("run"), OnBehalfOf: query.Get("on_behalf_of")}, call.CheckText("the address", at.id+" "+at.task)
}
