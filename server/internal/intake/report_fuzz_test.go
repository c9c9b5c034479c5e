package intake

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

func FuzzABodyIsRefusedOrBecomesQuotedReports(f *testing.F) {
	f.Add([]byte(`{"title":"Диск\n\u0000полон","description":{"free":[0]},"key":7,"other":null}`))
	f.Add([]byte(`{"status":"resolved","truncatedAlerts":2,"alerts":[{"labels":{"alertname":"Disk","instance":"db"},"annotations":{"description":"a\r\nb"},"startsAt":"x"},{"fingerprint":"f","labels":{"a":1}}]}`))
	f.Add([]byte("\xff\xfe{\x00}\x00"))
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, format := range []string{"", api.IntakeAlertmanager} {
			sent, err := parse(format, body)
			if err != nil {
				require.Equal(t, api.CodeInvalid, api.CodeOf(err))
				continue
			}
			again, _ := parse(format, body)
			require.Equal(t, sent, again, "a repeat would not be known")
			keys := map[string]bool{}
			for _, r := range sent.reports {
				require.False(t, keys[r.key] || r.Title == "")
				keys[r.key] = true

				title, description := r.texts("Alerts")
				all := r.Title + r.Body + title + description
				require.True(t, utf8.ValidString(all) && !strings.ContainsAny(all, "\x00\r"), "%q", all)
				require.NotContains(t, title, "\n")
				_, quoted, _ := strings.Cut(description, "\n\n")
				for line := range strings.Lines(quoted) {
					require.True(t, strings.HasPrefix(line, "> "), "%q is outside the quotation", line)
				}
			}
		}
	})
}
