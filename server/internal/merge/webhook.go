package merge

import (
	"context"
	"io"
	"net/http"

	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/call"
)

// WebhookPath is where Gitea delivers.
const WebhookPath = "/hooks/gitea"

const maxDelivery = 4 << 20

func (r *Rules) watch(ctx context.Context, remote forge.Repository) error {
	hosted, ok := remote.(forge.Hosted)
	if !ok {
		return nil
	}
	r.watched.Store(hosted.ID(), true)
	return hosted.Watch(ctx, r.pipeline.Settings.PublicURL+WebhookPath)
}

// ServeHTTP takes a delivery as a reason to read the repository now.
func (r *Rules) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	host := r.host()
	if host == nil {
		http.Error(w, "the tracker is not connected to Gitea", http.StatusNotFound)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, maxDelivery))
	if err != nil {
		http.Error(w, "the delivery is too large or was cut short", http.StatusRequestEntityTooLarge)
		return
	}
	id, err := host.Delivery(request.Header, body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusUnauthorized)
		return
	}
	if err := r.scheduleRepository(request.Context(), id); err != nil {
		problem := r.pipeline.Problem(request.Context(), "webhook", err)
		http.Error(w, problem.Detail, problem.Status)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

func (r *Rules) scheduleRepository(ctx context.Context, id string) error {
	return r.pipeline.SystemAs(ctx, call.Unlocked, func(tx *call.Tx) error {
		for _, project := range tx.Roster.Projects {
			if project.Repo == nil {
				continue
			}
			if remote, err := r.open(*project.Repo); err == nil && remote.ID() == id {
				if err := tx.Enqueue(ctx, syncJob{Project: project.Key, Task: everyTask}, nil); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
