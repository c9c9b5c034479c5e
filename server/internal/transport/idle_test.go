package transport_test

import (
	"runtime"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	st "uix.su/teamboard/server/servertest"
)

// BenchmarkIdleSockets reports what a subscribed socket holds, with both of its ends in this process.
func BenchmarkIdleSockets(b *testing.B) {
	const count = 500
	s := st.New(b)
	inUse := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapInuse+stats.StackInuse) / 1024
	}
	st.Do(b, s.Owner, api.MemberMe, api.Empty{})
	for b.Loop() {
		before, conns := inUse(), make([]*websocket.Conn, count)
		for i := range conns {
			socket := dial(b, s, owner)
			require.NotEmpty(b, socket.call("event.subscribe", "{}").Result)
			conns[i] = socket.Conn
		}
		b.ReportMetric((inUse()-before)/count, "KiB/socket")
		for _, conn := range conns {
			require.NoError(b, conn.Close(websocket.StatusNormalClosure, ""))
		}
	}
}
