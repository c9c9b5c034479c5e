package inbox

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/run"
	"uix.su/teamboard/runner/internal/wait"
)

// tracker hands over one message for each call, and counts them.
type tracker struct{ handed int }

func (t *tracker) Call(_ context.Context, _ string, _, out any) error {
	t.handed++
	out.(*api.Messages).Messages = []api.Event{{Seq: int64(t.handed)}}
	return nil
}

func TestARunThatIsEndingCollectsOnlyWhatItsModelReads(t *testing.T) {
	var source tracker
	r := &run.Run{MessageArrived: wait.NewSignal()}
	inbox := New(&source, r)
	release := inbox.Hold()
	require.Len(t, inbox.TakeAll(t.Context()), 1)
	inbox.collect(t.Context(), false)
	require.Equal(t, 1, source.handed)

	release()
	<-r.MessageArrived
	inbox.collect(t.Context(), false)
	require.Equal(t, 2, source.handed)
}
