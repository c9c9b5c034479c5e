package speech

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"uix.su/teamboard/internal/stranger"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
)

const (
	maxReplyBytes = 1 << 20
	// maxWords, in characters, is over twice what a fast speaker says in the longest recording.
	maxWords = 40_000
)

// failure is why a recording has no words.
type failure struct {
	// says is for the sender. cause, which may name the service's address, is only for the log.
	says  words.Phrase
	cause error
	// passing says that another attempt may do better.
	passing bool
}

func (f *failure) Error() string { return errors.Join(f.says, f.cause).Error() }

// client follows no redirect, so a recording goes only where the operator said.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func (c Config) transcribe(ctx context.Context, audio []byte, extension string, timeout time.Duration) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	status, body, err := c.post(ctx, audio, extension)
	switch {
	case err == nil:
		return c.wordsIn(status, body)
	case ctx.Err() != nil:
		return "", &failure{says: words.New("voice.timeout")}
	}
	return "", &failure{says: words.New("voice.unreachable"), cause: errors.New(c.hideToken(err.Error())), passing: true}
}

func (c Config) post(ctx context.Context, audio []byte, extension string) (status int, body []byte, err error) {
	var sent bytes.Buffer
	form := multipart.NewWriter(&sent)
	// A bytes.Buffer takes everything. The file's own name is none of the service's business.
	_, _ = form.WriteField("model", c.Model), form.WriteField("response_format", "json")
	part, _ := form.CreateFormFile("file", "recording"+extension)
	_, _ = part.Write(audio)
	_ = form.Close()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimRight(c.URL, "/")+endpoint, &sent)
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", form.FormDataContentType())
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	return response.StatusCode, body, err
}

// silence is what whisper.cpp writes where nobody speaks.
var silence = regexp.MustCompile(`(?i)\[\s*(?:blank_audio|silence)\s*\]`)

func (c Config) wordsIn(status int, body []byte) (string, error) {
	// whisper.cpp's error is a bare string, and may come with the status 200.
	reply := gjson.ParseBytes(body)
	complaint := cmp.Or(reply.Get("error.message").Str, reply.Get("error").Str, reply.Get("detail").Str)
	switch text := reply.Get("text"); {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return "", &failure{says: words.New("voice.token")} // The complaint quotes a part of the token.
	case status == http.StatusNotFound && complaint == "":
		return "", &failure{says: words.New("voice.wrong_address")}
	case status != http.StatusOK || complaint != "":
		detail := call.Clip(stranger.Line(c.hideToken(cmp.Or(complaint, http.StatusText(status)))), 300)
		return "", &failure{
			says:    words.New("voice.refused", "status", status, "detail", detail),
			passing: status == http.StatusTooManyRequests || status >= http.StatusInternalServerError,
		}
	case !gjson.ValidBytes(body) || text.Type != gjson.String:
		return "", &failure{says: words.New("voice.wrong_address")}
	default:
		said := stranger.Line(silence.ReplaceAllString(text.Str, " "))
		if said == "" {
			return "", &failure{says: words.New("voice.silent")}
		}
		return call.Clip(said, maxWords), nil
	}
}

func (c Config) hideToken(text string) string {
	if c.Token == "" {
		return text
	}
	return strings.ReplaceAll(text, c.Token, "…")
}
