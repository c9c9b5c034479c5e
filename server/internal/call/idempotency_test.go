package call_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	"uix.su/teamboard/server/internal/testclock"
	st "uix.su/teamboard/server/servertest"
)

func TestAKeyIsRememberedForADay(t *testing.T) {
	var clock testclock.Clock
	s := tb.New(t, clock.Use)
	for _, want := range []string{"WEB-1", "WEB-1", "WEB-2", "WEB-2"} {
		require.Equal(t, want, st.Do(t, s.Owner, api.TaskCreate, api.TaskCreateInput{Write: api.Write{IdempotencyKey: "k"}, Project: "WEB", Title: "T"}).Key)
		clock.Advance(13 * time.Hour)
	}
}
