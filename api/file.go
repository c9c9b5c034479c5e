package api

import "time"

// File is one immutable version of a stored file.
type File struct {
	ID          string    `json:"id"`
	Project     string    `json:"project,omitempty"`
	Path        string    `json:"path"`
	Version     int       `json:"version"`
	Size        int64     `json:"size"`
	SHA256      string    `json:"sha256"`
	ContentType string    `json:"content_type"`
	Draft       bool      `json:"draft" doc:"An agent wrote it, and its submission is not accepted yet"`
	CreatedBy   string    `json:"created_by,omitempty"`
	CreatedAt   time.Time `json:"created_at"`
}
