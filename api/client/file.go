package client

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"uix.su/teamboard/api"
)

// TeamRoom stands in the place of a project for the files of the team room.
const TeamRoom = "-"

// UploadOptions say how a file is stored.
type UploadOptions struct {
	// Run fences the write.
	Run string
	// Task is the task that the file belongs to.
	Task string
	// Attachment stores the file for a message or a task, outside the project's tree.
	Attachment bool
	// OnBehalfOf is the identity that a bridge acts for.
	OnBehalfOf string
	// Version, unless zero, is the version that the upload replaces.
	Version int
	// ContentType is guessed by the server when empty.
	ContentType string
	// Size, when known, lets the server refuse a file that is too large before it is sent.
	Size int64
	// IdempotencyKey makes a repeat of the upload store nothing new.
	IdempotencyKey string
}

// Upload streams body to a path of a project, or of the team room when project is empty.
func (c *Client) Upload(ctx context.Context, project, path string, body io.Reader, opts UploadOptions) (api.File, error) {
	query := fileQuery(opts.Run, opts.Task, opts.OnBehalfOf, opts.Version)
	if opts.Attachment {
		query.Set("attachment", "true")
	}
	var file api.File
	req, err := c.request(ctx, http.MethodPut, filePath(project, path, query), body)
	if err != nil {
		return file, err
	}
	if opts.Size > 0 {
		req.ContentLength = opts.Size
	}
	setGiven(req.Header, "Content-Type", opts.ContentType)
	setGiven(req.Header, "Idempotency-Key", opts.IdempotencyKey)
	err = c.exchange(req, &file)
	return file, err
}

// DownloadOptions choose what is read.
type DownloadOptions struct {
	// Run and Task reach the drafts of that run or task.
	Run, Task string
	// OnBehalfOf is the identity that a bridge acts for.
	OnBehalfOf string
	// Version is the latest when zero.
	Version int
	// Range is the value of an HTTP Range header, such as "bytes=0-99".
	Range string
}

// Content is a file being downloaded. The caller closes it.
type Content struct {
	io.ReadCloser
	ContentType string
	// Size is the number of bytes to read, or -1 when unknown.
	Size int64
}

// Download streams a path of a project, or of the team room when project is empty.
func (c *Client) Download(ctx context.Context, project, path string, opts DownloadOptions) (*Content, error) {
	query := fileQuery(opts.Run, opts.Task, opts.OnBehalfOf, opts.Version)
	return c.download(ctx, filePath(project, path, query), opts.Range)
}

// Attachment streams the file version with this id.
func (c *Client) Attachment(ctx context.Context, id string) (*Content, error) {
	return c.download(ctx, "attachments/"+url.PathEscape(id), "")
}

func (c *Client) download(ctx context.Context, path, byteRange string) (*Content, error) {
	req, err := c.request(ctx, http.MethodGet, path, nil)
	if err != nil {
		return nil, err
	}
	setGiven(req.Header, "Range", byteRange)
	resp, err := c.send(req)
	if err != nil {
		return nil, err
	}
	return &Content{ReadCloser: resp.Body, ContentType: resp.Header.Get("Content-Type"), Size: resp.ContentLength}, nil
}

func filePath(project, path string, query url.Values) string {
	parts := append([]string{"files", cmp.Or(project, TeamRoom)}, strings.Split(path, "/")...)
	for i, part := range parts {
		parts[i] = url.PathEscape(part)
	}
	return strings.TrimSuffix(strings.Join(parts, "/")+"?"+query.Encode(), "?")
}

func fileQuery(run, task, onBehalfOf string, version int) url.Values {
	query := url.Values{}
	setGiven(query, "run", run)
	setGiven(query, "task", task)
	setGiven(query, "on_behalf_of", onBehalfOf)
	if version != 0 {
		query.Set("version", strconv.Itoa(version))
	}
	return query
}

func setGiven(fields interface{ Set(name, value string) }, name, value string) {
	if value != "" {
		fields.Set(name, value)
	}
}
