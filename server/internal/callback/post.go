package callback

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/callback/callbackdb"
)

// errGone is how a Standard Webhooks receiver asks for no more posts.
var errGone = errors.New("HTTP 410")

// post sends one signed message. Its error holds neither the URL nor the receiver's own words.
func (r *rules) post(ctx context.Context, row callbackdb.Callback, id string, payload any) error {
	request, err := signed(ctx, row, id, payload)
	if err != nil {
		return err
	}
	response, err := r.client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	} else if err != nil {
		return err
	}
	// Reading a short answer to its end lets the connection be used again.
	_, _ = io.CopyN(io.Discard, response.Body, 4096)
	_ = response.Body.Close()
	switch code := response.StatusCode; {
	case code == http.StatusGone:
		return errGone
	case code/100 == 3:
		return words.New("callback.redirect", "status", code)
	case code/100 != 2:
		return fmt.Errorf("HTTP %d", code)
	}
	r.Seen(row.Member)
	return nil
}

func signed(ctx context.Context, row callbackdb.Callback, id string, payload any) (*http.Request, error) {
	body, err := json.Marshal(payload)
	if err != nil {
		return nil, err
	}
	signer, err := webhooks.NewWebhook(row.Secret)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	signature, err := signer.Sign(id, now, body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, row.Url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(webhooks.HeaderWebhookID, id)
	request.Header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(webhooks.HeaderWebhookSignature, signature)
	return request, nil
}
