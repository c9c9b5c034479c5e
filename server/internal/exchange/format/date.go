package format

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"uix.su/teamboard/internal/words"
)

var (
	// dateLike matches what is surely a date, even if its day is not sure: three numbers, or a year among words.
	dateLike = regexp.MustCompile(`\d+[./-]\d+[./-]\d+|\b(19|20)\d\d\b|^\d{5}([.,]\d+)?$|^\d{13}$`)
	// dayFirst matches Jira's 05/Sep/25 and 05/сен/25, and 5 сентября 2025.
	dayFirst   = regexp.MustCompile(`\b(\d{1,2})[ /.-]+(\pL{3})\pL*[ /.,-]+(\d{4}|\d\d)\b`)
	monthFirst = regexp.MustCompile(`(\pL{3})\pL*\.? (\d{1,2}),? (\d{4})\b`)
	timeOfDay  = regexp.MustCompile(`\b(\d{1,2}:\d\d)(:\d\d)?[\s\p{Zs}]*([ap]m)?`)

	russianMonths = strings.NewReplacer("янв", "jan", "фев", "feb", "мар", "mar", "апр", "apr", "май", "may", "мая", "may", "июн", "jun",
		"июл", "jul", "авг", "aug", "сен", "sep", "окт", "oct", "ноя", "nov", "дек", "dec")
	numericLayouts = []string{
		time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02 15:04:05Z07:00",
		time.DateTime, "2006-01-02 15:04", time.DateOnly, "2006/01/02 15:04", "2006/01/02",
		"2.1.2006 15:04:05", "2.1.2006 15:04", "2.1.2006", "2.1.06 15:04", "2.1.06",
	}
)

// readDate takes a time without a zone as UTC. It takes no date such as 01/02/2027, which is two different days.
func readDate(text string) (time.Time, bool) {
	if len(text) > 100 {
		return time.Time{}, false
	}
	for _, layout := range numericLayouts {
		if at, err := time.Parse(layout, text); err == nil {
			return at, storable(at)
		}
	}
	text = strings.ToLower(text)
	var day, month, year string
	if m := dayFirst.FindStringSubmatch(text); m != nil {
		day, month, year = m[1], m[2], m[3]
	} else if m := monthFirst.FindStringSubmatch(text); m != nil {
		day, month, year = m[2], m[1], m[3]
	}
	if len(year) == 2 {
		year = "20" + year
	}
	layout, clock := "2 Jan 2006 15:04:05", "0:00:00"
	if m := timeOfDay.FindStringSubmatch(text); m != nil {
		if clock = m[1] + cmp.Or(m[2], ":00") + m[3]; m[3] != "" {
			layout = "2 Jan 2006 3:04:05pm"
		}
	}
	at, err := time.Parse(layout, fmt.Sprint(day, " ", russianMonths.Replace(month), " ", year, " ", clock))
	return at, err == nil && storable(at)
}

func storable(at time.Time) bool { return at.UTC().Year() >= 1970 && at.UTC().Year() <= 9998 }

func readNotBefore(r *Record, cell string) error {
	at, ok := readDate(cell)
	if !ok {
		r.signs.unheld = true
		return doubt{words.New("import.unknown_start", "example", Short(cell))}
	}
	r.NotBefore = &at
	return nil
}

func writeNotBefore(r *Record) string {
	if r.NotBefore == nil {
		return ""
	}
	return r.NotBefore.UTC().Format(time.RFC3339Nano)
}

func readCreated(r *Record, cell string) error {
	at, ok := readDate(cell)
	if !ok {
		return doubt{words.New("import.unknown_created", "example", Short(cell))}
	}
	r.CreatedAt = at
	return nil
}
