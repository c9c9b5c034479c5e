// Package actions stands in for a runner of Gitea Actions. It takes real jobs from a real Gitea, and reports whatever a test
// says without executing them. It speaks the service runner.v1.RunnerService, as JSON over the Connect protocol.
package actions

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

// Result is how a job has ended.
type Result string

// The results. It is the runner that evaluates a job's `if`, and reports Skipped.
const (
	Success Result = "RESULT_SUCCESS"
	Failure Result = "RESULT_FAILURE"
	Skipped Result = "RESULT_SKIPPED"
)

// Runner is registered with one Gitea.
type Runner struct{ url, uuid, token string }

// Job is one attempt at a job.
type Job struct {
	ID string
	// Workflow is the YAML of its workflow, with no other job in it.
	Workflow []byte `json:"workflowPayload"`
	Context  struct {
		Job, Ref, SHA string
		Event         string `json:"event_name"`
	}
}

type object = map[string]any

// Register makes a runner for the jobs that run on a label.
func Register(ctx context.Context, giteaURL, registrationToken, label string) (*Runner, error) {
	r := &Runner{url: giteaURL}
	var out struct{ Runner struct{ UUID, Token string } }
	err := r.call(ctx, "Register", object{"name": "stand-in", "token": registrationToken, "version": "1", "labels": []string{label}}, &out)
	r.uuid, r.token = out.Runner.UUID, out.Runner.Token
	return r, err
}

// Take returns the next job, or nil if none waits.
func (r *Runner) Take(ctx context.Context) (*Job, error) {
	var out struct{ Task *Job }
	err := r.call(ctx, "FetchTask", object{}, &out) // with no version of its tasks, Gitea always looks
	return out.Task, err
}

// Finish sends a job's whole log, and then its result.
func (r *Runner) Finish(ctx context.Context, job *Job, result Result, log string) error {
	now := time.Now().UTC()
	rows := []object{}
	for line := range strings.Lines(log) {
		rows = append(rows, object{"time": now, "content": strings.TrimSuffix(line, "\n")})
	}
	if err := r.call(ctx, "UpdateLog", object{"taskId": job.ID, "rows": rows, "noMore": true}, new(object)); err != nil {
		return err
	}
	return r.call(ctx, "UpdateTask", object{"state": object{"id": job.ID, "result": result, "startedAt": now, "stoppedAt": now}}, new(object))
}

func (r *Runner) call(ctx context.Context, method string, in, out any) error {
	body, err := json.Marshal(in)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url+"/api/actions/runner.v1.RunnerService/"+method, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "X-Runner-Uuid": {r.uuid}, "X-Runner-Token": {r.token}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if body, err = io.ReadAll(response.Body); err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s: %s", method, response.Status, body)
	}
	return json.Unmarshal(body, out)
}
