package telegram

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-telegram/bot"

	"uix.su/teamboard/bridges/internal/mirror"
)

const (
	// pollSeconds leaves time for an album within what is left of a lease that is being renewed.
	pollSeconds = 8
	maxDownload = 20 << 20
)

// Poll calls getUpdates itself. The library's loop confirms an update when it
// dispatches it, before it is stored, and would lose it in a crash.
//
// After an empty answer the cursor is empty, which confirms nothing: Telegram restarts
// its ids at random after an idle week, and an old offset could then skip new updates.
func (s *service) Poll(ctx context.Context, room, cursor string) (updates []mirror.Update, next string, err error) {
	me, err := s.introduce(ctx)
	if err != nil {
		return nil, "", err
	}
	batch, err := s.wholeAlbums(ctx, cursor)
	if err != nil {
		return nil, "", s.classify(err)
	}
	for _, in := range batch {
		next = strconv.FormatInt(in.ID+1, 10)
		s.seeUpdate(in, room, me.ID)
		if u, ok := s.convert(in, me.Username); ok {
			updates = append(updates, u)
		}
	}
	return updates, next, nil
}

func (s *service) getUpdates(ctx context.Context, offset string, seconds int) ([]update, error) {
	form := url.Values{"offset": {cmp.Or(offset, "0")}, "timeout": {strconv.Itoa(seconds)},
		"allowed_updates": {`["message","edited_message","callback_query"]`}}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url+"/bot"+s.token+"/getUpdates", strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := s.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	var answer struct {
		Result      []update `json:"result"`
		Description string   `json:"description"`
		Parameters  struct {
			RetryAfter int `json:"retry_after"`
		} `json:"parameters"`
	}
	err = json.NewDecoder(response.Body).Decode(&answer)
	switch response.StatusCode {
	case http.StatusOK:
		return answer.Result, err
	case http.StatusUnauthorized:
		return nil, bot.ErrorUnauthorized
	case http.StatusConflict:
		return nil, bot.ErrorConflict
	case http.StatusTooManyRequests:
		return nil, &bot.TooManyRequestsError{RetryAfter: answer.Parameters.RetryAfter}
	}
	return nil, fmt.Errorf("getUpdates: %s %s", response.Status, answer.Description)
}

func (s *service) Fetch(ctx context.Context, id string) ([]byte, error) {
	content, err := s.download(ctx, id)
	return content, s.classify(err)
}

func (s *service) download(ctx context.Context, id string) ([]byte, error) {
	file, err := s.carrier.GetFile(ctx, &bot.GetFileParams{FileID: id})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.bot.FileDownloadLink(file), nil)
	if err != nil {
		return nil, err
	}
	response, err := s.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("download a file: %s", response.Status)
	}
	content, err := io.ReadAll(io.LimitReader(response.Body, maxDownload+1))
	if len(content) > maxDownload {
		return nil, fmt.Errorf("%w, file is too big", bot.ErrorBadRequest)
	}
	return content, err
}
