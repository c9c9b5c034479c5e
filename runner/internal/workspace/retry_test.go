package workspace

import (
	"context"
	"io"
	"io/fs"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/server/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestTransferRetries(t *testing.T) {
	tracker := servertest.New(t)
	away, limited := api.Errorf(api.CodeUnavailable, "away"), api.Errorf(api.CodeRateLimited, "slow down")
	missing := api.Errorf(api.CodeNotFound, "no such file")
	for name, c := range map[string]struct {
		local   error
		remote  []error
		want    error
		seconds []int
	}{
		"success":                  {remote: []error{nil}},
		"temporary faults":         {remote: []error{io.ErrUnexpectedEOF, away, limited, nil}, seconds: []int{1, 2, 4}},
		"a refusal":                {remote: []error{away, missing}, want: missing, seconds: []int{1}},
		"a fault of the directory": {local: fs.ErrPermission, remote: []error{away}, want: fs.ErrPermission},
		"a fault that stays":       {remote: []error{away, away, away, away, away, away}, want: away, seconds: []int{1, 2, 4, 8, 16}},
	} {
		var seconds []int
		sleep := func(_ context.Context, d time.Duration) bool {
			seconds = append(seconds, int(d.Seconds()))
			return true
		}
		err := transfers{socket: tracker.Owner, sleep: sleep}.retry(t.Context(), func() (local, remote error) {
			return c.local, c.remote[len(seconds)]
		})
		assert.Equal(t, c.want, err, name)
		assert.Equal(t, c.seconds, seconds, name)
	}
}
