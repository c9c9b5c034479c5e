package gitea

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"

	sdk "code.gitea.io/sdk/gitea"

	"uix.su/teamboard/bridges/internal/hosting"
)

// pageSize is the most that Gitea gives by default. A server may give fewer.
const pageSize = 50

const maxRedirects = 10

// sameMethod follows no redirect that turns a write into a read, whose success would mean nothing.
// Gitea answers so for the former name of a repository.
func sameMethod(next *http.Request, earlier []*http.Request) error {
	switch {
	case next.Method != earlier[0].Method:
		return errors.New("the repository or the server has moved, so its address must be changed")
	case len(earlier) > maxRedirects:
		return errors.New("too many redirects")
	}
	return nil
}

// client is made for each call, because the SDK keeps its context per client.
func (f *Forge) client(ctx context.Context) *sdk.Client {
	// With the version check off, nothing here can fail.
	client, _ := sdk.NewClient(f.url, sdk.SetToken(f.token), sdk.SetHTTPClient(f.http), sdk.SetContext(ctx), sdk.SetGiteaVersion(""))
	return client
}

// displayError is an error of Gitea's that a task may show: one short line, without the token.
func (f *Forge) displayError(err error) error {
	if err == nil {
		return nil
	}
	// Gitea tells the cause of an internal error only to an administrator.
	return fmt.Errorf("gitea: %s", cmp.Or(f.printable(err.Error()), "it failed and gave no reason, which its own log may have"))
}

func (f *Forge) printable(said string) string { return hosting.Printable(said, f.token) }

// everyPage reads a whole list. A short page is not taken for the last one.
func everyPage[T any](list func(sdk.ListOptions) ([]T, *sdk.Response, error)) ([]T, error) {
	var all []T
	for page := 1; ; page++ {
		items, response, err := list(sdk.ListOptions{Page: page, PageSize: pageSize})
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
		total, err := strconv.Atoi(response.Header.Get("X-Total-Count"))
		if len(items) == 0 || err == nil && len(all) >= total {
			return all, nil
		}
	}
}

// request serves the calls for which the SDK falls short. out is filled from JSON, or is a function that reads the body.
// Any answer but success gives a response and an error that is Gitea's message.
func (r *repository) request(ctx context.Context, method, path string, in, out any) (*sdk.Response, error) {
	var body bytes.Buffer
	if in != nil {
		if err := json.NewEncoder(&body).Encode(in); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, fmt.Sprintf("%s/api/v1/repos/%s/%s/%s", r.url, r.owner, r.name, path), &body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "token "+r.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := r.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	answer := json.NewDecoder(io.LimitReader(response.Body, 16<<20))
	if response.StatusCode/100 != 2 {
		var problem struct{ Message string }
		if answer.Decode(&problem) != nil || problem.Message == "" {
			problem.Message = response.Status
		}
		return &sdk.Response{Response: response}, fmt.Errorf("%s", problem.Message)
	}
	if read, raw := out.(func(io.Reader) error); raw {
		err = read(response.Body)
	} else if out != nil {
		err = answer.Decode(out)
	}
	return &sdk.Response{Response: response}, err
}

func statusOf(response *sdk.Response) int {
	if response == nil || response.Response == nil {
		return 0
	}
	return response.StatusCode
}
