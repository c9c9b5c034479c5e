// Package found puts phrases into the forms in which a forge reports to the tracker.
package found

import (
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
)

// Finding is one thing that a check has found.
func Finding(code string, says words.Phrase) forge.Finding {
	return forge.Finding{Code: code, Text: says.String(), Wording: says.Wording()}
}

// Refusal is a forge's no. A transient one may well not be repeated in a moment.
func Refusal(says words.Phrase, transient bool) *forge.Refusal {
	return &forge.Refusal{Reason: says.String(), Words: says.Wording(), Transient: transient}
}
