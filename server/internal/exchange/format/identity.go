package format

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"uix.su/teamboard/internal/words"
)

// roundedID matches what a spreadsheet makes of a long number, such as Asana's id.
var roundedID = regexp.MustCompile(`^\d[.,]\d+[eE]\+\d+$`)

func readID(r *Record, cell string) error {
	switch {
	case roundedID.MatchString(cell):
		return doubt{words.New("import.rounded_id", "example", Short(cell))}
	case r.Ref == "":
		r.Ref = cell
	default:
		r.aliases = append(r.aliases, cell)
	}
	return nil
}

// identify trusts an id that has a tracker's prefix, or that its tracker never repeats. Any other
// number is not enough, since every spreadsheet counts from 1, so there the text decides.
func (f *File) identify() {
	seen := map[string]int{}
	byText := func(r *Record, id string) string {
		text := id + "\x00" + r.Title
		if id == "" {
			text += "\x00" + r.Description
		}
		seen[text]++
		return fmt.Sprintf("text:%x:%d", sha256.Sum256([]byte(text)), seen[text])
	}
	for i := range f.Records {
		r := &f.Records[i]
		lettered := strings.ContainsFunc(r.Ref, unicode.IsLetter)
		if r.Ref != "" && (lettered || r.uniqueID) {
			r.Identity = IdentityOf(r.Ref)
		} else {
			r.Identity = byText(r, r.Ref)
		}
		if r.Ref != "" && f.idsWereUnread {
			r.FormerIdentity = byText(r, "")
		} else if r.Ref != "" && r.uniqueID && !lettered {
			r.FormerIdentity = byText(r, r.Ref)
		}
		r.uniqueID = false
	}
}

// IdentityOf is the Identity of a record with a tracker's id.
func IdentityOf(id string) string {
	return fmt.Sprintf("id:%x", sha256.Sum256([]byte(strings.ToLower(id))))
}
