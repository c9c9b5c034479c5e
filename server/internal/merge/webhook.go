package merge

import (
	"io"
	"net/http"
)

const maxDelivery = 4 << 20

// ServeHTTP takes a delivery as a reason to read the repository now.
func (r *Queue) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	host := r.forges.Host(request.PathValue("forge"))
	if host == nil {
		http.Error(w, "the tracker is not connected to this forge", http.StatusNotFound)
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
	// A project that this server has yet to hear of is left to the poll.
	for _, project := range r.projectsOn(r.pipeline.Roster(), id) {
		r.want(project, everyTask, delivered)
		r.Delivered(project)
	}
	w.WriteHeader(http.StatusNoContent)
}
