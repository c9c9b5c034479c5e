package client

import (
	"context"
	"io"
	"net/http"

	"uix.su/teamboard/api"
)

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
	// Create refuses the upload if there is a file at the path.
	Create bool
}

// Upload streams body to a path of a project, or of the team room when project is empty.
func (c *Client) Upload(ctx context.Context, project, path string, body io.Reader, opts UploadOptions) (api.File, error) {
	query := api.FileQuery{Run: opts.Run, Task: opts.Task, Attachment: opts.Attachment, OnBehalfOf: opts.OnBehalfOf, Version: opts.Version, Create: opts.Create}
	var file api.File
	req, err := c.request(ctx, http.MethodPut, api.FileURL(project, path, query), body)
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
	query := api.FileQuery{Run: opts.Run, Task: opts.Task, OnBehalfOf: opts.OnBehalfOf, Version: opts.Version}
	return c.download(ctx, api.FileURL(project, path, query), opts.Range)
}

// Attachment streams the file version with this id.
func (c *Client) Attachment(ctx context.Context, id string) (*Content, error) {
	return c.download(ctx, api.AttachmentURL(id), "")
}

// Import sends a file of tasks to a project. An empty encoding is detected.
func (c *Client) Import(ctx context.Context, project string, body io.Reader, dryRun bool, encoding string) (api.ImportReport, error) {
	var report api.ImportReport
	req, err := c.request(ctx, http.MethodPost, api.ImportURL(project, dryRun, encoding), body)
	if err == nil {
		err = c.exchange(req, &report)
	}
	return report, err
}

// Export streams the tasks of a project, or of every project when it is empty.
func (c *Client) Export(ctx context.Context, project, format string) (*Content, error) {
	return c.download(ctx, api.ExportURL(project, format), "")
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

func setGiven(header http.Header, name, value string) {
	if value != "" {
		header.Set(name, value)
	}
}
