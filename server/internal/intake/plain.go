package intake

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/stranger"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/outside"
)

// parsePlain names the fields that it does not know and goes on, since a sender that nobody watches would lose its report to a refusal.
func parsePlain(body []byte) (sent batch, err error) {
	var fields map[string]json.RawMessage
	var in struct {
		Title            string
		Description, Key anyText
	}
	if err := cmp.Or(decode(body, &fields), decode(body, &in)); err != nil {
		return sent, err
	}
	r := report{Text: outside.Text{Title: stranger.Line(in.Title), Body: stranger.Clean(string(in.Description))}}
	if r.Title == "" && fields["alerts"] != nil {
		return sent, words.Refuse(api.CodeInvalid, "intake.not_plain")
	} else if r.Title == "" {
		return sent, words.Invalid("title", "input.required")
	}
	if key := strings.TrimSpace(string(in.Key)); key != "" {
		r.key = hash(key)
	}
	sent.reports = []report{r}
	sent.ignored = slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(name string) bool {
		return slices.Contains([]string{"title", "description", "key"}, strings.ToLower(name))
	})
	return sent, nil
}
