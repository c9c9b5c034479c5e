package mirror

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
)

// session is one tenure of the lease. All that must outlast it is saved in the tracker.
type session struct {
	Config
	socket   *client.Socket
	name     string
	instance string
	board    api.Board
	zone     *time.Location

	// turn is held from a post's wait until its record is saved. It guards pace.
	turn chan struct{}
	pace *pace
	// newEvents wakes the poster, and changed the keeper of the lease.
	newEvents, changed chan struct{}
	// strangers belongs to the listener, and says when each was answered outside the room.
	strangers map[string]time.Time
	// background runs what must not hold up the listener. The session waits for it before it gives up the lease.
	background *errgroup.Group

	// caughtUp says that the listener has read what happened while it could not.
	caughtUp atomic.Bool

	// storing is held from a person's message being sent to the tracker until its record is saved.
	storing sync.Mutex

	// settingsMu orders the calls that return the bridge's settings. Take it before mu.
	settingsMu sync.Mutex

	mu         sync.Mutex
	bridge     api.Bridge
	state      map[string]string
	leaseUntil time.Time
	reportDue  *time.Time
	standing   Standing
	health     health
	// latest is the newest message in the room, as far as the bridge knows.
	latest         string
	guestRefusedAt time.Time
	// lines holds the replies that wait, by chat.
	lines map[string]replyLine
}

func (s *session) run(ctx context.Context) error {
	s.health.warnings, s.strangers = map[string]string{}, map[string]time.Time{}
	if err := s.holdLease(ctx, s.socket); err != nil {
		return err
	}
	defer s.releaseLease(ctx)
	s.resumeCount()
	var err error
	if s.board, err = api.BoardGet.Call(ctx, s.socket, api.Empty{}); err != nil {
		return err
	}
	if s.zone, err = time.LoadLocation(s.board.Timezone); err != nil {
		s.Logger.Warn("quiet hours follow UTC", "error", err)
		s.zone = time.UTC
	}
	events, err := s.socket.Subscribe(ctx, api.EventSubscribeInput{})
	if err != nil {
		return err
	}
	if err := s.joinNamedRoom(ctx); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	s.background, s.lines = group, map[string]replyLine{}
	group.Go(func() error { return s.keepLease(ctx) })
	group.Go(func() error { return s.watch(ctx, events) })
	group.Go(func() error { return s.listen(ctx) })
	group.Go(func() error { return s.publish(ctx) })
	return group.Wait()
}

// watch only wakes the others. The lanes read the log themselves, each at its
// own speed, so a slow chat service never makes the bridge a slow reader.
func (s *session) watch(ctx context.Context, events *client.Subscription) error {
	for {
		event, err := events.Next(ctx)
		if err != nil {
			return err
		}
		if event.Type == api.EventBridgeUpdated {
			signal(s.changed)
		}
		signal(s.newEvents)
	}
}

func (s *session) write() api.BridgeWrite { return api.BridgeWrite{Instance: s.instance} }

// save records state and messages together.
func (s *session) save(ctx context.Context, state map[string]string, messages ...api.BridgeMessage) error {
	_, err := api.BridgeSave.Call(ctx, s.socket, api.BridgeSaveInput{BridgeWrite: s.write(), State: state, Messages: messages})
	if err == nil {
		s.locked(func() {
			maps.Copy(s.state, state)
			maps.DeleteFunc(s.state, func(_, value string) bool { return value == "" })
		})
	}
	return err
}

func (s *session) find(ctx context.Context, in api.BridgeFindInput) ([]api.BridgeMessage, error) {
	found, err := api.BridgeFind.Call(ctx, s.socket, in)
	return found.Items, err
}

func (s *session) saved(key string) (value string) {
	s.locked(func() { value = s.state[key] })
	return value
}

func (s *session) settings() (bridge api.Bridge) {
	s.locked(func() { bridge = s.bridge })
	return bridge
}

func (s *session) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// all reads every page of a list.
func all[T any](page func(api.Page) (api.List[T], error)) ([]T, error) {
	var items []T
	for next := (api.Page{Limit: api.MaxLimit}); ; {
		list, err := page(next)
		items = append(items, list.Items...)
		if next.Cursor = list.NextCursor; err != nil || next.Cursor == "" {
			return items, err
		}
	}
}
