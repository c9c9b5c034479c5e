package member

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAnIdentityIsRefusedOrHasOneSpelling(f *testing.F) {
	for _, typed := range []string{"GitHub:@Anna", "gitea:ci[bot]", "telegram:-12", "Mattermost:" + strings.Repeat("a1", 13), "matrix:@a:example.com", "telegram:@anna"} {
		f.Add(typed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		identity, err := asReported(typed)
		if err != nil {
			return
		}
		again, err := asReported(identity)
		require.NoError(t, err)
		require.Equal(t, identity, again)

		service, account, _ := strings.Cut(identity, ":")
		require.True(t, service == strings.ToLower(service) && strings.HasSuffix(typed, account), "%q", identity)
		switch service {
		case "github", "gitea":
			require.True(t, account != "" && !strings.ContainsAny(account, "@/: \n"), "%q is no login", account)
		case "telegram":
			require.True(t, account != "" && strings.Trim(strings.TrimPrefix(account, "-"), "0123456789") == "", "%q is no number", account)
		case "mattermost":
			require.Len(t, account, 26)
		}
	})
}
