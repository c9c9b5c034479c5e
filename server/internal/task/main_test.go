package task_test

import (
	"flag"
	"testing"

	"uix.su/teamboard/internal/postgres/pgtest"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, so -rapid.seed=0 still explores at random.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	pgtest.Main(m)
}
