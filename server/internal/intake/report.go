package intake

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/jsonsize"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/outside"
)

// report is one thing that a sender tells of. Its text is clean, and so can be stored.
type report struct {
	outside.Text
	Resolved bool `json:"resolved"`
	// key is the hash of what names it among the intake's reports. Without one it is never a repeat.
	key string
}

// batch is what one request holds.
type batch struct {
	reports []report
	// truncated counts the alerts that Alertmanager has left out.
	truncated int
	ignored   []string
}

func (r report) texts(label string) (title, description string) {
	return r.Heading(label) + r.suffix(), r.Description("through the intake “" + label + "”")
}

func (r report) suffix() string {
	if r.Resolved {
		return " (resolved)"
	}
	return ""
}

func (r report) hash() string { return hash(r.Title, r.Body, r.suffix()) }

func hash(texts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", texts)))
}

// bodyLimits leave room for as many alerts as fit in a request.
var bodyLimits = jsonsize.Limits{Depth: api.MaxNesting, Width: 10_000, Items: jsonsize.Request.Items}

// parse takes no notice of the content type, which curl gets wrong unless it is told.
func parse(format string, body []byte) (batch, error) {
	// A file that Windows wrote may begin with a byte order mark, and be in UTF-16.
	body, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), body)
	if err != nil || !utf8.Valid(body) {
		return batch{}, words.Refuse(api.CodeInvalid, "request.not_json")
	}
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		return batch{}, words.Refuse(api.CodeInvalid, "intake.not_object")
	}
	if err := bodyLimits.Check(body); err != nil {
		return batch{}, err
	}
	if format == api.IntakeAlertmanager {
		return parseAlerts(body)
	}
	return parsePlain(body)
}

func decode(body []byte, into any) error {
	err := json.Unmarshal(body, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return words.Invalid(call.Clip(mismatch.Field, 100), "input.wrong_value", "value", mismatch.Value)
	} else if err != nil {
		return words.Refuse(api.CodeInvalid, "request.broken_json", "cause", err.Error())
	}
	return nil
}

// anyText is a string, or any other value as its JSON: scripts send a number for a key, and an object for a description.
type anyText string

func (t *anyText) UnmarshalJSON(value []byte) error {
	if json.Unmarshal(value, (*string)(t)) == nil {
		return nil
	}
	var indented bytes.Buffer
	err := json.Indent(&indented, value, "", "  ")
	if *t = anyText(indented.String()); value[0] == '{' || value[0] == '[' {
		*t = "```json\n" + *t + "\n```"
	}
	return err
}
