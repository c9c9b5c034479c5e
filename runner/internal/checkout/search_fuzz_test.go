package checkout

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var base64Line = regexp.MustCompile(`.{1,16}`)

func FuzzASecretIsFoundHoweverAFileSpellsIt(f *testing.F) {
	f.Add("пароль/<a&b> 'one'", "user:", "\n")
	f.Add("line one\n  line two", "a\r\n", "")
	buffer := make([]byte, maxKeyMatch+chunk)
	f.Fuzz(func(t *testing.T, value, before, after string) {
		// In base64 only whole groups of three bytes are known, and too few of those would match ordinary text.
		value = strings.TrimSpace(strings.ReplaceAll(strings.ToValidUTF8(value, ""), "\x00", ""))
		if len(value) < minSecret+3 || len(value) > maxKeyMatch/6 {
			return
		}
		s := &search{secrets: []secret{{forms: forms(value), public: func() bool { return false }}}, overlap: maxKeyMatch, buffer: buffer}
		text := strings.ToValidUTF8(before, "") + value + after
		quoted, _ := json.Marshal(text)
		for _, file := range []string{
			text, string(quoted), url.QueryEscape(text), url.PathEscape(text), base64.RawURLEncoding.EncodeToString([]byte(text)),
			base64Line.ReplaceAllString(base64.StdEncoding.EncodeToString([]byte(text)), "  $0\r\n"),
		} {
			found, err := s.in(strings.NewReader(file))
			require.NoError(t, err)
			require.True(t, found.secret, "not in %q", file)
		}
	})
}
