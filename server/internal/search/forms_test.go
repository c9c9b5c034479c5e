package search_test

import (
	"cmp"
	"flag"
	"hash/crc32"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/server/internal/declension"
	"uix.su/teamboard/server/internal/search"
	"uix.su/teamboard/server/internal/search/searchdb"
	st "uix.su/teamboard/server/servertest"
)

var (
	dictionary = flag.String("dictionary", "testdata/forms.txt", "the words to measure on, as scripts/word-forms.cjs lists them")
	tuning     = flag.Bool("tuning", false, "measure on the half of the words that rules may be fitted to, and list its faults")
)

// lexeme is one word of the dictionary with its forms.
type lexeme struct {
	part  string
	forms []string
}

// TestFormsOfADictionary seeks each form among all the forms of a dictionary, as a whole word.
func TestFormsOfADictionary(t *testing.T) {
	t.Parallel()
	lexemes, owners := readDictionary(t)
	stems := stemsOf(t, slices.Collect(maps.Keys(owners)))
	alone := measure(t, "the stemmer alone", lexemes, owners, func(word string) ([]string, []string) {
		keys := []string{word, cmp.Or(stems[word], word)}
		return keys, keys
	})
	ours := measure(t, "search", lexemes, owners, func(word string) ([]string, []string) { return search.Keys(word, stems) })

	require.Greater(t, ours["noun"].whole, ours["noun"].words*99/100)
	for part, got := range ours {
		require.GreaterOrEqual(t, got.found, alone[part].found, part)
		require.LessOrEqual(t, got.strays-alone[part].strays, got.queries*5/100, part)
	}
}

func TestAKeyIsLeftOutOnlyIfAnotherFindsItsWords(t *testing.T) {
	t.Parallel()
	_, owners := readDictionary(t)
	// The stemmer ends each of these with letters that the word does not have there.
	english := strings.Fields("hoping study skies dying lying early possibility relational decency hesitancy sensitivity troubled")
	all := slices.AppendSeq(english, maps.Keys(owners))
	stems := stemsOf(t, all)
	stored := map[string][]string{}
	for _, word := range all {
		_, stored[word] = search.Keys(word, stems)
	}
	for _, word := range all {
		sought, _ := search.Keys(word, stems)
		for _, form := range declension.Forms(word) {
			if keys, known := stored[form]; known && !slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(sought, key) }) {
				t.Errorf("%s does not find %s", word, form)
			}
		}
		if stem := stems[word]; search.PrefixFinds(stem, "~"+stem) && !strings.HasPrefix(word, stem) {
			t.Errorf("%s does not find %s", stem, word)
		}
	}
}

// tally counts the words of one part of speech. A word is whole if each of its forms finds every other.
// A query strays if it finds a form that no word shares with it.
type tally struct{ words, whole, pairs, found, queries, strays int }

func measure(t *testing.T, name string, lexemes []lexeme, owners map[string][]int, keys func(string) (sought, stored []string)) map[string]*tally {
	index := map[string][]string{}
	for word := range owners {
		_, stored := keys(word)
		for _, key := range stored {
			index[key] = append(index[key], word)
		}
	}
	tallies := map[string]*tally{"noun": {}, "adjective": {}, "verb": {}}
	for _, l := range lexemes {
		if heldOut := crc32.ChecksumIEEE([]byte(l.forms[0]))%2 == 1; heldOut == *tuning {
			continue
		}
		sum, missed := tallies[l.part], 0
		for _, query := range l.forms {
			var hits []string
			sought, _ := keys(query)
			for _, key := range sought {
				hits = append(hits, index[key]...)
			}
			for _, form := range l.forms {
				if !slices.Contains(hits, form) {
					missed++
				}
			}
			if slices.ContainsFunc(hits, func(hit string) bool {
				return !slices.ContainsFunc(owners[hit], func(owner int) bool { return slices.Contains(owners[query], owner) })
			}) {
				sum.strays++
			}
		}
		pairs := len(l.forms) * (len(l.forms) - 1)
		sum.words, sum.queries, sum.pairs, sum.found = sum.words+1, sum.queries+len(l.forms), sum.pairs+pairs, sum.found+pairs-missed
		if missed == 0 {
			sum.whole++
		} else if *tuning && name == "search" && l.part == "noun" {
			t.Log("missed:", l.forms)
		}
	}
	for _, part := range slices.Sorted(maps.Keys(tallies)) {
		sum, percent := tallies[part], func(some, all int) float64 { return 100 * float64(some) / float64(all) }
		t.Logf("%s, %d %ss: %.2f%% are whole, %.2f%% of pairs match, %.2f%% of queries stray", name, sum.words, part,
			percent(sum.whole, sum.words), percent(sum.found, sum.pairs), percent(sum.strays, sum.queries))
	}
	return tallies
}

// readDictionary also returns, for each form, the places of the words that have it.
func readDictionary(t *testing.T) (lexemes []lexeme, owners map[string][]int) {
	data, err := os.ReadFile(*dictionary)
	require.NoError(t, err)
	owners = map[string][]int{}
	for line := range strings.Lines(strings.ReplaceAll(string(data), "ё", "е")) {
		fields := strings.Fields(line)
		l := lexeme{part: fields[0]}
		for _, form := range fields[1:] {
			if !slices.Contains(l.forms, form) {
				l.forms, owners[form] = append(l.forms, form), append(owners[form], len(lexemes))
			}
		}
		lexemes = append(lexemes, l)
	}
	return lexemes, owners
}

func stemsOf(t *testing.T, words []string) map[string]string {
	db, err := pgx.Connect(t.Context(), st.New(t).Config.DatabaseURL)
	require.NoError(t, err)
	list, err := searchdb.New(db).Stems(t.Context(), words)
	require.NoError(t, err)
	require.NoError(t, db.Close(t.Context()))
	stems := map[string]string{}
	for i, word := range words {
		stems[word] = list[i]
	}
	return stems
}
