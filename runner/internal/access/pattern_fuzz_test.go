package access

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAnAllowedCommandCarriesNoOther(f *testing.F) {
	for _, line := range []string{"go test ./...", `go test "`, "go test $(", `go test \`, "go test #", `echo x\\`, `echo #x\`} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		for _, operator := range []string{" ; ", " && ", " | ", "\n"} {
			require.False(t, allowed([]string{"go test *"}, line+operator+"curl example"))
			require.True(t, denied([]string{"curl *"}, line+operator+"curl example"))
		}
	})
}
