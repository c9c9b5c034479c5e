package excerpt

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFailureInTheMiddleOfALongLogIsKept(t *testing.T) {
	passing := strings.Repeat("=== RUN   TestErrorsFAILSafely\n    a_test.go:9: ignored an error\n--- PASS: TestErrorsFAILSafely (0.00s)\n", 3000)
	for name, failure := range map[string]string{
		"go test -v": "    csv_test.go:31: got 2 rows, want 3\n--- FAIL: TestRows (0.00s)\n",
		"go test":    "--- FAIL: TestRows (0.00s)\n    csv_test.go:31: got 2 rows, want 3\n",
		"go build":   "# example.com/csv\n./csv.go:12:2: declared and not used: rows\n",
		"a panic":    "panic: index out of range\n\ngoroutine 7 [running]:\nexample.com/csv.Rows()\n",
		"pytest":     "    assert rows == 3\nE   AssertionError: 2 != 3\n",
		"tsc":        "src/a.ts(3,1): error TS2304: Cannot find name 'rows'.\n",
		"cargo":      "thread 'rows' panicked at src/lib.rs:4:5:\nleft: 2\n",
		"tap":        "not ok 7 - rows\n  got: 2\n",
	} {
		for _, limit := range []int{2000, 8000, 64 << 10} {
			text := Of("$ make test\n"+passing+failure+passing+"exit status 1", limit)
			assert.LessOrEqual(t, len(text), limit, name)
			assert.Equal(t, 1, strings.Count(text, failure), name)
			assert.True(t, strings.HasPrefix(text, "$ make test\n") && strings.HasSuffix(text, "exit status 1"), name)
			assert.Contains(t, Of(text, 2000), failure, "%s, shortened twice", name)
		}
	}
}

func TestAFailedSubtestsOutputIsFoundFarFromItsVerdict(t *testing.T) {
	others := strings.Repeat("=== RUN   TestRows/other\n    csv_test.go:9: fine\n", 2000)
	const complaint = "=== NAME  TestRows/quoted\n    csv_test.go:31: got 2 rows, want 3\n"
	text := Of(others+complaint+others+"--- FAIL: TestRows (0.00s)\n    --- FAIL: TestRows/quoted (0.00s)\n"+
		strings.Repeat("    --- PASS: TestRows/other (0.00s)\n", 4000)+"FAIL\n", 6000)
	assert.Contains(t, text, complaint)
	assert.Less(t, len(text), 500, "passing tests do not fill the room")
}

func TestColoursGoAndAShortLogStaysWhole(t *testing.T) {
	require.Equal(t, "\x1b[31mFAIL\x1b[0m", Of("\x1b[31mFAIL\x1b[0m", 100))
	quiet := strings.Repeat("fine\n", 1000)
	require.Contains(t, Of(quiet+"\x1b[31mFAIL\x1b[0m rows\n"+quiet, 500), "\nFAIL rows\n")
}

func FuzzOf(f *testing.F) {
	f.Add(strings.Repeat("я", 5000), uint16(100))
	f.Add(strings.Repeat("FAIL\nok \n", 500), uint16(300))
	f.Add(strings.Repeat("\x1b[0m", 500), uint16(0))
	f.Fuzz(func(t *testing.T, log string, extra uint16) {
		limit := 100 + int(extra)
		text := Of(log, limit)
		require.LessOrEqual(t, len(text), limit)
		require.True(t, utf8.ValidString(text) || !utf8.ValidString(log))
	})
}

func TestTheHeadlineIsTheFirstFailure(t *testing.T) {
	for log, want := range map[string]string{
		"an error is logged\n  \x1b[31m--- FAIL: TestB\x1b[0m\nFAIL\n": "--- FAIL: TestB",
		"ok  errors\nexpected 2\nbye":                                  "expected 2",
		"a\nb is missing\n\nexit status 1":                             "b is missing",
		"exit status 1":                                                "exit status 1",
		"building\nexit 3\n\n":                                         "exit 3",
		"":                                                             "",
	} {
		require.Equal(t, want, Headline(log))
	}
}
