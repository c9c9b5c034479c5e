package github

import (
	"context"
	"encoding/json"
	"net/http"

	sdk "github.com/google/go-github/v93/github"

	"uix.su/teamboard/bridges/internal/hosting"
)

// hookEvents has workflow_run since a workflow ends a moment after its last job. A deleted branch is a push.
var hookEvents = []string{"push", "pull_request", "pull_request_review", "status", "check_run", "workflow_run", "issues", "issue_comment"}

// Watch replaces a webhook that was made with another token.
func (r *repository) Watch(ctx context.Context, url string) error {
	address := hosting.WebhookAddress(url, r.token)
	hooks, err := everyPage(func(page sdk.ListOptions) ([]*sdk.Hook, *sdk.Response, error) {
		return r.api.Repositories.ListHooks(ctx, r.owner, r.name, &page)
	})
	if err != nil {
		return r.displayError(err)
	}
	installed := false
	for _, hook := range hooks {
		if at := hook.GetConfig().GetURL(); !installed && at == address {
			installed = true
		} else if hosting.IsWebhookFor(at, url) {
			if _, err := r.api.Repositories.DeleteHook(ctx, r.owner, r.name, hook.GetID()); err != nil {
				return r.displayError(err)
			}
		}
	}
	if installed {
		return nil
	}
	_, _, err = r.api.Repositories.CreateHook(ctx, r.owner, r.name, &sdk.Hook{Events: hookEvents, Active: new(true),
		Config: &sdk.HookConfig{URL: &address, ContentType: new("json"), Secret: new(hosting.WebhookSecret(r.token))}})
	return r.displayError(err)
}

func (h *host) Delivery(header http.Header, body []byte) (string, error) {
	if sdk.ValidateSignature(header.Get(sdk.SHA256SignatureHeader), body, []byte(hosting.WebhookSecret(h.token))) != nil {
		return "", hosting.ErrSignature
	}
	var payload struct {
		Repository struct {
			FullName string `json:"full_name"`
		}
	}
	err := json.Unmarshal(body, &payload)
	return repositoryID(payload.Repository.FullName), err
}
