package telegram

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-telegram/bot"

	"uix.su/teamboard/bridges/internal/mirror"
)

const (
	// pollSeconds leaves time for an album within what is left of a lease that is being renewed.
	pollSeconds = 8
	maxDownload = 20 << 20
	// An album has at most fullAlbum parts, and is taken to be whole once none has come for albumSeconds.
	fullAlbum, albumSeconds = 10, 2
)

// Poll calls getUpdates itself. The library's loop confirms an update when it
// dispatches it, before it is stored, and would lose it in a crash.
//
// After an empty answer the cursor is empty, which confirms nothing: Telegram restarts
// its ids at random after an idle week, and an old offset could then skip new updates.
func (s *service) Poll(ctx context.Context, _, cursor string) (updates []mirror.Update, next string, err error) {
	me, err := s.introduce(ctx)
	if err != nil {
		return nil, "", err
	}
	batch, err := s.getUpdates(ctx, cursor, pollSeconds)
	// Nothing marks an album's last part, so one that may still be arriving is read again, unconfirmed, until it stops growing.
	for seen := 0; err == nil && len(batch) > seen && awaitsParts(batch[seen:], batch) && s.mayLinger(ctx); {
		seen = len(batch)
		select {
		case <-time.After(albumSeconds * s.second):
			batch, err = s.getUpdates(ctx, cursor, 0)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	if err != nil {
		return nil, "", s.classify(err)
	}
	for _, in := range batch {
		next = strconv.FormatInt(in.ID+1, 10)
		if u, ok := s.convert(in, me.Username); ok {
			updates = append(updates, u)
		}
	}
	return updates, next, nil
}

// mayLinger keeps a steady flow of albums from using up every poll's time, which would let nothing in.
func (s *service) mayLinger(ctx context.Context) bool {
	deadline, limited := ctx.Deadline()
	return !limited || time.Until(deadline) > 2*albumSeconds*s.second
}

// awaitsParts reports whether one of the fresh updates belongs to an album that is not full in batch.
func awaitsParts(fresh, batch []update) bool {
	parts := map[string]int{}
	for _, in := range batch {
		parts[in.album()]++
	}
	return slices.ContainsFunc(fresh, func(in update) bool { return in.album() != "" && parts[in.album()] < fullAlbum })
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
	file, err := s.bot.GetFile(ctx, &bot.GetFileParams{FileID: id})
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
