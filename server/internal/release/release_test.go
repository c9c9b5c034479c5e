package release_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/internal/release"
	st "uix.su/teamboard/server/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const here = runtime.GOOS + "-" + runtime.GOARCH

// pack adds an archive, whose runner prints what it was given, and returns the archive's name.
func pack(t *testing.T, folder, version, platform string) string {
	name, stage := "teamboard-"+version+"-"+platform, t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(stage, name), 0o755))
	runner := "#!/bin/sh\necho \"runner " + version + " for $TEAMBOARD_URL with ${#TEAMBOARD_TOKEN}:\" \"$@\"\n"
	require.NoError(t, os.WriteFile(filepath.Join(stage, name, "teamboard-runner"), []byte(runner), 0o755))
	archive, err := exec.Command("tar", "-czf", "-", "-C", stage, name).Output()
	require.NoError(t, err)
	name += ".tar.gz"
	require.NoError(t, os.WriteFile(filepath.Join(folder, name), archive, 0o644))
	sums, _ := os.ReadFile(filepath.Join(folder, "SHA256SUMS"))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "SHA256SUMS"), fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name), 0o644))
	return name
}

func get(t *testing.T, address, token string) (int, string) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	answer, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	require.NoError(t, err)
	return answer.StatusCode, string(body)
}

// machine runs the script in a home of its own, with no terminal. Its curl notes its arguments.
type machine struct {
	t         *testing.T
	home, bin string
}

func newMachine(t *testing.T) machine {
	m := machine{t: t, home: filepath.Join(t.TempDir(), "my 100% home"), bin: t.TempDir()}
	require.NoError(t, os.Mkdir(m.home, 0o700))
	for _, tool := range strings.Fields("tar gzip git sha256sum shasum uname mktemp rm cut grep") {
		if path, err := exec.LookPath(tool); err == nil {
			require.NoError(t, os.Symlink(path, filepath.Join(m.bin, tool)))
		}
	}
	curl, err := exec.LookPath("curl")
	require.NoError(t, err)
	m.install("curl", `echo "$@" >>"$0.args"; exec `+curl+` "$@"`)
	return m
}

func (m machine) install(name, script string) {
	require.NoError(m.t, os.WriteFile(filepath.Join(m.bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755))
}

func (m machine) run(script, token string) (string, error) {
	cmd := exec.Command("sh", "-s", "--", "--role", "my role")
	cmd.Env = []string{"HOME=" + m.home, "PATH=" + m.bin, "TEAMBOARD_TOKEN=" + token}
	cmd.Stdin, cmd.SysProcAttr = strings.NewReader(script), &syscall.SysProcAttr{Setsid: true}
	out, err := cmd.CombinedOutput()
	left, _ := os.ReadDir(m.home)
	assert.Empty(m.t, left, "it leaves nothing of its own")
	return string(out), err
}

func (m machine) refused(script, token, why string) {
	m.t.Helper()
	out, err := m.run(script, token)
	assert.Error(m.t, err)
	assert.Contains(m.t, out, why)
	assert.NotContains(m.t, out, "runner v")
}

func TestTheScriptRunsTheRunnerOfItsPlatform(t *testing.T) {
	t.Parallel()
	folder, m := t.TempDir(), newMachine(t)
	s := st.New(t, func(c *server.Config) { c.Releases, c.Version = folder, "v2" })
	token := s.Agent("coder").Token
	_, script := get(t, s.URL()+api.RouteJoin, "")

	pack(t, folder, "v2", "linux-riscv64")
	m.refused(script, token, "the board has no runner for "+here)
	m.install("teamboard-runner", `[ "$1" != --help ] || { echo '  install  Add'; exit; }; echo "own runner:" "$@"`)
	out, err := m.run(script, token)
	require.NoError(t, err, out)
	assert.Contains(t, out, "own runner: install --role my role\n")

	pack(t, folder, "v1", here)
	name := pack(t, folder, "v2", here)
	out, err = m.run(script, token)
	require.NoError(t, err, out)
	assert.Equal(t, fmt.Sprintf("Fetching %s\nrunner v2 for %s with %d: install --copy-to %s/.local/bin --role my role\n", name, s.URL(), len(token), m.home), out)
	args, err := os.ReadFile(filepath.Join(m.bin, "curl.args"))
	require.NoError(t, err)
	assert.Contains(t, string(args), name)
	assert.NotContains(t, string(args), token)

	// Presence is announced in order, so the later arrival shows that there was no earlier one.
	st.Do(t, s.Agent("later"), api.MemberMe, api.Empty{})
	assert.Equal(t, "later", s.WaitEvent(func(e api.Event) bool { return e.Type == api.EventAgentConnected }).Actor)

	m.refused(script, "tb_wrong", "the board refuses this token")
	m.refused(script, "", "TEAMBOARD_TOKEN is not set")
	m.refused(script, token+"\"\noutput = \"x", "TEAMBOARD_TOKEN is no token")
	require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte("altered"), 0o644))
	m.refused(script, token, "the board's copy of "+name+" is damaged")
	// Not even root can read a folder as a file.
	require.NoError(t, os.Remove(filepath.Join(folder, "SHA256SUMS")))
	require.NoError(t, os.Mkdir(filepath.Join(folder, "SHA256SUMS"), 0o755))
	m.refused(script, token, "the board cannot read its copy of SHA256SUMS")
	moved := httptest.NewServer(http.RedirectHandler(s.URL(), http.StatusPermanentRedirect))
	defer moved.Close()
	m.refused(strings.Replace(script, s.URL(), moved.URL, 1), token, moved.URL+" redirects to another address")
	require.NoError(t, os.Remove(filepath.Join(m.bin, "git")))
	m.refused(script, token, "git is not installed")
}

func TestAScriptThatIsCutShortDoesNothing(t *testing.T) {
	t.Parallel()
	s, m := st.New(t), newMachine(t)
	_, script := get(t, s.URL()+api.RouteJoin, "")
	for end := range len(script) - len("}\n") {
		if script[end] == '\n' || end%101 == 0 {
			out, _ := m.run(script[:end+1], st.OwnerToken)
			require.NotContains(t, out, "teamboard:", "cut at byte %d", end)
		}
	}
	assert.NoFileExists(t, filepath.Join(m.bin, "curl.args"))
}

func TestTheScriptRefusesAnArchiveThatChangedOnItsWay(t *testing.T) {
	t.Parallel()
	folder, elsewhere := t.TempDir(), t.TempDir()
	name := pack(t, folder, "v2", here)
	other, err := os.ReadFile(filepath.Join(elsewhere, pack(t, elsewhere, "v3", here)))
	require.NoError(t, err)
	proxy := httptest.NewUnstartedServer(nil)
	s := st.New(t, func(c *server.Config) { c.Releases, c.PublicURL = folder, "http://"+proxy.Listener.Addr().String() })
	upstream, err := url.Parse(s.URL())
	require.NoError(t, err)
	forward := httputil.NewSingleHostReverseProxy(upstream)
	forward.ModifyResponse = func(answer *http.Response) error {
		if strings.HasSuffix(answer.Request.URL.Path, name) {
			answer.Header.Del("Content-Length")
			_ = answer.Body.Close()
			answer.Body = io.NopCloser(bytes.NewReader(other))
		}
		return nil
	}
	proxy.Config.Handler = forward
	proxy.Start()
	defer proxy.Close()
	_, script := get(t, proxy.URL+api.RouteJoin, "")
	newMachine(t).refused(script, st.OwnerToken, "its SHA-256 is wrong")
}

func TestOnlyListedAndIntactArchivesAreServed(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	s := st.New(t, func(c *server.Config) { c.Releases = folder })
	good, altered, absent := pack(t, folder, "v2-3-gabc", "linux-amd64"), pack(t, folder, "v2", "linux-arm64"), pack(t, folder, "v2", "darwin-arm64")
	require.NoError(t, os.Remove(filepath.Join(folder, absent)))
	for _, name := range []string{altered, "notes.txt", "teamboard-v1-linux-amd64.tar.gz"} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte("text"), 0o644))
	}
	for name, want := range map[string]int{good: 200, altered: 409, absent: 404, "notes.txt": 404, "teamboard-v1-linux-amd64.tar.gz": 404, "..%2F" + good: 404} {
		status, _ := get(t, s.URL()+api.RouteReleases+name, st.OwnerToken)
		assert.Equal(t, want, status, name)
	}
	status, _ := get(t, s.URL()+api.RouteReleases+good, "")
	assert.Equal(t, http.StatusUnauthorized, status)

	var listed []string
	for _, archive := range st.Do(t, s.Owner, api.ReleaseList, api.Empty{}).Archives {
		listed = append(listed, fmt.Sprint(archive.Version, " ", archive.Platform, " ", archive.Intact))
	}
	assert.Equal(t, []string{"v2-3-gabc linux-amd64 true", "v2 linux-arm64 false"}, listed)
}

func TestArchivesAreFoundAboveAnUnpackedOne(t *testing.T) {
	t.Parallel()
	downloads := t.TempDir()
	unpacked := release.Folder(filepath.Join(downloads, strings.TrimSuffix(pack(t, downloads, "v2", here), ".tar.gz")))
	require.Len(t, unpacked.List().Archives, 1)
	assert.Equal(t, downloads, unpacked.List().Folder)
	assert.Empty(t, release.Folder(filepath.Join(downloads, "bin")).List().Archives)

	// As an editor on Windows and `sha256sum -b` write it.
	sums, err := os.ReadFile(filepath.Join(downloads, "SHA256SUMS"))
	require.NoError(t, err)
	saved := "\ufeff" + strings.NewReplacer("  ", " *", "\n", "\r\n").Replace(string(sums))
	require.NoError(t, os.WriteFile(filepath.Join(downloads, "SHA256SUMS"), []byte(saved), 0o644))
	assert.True(t, unpacked.List().Archives[0].Intact)

	require.NoError(t, os.Chmod(downloads, 0o777))
	assert.Empty(t, unpacked.List().Archives, "anyone could have put them there")
}
