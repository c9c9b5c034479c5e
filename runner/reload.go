package runner

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"uix.su/teamboard/internal/mask"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/host"
	"uix.su/teamboard/runner/internal/member"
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
	err = errors.New(mask.New(config.secrets()...).Text(err.Error()))
	f.log.Error("not reloaded; the earlier settings stay", "error", err)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.refusal = err
	f.tellAll()
}

// try refuses views that would stop an agent which works now. A new or stopped agent may fail alone, as at the start.
func (f *fleet) try(ctx context.Context, views []agentView) error {
	var failures []error
	for _, view := range views {
		if held := f.connectionOf(view.name); held != nil {
			failures = append(failures, view.named(explained(trySuccessor(ctx, view, held))))
		}
	}
	return errors.Join(failures...)
}

func (f *fleet) connectionOf(name string) *connection {
	f.mu.Lock()
	defer f.mu.Unlock()
	if w := f.workers[name]; w != nil {
		return w.connection
	}
	return nil
}

func trySuccessor(ctx context.Context, view agentView, held *connection) error {
	store, err := successorStore(ctx, view, held)
	if program := view.program(); err == nil && program != nil && !sameProgram(program, held.view.Load().program()) {
		return program.CheckAsking(ctx, store)
	}
	return err
}

// sameProgram spares a reload the start of a program that has passed under the same settings.
func sameProgram(next, held *host.Program) bool {
	return held != nil && next.Preset == held.Preset && slices.Equal(next.Command, held.Command) && next.MayActUnasked == held.MayActUnasked &&
		next.Host.Env["PATH"] == held.Host.Env["PATH"] && reflect.DeepEqual(next.Host.SSH, held.Host.SSH)
}

// successorStore tries the host and the token of a view, and returns where its checkouts would lie.
func successorStore(ctx context.Context, view agentView, held *connection) (*checkout.Store, error) {
	ctx, cancel := context.WithTimeout(ctx, trialTimeout)
	defer cancel()
	if err := checkHost(ctx, view); err != nil {
		return nil, err
	}
	if next, err := view.anchors(); err != nil || next == held.anchors {
		return held.store, err
	}
	tracker, err := view.newClient()
	if err != nil {
		return nil, err
	}
	me, err := member.Identify(ctx, tracker)
	if err != nil {
		return nil, err
	}
	store, err := view.host().OpenStore(ctx, me.Name)
	if err != nil {
		return nil, fmt.Errorf("its work directory: %w", err)
	}
	return store, nil
}
