package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/dev/rig"
)

const (
	maxImportTasks = 20_000
	shortLease     = 3 * time.Second
	// Each server has this many holders, and far more writers than it has connections.
	holdersEach, writersEach = 8, 64
)

// largestImport watches two servers on one database while one of them takes the largest import.
func largestImport(ctx context.Context, l *lab) error {
	first, err := l.emptyBoard(ctx)
	if err != nil {
		return err
	}
	second, err := l.join(ctx, first.database)
	if err != nil {
		return err
	}
	if _, err := first.owner.Import(ctx, project, importFile(maxImportTasks+1, 0), true, ""); api.CodeOf(err) == "" {
		return errors.Join(err, fmt.Errorf("the server does not refuse more than %d tasks, so raise maxImportTasks", maxImportTasks))
	}
	tasks := min(maxImportTasks, l.tasks/5)
	file := importFile(tasks, api.MaxImportBytes/maxImportTasks-1)
	what := fmt.Sprintf("an import of %d tasks and %.0f MiB", tasks, float64(file.Len())/mib)

	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	w := &watch{ended: make(chan struct{})}
	defer w.end()
	var held []string
	for i, b := range []*board{first, second} {
		runs, err := w.attend(ctx, b, fmt.Sprint("holder", i))
		if err != nil {
			return err
		}
		held = append(held, runs...)
	}
	w.addWriters(ctx, first)
	w.addWriters(ctx, second)

	progress("beginning %s", what)
	start := time.Now()
	report, err := first.owner.Import(ctx, project, file, false, "")
	took := time.Since(start)
	if err != nil || report.Created != tasks {
		return errors.Join(err, fmt.Errorf("the import made %d of %d tasks", report.Created, tasks))
	}
	if err := first.catchUp(ctx); err != nil {
		return err
	}
	time.Sleep(shortLease) // A lease that lapsed is ended only once the writers have let the server get to it.
	lost, err := second.ended(ctx, held)
	if err != nil {
		return err
	}
	w.end()
	under(fmt.Sprintf("Leases of %v lost by %d holders on two servers, through %s", shortLease, len(held), what), lost, 0, "leases")
	w.report(took)
	return nil
}

// importFile is a table of tasks in families of ten: a parent, and children that each depend on the one
// before. Descriptions fill each row up to rowBytes.
func importFile(tasks, rowBytes int) *bytes.Buffer {
	file := bytes.NewBufferString("ID,Title,Status,Parent,Depends on,Description\n")
	for i := range tasks {
		end := file.Len() + rowBytes
		var parent, dependency string
		if i%10 > 0 {
			parent = fmt.Sprint("OLD-", i-i%10)
		}
		if i%10 > 1 {
			dependency = fmt.Sprint("OLD-", i-1)
		}
		fmt.Fprintf(file, "OLD-%d,%s,To do,%s,%s,", i, title(i), parent, dependency)
		for n := i; file.Len()+len(title(n))+2 < end; n++ {
			file.WriteString(title(n) + " ")
		}
		file.WriteString(strings.Repeat(".", max(0, end-file.Len()-1)) + "\n")
	}
	return file
}

func (b *board) ended(ctx context.Context, runs []string) (count float64, err error) {
	for _, id := range runs {
		run, err := api.RunGet.Call(ctx, b.owner, api.RunInput{Run: id})
		if err != nil {
			return 0, err
		}
		if run.State != api.RunLive {
			count++
		}
	}
	return count, nil
}

// watch repeats calls in the background, and keeps the worst of each kind.
type watch struct {
	heartbeat, transcript, read, search, ready, write probe

	ended chan struct{}
	once  sync.Once
	calls sync.WaitGroup
}

type probe struct {
	mu       sync.Mutex
	longest  time.Duration
	failures int
	first    error
}

// attend starts holders on one server, and returns their runs. An append also renews a lease,
// so the transcript belongs to a further run, and the holders live by their heartbeats alone.
func (w *watch) attend(ctx context.Context, b *board, prefix string) (held []string, err error) {
	if err := b.plan(ctx, holdersEach+1, func(int) api.TaskFields { return api.TaskFields{} }); err != nil {
		return nil, err
	}
	agents, err := b.agents(ctx, prefix, holdersEach+1)
	if err != nil {
		return nil, err
	}
	holders, err := dial(ctx, agents[1:])
	if err != nil {
		return nil, err
	}
	for _, holder := range holders {
		taken, err := api.TaskTake.Call(ctx, holder, api.TaskTakeInput{Kinds: kinds, LeaseSeconds: int(shortLease.Seconds())})
		if err != nil || taken.Run == nil {
			return nil, errors.Join(err, errors.New("a holder got no task"))
		}
		held = append(held, taken.Run.ID)
		w.repeat(&w.heartbeat, shortLease/4, func() error {
			return holder.Call(ctx, api.RunHeartbeat.Name, api.RunHeartbeatInput{Runs: []string{taken.Run.ID}}, nil)
		})
	}
	run, err := take(ctx, agents[0])
	if err != nil {
		return nil, err
	}
	batches, reader := 0, b.client(rig.OwnerToken)
	w.repeat(&w.transcript, 200*time.Millisecond, func() error {
		err := appendBatch(ctx, agents[0], run, batches)
		if err == nil {
			batches++
		}
		return err
	})
	w.repeat(&w.read, 200*time.Millisecond, func() error { return seat{owner: reader}.list(ctx) })
	w.repeat(&w.search, 200*time.Millisecond, func() error {
		return reader.Call(ctx, api.BoardSearch.Name, api.BoardSearchInput{Q: "absent"}, nil)
	})
	w.repeat(&w.ready, 200*time.Millisecond, func() error { return b.Ready(ctx) })
	return held, nil
}

func (w *watch) addWriters(ctx context.Context, b *board) {
	made := new(atomic.Int64)
	for range writersEach {
		writer := seat{owner: b.client(rig.OwnerToken), made: made}
		w.repeat(&w.write, time.Second, func() error { return writer.create(ctx) })
	}
}

func (w *watch) repeat(p *probe, pause time.Duration, call func() error) {
	w.calls.Go(func() {
		for {
			start := time.Now()
			err := call()
			p.mu.Lock()
			if p.longest = max(p.longest, time.Since(start)); err != nil {
				p.failures, p.first = p.failures+1, cmp.Or(p.first, err)
			}
			p.mu.Unlock()
			select {
			case <-w.ended:
				return
			case <-time.After(pause):
			}
		}
	})
}

// end lets the calls under way finish, so that the longest is not cut off.
func (w *watch) end() {
	w.once.Do(func() { close(w.ended) })
	w.calls.Wait()
}

func (w *watch) report(took time.Duration) {
	for _, kind := range []struct {
		name string
		*probe
	}{{"read", &w.read}, {"search", &w.search}, {"heartbeat", &w.heartbeat}, {"transcript append", &w.transcript}, {"`/readyz`", &w.ready}, {"other write", &w.write}} {
		beside("The longest "+kind.name+" meanwhile, against the import", milliseconds(kind.longest), milliseconds(took), "ms")
		if kind.failures > 0 {
			progress("%s failed %d times, first with: %v", kind.name, kind.failures, kind.first)
		}
	}
	under("Reads, heartbeats, appends and `/readyz` that failed meanwhile", float64(w.read.failures+w.search.failures+w.heartbeat.failures+w.transcript.failures+w.ready.failures), 0, "calls")
}
