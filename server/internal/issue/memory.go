package issue

import (
	"time"

	"uix.su/teamboard/server/forge"
)

// memory is what one server keeps between its passes over a project, so that a pass in which nothing has changed reads no single issue.
// Losing it costs only calls.
type memory struct {
	// subject is the repository and the label that the rest is about.
	subject string
	issues  map[int64]*sighting
	// failures counts the passes in a row that could not read the issues.
	failures int
}

// sighting is what was last read of an issue.
type sighting struct {
	updatedAt time.Time
	comments  int
	// since is when the list first showed it so, and readAt when a read of its labeller or its comments last began.
	since, readAt time.Time
	labeller      string
}

// stampGrain allows for a forge's times, which count whole seconds: a second change may leave the time of the first.
const stampGrain = 1500 * time.Millisecond

func (m *memory) turnTo(subject string) {
	if m.subject != subject {
		*m = memory{subject: subject, issues: map[int64]*sighting{}}
	}
}

func (m *memory) of(number int64) *sighting {
	if m.issues[number] == nil {
		m.issues[number] = &sighting{}
	}
	return m.issues[number]
}

// see notes an issue of the list.
func (m *memory) see(issue forge.Issue) *sighting {
	s := m.of(issue.Number)
	if s.since.IsZero() || !s.updatedAt.Equal(issue.UpdatedAt) || s.comments != issue.Comments {
		*s = sighting{updatedAt: issue.UpdatedAt, comments: issue.Comments, since: time.Now()}
	}
	return s
}

// current reports that reading the issue again would tell nothing new.
func (s *sighting) current() bool { return s.readAt.After(s.since.Add(stampGrain)) }
