// Package doctor tries everything that a run needs, short of calling a model, and says how to mend what fails.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/checkup"
	"uix.su/teamboard/runner/internal/agent"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/host"
	"uix.su/teamboard/runner/internal/member"
)

const (
	dialTimeout = 30 * time.Second
	// standInName names a directory that belongs to no member.
	standInName = "_doctor"
)

// Agent is one configured agent to examine.
type Agent struct {
	Name string
	// NewClient fails if the token cannot be read.
	NewClient func() (*client.Client, error)
	Host      host.Host
	// Program is nil for an agent with no model.
	Program *host.Program
	// Profiles holds the program as each profile has it.
	Profiles map[string]*host.Program
	// RepoURL gives this host's own address for a project's repository, or nothing.
	RepoURL func(project string) string

	Pushes, OffersCommands bool
	// ReposOptional turns a repository that it cannot use into a warning, and tries no checkout.
	ReposOptional bool
}

// Run writes its findings to out, with the secrets masked, and fails if any check does.
func Run(ctx context.Context, agents []Agent, secrets []string, out io.Writer) error {
	r := checkup.New(out, secrets)
	for _, a := range agents {
		r.Section(a.Name)
		examine(ctx, r, a)
	}
	return r.Err()
}

func examine(ctx context.Context, r *checkup.Report, a Agent) {
	tracker, name, connected := checkTracker(ctx, r, a)
	confined := a.Host.Sandbox == nil || r.Check("sandbox", a.Host.CheckSandbox(ctx), "Install bubblewrap on Linux, or set sandbox = false.")
	if !connected {
		// The rest can still be tried.
		name = standInName
		defer func() { _ = os.RemoveAll(filepath.Join(a.Host.WorkDir, standInName)) }()
	}
	store, err := a.Host.OpenStore(ctx, name)
	if !r.Check("work directory", err, "Check work_dir, git_token_env and the ssh settings, and that git is installed where the agent runs.") {
		return
	}
	if connected {
		checkRepositories(ctx, r, a, tracker, store)
	}
	if confined && a.Program != nil {
		checkProgram(ctx, r, a, store)
	}
}

func checkTracker(ctx context.Context, r *checkup.Report, a Agent) (tracker *client.Client, name string, ok bool) {
	const tokenRemedy = "Add an agent on the board, or make it a new token, and put that in its token_env or token_file."
	tracker, err := a.NewClient()
	if err != nil {
		return nil, "", r.Check("token", err, tokenRemedy)
	}
	if !r.Check("tracker at "+tracker.URL(), trySocket(ctx, tracker),
		"Check url or TEAMBOARD_URL, that the server runs, and that a proxy before it passes WebSocket.") {
		return nil, "", false
	}
	me, err := member.IdentifyPromptly(ctx, tracker)
	if api.CodeOf(err) == api.CodeUnauthenticated {
		// The tracker's own words are for a browser or an HTTP client.
		err = errors.New("it is wrong or revoked, or the member is disabled")
	}
	if err != nil {
		return nil, "", r.Check("token", err, tokenRemedy)
	}
	r.Check("token of "+me.Name, nil, "")
	if me.Paused {
		r.Note("it is paused; resume it on the board")
	}
	if !me.Runner && a.OffersCommands {
		r.Note("it runs no checks or commands until an owner ticks “May run checks and commands” on its page")
	}
	return tracker, me.Name, true
}

// trySocket counts a refused token as an answer, since the token has a check of its own.
func trySocket(ctx context.Context, tracker *client.Client) error {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	socket, err := tracker.Dial(ctx, client.SocketOptions{})
	if err == nil {
		return socket.Close()
	} else if api.CodeOf(err) == api.CodeUnauthenticated {
		return nil
	}
	return err
}

func checkRepositories(ctx context.Context, r *checkup.Report, a Agent, tracker api.Caller, store *checkout.Store) {
	projects, err := api.ProjectList.Call(ctx, tracker, api.ProjectListInput{Page: api.Page{Limit: api.MaxLimit}})
	if err != nil {
		r.Check("projects", err, "See the server's log.")
	}
	for _, project := range projects.Items {
		if project.Repo == nil {
			continue
		}
		url := cmp.Or(a.RepoURL(project.Key), project.Repo.URL)
		what, err := "git access to "+project.Key, store.Probe(ctx, url, project.Repo.BaseBranch, a.Pushes)
		remedy := "Set git_token_env or give this host a key; if it reaches the repository by another address, set projects." + project.Key + ".repo_url."
		if err != nil && a.ReposOptional {
			r.Warn(what+": "+err.Error(), remedy+" Until then its runs in "+project.Key+" will fail.")
		} else if r.Check(what, err, remedy) && !a.ReposOptional {
			needs, err := store.Needs(ctx, url, project.Repo.BaseBranch)
			checkNeeds(r, project.Key, needs, err)
		}
	}
}

func checkNeeds(r *checkup.Report, project string, needs checkout.Needs, err error) {
	var parts, remedies []string
	if needs.LFS {
		parts, remedies = append(parts, "Git LFS"), append(remedies, "Install git-lfs here and where the agent runs.")
	}
	if len(needs.Submodules) > 0 {
		parts = append(parts, "submodules ("+checkout.Some(needs.Submodules)+")")
		remedies = append(remedies, "Let this host's git account read every submodule.")
	}
	if err == nil && len(needs.Gaps) > 0 {
		err = errors.New(strings.Join(needs.Gaps, "\n"))
	}
	if len(parts) > 0 {
		r.Check("checkout of "+project+" with "+strings.Join(parts, " and "), err, strings.Join(remedies, " "))
	} else if err != nil {
		r.Check("checkout of "+project, err, "See whether the work directory has room.")
	}
}

func checkProgram(ctx context.Context, r *checkup.Report, a Agent, store *checkout.Store) {
	if r.Check("agent program", a.Program.Find(), "Put it on PATH, or give its path in command.") && checkStart(ctx, r, "agent start", a.Program, store) {
		for _, name := range slices.Sorted(maps.Keys(a.Profiles)) {
			checkStart(ctx, r, "profile "+name, a.Profiles[name], store)
		}
	}
}

func checkStart(ctx context.Context, r *checkup.Report, what string, program *host.Program, store *checkout.Store) bool {
	err := program.Try(ctx, store)
	remedy := "Run it by hand to see why; check model, mode, reasoning and pass_env."
	if program.Model != "" {
		what += " with the model " + program.Model
	}
	if agent.Cause(err) == api.CauseLogin {
		remedy = "Sign in with: " + cmp.Or(agent.SignIn(err), "the agent's own command") + ", or name its API key in pass_env."
	}
	return r.Check(what, err, remedy)
}
