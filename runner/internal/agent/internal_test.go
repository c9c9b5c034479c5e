package agent

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACostThatRestartsOnResumeIsCountedFromZero(t *testing.T) {
	m := meter{total: 2}
	m.setTotal(0.25)
	m.setTotal(0.75)
	m.setTotal(-1)
	assert.Equal(t, new(0.75), m.usage.CostUSD)
}

func TestADiffShowsOnlyWhatChanges(t *testing.T) {
	edit := toolContent{Type: "diff", Path: "a", OldText: "one\ntwo\nthree\n", NewText: "one\n2\nthree\n"}
	assert.Equal(t, "--- a\n+++ a\n-two\n+2\n", edit.diff())
}
