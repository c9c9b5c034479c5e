// Package transcript streams a run's steps to the tracker: masked, in batches, with no gap and no repeat.
package transcript

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/mask"
)

const (
	interval = 300 * time.Millisecond
	// maxField keeps one entry inside a request even if JSON escapes every byte.
	maxField   = 32 << 10
	maxBatch   = 700 << 10
	maxEntries = 500
	// maxQueued bounds memory while the tracker is away or an agent floods.
	maxQueued = 16 << 20
	overhead  = 200
)

// Writer queues the entries of one run and sends them in the background.
type Writer struct {
	caller api.Caller
	run    string
	mask   *mask.Mask
	log    *slog.Logger
	stop   context.CancelFunc
	done   chan struct{}

	mu      sync.Mutex
	queue   []api.Entry
	queued  int
	dropped bool
	// tail is streamed text held back because it may be the start of a secret.
	tail  api.Entry
	usage *api.Usage
	agent atomic.Pointer[api.RunAgent]

	// sending is held for a whole flush. A batch never changes once it has been
	// tried, because the tracker may have stored it and passes over a repeat.
	sending   sync.Mutex
	batch     []api.Entry
	index     int
	sentUsage *api.Usage
	sentAgent *api.RunAgent
}

// New starts a transcript. Close ends it.
func New(caller api.Caller, run string, mask *mask.Mask, log *slog.Logger) *Writer {
	ctx, stop := context.WithCancel(context.Background())
	w := &Writer{caller: caller, run: run, mask: mask, log: log, stop: stop, done: make(chan struct{})}
	go func() {
		defer close(w.done)
		for wait(ctx) {
			_ = w.Flush(ctx) // what failed stays queued
		}
	}()
	return w
}

// Add queues an entry. It never waits for the tracker.
func (w *Writer) Add(entry api.Entry) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if entry.At.IsZero() {
		entry.At = time.Now()
	}
	if entry.Kind != w.tail.Kind {
		w.releaseTail()
	}
	if streamed(entry) {
		text := w.tail.Text + entry.Text
		w.tail = entry
		entry.Text, w.tail.Text = w.mask.Split(text)
	}
	w.enqueue(entry)
}

// Note adds a remark of the runner's own.
func (w *Writer) Note(text string) { w.Add(api.Entry{Kind: api.EntryNote, Text: text}) }

// SetUsage records the run's total so far.
func (w *Writer) SetUsage(usage api.Usage) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.usage = &usage
}

// SetAgent records what carries the run out.
func (w *Writer) SetAgent(agent api.RunAgent) { w.agent.Store(&agent) }

// Close sends what is left, and tries until ctx ends.
func (w *Writer) Close(ctx context.Context) error {
	w.stop()
	<-w.done
	w.mu.Lock()
	w.releaseTail()
	w.mu.Unlock()
	for {
		if err := w.Flush(ctx); err == nil || !wait(ctx) {
			return err
		}
	}
}

// Flush sends what is queued now.
func (w *Writer) Flush(ctx context.Context) error {
	w.sending.Lock()
	defer w.sending.Unlock()
	for more := true; more; {
		var usage *api.Usage
		usage, more = w.fillBatch()
		agent := w.agent.Load()
		if agent == w.sentAgent {
			agent = nil
		}
		if len(w.batch) == 0 && agent == nil && reflect.DeepEqual(usage, w.sentUsage) {
			return nil
		}
		_, err := api.RunAppend.Call(ctx, w.caller, api.RunAppendInput{
			RunWrite: api.RunWrite{Run: w.run}, Index: w.index, Entries: w.batch, Usage: usage, Agent: agent})
		switch api.CodeOf(err) {
		case "", api.CodeUnavailable, api.CodeRateLimited, api.CodeInternal:
			if err != nil {
				return err
			}
			w.index += len(w.batch)
		default:
			w.log.Warn("the tracker refused part of a transcript", "error", err)
		}
		w.batch, w.sentUsage, w.sentAgent = nil, usage, cmp.Or(agent, w.sentAgent)
	}
	return nil
}

func (w *Writer) fillBatch() (usage *api.Usage, more bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.batch) == 0 {
		n, size := 0, 0
		for ; n < min(len(w.queue), maxEntries); n++ {
			encoded, _ := json.Marshal(w.queue[n]) // plain fields always marshal
			if size += len(encoded); size > maxBatch && n > 0 {
				break
			}
			w.queued -= queuedBytes(w.queue[n])
		}
		w.batch = append([]api.Entry{}, w.queue[:n]...)
		w.queue = slices.Delete(w.queue, 0, n)
	}
	return w.usage, len(w.queue) > 0
}

func (w *Writer) releaseTail() {
	if w.tail.Text != "" {
		w.enqueue(w.tail)
	}
	w.tail = api.Entry{}
}

func (w *Writer) enqueue(entry api.Entry) {
	if streamed(entry) && entry.Text == "" {
		return
	}
	for _, field := range []*string{&entry.Text, &entry.Input, &entry.Output} {
		*field = Clip(w.mask.Text(*field), maxField)
	}
	entry.ID, entry.Status = Clip(w.mask.Text(entry.ID), 300), Clip(w.mask.Text(entry.Status), 50)
	if w.queued > maxQueued {
		if w.dropped {
			return
		}
		entry = api.Entry{Kind: api.EntryNote, At: entry.At, Text: "Steps were left out here: they came faster than the tracker took them."}
	}
	w.dropped = w.queued > maxQueued
	if n := len(w.queue); n > 0 && streamed(entry) {
		if last := &w.queue[n-1]; last.Kind == entry.Kind && len(last.Text)+len(entry.Text) <= maxField/4 {
			last.Text += entry.Text
			w.queued += len(entry.Text)
			return
		}
	}
	w.queue = append(w.queue, entry)
	w.queued += queuedBytes(entry)
}

func streamed(e api.Entry) bool { return e.Kind == api.EntryText || e.Kind == api.EntryThought }

func queuedBytes(e api.Entry) int { return overhead + len(e.Text) + len(e.Input) + len(e.Output) }

func wait(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(interval):
		return true
	}
}
