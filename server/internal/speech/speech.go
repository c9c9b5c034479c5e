// Package speech turns recordings into words, in the background, through an OpenAI-compatible service.
package speech

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/file"
	"uix.su/teamboard/server/internal/speech/speechdb"
)

// The defaults of Config.
const (
	DefaultModel   = "whisper-1"
	DefaultTimeout = 2 * time.Minute
)

// Config names a speech service. The zero value names none.
type Config struct {
	// URL is what comes before /audio/transcriptions.
	URL, Model, Token string
	// Timeout is how long the service may take, beyond the recording's own length.
	Timeout time.Duration
}

const endpoint = "/audio/transcriptions"

// Validate does not repeat the URL, in which a secret may have been put.
func (c Config) Validate() error {
	address, err := url.Parse(c.URL)
	switch {
	case c.URL == "" && c.Model != "":
		return errors.New("--speech-model needs --speech-url")
	case c.URL == "":
	case err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https"):
		return errors.New("--speech-url must be an http or https address, such as http://127.0.0.1:8178/v1")
	case address.User != nil || strings.ContainsAny(c.URL, "?#"):
		return errors.New("--speech-url takes no password and no query; put the secret in TEAMBOARD_SPEECH_TOKEN")
	case strings.HasSuffix(strings.TrimRight(c.URL, "/"), endpoint):
		return errors.New("--speech-url is the base address: leave out " + endpoint)
	case strings.ContainsFunc(c.Token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return errors.New("TEAMBOARD_SPEECH_TOKEN holds a space, or a character that no token has")
	}
	return nil
}

// Queue holds the recordings that wait for their words. Every server works on it, one recording at a time.
type Queue struct {
	pipeline *call.Pipeline
	files    *file.Rules
	config   Config
	wake     chan struct{}
}

// NewQueue returns a queue on which nothing works until Serve.
func NewQueue(p *call.Pipeline, files *file.Rules, config Config) (*Queue, error) {
	err := config.Validate()
	config.Model, config.Timeout = cmp.Or(config.Model, DefaultModel), cmp.Or(config.Timeout, DefaultTimeout)
	return &Queue{pipeline: p, files: files, config: config, wake: make(chan struct{}, 1)}, err
}

// SetUp reports whether this server has a speech service.
func (q *Queue) SetUp() bool { return q.config.URL != "" }

// Add queues recordings of a stored message, by their files' ids.
func (q *Queue) Add(ctx context.Context, tx *call.Tx, seq int64, recordings []string) error {
	tx.AfterCommit(func() {
		select {
		case q.wake <- struct{}{}:
		default:
		}
	})
	return speechdb.New(tx.Later()).TranscriptionAdd(ctx, seq, recordings, tx.Now())
}
