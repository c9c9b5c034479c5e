package search_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	st "uix.su/teamboard/server/servertest"
)

// BenchmarkSearch searches a board with one message for each task, at two sizes.
func BenchmarkSearch(b *testing.B) {
	s := st.New(b)
	s.Project("WEB", api.ProjectFields{})
	db, err := pgx.Connect(b.Context(), s.Config.DatabaseURL)
	require.NoError(b, err)
	defer func() { require.NoError(b, db.Close(b.Context())) }()
	frequency := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 1, 50_000)
	text := func(words int) (text string) {
		for range words {
			text += fmt.Sprintf(" word%d", frequency.Uint64())
		}
		return text
	}
	tasks := 0
	for _, size := range []int{10_000, 100_000} {
		for tasks < size {
			table := strings.Builder{}
			table.WriteString("Title,Description,Comment\n")
			for range 10_000 {
				tasks++
				fmt.Fprintf(&table, "Отчёт %d%s,%s,%s\n", tasks, text(3), text(12), text(8))
			}
			_, err := s.Owner.Import(b.Context(), "WEB", strings.NewReader(table.String()), false, "")
			require.NoError(b, err)
		}
		for behind := true; behind; time.Sleep(time.Second) {
			require.NoError(b, db.QueryRow(b.Context(), "select p.seq < h.seq from search_position p, log_head h").Scan(&behind))
		}
		for _, q := range []string{"отчеты", "wo", "word500", "word0 word1", "отчёт 77", "WEB-77", "absent"} {
			b.Run(fmt.Sprintf("tasks=%d/%s", size, q), func(b *testing.B) {
				for b.Loop() {
					st.Do(b, s.Owner, api.BoardSearch, api.BoardSearchInput{Q: q})
				}
			})
		}
	}
}
