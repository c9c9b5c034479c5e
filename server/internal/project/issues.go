package project

import (
	"cmp"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
)

// patchIssues returns the project's rule for issues. The rule goes when the project leaves the forges that have them.
func patchIssues(project api.Project, patch api.Patch[api.IssueRulePatch]) (*api.IssueRule, error) {
	hosted := project.Repo != nil && project.Repo.Forge != api.ForgeGit
	switch {
	case patch.Has() && !hosted:
		return nil, words.Invalid("issues", "issue.no_forge")
	case patch.Null || !hosted:
		return nil, nil
	case !patch.Given:
		return project.Issues, nil
	}
	old := cmp.Or(project.Issues, &api.IssueRule{Status: api.StatusBacklog})
	label, err := call.Names("issues.label", []string{cmp.Or(patch.Value.Label, old.Label)})
	if err != nil {
		return nil, err
	}
	if strings.Contains(label[0], ",") { // the forges' filters take it for two labels
		return nil, words.Invalid("issues.label", "issue.comma")
	}
	return &api.IssueRule{Label: label[0], Status: cmp.Or(patch.Value.Status, old.Status)}, nil
}
