// Package client calls a Team Board server: over HTTP with a Client, and over a
// WebSocket that reconnects and resumes with a Socket. Both are an api.Caller:
//
//	c := client.New("http://127.0.0.1:8080", token)
//	task, err := api.TaskGet.Call(ctx, c, api.TaskInput{Task: "WEB-12"})
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"uix.su/teamboard/api"
)

// Client calls operations over HTTP, once each. It is safe for concurrent use.
type Client struct {
	url      string
	token    string
	http     *http.Client
	language string
}

// Option changes a Client.
type Option func(*Client)

// WithHTTPClient sends every request, and the socket's handshake, through h.
// A Timeout on h also bounds waiting calls and file transfers.
func WithHTTPClient(h *http.Client) Option { return func(c *Client) { c.http = h } }

// WithLanguage asks for the details of refusals in a language, such as api.LangRussian.
func WithLanguage(language string) Option { return func(c *Client) { c.language = language } }

// New returns a client of the server at url, which acts as the token's member.
func New(url, token string, opts ...Option) *Client {
	c := &Client{url: strings.TrimRight(url, "/"), token: strings.TrimSpace(token), http: sharedHTTP}
	for _, opt := range opts {
		opt(c)
	}
	return c
}

// sharedHTTP keeps enough idle connections for concurrent callers. It follows
// no redirect, since that would turn a write into a GET or resend the token.
var sharedHTTP = &http.Client{
	Transport:     pooledTransport(),
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func pooledTransport() http.RoundTripper {
	standard, ok := http.DefaultTransport.(*http.Transport)
	if !ok {
		return http.DefaultTransport
	}
	pooled := standard.Clone()
	pooled.MaxIdleConnsPerHost = pooled.MaxIdleConns
	return pooled
}

// URL is the server's address, with no slash at the end.
func (c *Client) URL() string { return c.url }

// Call implements api.Caller. A refusal is an *api.Error. After any other
// error a write may or may not have happened: repeat it with the same
// idempotency key, or use a Socket, which does so by itself.
func (c *Client) Call(ctx context.Context, operation string, in, out any) error {
	params, err := encode(operation, in)
	if err != nil {
		return err
	}
	req, err := c.request(ctx, http.MethodPost, "/api/v1/"+url.PathEscape(operation), bytes.NewReader(params))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	return c.exchange(req, out)
}

func (c *Client) request(ctx context.Context, method, path string, body io.Reader) (*http.Request, error) {
	req, err := http.NewRequestWithContext(ctx, method, c.url+path, body)
	if err != nil {
		return nil, fmt.Errorf("the server's address: %w", err)
	}
	req.Header = c.header()
	return req, nil
}

func (c *Client) header() http.Header {
	header := http.Header{"Authorization": {"Bearer " + c.token}}
	if c.language != "" {
		header.Set("Accept-Language", c.language)
	}
	return header
}

// exchange sends req and decodes its JSON answer into out.
func (c *Client) exchange(req *http.Request, out any) error {
	resp, err := c.send(req)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	result, err := io.ReadAll(resp.Body)
	if err != nil {
		return fmt.Errorf("read the answer of %s: %w", c.url, err)
	}
	return decode(result, out)
}

// send returns a successful response, whose body the caller closes.
func (c *Client) send(req *http.Request) (*http.Response, error) {
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode >= http.StatusMultipleChoices {
		defer func() { _ = resp.Body.Close() }()
		return nil, c.refusal(resp)
	}
	return resp, nil
}

// refusal reads a problem document, or explains an answer that came from
// something else, such as a proxy.
func (c *Client) refusal(resp *http.Response) error {
	var problem api.Error
	if json.NewDecoder(io.LimitReader(resp.Body, api.MaxRequestBytes)).Decode(&problem) == nil && problem.Code != "" {
		return &problem
	}
	switch resp.StatusCode {
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return api.Errorf(api.CodeUnavailable, "%s answered %s; try again", c.url, resp.Status)
	case http.StatusRequestEntityTooLarge:
		return api.Errorf(api.CodeTooLarge, "a proxy before %s refused the request's size; raise its limit", c.url)
	}
	if location := resp.Header.Get("Location"); location != "" {
		return fmt.Errorf("%s redirects to %s; use that server's address instead", c.url, location)
	}
	return fmt.Errorf("%s answered %s; check that it is a Team Board server", c.url, resp.Status)
}

func encode(operation string, in any) (json.RawMessage, error) {
	params, err := marshal(in)
	if err != nil {
		return nil, fmt.Errorf("encode the input of %s: %w", operation, err)
	}
	if string(params) == "null" {
		return json.RawMessage("{}"), nil
	}
	return params, nil
}

// marshal leaves <, > and & as they are: escaped, a text full of markup would
// take six times its share of the request limit.
func marshal(v any) (json.RawMessage, error) {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSpace(buf.Bytes()), err
}

func decode(result []byte, out any) error {
	if out == nil {
		return nil
	}
	if err := json.Unmarshal(result, out); err != nil {
		return fmt.Errorf("decode the server's answer: %w", err)
	}
	return nil
}
