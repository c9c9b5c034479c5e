package mirror

import (
	"context"
	"errors"
	"time"

	"uix.su/teamboard/api"
)

const (
	leaseSeconds = 20
	renewEvery   = 5 * time.Second
)

// keepLease renews the lease, and with it reads the settings and reports warnings.
// It rides out a tracker that is away: polling stops by itself when the lease runs out.
func (s *session) keepLease(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-s.changed:
		case <-time.After(renewEvery):
		}
		if err := s.renewLease(ctx); api.CodeOf(err) == api.CodeLeaseLost {
			return err
		}
	}
}

// renewLease is not cut short by a refused token. It could still reach the tracker after the release, and take the warning off the board.
func (s *session) renewLease(ctx context.Context) error {
	attempt, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseSeconds*time.Second)
	defer cancel()
	defer context.AfterFunc(ctx, func() {
		if !errors.Is(context.Cause(ctx), ErrUnauthorized) {
			cancel()
		}
	})()
	return s.holdLease(attempt, s.Tracker) // over HTTP it leaves no idempotency record behind
}

func (s *session) holdLease(ctx context.Context, tracker api.Caller) error {
	s.settingsMu.Lock()
	defer s.settingsMu.Unlock()
	in, asked := s.holdInput(leaseSeconds), time.Now()
	held, err := api.BridgeHoldLease.Call(ctx, tracker, in)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bridge, s.leaseUntil = held.Bridge, asked.Add(leaseSeconds*time.Second)
	if due := held.ReportDue; due != nil && (s.reportDue == nil || !due.Equal(*s.reportDue)) {
		signal(s.newEvents)
	}
	if s.reportDue = held.ReportDue; !in.Renew {
		s.state = held.State
		s.inherit(held.Bridge.Warnings)
	}
	return nil
}

// releaseLease lets a successor start at once.
func (s *session) releaseLease(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	if _, err := api.BridgeHoldLease.Call(ctx, s.Tracker, s.holdInput(0)); err != nil {
		s.Logger.Debug("the lease will run out by itself", "error", err)
	}
}

func (s *session) holdInput(seconds int) api.BridgeHoldInput {
	s.mu.Lock()
	defer s.mu.Unlock()
	return api.BridgeHoldInput{BridgeWrite: s.write(), Service: s.Name, Account: s.standing.Account, Warnings: s.raised(),
		LeaseSeconds: seconds, Renew: s.state != nil}
}
