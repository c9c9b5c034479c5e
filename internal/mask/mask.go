// Package mask hides secrets in what programs have printed, for the tracker and the runner.
package mask

import (
	"encoding/json"
	"slices"
	"strings"
)

// Masked stands where a secret was.
const Masked = "[secret]"

// minSecret keeps passed settings such as "1" or "true" from blanking ordinary text.
const minSecret = 8

// Mask hides secrets, and makes text fit for the tracker: valid UTF-8 without NUL.
type Mask struct {
	secrets  []string
	replacer *strings.Replacer
}

// New hides the given values.
func New(values ...string) *Mask {
	m := &Mask{}
	for _, value := range values {
		// Tool input is shown as JSON, where a secret appears escaped.
		for _, form := range []string{value, jsonEscaped(value)} {
			if len(value) >= minSecret && !slices.Contains(m.secrets, form) {
				m.secrets = append(m.secrets, form)
			}
		}
	}
	// The longest goes first, since one secret may begin another.
	slices.SortFunc(m.secrets, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, secret := range m.secrets {
		pairs = append(pairs, secret, Masked)
	}
	m.replacer = strings.NewReplacer(pairs...)
	return m
}

// Text masks a whole text.
func (m *Mask) Text(text string) string {
	return strings.ToValidUTF8(m.replacer.Replace(strings.ReplaceAll(text, "\x00", "")), "\ufffd")
}

// Split cuts a growing text before the tail that the next piece could complete into a secret.
func (m *Mask) Split(text string) (settled, tail string) {
	if len(m.secrets) == 0 {
		return text, ""
	}
	// Text drops them too, and the parts of a secret would then meet.
	text = strings.ReplaceAll(text, "\x00", "")
next:
	for i := 0; i < len(text); {
		for _, secret := range m.secrets {
			if strings.HasPrefix(text[i:], secret) {
				i += len(secret)
				continue next
			}
			if strings.HasPrefix(secret, text[i:]) {
				return text[:i], text[i:]
			}
		}
		i++
	}
	return text, ""
}

func jsonEscaped(text string) string {
	quoted, _ := json.Marshal(text) // a string always marshals
	return string(quoted[1 : len(quoted)-1])
}
