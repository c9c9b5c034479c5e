package search

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/server/internal/declension"
)

// clause is what one word may become in a tsquery: quoted keys, of which any will do.
var clause = regexp.MustCompile(`^\(+'#w[^'\\\s]+'(?:\)? \| '#w[^'\\\s]+')*(?::\*)?\)$`)

func FuzzAQueryIsOnlyWordsAndFindsItself(f *testing.F) {
	f.Add("Письма о'кей & !WEB-12:* (ёж\\", "Нет писем.")
	f.Add("studies и\u0306од", strings.Repeat("слово ", 40))
	f.Fuzz(func(t *testing.T, query, before string) {
		query, before = strings.ToValidUTF8(query, ""), strings.ToValidUTF8(before, "")
		var terms []term
		for w := range words(query) {
			if len(terms) == maxTerms {
				break
			}
			found := newTerm(w.folded, w.folded)
			require.True(t, slices.IsSorted(found.forms) && found.matches(w.folded))
			require.Regexp(t, clause, tsquery([]term{found}, anywhere, true))
			terms = append(terms, found)
		}

		text := before + " " + query
		shown, matched := snippet(text, terms)
		require.True(t, utf8.ValidString(shown) && utf8.RuneCountInString(shown) <= snippetLimit)
		require.Contains(t, strings.Join(strings.Fields(text), " "), strings.TrimSpace(strings.Trim(shown, "…")))
		if len(text) < snippetLimit {
			require.Equal(t, len(terms) > 0, len(matched) > 0)
		}

		// The edges of words are all that PostgreSQL spells in a way of its own.
		if pattern, ok := declension.Pattern(query); ok {
			expression, err := regexp.Compile("^" + strings.NewReplacer(`\\`, `\\`, `\m`, "", `\M`, "").Replace(pattern) + "$")
			require.NoError(t, err)
			require.True(t, expression.MatchString(strings.ReplaceAll(strings.ToLower(query), "ё", "е")))
		}
	})
}
