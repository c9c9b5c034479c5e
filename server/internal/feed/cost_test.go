package feed_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/feed"
	st "uix.su/teamboard/server/servertest"
)

func TestARareTypeIsReadWithoutWalkingTheLog(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), st.New(t)
	s.Stop()
	conn, err := pgx.Connect(ctx, s.Config.DatabaseURL)
	require.NoError(t, err)
	defer func() { require.NoError(t, conn.Close(ctx)) }()
	_, err = conn.Exec(ctx, `insert into events (seq, type, at, actor, via, project, task, data)
		select 100 + n, (array['message', 'task_updated', 'run_started'])[1 + n % 3], now(), '', '', 'WEB', '', '{}' from generate_series(1, 30000) n;
		analyze events`)
	require.NoError(t, err)
	fetched := func() (rows int) {
		require.NoError(t, conn.QueryRow(ctx, "select seq_tup_read + idx_tup_fetch from pg_stat_xact_user_tables where relname = 'events'").Scan(&rows))
		return rows
	}
	for _, plans := range []string{"force_custom_plan", "force_generic_plan"} {
		_, err = conn.Exec(ctx, "begin; set local plan_cache_mode = "+plans)
		require.NoError(t, err)
		for _, project := range []string{"", "WEB"} {
			for newestFirst, seqs := range map[bool][]int64{false: {103, 106, 109}, true: {30100, 30097, 30094}} {
				before := fetched()
				filter := feed.Filter{Project: project, Types: []api.EventType{api.EventMessage, api.EventMessageEdited}}
				events, _, err := feed.Read(ctx, conn, filter, feed.Span{NewestFirst: newestFirst, Limit: 3})
				require.NoError(t, err)
				require.Equal(t, seqs, []int64{events[0].Seq, events[1].Seq, events[2].Seq})
				require.Less(t, fetched()-before, 50, "%s in %q", plans, project)
			}
		}
		_, err = conn.Exec(ctx, "rollback")
		require.NoError(t, err)
	}
}
