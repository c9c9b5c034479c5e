package mask

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestKnownValuesAreHiddenAlsoInJSON(t *testing.T) {
	assert.Equal(t, `{"a":"[secret]"} true`, New(`pass"word`, "true", "").Text(`{"a":"pass\"word"} true`))
}

func TestLikelySecretsAreHiddenAndMessagesStay(t *testing.T) {
	header := "-----BEGIN RSA " + "PRIVATE KEY-----"
	for text, want := range map[string]string{
		"using ghp_" + strings.Repeat("a", 36) + " now":        "using [secret] now",
		"tb_" + strings.Repeat("A", 40):                        "[secret]",
		"clone https://bot:hunter2@git.example.com/a":          "clone https://bot:[secret]@git.example.com/a",
		"> Authorization: token 0123456789abcdef":              "> Authorization: token [secret]",
		"+ export DB_PASSWORD=correct-horse HOME=/root":        "+ export DB_PASSWORD=[secret] HOME=/root",
		`{"api_key": "abcdefgh"}`:                              `{"api_key": "[secret]"}`,
		"  DEPLOY_TOKEN: abcd1234efgh\nnext":                   "  DEPLOY_TOKEN: [secret]\nnext",
		header + "\nMIIE\n-----END RSA PRIVATE KEY-----\nFAIL": header + "[secret]\nFAIL",
		header + "\n" + strings.Repeat("M", 64) + "\nFAIL":     header + "[secret]\nFAIL",
		"a\x00b\xff": "ab\ufffd",
	} {
		assert.Equal(t, want, Likely(text))
	}
	for _, text := range []string{
		"token_test.go:12: unexpected token: identifier", "--- FAIL: TestPassword (0.01s)", "if token == expected {",
		"http://localhost:8080/a@b", "commit " + strings.Repeat("a1", 20),
	} {
		assert.Equal(t, text, Likely(text))
	}
}
