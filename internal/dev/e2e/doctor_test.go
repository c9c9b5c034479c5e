//go:build e2e

package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/double/mockmodel"
	"uix.su/teamboard/internal/double/scripted"
	"uix.su/teamboard/server/servertest"
)

func TestE2ETheDoctorSeesThroughCaddyAndNamesTheFirstReleasesRunner(t *testing.T) {
	token, data, dir, public := rand.Text()+rand.Text(), dataDir(t), t.TempDir(), "https://127.0.0.1:"+freePort(t)
	_, address := serveFrom(t, built("teamboard"), data, []string{"TEAMBOARD_OWNER_TOKEN=" + token}, "--public-url", public, "--trusted-proxy", "127.0.0.1")
	shipped, err := filepath.Abs("../../../deploy/caddy/Caddyfile")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(dir+"/Caddyfile", fmt.Appendf(nil, caddyfile, dir, shipped), 0o600))
	start(t, dir, []string{"TEAMBOARD_PUBLIC_URL=" + public, "TEAMBOARD_UPSTREAM=" + address},
		mockmodel.Cache()+"/caddy/bin/caddy", "run").printed("certificate obtained successfully")

	b := &board{Client: client.New("http://"+address, token), t: t}
	servertest.Do(t, b, api.ProjectCreate, api.ProjectCreateInput{Key: "WEB", Name: "Web", ProjectFields: servertest.Approvals(0, 0)})
	for name, program := range map[string]string{"old": released(t, "teamboard-runner"), "new": built("teamboard-runner")} {
		runner := b.runnerFrom(program, t.TempDir(), map[string]object{name: {"command": scripted.Command("shell", "true")}})
		b.finish(runner, "Work")
		runner.stop()
	}

	doctor := start(t, "", []string{"SSL_CERT_FILE=" + dir + "/pki/authorities/local/root.crt"}, built("teamboard"), "doctor", "--data", data, "--listen", address)
	<-doctor.done
	require.NoError(t, doctor.err)
	for _, line := range []string{"ok    " + public + " leads to this board", "ok    its certificate", "ok    the proxy at 127.0.0.1 is trusted", "ok    WebSocket",
		"ok    new .* this version's runner", "warn  old .* the first release's runner"} {
		assert.Regexp(t, line, doctor.String())
	}
}
