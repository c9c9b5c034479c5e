package erase_test

import (
	"testing"

	"uix.su/teamboard/internal/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }
