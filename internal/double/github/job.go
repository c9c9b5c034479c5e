package github

import (
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"time"
)

func (c *call) withJob(serve func(*Check) reply) reply {
	job := c.repo.findCheck(c.number("job_id"))
	if job == nil || job.App != Actions {
		return notFound()
	}
	return serve(job)
}

func getJob(c *call) reply {
	return c.withJob(func(job *Check) reply {
		r := c.repo
		return ok(r.renderRun(job).with(object{
			"url": r.address("/actions/jobs/", job.ID), "check_run_url": r.address("/check-runs/", job.ID), "created_at": job.started,
			"run_id": job.suite.runID, "run_url": r.address("/actions/runs/", job.suite.runID), "run_attempt": job.Attempt, "workflow_name": job.suite.workflow(),
			"head_branch": nil, "steps": []object{}, "labels": []string{"ubuntu-latest"},
			"runner_id": nil, "runner_name": nil, "runner_group_id": nil, "runner_group_name": nil,
		}))
	})
}

func getJobLog(c *call) reply {
	return c.withJob(func(job *Check) reply {
		if job.LogExpired {
			return refuse(http.StatusGone, "Server Error")
		}
		if !concluded(job.State) || job.State == "skipped" {
			return notFound()
		}
		// A log starts with a byte order mark, and each line with a time.
		var log strings.Builder
		log.WriteString("\ufeff")
		for line := range strings.Lines(job.Log) {
			log.WriteString(job.started.Format("2006-01-02T15:04:05.0000000Z ") + line)
		}
		signature := rand.Text()
		c.logs[signature] = log.String()
		c.header.Set("Location", c.storage.URL+"/actions-results/job-logs.txt?sig="+signature)
		return reply{status: http.StatusFound}
	})
}

// serveLog is the storage that logs are downloaded from. It is not GitHub, and must never see a token.
func (s *Server) serveLog(w http.ResponseWriter, request *http.Request) {
	unlock := s.lock()
	log, signed := s.logs[request.URL.Query().Get("sig")]
	unlock()
	if !signed || request.Header.Get("Authorization") != "" {
		http.Error(w, "Server failed to authenticate the request.", http.StatusForbidden)
		return
	}
	// The storage knows only ranges with a start.
	if strings.HasPrefix(request.Header.Get("Range"), "bytes=-") {
		request.Header.Del("Range")
	}
	http.ServeContent(w, request, "job-logs.txt", time.Time{}, strings.NewReader(log))
}

// rerunJob starts a new attempt of the whole run, in which the other jobs keep their results under new ids.
func rerunJob(c *call) reply {
	return c.withJob(func(job *Check) reply {
		run := job.suite.latest()
		if !concluded(job.suite.state()) {
			return refuse(http.StatusForbidden, "The workflow run containing this job is already running")
		}
		if !slices.Contains(run, job) {
			return refuse(http.StatusForbidden, "Only jobs from the current attempt can be re-run")
		}
		job.suite.State = ""
		for _, earlier := range run {
			next := *earlier
			if earlier == job {
				next.State, next.Log, next.LogExpired = "queued", "", false
			}
			c.repo.addCheck(next)
		}
		return created(object{})
	})
}
