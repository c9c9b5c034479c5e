package role

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

func TestBuiltInRoles(t *testing.T) {
	for name, planner := range map[string]bool{"coder": false, "reviewer": false, "architect": true, "researcher": true} {
		role, err := Load(name)
		require.NoError(t, err)
		assert.Contains(t, role.Prompt, name)
		assert.Equal(t, []bool{planner, planner}, []bool{role.RoutedOnly, role.Network}, name)
		assert.Equal(t, name == "reviewer", role.Takes[0] == api.RunReview, name)
	}
}

func TestParse(t *testing.T) {
	role, err := parse("\ufeff+++\r\ntakes = ['review']\r\n+++\r\nТы тестировщик.\r\n")
	require.NoError(t, err)
	assert.Equal(t, Role{Takes: []api.RunKind{api.RunReview}, Access: "read-write", Prompt: "Ты тестировщик."}, role)
	role, err = parse("Just text.")
	require.NoError(t, err)
	assert.Equal(t, []api.RunKind{api.RunWork}, role.Takes)

	for source, problem := range map[string]string{
		"+++\ntakes = []\n":              "no closing",
		"+++\ntake = []\n+++\nx":         "unknown setting take",
		"+++\ntakes = ['check']\n+++\nx": "not \"check\"",
		"+++\n+++\n":                     "no prompt",
	} {
		_, err := parse(source)
		require.ErrorContains(t, err, problem)
	}
}
