package search_test

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/search"
	st "uix.su/teamboard/server/servertest"
)

// meter is a connection to a board whose server has stopped, so that only the test indexes it.
type meter struct {
	*pgx.Conn
	t *testing.T
	// trips counts the queries, and largest is the size of their largest argument.
	trips, largest int
}

func (m *meter) TraceQueryStart(ctx context.Context, _ *pgx.Conn, query pgx.TraceQueryStartData) context.Context {
	m.trips++
	for _, arg := range query.Args {
		if data, ok := arg.([]byte); ok {
			m.largest = max(m.largest, len(data))
		}
	}
	return ctx
}

func (*meter) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

// stopped fills a board with tasks, stops its server, and indexes what is left.
func stopped(t *testing.T, tasks int) (*st.Server, *meter) {
	s := board(t)
	var table strings.Builder
	table.WriteString("Title\n")
	for i := range tasks {
		fmt.Fprintf(&table, "Chore %d\n", i)
	}
	_, err := s.Owner.Import(t.Context(), "WEB", strings.NewReader(table.String()), false, "")
	require.NoError(t, err)
	s.Stop()

	config, err := pgx.ParseConfig(s.Config.DatabaseURL)
	require.NoError(t, err)
	m := &meter{t: t}
	config.Tracer, config.RuntimeParams["jit"] = m, "off"
	m.Conn, err = pgx.ConnectConfig(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, m.Close(context.Background())) })
	m.index()
	return s, m
}

func (m *meter) index() (trips int) {
	m.trips, m.largest = 0, 0
	require.NoError(m.t, search.CatchUp(m.t.Context(), m.Conn))
	return m.trips
}

// emit appends one event for each of the first tasks.
func (m *meter) emit(event api.EventType, tasks int, data api.EventData) {
	_, err := m.Exec(m.t.Context(), `with head as (update log_head set seq = seq + $1 returning seq - $1 as seq)
		insert into events (seq, type, at, actor, via, project, task, data)
		select head.seq + n, $2, now(), 'owner', '', 'WEB', 'WEB-' || n, $3 from head, generate_series(1, $1) n`, tasks, event, data)
	require.NoError(m.t, err)
}

func (m *meter) count(query string) (n int) {
	require.NoError(m.t, m.QueryRow(m.t.Context(), query).Scan(&n))
	return n
}

func TestEventsThatChangeNoTextCostThreeRoundTrips(t *testing.T) {
	_, m := stopped(t, 5000)
	require.Equal(t, 5000, m.count("select count(*) from search_entries where kind = 'task'"))
	written := m.count("select last_id from search_position")
	for _, events := range []int{1, 500, 5000} {
		m.emit(api.EventTaskUpdated, events, api.EventData{})
		require.Equal(t, 3, m.index(), "after %d events", events)
	}
	require.Equal(t, 1, m.index(), "with nothing new")
	require.Equal(t, written, m.count("select last_id from search_position"))

	// One task, among many that are as they were, has changed. No large table is read whole to index it or to find it.
	_, err := m.Exec(t.Context(), "update tasks set title = 'Changed' where key = 'WEB-77'; analyze")
	require.NoError(t, err)
	const scans = `select coalesce(sum(seq_scan), 0) from pg_stat_xact_user_tables where relname in ('tasks', 'events', 'search_entries')`
	for _, plans := range []string{"force_custom_plan", "force_generic_plan"} {
		m.emit(api.EventTaskUpdated, 100, api.EventData{})
		_, err = m.Exec(t.Context(), "begin; set local plan_cache_mode = "+plans)
		require.NoError(t, err)
		before := m.count(scans)
		require.Equal(t, 4, m.index())
		found, err := search.Rank(t.Context(), m, "chor", nil)
		require.NoError(t, err)
		require.Len(t, found, 300)
		entries, err := search.TaskHits(t.Context(), m, slices.Repeat([]string{"WEB-77"}, 200))
		require.NoError(t, err)
		require.Equal(t, "Changed", entries[0].Title)
		require.Equal(t, before, m.count(scans), plans)
		_, err = m.Exec(t.Context(), "rollback")
		require.NoError(t, err)
	}
}

func TestASearchLooksAtEachShelfOnce(t *testing.T) {
	s, m := stopped(t, 5000)
	// The chores lie on shelves 0 and 1, and 400 messages about them on shelf 99.
	s.Exec("update search_position set last_id = 99 * 4096")
	m.emit(api.EventMessage, 400, api.EventData{Text: "chore 77"})
	m.index()
	m.emit(api.EventMessage, 1, api.EventData{Text: "rare"})
	m.index()
	s.Exec("analyze")
	const (
		probes = "select pg_stat_get_xact_numscans('search_keys'::regclass)"
		pages  = "select pg_stat_get_xact_blocks_fetched('search_keys'::regclass)"
	)
	cost := func(q string, projects ...string) (found, probed, read int) {
		_, err := m.Exec(t.Context(), "begin")
		require.NoError(t, err)
		probed, read = m.count(probes), m.count(pages)
		refs, err := search.Rank(t.Context(), m, q, projects)
		require.NoError(t, err)
		probed, read = m.count(probes)-probed, m.count(pages)-read
		_, err = m.Exec(t.Context(), "rollback")
		require.NoError(t, err)
		return len(refs), probed, read
	}
	// A letter has two keys, as a word and as a stem. Each key takes a walk down the index, and each probe a page more.
	_, letterProbes, letterPages := cost("q")
	perKey := (letterPages/letterProbes - 1) / 2
	require.Positive(t, perKey)
	for _, c := range []struct {
		q                   string
		projects            []string
		found, probes, keys int
	}{
		{q: "absent", probes: 100, keys: 1},
		{q: "rare", found: 1, probes: 100, keys: 2},
		{q: "absent", projects: []string{"WEB"}, probes: 100, keys: 2},
		{q: "доставка", probes: 100, keys: 4},
		// The titles are sought from the shelf on which the messages were enough, until they are enough too.
		{q: "chore", found: 600, probes: 1 + 99, keys: 2},
		{q: "77", found: 301, probes: 1 + 100, keys: 2},
	} {
		found, probed, read := cost(c.q, c.projects...)
		require.Equal(t, c.found, found, c.q)
		require.Equal(t, c.probes, probed, c.q)
		require.Equal(t, c.keys, (read/probed-1)/perKey, "the keys of %s", c.q)
	}
}

func TestABatchIsBoundedInBytes(t *testing.T) {
	s, m := stopped(t, 100)
	long := strings.Repeat("-", 240_000)

	m.emit(api.EventMessage, 100, api.EventData{Text: "apples " + long})
	m.index()
	require.Less(t, m.largest, 3<<20)
	require.Equal(t, 100, m.count("select count(*) from search_entries where body like 'apples%'"))

	s.Exec("update tasks set description = $1", "pears "+long)
	m.emit(api.EventTaskUpdated, 100, api.EventData{})
	m.index()
	require.Less(t, m.largest, 3<<20)
	require.Equal(t, 100, m.count("select count(*) from search_entries where body like 'pears%'"))
}

func TestAnEventWithTwoChangesIsNotCutInTwo(t *testing.T) {
	s, m := stopped(t, 600)
	// The first task has one change and every other has two, so the 500th is the first half of an event.
	s.Exec("update tasks set title = 'Changed' where key <> 'WEB-1'")
	m.emit(api.EventMessage, 600, api.EventData{Text: "apples"})
	m.index()
	require.Equal(t, 599, m.count("select count(*) from search_entries where title = 'Changed'"))
	require.Equal(t, 600, m.count("select count(*) from search_entries where body = 'apples'"))
}

func TestATrickleIsIndexedWithoutASearch(t *testing.T) {
	s, m := stopped(t, 1)
	s.Restart()
	for range 2 {
		key := s.Todo("WEB", "One more", api.TaskFields{}).Key
		require.Eventually(t, func() bool { return m.count("select count(*) from search_entries where ref = '"+key+"'") == 1 }, st.Patience, st.Patience/500)
	}
}

// This test is not parallel, since it weighs the heap.
func TestAPageOfHitsKeepsNoBodies(t *testing.T) {
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	key := s.Todo("WEB", "Long", api.TaskFields{Description: api.Set("pears" + strings.Repeat("—", 80_000))}).Key
	s.Stop()
	conn, err := pgx.Connect(t.Context(), s.Config.DatabaseURL)
	require.NoError(t, err)
	defer func() { require.NoError(t, conn.Close(t.Context())) }()
	require.NoError(t, search.CatchUp(t.Context(), conn))
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := heap()
	hits, err := search.TaskHits(t.Context(), conn, slices.Repeat([]string{key}, 60))
	require.NoError(t, err)
	require.Less(t, heap()-before, 4<<20, "the bodies are 14 MB")
	require.Equal(t, []string{"pears"}, hits[59].Matches)
}

func TestASearchAnswersWhileTheIndexIsHeldUp(t *testing.T) {
	s := board(t)
	s.Todo("WEB", "Old apples", api.TaskFields{})
	require.Equal(t, "WEB-1", found(t, s.Owner, "apples", ""))
	conn, err := pgx.Connect(t.Context(), s.Config.DatabaseURL)
	require.NoError(t, err)
	_, err = conn.Exec(t.Context(), "begin; select from search_position for update")
	require.NoError(t, err)

	sent := st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Text: "new apples"})
	look := func() api.List[api.Hit] { return st.Do(t, s.Owner, api.BoardSearch, api.BoardSearchInput{Q: "apples"}) }
	page := look()
	require.Len(t, page.Items, 1)
	require.Less(t, page.Head, sent.Seq)

	require.NoError(t, conn.Close(t.Context()))
	require.Eventually(t, func() bool { return look().Head >= sent.Seq }, st.Patience, st.Patience/500)
	require.Len(t, look().Items, 2)
}
