package mirror

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
)

func TestAStrangersMentionNotifiesNobody(t *testing.T) {
	text, accounts := richtext.Plain("@owner look"), map[string]string{"owner": "1"}
	require.Equal(t, richtext.Format{Mention: "1"}, addressed(api.Event{Actor: "coder"}, text, accounts)[0].Format)
	require.Equal(t, richtext.Format{Code: true}, addressed(api.Event{Data: api.EventData{Guest: "gitea:visitor"}}, text, accounts)[0].Format)
}
