package transport

import (
	"sync"
	"sync/atomic"

	"github.com/coder/websocket"

	"uix.su/teamboard/api"
)

// socketSet knows this server's sockets, to check them again when their member changes.
type socketSet struct {
	running sync.WaitGroup
	// lastChange is the seq of the latest change to any member.
	lastChange atomic.Int64

	mu       sync.Mutex
	byMember map[string]map[*socket]struct{}
}

func (set *socketSet) add(s *socket) {
	set.mu.Lock()
	defer set.mu.Unlock()
	if set.byMember == nil {
		set.byMember = map[string]map[*socket]struct{}{}
	}
	if set.byMember[s.member] == nil {
		set.byMember[s.member] = map[*socket]struct{}{}
	}
	set.byMember[s.member][s] = struct{}{}
}

func (set *socketSet) remove(s *socket) {
	set.mu.Lock()
	defer set.mu.Unlock()
	delete(set.byMember[s.member], s)
}

func (set *socketSet) wait() { set.running.Wait() }

// observe follows the log, so a revocation on any server reaches this one.
func (set *socketSet) observe(event *api.Event) {
	name := changedMember(event)
	if name == "" {
		return
	}
	set.lastChange.Store(event.Seq)
	set.mu.Lock()
	defer set.mu.Unlock()
	for s := range set.byMember[name] {
		go s.recheck(event.Seq)
	}
}

func changedMember(event *api.Event) string {
	if event.Type != api.EventMemberUpdated || event.Data.Member == nil {
		return ""
	}
	return event.Data.Member.Name
}

// recheck brings the socket's rights up to the event seq. When it cannot tell
// what they are it closes the socket, so a doubt never leaks an event.
func (s *socket) recheck(seq int64) {
	s.checking.Lock()
	defer s.checking.Unlock()
	if seq <= s.checked {
		return
	}
	seq = max(seq, s.pipeline.Feed.Position().Head)
	actor, err := s.pipeline.Authenticate(s.ctx, s.token)
	switch {
	case err == nil:
		s.actor.Store(&actor)
		s.checked = seq
	case api.CodeOf(err) == api.CodeUnauthenticated:
		s.close(closeUnauthenticated, "the token no longer works")
	default:
		s.close(websocket.StatusTryAgainLater, "the database is away")
	}
}
