//go:build e2e

package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "code.gitea.io/sdk/gitea"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/bridges/gitea/giteatest"
	"uix.su/teamboard/internal/dev/sshtest"
	"uix.su/teamboard/internal/double/mockmodel"
	"uix.su/teamboard/internal/double/scripted"
	"uix.su/teamboard/server/servertest"
)

// These tests start no container. Docker Compose works out a service's environment, and the real program runs in it.

func TestE2EComposeGivesGiteaAWayToTheTracker(t *testing.T) {
	const variable = "TEAMBOARD_GITEA_WEBHOOK_URL"
	services := compose(t, "")
	assert.Equal(t, "http://tracker:8080", services["tracker"].Environment[variable])
	assert.Contains(t, strings.Split(services["gitea"].Environment["GITEA__webhook__ALLOWED_HOST_LIST"], ","), "tracker")
	assert.Equal(t, "https://board.example.com", compose(t, "TEAMBOARD_PUBLIC_URL=https://board.example.com")["tracker"].Environment[variable])
}

func TestE2EComposeLiftsOnlyWhatTheSandboxNeeds(t *testing.T) {
	assert.Equal(t, []string{"no-new-privileges:true"}, compose(t, "")["runner"].SecurityOpt)
	assert.ElementsMatch(t, []string{"no-new-privileges:true", "seccomp=unconfined", "apparmor=unconfined", "systempaths=unconfined"},
		compose(t, "COMPOSE_FILE=docker-compose.yml:deploy/compose.sandbox.yml")["runner"].SecurityOpt)
}

func TestE2EComposeSettingsReachGitServers(t *testing.T) {
	gitea, err := giteatest.Start()
	require.NoError(t, err)
	t.Cleanup(gitea.Stop)

	t.Run("a token, which goes to its own server alone", func(t *testing.T) {
		repo := gitea.Repo(t, true)
		var offered atomic.Bool
		stranger := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			offered.CompareAndSwap(false, r.Header.Get("Authorization") != "")
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
		}))
		defer stranger.Close()
		services := compose(t, fmt.Sprintf("TRACKER_GIT_URL=%s\nTRACKER_GIT_USER=%s\nTRACKER_GIT_TOKEN=%s", gitea.URL, repo.Bot.Login, repo.Bot.Token))
		b := boardWith(t, services["tracker"].gitEnv(""))
		servertest.Refused(t, api.CodeInvalid, b, api.ProjectCreate, webAt(stranger.URL+"/web.git"))
		assert.False(t, offered.Load())

		servertest.Do(t, b, api.ProjectCreate, webAt(repo.URL))
		b.runnerEnv = append(services["runner"].gitEnv(""), "GIT_TOKEN="+repo.Person.Token)
		b.finish(b.runner(t.TempDir(), map[string]object{"coder": {"command": scripted.Command("shell", "echo http >by"), "git_token_env": "GIT_TOKEN"}}), "Push")
		work := repo.Work()
		work.Start("main")
		assert.Equal(t, "http\n", work.Read("by"))
	})

	t.Run("known hosts", func(t *testing.T) {
		host := sshtest.Start(t)
		repo, _ := gittest.Seeded(t)
		project := webAt(fmt.Sprintf("ssh://%s:%d%s", host.Host, host.Port, repo.Path))
		// In a container, ssh finds the key in its user's home.
		key := " -F /dev/null -o UserKnownHostsFile=/dev/null -i " + host.IdentityFile
		unknown := boardWith(t, compose(t, "")["tracker"].gitEnv(key))
		_, err := api.ProjectCreate.Call(t.Context(), unknown, project)
		require.ErrorContains(t, err, "Host key verification failed")

		_, other := sshtest.NewKey(t)
		services := compose(t, fmt.Sprintf("GIT_KNOWN_HOSTS='git.example.com %s\n[%s]:%d %s'", other, host.Host, host.Port, host.HostKey))
		b := boardWith(t, services["tracker"].gitEnv(key))
		servertest.Do(t, b, api.ProjectCreate, project)
		b.runnerEnv = services["runner"].gitEnv(key)
		b.finish(b.runner(t.TempDir(), map[string]object{"coder": {"command": scripted.Command("shell", "echo ssh >by")}}), "Push")
		assert.Equal(t, "ssh", repo.Git("show", "main:by"))
	})

	t.Run("a webhook by another way than the public URL", func(t *testing.T) {
		repo := gitea.Repo(t, true)
		var tracker atomic.Pointer[url.URL]
		var delivered atomic.Bool
		way := httptest.NewServer(&httputil.ReverseProxy{
			Rewrite: func(r *httputil.ProxyRequest) {
				r.SetURL(tracker.Load())
				r.Out.Host = "tracker:8080"
			},
			ModifyResponse: func(r *http.Response) error {
				delivered.CompareAndSwap(false, r.StatusCode < 300)
				return nil
			},
		})
		defer way.Close()
		public := httptest.NewServer(http.NotFoundHandler())
		defer public.Close()
		env := []string{"TEAMBOARD_GITEA_URL=" + gitea.URL, "TEAMBOARD_GITEA_TOKEN=" + repo.Bot.Token, "TEAMBOARD_PUBLIC_URL=" + public.URL}
		servertest.Do(t, boardWith(t, env), api.ProjectCreate, webAt(repo.URL)) // It leaves a webhook that leads nowhere.

		b := boardWith(t, append(env, "TEAMBOARD_GITEA_WEBHOOK_URL="+way.URL))
		address, err := url.Parse(b.URL())
		require.NoError(t, err)
		tracker.Store(address)
		servertest.Do(t, b, api.ProjectCreate, webAt(repo.URL))
		hooks, _, err := repo.Person.ListRepoHooks(repo.Person.Login, repo.Name, sdk.ListHooksOptions{})
		require.NoError(t, err)
		require.Len(t, hooks, 1)
		assert.Contains(t, hooks[0].Config["url"], way.URL+"/hooks/gitea?")

		work := repo.Work()
		work.Start("main")
		work.Commit(map[string]string{"news": "news\n"})
		work.Push("main")
		require.Eventually(t, delivered.Load, patience, 100*time.Millisecond, "the tracker accepts a delivery")
	})
}

type composeService struct {
	Environment map[string]string
	SecurityOpt []string `json:"security_opt"`
}

// compose returns the services of every profile, with the lines added to deploy/env.example.
func compose(t *testing.T, lines string) map[string]composeService {
	t.Helper()
	example, err := os.ReadFile("../../../deploy/env.example")
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), ".env")
	require.NoError(t, os.WriteFile(file, append(example, lines...), 0o600))
	cmd := exec.Command(filepath.Join(mockmodel.Cache(), "compose", "bin", "docker-compose"), "--env-file", file, "--profile", "*", "config", "--format", "json")
	cmd.Dir, cmd.Env, cmd.Stderr = "../../..", []string{"HOME=" + t.TempDir()}, t.Output()
	out, err := cmd.Output()
	require.NoError(t, err, "scripts/install-compose.sh installs Docker Compose")
	var config struct{ Services map[string]composeService }
	// Compose prints a file for itself to read, in which $ is doubled.
	require.NoError(t, json.Unmarshal([]byte(strings.ReplaceAll(string(out), "$$", "$")), &config))
	return config.Services
}

// gitEnv returns the service's variables for git and ssh, with more options for ssh.
func (s composeService) gitEnv(sshOptions string) (env []string) {
	variables := maps.Clone(s.Environment)
	variables["GIT_SSH_COMMAND"] += sshOptions
	for name, value := range variables {
		if strings.HasPrefix(name, "GIT_") || strings.HasPrefix(name, "SSH_") {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// boardWith starts a board that has no project.
func boardWith(t *testing.T, env []string) *board {
	token := rand.Text() + rand.Text()
	_, address := serve(t, append([]string{"TEAMBOARD_OWNER_TOKEN=" + token}, env...))
	return &board{Client: client.New("http://"+address, token), t: t}
}

// webAt is the project WEB, whose work needs no approval.
func webAt(repo string) api.ProjectCreateInput {
	return api.ProjectCreateInput{Key: "WEB", Name: "Web", ProjectFields: api.ProjectFields{
		Repo: api.Set(api.RepoPatch{URL: repo}), Policy: api.Set(api.PolicyPatch{HumanApprovals: api.Set(0)}),
	}}
}
