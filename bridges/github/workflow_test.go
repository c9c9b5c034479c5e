package github

import (
	"testing"

	sdk "github.com/google/go-github/v93/github"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/server/forge"
)

// The double takes a second job of one name for the next attempt of the first.
func TestTwoJobsOfOneNameInAWorkflowBothCount(t *testing.T) {
	var runs []*sdk.CheckRun
	attempt := func(number int, conclusions ...string) (states []forge.State) {
		for _, conclusion := range conclusions {
			runs = append(runs, &sdk.CheckRun{ID: new(int64(len(runs))), Name: new("test"), Status: new("completed"), Conclusion: &conclusion})
		}
		for _, report := range (workflows{0: {attempt: number, counts: true}}).reports(runs) {
			states = append(states, report.State)
		}
		return states
	}
	require.Equal(t, []forge.State{forge.Success, forge.Failure}, attempt(1, "failure", "success"))
	require.Equal(t, []forge.State{forge.Success, forge.Success}, attempt(2, "success", "success"))
}
