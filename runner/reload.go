package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"uix.su/teamboard/runner/internal/member"
	"uix.su/teamboard/runner/internal/transcript"
)

const trialTimeout = 30 * time.Second

// reload adopts the configuration that read returns, whole or not at all.
func (f *fleet) reload(ctx context.Context, read func() (Config, error)) {
	config, err := read()
	var views []agentView
	if err == nil {
		views, err = config.views()
	}
	if err == nil {
		err = f.try(ctx, views)
	}
	if err == nil {
		f.adopt(ctx, config, views)
		f.log.Info("reloaded", "agents", len(views))
		return
	}
	// The fleet does not know the secrets of a file that it has refused.
	err = errors.New(transcript.NewMask(config.secrets()...).Text(err.Error()))
	f.log.Error("not reloaded; the earlier settings stay", "error", err)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.refusal = err
	f.tellAll()
}

// try refuses views that would stop an agent which works now. A new or stopped agent may fail alone, as at the start.
func (f *fleet) try(ctx context.Context, views []agentView) error {
	ctx, cancel := context.WithTimeout(ctx, trialTimeout)
	defer cancel()
	var failures []error
	for _, view := range views {
		if held := f.anchorsOf(view.name); held != nil {
			failures = append(failures, view.named(explained(trySuccessor(ctx, view, *held))))
		}
	}
	return errors.Join(failures...)
}

func (f *fleet) anchorsOf(name string) *anchors {
	f.mu.Lock()
	defer f.mu.Unlock()
	if w := f.workers[name]; w != nil {
		return w.anchors
	}
	return nil
}

func trySuccessor(ctx context.Context, view agentView, held anchors) error {
	if err := checkHost(ctx, view); err != nil {
		return err
	}
	if next, err := view.anchors(); err != nil || next == held {
		return err
	}
	tracker, err := view.newClient()
	if err != nil {
		return err
	}
	me, err := member.Identify(ctx, tracker)
	if err != nil {
		return err
	}
	if _, err := view.host().OpenStore(ctx, me.Name); err != nil {
		return fmt.Errorf("its work directory: %w", err)
	}
	return nil
}
