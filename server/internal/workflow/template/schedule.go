package template

import (
	"cmp"
	"strings"
	"time"
	_ "time/tzdata" // A minimal container has no zone files.

	"github.com/robfig/cron/v3"

	"uix.su/teamboard/internal/words"
)

// Schedule starts a template by the clock.
type Schedule struct {
	Cron     Text            `yaml:"cron"`
	Timezone Text            `yaml:"timezone"`
	Project  Text            `yaml:"project"`
	Title    Text            `yaml:"title"`
	Params   map[string]Text `yaml:"params"`

	times cron.Schedule
	zone  *time.Location
}

func (c *checker) schedule(s *Schedule) {
	var err error
	// The library's own additions would bypass the time zone and the care for clock changes.
	if strings.Contains(string(s.Cron), "=") || strings.HasPrefix(string(s.Cron), "@every") {
		c.require(false, "schedule.cron", words.New("template.cron_zone"))
	} else if s.times, err = cron.ParseStandard(string(s.Cron)); err != nil {
		c.require(false, "schedule.cron", words.New("template.cron"))
	} else {
		c.require(!s.times.Next(time.Now().UTC()).IsZero(), "schedule.cron", words.New("template.never"))
	}
	if s.Timezone != "" {
		s.zone, err = time.LoadLocation(string(s.Timezone))
		c.require(err == nil && s.Timezone != "Local", "schedule.timezone", words.New("input.timezone", "zone", s.Timezone))
	}
	c.require(s.Project != "", "schedule.project", words.New("template.schedule_project"))
	c.require(!placeholder.MatchString(s.Start("", time.Time{}, time.UTC).Title), "schedule.title", words.New("template.schedule_title", "placeholder", "{{date}}"))
	_, err = c.bind(s.Start("", time.Time{}, time.UTC))
	c.require(err == nil, "schedule.params", words.Of(err))
}

// Zone is the schedule's time zone, or the server's if it names none.
func (s *Schedule) Zone(server *time.Location) *time.Location { return cmp.Or(s.zone, server) }

// Start is what the schedule starts the named template with at a time.
func (s *Schedule) Start(name string, at time.Time, server *time.Location) Start {
	start := Start{Date: at.In(s.Zone(server)).Format(time.DateOnly), Params: map[string]string{}}
	title := cmp.Or(s.Title, Text(name+" {{date}}"))
	start.Title = placeholder.ReplaceAllStringFunc(string(title), func(match string) string {
		if placeholder.FindStringSubmatch(match)[1] == dateParam {
			return start.Date
		}
		return match
	})
	for param, value := range s.Params {
		start.Params[param] = string(value)
	}
	return start
}

// Next is the first firing after a time. It counts on the wall clock, so a time
// that a clock change repeats fires once, and one that it skips fires just after.
func (s *Schedule) Next(after time.Time, server *time.Location) time.Time {
	zone := s.Zone(server)
	// Around a clock change, a time that the clock has already passed may have yet to fire.
	_, yesterday := after.Add(-24 * time.Hour).In(zone).Zone()
	_, tomorrow := after.Add(24 * time.Hour).In(zone).Zone()
	from := after.UTC().Add(time.Duration(min(yesterday, tomorrow)) * time.Second)

	var first time.Time
	for wall := s.times.Next(from); !wall.IsZero(); wall = s.times.Next(wall) {
		at := reading(wall, zone)
		if early := wall.Sub(reading(at, time.UTC)); early > 0 {
			at = at.Add(early)
		}
		if at.After(after) && (first.IsZero() || at.Before(first)) {
			first = at
		}
		// A skipped time is put off, so one that the clock does show may still come before it.
		if !first.IsZero() && !wall.Before(reading(first, time.UTC)) {
			break
		}
	}
	if !first.IsZero() {
		return first
	}
	// The library looks five years ahead, and leap days can be eight apart.
	return s.Next(after.AddDate(4, 0, 0), server)
}

// reading is the time at which a clock in zone shows what t's clock shows.
func reading(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}
