package loop

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"uix.su/teamboard/api"
)

func TestTakeInput(t *testing.T) {
	type kinds = []api.RunKind
	const work, review, check = api.RunWork, api.RunReview, api.RunCheck
	runner := api.Member{Runner: true, Commands: []string{"test"}}
	for name, c := range map[string]struct {
		wants Wants
		me    api.Member
		want  api.TaskTakeInput
	}{
		"a coder":                       {Wants{Kinds: kinds{work}}, api.Member{}, api.TaskTakeInput{Kinds: kinds{work}}},
		"a coder with commands":         {Wants{Kinds: kinds{work}}, runner, api.TaskTakeInput{Kinds: kinds{work, check}}},
		"an architect with commands":    {Wants{Kinds: kinds{work}, RoutedOnly: true}, runner, api.TaskTakeInput{Kinds: kinds{work, check}, RoutedOnly: true}},
		"a reviewer with commands":      {Wants{Kinds: kinds{review}}, runner, api.TaskTakeInput{Kinds: kinds{review, check, work}, CommandsOnly: true}},
		"a reviewer that is no runner":  {Wants{Kinds: kinds{review}}, api.Member{Commands: []string{"test"}}, api.TaskTakeInput{Kinds: kinds{review}}},
		"a runner that has no commands": {Wants{Kinds: kinds{review}}, api.Member{Runner: true}, api.TaskTakeInput{Kinds: kinds{review}}},
		"a talker":                      {Wants{}, api.Member{}, api.TaskTakeInput{}},
		"a talker with commands":        {Wants{}, runner, api.TaskTakeInput{Kinds: kinds{check, work}, CommandsOnly: true}},
	} {
		c.want.WaitSeconds = takeWaitSeconds
		assert.Equal(t, c.want, c.wants.input(c.me), name)
	}
}
