package transport

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The header is built as RFC 9110 allows it to be written: in either case, and with spaces or tabs around its signs.
func FuzzGzipIsSentOnlyWhereItsWeightIsAboveZero(f *testing.F) {
	f.Add("deflate, br;q=0", "", uint16(1000), false, false)
	f.Add("x-gzip", " ", uint16(0), true, false)
	f.Add("", "\t", uint16(1), true, false)
	f.Fuzz(func(t *testing.T, others, gap string, thousandths uint16, weighted, upper bool) {
		accepts := func(header string) bool {
			return acceptsGzip(&http.Request{Header: http.Header{"Accept-Encoding": {header}}})
		}
		if !strings.Contains(strings.ToLower(others), "gzip") {
			require.False(t, accepts(others))
		} else {
			others = "x-gzip"
		}
		if strings.Trim(gap, " \t") != "" {
			return
		}
		coding, weight := "gzip", float64(thousandths%1001)/1000
		if weighted {
			coding += fmt.Sprintf("%s;%sq=%.3f", gap, gap, weight)
		}
		if upper {
			coding = strings.ToUpper(coding)
		}
		header := others + "," + gap + coding + gap + "," + others
		require.Equal(t, !weighted || weight > 0, accepts(header), "%q", header)
	})
}
