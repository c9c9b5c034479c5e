package webcases_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// table refuses a field that it does not know, since only the browser would be held to that one.
func table[T any](t *testing.T, name string) (cases T) {
	t.Helper()
	file, err := os.Open(filepath.Join("../../../web/cases", name))
	require.NoError(t, err)
	defer file.Close()
	decoder := json.NewDecoder(file)
	decoder.DisallowUnknownFields()
	require.NoError(t, decoder.Decode(&cases))
	return cases
}
