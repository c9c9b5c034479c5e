package mask

import (
	"regexp"
	"strings"
)

const secretName = `(?:secret|token|passw(?:or)?d|credentials?|(?:api|access|private|secret)[_-]?key)`

// likelyForms have one group each, which is the secret.
var likelyForms = []*regexp.Regexp{
	regexp.MustCompile(`(?s)-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(.*?-----END [A-Z0-9 ]{0,30}-----|(?:\s+[\w+/=]{16,})+)`),
	regexp.MustCompile(`\b(tb_[A-Z2-7]{40}|gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|npm_[A-Za-z0-9]{30,}|xox[a-z]-[\w-]{10,}|` +
		`sk-[\w-]{20,}|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{35}|AGE-SECRET-KEY-1[0-9A-Z]{58}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})`),
	regexp.MustCompile(`://[^/:@\s]*:([^/@\s]+)@`),
	regexp.MustCompile(`(?i)(?:authorization["']?: *["']?(?:basic|token)|bearer) +([\w.+/=~-]{8,})`),
	regexp.MustCompile(`(?i)` + secretName + `[\w-]*=["']?([^\s"'&=][^\s"'&]{5,})`),
	regexp.MustCompile(`(?i)` + secretName + `["']? *(?::|:?=) *["']([^\s"']{6,})`),
	// After a bare colon there is often a compiler's or a test's message, which has spaces or no digit.
	regexp.MustCompile(`(?im)` + secretName + `: +([\w+/=!@#%^.~-]{3,}\d[\w+/=!@#%^.~-]{2,}|\d[\w+/=!@#%^.~-]{7,})[ \t]*$`),
}

// Likely hides what looks like a secret, in text from a program whose secrets are not known here.
func Likely(text string) string {
	for _, form := range likelyForms {
		var masked strings.Builder
		done := 0
		for _, at := range form.FindAllStringSubmatchIndex(text, -1) {
			masked.WriteString(text[done:at[2]] + Masked)
			done = at[3]
		}
		text = masked.String() + text[done:]
	}
	return New().Text(text)
}
