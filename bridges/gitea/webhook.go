package gitea

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"

	sdk "code.gitea.io/sdk/gitea"

	"uix.su/teamboard/bridges/internal/hosting"
)

// hookEvents must be spelled as Gitea does, since it drops unknown names
// silently. Reviews come with pull_request, and labels and comments with issues.
var hookEvents = []string{"push", "delete", "pull_request", "status", "issues", "workflow_run"}

// Watch replaces a webhook that was made with another token, that brings no issues, or that leads to the public URL when Gitea has another way.
func (r *repository) Watch(ctx context.Context, public string) error {
	target := public
	if r.webhookURL != "" {
		u, err := url.Parse(public)
		if err != nil {
			return err
		}
		target = r.webhookURL + u.EscapedPath()
	}
	client, address := r.client(ctx), hosting.WebhookAddress(target, r.token)
	hooks, err := everyPage(func(page sdk.ListOptions) ([]*sdk.Hook, *sdk.Response, error) {
		return client.ListRepoHooks(r.owner, r.name, sdk.ListHooksOptions{ListOptions: page})
	})
	if err != nil {
		return r.displayError(err)
	}
	installed := false
	for _, hook := range hooks {
		if !installed && hook.Config["url"] == address && slices.Contains(hook.Events, "issue_label") && slices.Contains(hook.Events, "issue_comment") {
			installed = true
		} else if hosting.IsWebhookFor(hook.Config["url"], target) || hosting.IsWebhookFor(hook.Config["url"], public) {
			if _, err := client.DeleteRepoHook(r.owner, r.name, hook.ID); err != nil {
				return r.displayError(err)
			}
		}
	}
	if installed {
		return nil
	}
	_, _, err = client.CreateRepoHook(r.owner, r.name, sdk.CreateHookOption{
		Type: sdk.HookTypeGitea, Events: hookEvents, Active: true,
		Config: map[string]string{"url": address, "content_type": "json", "secret": hosting.WebhookSecret(r.token)},
	})
	return r.displayError(err)
}

// Delivery implements forge.Host.
func (f *Forge) Delivery(header http.Header, body []byte) (string, error) {
	valid, err := sdk.VerifyWebhookSignature(hosting.WebhookSecret(f.token), header.Get("X-Gitea-Signature"), body)
	if err != nil || !valid {
		return "", hosting.ErrSignature
	}
	var payload struct {
		Repository struct {
			FullName string `json:"full_name"`
		}
		Run run `json:"workflow_run"`
	}
	if err := json.Unmarshal(body, &payload); err != nil {
		return "", err
	}
	id := repositoryID(payload.Repository.FullName)
	if payload.Run.ID > 0 {
		f.lastRuns.Store(id, payload.Run) // only a place to start looking
	}
	return id, nil
}
