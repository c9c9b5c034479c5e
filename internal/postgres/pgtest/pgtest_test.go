package pgtest

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) { Main(m) }

func TestDatabasesAreSeparateCopiesOfOneTemplate(t *testing.T) {
	prepared := 0
	prepare := func(url string) error {
		prepared++
		return execute(url, "CREATE TABLE things (id int PRIMARY KEY)")
	}
	first, second := NewDatabase(t, prepare), NewDatabase(t, prepare)

	require.Equal(t, 1, prepared)
	require.NoError(t, execute(first, "INSERT INTO things VALUES (1)"))
	require.NoError(t, execute(second, "INSERT INTO things VALUES (1)"))
	require.ErrorContains(t, execute(NewDatabase(t, nil), "SELECT FROM things"), "does not exist")
}
