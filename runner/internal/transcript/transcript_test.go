package transcript

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/mask"
)

// tracker stores entries by the rule of run.append, and can lose its reply.
type tracker struct {
	entries []api.Entry
	lose    func() bool
}

func (s *tracker) Call(_ context.Context, _ string, in, _ any) error {
	batch, _ := in.(api.RunAppendInput)
	if encoded, err := json.Marshal(in); err != nil || len(encoded) > api.MaxRequestBytes || batch.Index > len(s.entries) {
		return api.Errorf(api.CodeConflict, "too large, or a gap")
	}
	s.entries = append(s.entries, batch.Entries[min(len(s.entries)-batch.Index, len(batch.Entries)):]...)
	if s.lose != nil && s.lose() {
		return errors.New("the reply was lost")
	}
	return nil
}

// manual returns a writer that sends only when told to.
func manual(s *tracker, secrets ...string) *Writer {
	w := New(s, "run", mask.New(secrets...), slog.New(slog.DiscardHandler))
	w.stop()
	<-w.done
	return w
}

func TestTextArrivesMaskedAndOnceHoweverItIsCut(t *testing.T) {
	secrets := []string{"abababab", "abababab-longer", "пароль"}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(append([]string{"ab", "a", " ", "-long", "пар"}, secrets...))).Draw(t, "words"), "")
		s := &tracker{lose: func() bool { return rapid.Bool().Draw(t, "lose") }}
		w := manual(s, secrets...)
		for rest := []rune(text); len(rest) > 0; {
			n := rapid.IntRange(1, min(len(rest), 12)).Draw(t, "cut")
			w.Add(api.Entry{Kind: api.EntryText, Text: string(rest[:n])})
			if rest = rest[n:]; rapid.Bool().Draw(t, "flush") {
				_ = w.Flush(context.Background())
			}
		}
		s.lose = nil
		require.NoError(t, w.Close(context.Background()))
		var got strings.Builder
		for _, entry := range s.entries {
			got.WriteString(entry.Text)
		}
		require.Equal(t, mask.New(secrets...).Text(text), got.String())
		for _, secret := range secrets {
			require.NotContains(t, got.String(), secret)
		}
	})
}

func TestHugeStepsAreBounded(t *testing.T) {
	s := &tracker{}
	w := manual(s)
	huge := strings.Repeat("я\x01\x00\xff", 10000)
	for range 200 {
		w.Add(api.Entry{Kind: api.EntryTool, Text: huge, Input: huge, Output: huge})
	}
	require.NoError(t, w.Close(t.Context()))
	assert.Greater(t, len(s.entries), 100)
	assert.Contains(t, s.entries[len(s.entries)-1].Text, "left out")
	assert.True(t, utf8.ValidString(s.entries[0].Output) && !strings.Contains(s.entries[0].Output, "\x00"))
}
