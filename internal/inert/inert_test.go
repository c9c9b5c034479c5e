package inert_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"uix.su/teamboard/internal/inert"
)

func TestOrdersAreBrokenAndTheRestIsLeft(t *testing.T) {
	// Each | stands for a zero-width space.
	for _, want := range []string{
		"@|ann, @|org/team, (@|a/@|b), _@|c_, спасибо@|d, &#64;|e, &commat;|f",
		"Fi|xes #1, clo|sed: team/web#2, RE|SOLVE GH-3, **fi|x** [#4](x), _fi|xed_ #5, re|opens !6",
		"clo|ses\nhttps://example.com/team/web/issues/7",
		"[|skip ci] [|CI SKIP] [|no ci] [|skip actions] [|actions skip] [|skip-ci]\n\nskip|-checks: true",
		"ann@example.com, git@example.com:a/b, https://example.com/package/@scope/a, 2 @ 3",
		"See #1. Fixes the bug in #2, prefixes #3, and fixes #fff. We skip ci [here].",
	} {
		got := inert.Text(strings.ReplaceAll(want, "|", ""))
		assert.Equal(t, want, strings.ReplaceAll(got, "\u200b", "|"))
		assert.Equal(t, got, inert.Text(got))
	}
}
