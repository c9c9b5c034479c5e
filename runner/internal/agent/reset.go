package agent

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// justPassed is how far behind a time of day may lie before it means the next day: programs round it down.
const justPassed = 10 * time.Minute

// maxDelay is far past the longest rest that the tracker grants, and keeps a sum of delays from overflowing.
const maxDelay = 365 * 24 * time.Hour

const lead = `(?i)\b(?:resets?|try again|retry)\b`

var (
	// "try again in 2 days 3 hours", "reset after 1h2m3s", "retry in ~42 min"
	delayPattern = regexp.MustCompile(lead + ` (?:in|after) (?:~|about )?((?:[\d.]+ ?[a-z]+,? ?(?:and )?)+)`)
	delayPart    = regexp.MustCompile(`([\d.]+) ?([a-z]+)`)
	// "limit reached|1798736400", `"resets_at":1798736400`
	epochPattern = regexp.MustCompile(`(?i)(?:limit reached\||resets_?at\W{1,4})(\d{10})\b`)
	// "resets 5pm (UTC)", "try again at Jan 3rd, 2027 5:00 PM", "reset at 01-03 09:25:00 UTC"
	momentPattern = regexp.MustCompile(lead + ` (?:at |on )?(?:(?P<weekday>mon|tue|wed|thu|fri|sat|sun)[a-z]*,? (?:at )?)?` +
		`(?:(?P<name>jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?:(?P<year>\d{4}),? )?(?:at )?|` +
		`(?:(?P<year>\d{4})-)?(?P<month>\d\d)-(?P<day>\d\d)(?:T| at | ))?` +
		`(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?)?[ \x{202f}]?(?P<half>[ap]m\b)?` +
		` ?(?:\((?P<zone>[\w/+:-]+)\)|(?P<zone>(?-i:(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?|[A-Z]{2,3}[TC]\b|MSK\b|Z\b)))?`)
	offsetPattern = regexp.MustCompile(`^(?:UTC|GMT)?([+-])(\d\d?):?(\d\d)?$`)
)

var units = map[string]time.Duration{
	"ms": time.Millisecond, "s": time.Second, "sec": time.Second, "second": time.Second,
	"m": time.Minute, "min": time.Minute, "minute": time.Minute, "h": time.Hour, "hr": time.Hour, "hour": time.Hour,
	"d": 24 * time.Hour, "day": 24 * time.Hour,
}

// abbreviations are the zones that programs print by such a name, in hours east of UTC, and that the zone database does not know by it.
// Those with several meanings, such as CST and IST, are left out.
var abbreviations = map[string]int{
	"AKST": -9, "AKDT": -8, "PST": -8, "PDT": -7, "MDT": -6, "CDT": -5, "EDT": -4, "ADT": -3,
	"WEST": 1, "CEST": 2, "EEST": 3, "MSK": 3, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
}

// resetTime reads when a limit ends, and is zero if the text names no time ahead. now is in the agent's own zone.
func resetTime(text string, now time.Time) time.Time {
	at := cmp.Or(afterDelay(text, now), atEpoch(text), atMoment(text, now))
	if !at.After(now) {
		return time.Time{}
	}
	return at
}

func afterDelay(text string, now time.Time) time.Time {
	match := delayPattern.FindStringSubmatch(text)
	if match == nil {
		return time.Time{}
	}
	var delay float64
	for _, part := range delayPart.FindAllStringSubmatch(strings.ToLower(match[1]), -1) {
		count, _ := strconv.ParseFloat(part[1], 64)
		if unit := cmp.Or(units[part[2]], units[strings.TrimSuffix(part[2], "s")]); unit != 0 {
			delay += count * float64(unit)
		}
	}
	return now.Add(time.Duration(min(delay, float64(maxDelay))))
}

func atEpoch(text string) time.Time {
	match := epochPattern.FindStringSubmatch(text)
	if match == nil {
		return time.Time{}
	}
	seconds, _ := strconv.ParseInt(match[1], 10, 64)
	return time.Unix(seconds, 0)
}

// atMoment finds the next time that fits all that the text says.
func atMoment(text string, now time.Time) time.Time {
	said := map[string]string{}
	for i, value := range momentPattern.FindStringSubmatch(text) {
		name := momentPattern.SubexpNames()[i]
		said[name] = cmp.Or(said[name], value)
	}
	number := func(name string) int {
		n, _ := strconv.Atoi(said[name])
		return n
	}
	zone, hour := findZone(said["zone"], now), number("hour")
	if zone == nil || said["minute"] == "" && said["half"] == "" || hour > 23 || number("minute") > 59 {
		return time.Time{}
	}
	if said["half"] != "" {
		hour %= 12
	}
	if strings.EqualFold(said["half"], "pm") {
		hour += 12
	}
	year, month, day := now.In(zone).Date()
	// A date without a year that lies further ahead than this has rather just passed.
	for ahead := -1; ahead < 180; ahead++ {
		at := time.Date(year, month, day+ahead, hour, number("minute"), number("second"), 0, zone)
		fits := func(name, layout string) bool {
			return said[name] == "" || strings.EqualFold(strings.TrimLeft(said[name], "0"), at.Format(layout))
		}
		if at.After(now.Add(-justPassed)) && fits("weekday", "Mon") && fits("year", "2006") && fits("name", "Jan") && fits("month", "1") && fits("day", "2") {
			return at
		}
	}
	return time.Time{}
}

// findZone returns nil for a zone that it does not know, since a guess could be hours too late.
func findZone(name string, now time.Time) *time.Location {
	if own, _ := now.Zone(); name == "" || name == own {
		return now.Location()
	}
	if match := offsetPattern.FindStringSubmatch(name); match != nil {
		offset, _ := time.ParseDuration(match[1] + match[2] + "h" + cmp.Or(match[3], "0") + "m")
		if offset.Abs() > 14*time.Hour { // no clock is further from UTC
			return nil
		}
		return time.FixedZone(name, int(offset.Seconds()))
	}
	if hours, known := abbreviations[name]; known {
		return time.FixedZone(name, hours*3600)
	}
	if name == "Z" {
		return time.UTC
	}
	zone, _ := time.LoadLocation(name)
	return zone
}
