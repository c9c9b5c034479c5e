package authority

import (
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/roster"
)

// MayAnswer lets a manager agent answer a question that was put to it, or another agent's that is left
// open to anybody. All else is a person's to say, and an answer that acts takes the level of that action.
func MayAnswer(actor call.Actor, team *roster.Roster, a api.Ask, answer string) error {
	switch asker := team.Members[a.From]; {
	case a.Kind == api.AskPermission && !actor.Human():
		return words.Refuse(api.CodeForbidden, "rights.permission")
	case a.Code == ask.UnnamedCheck && !actor.Human():
		return words.Refuse(api.CodeForbidden, "rights.check")
	case !actor.Human() && (allowsSkips(a, answer) || ask.Chooses(a, answer, ask.Waive)):
		return words.Refuse(api.CodeForbidden, "ci.person_only")
	case !actor.Human() && ask.Chooses(a, answer, ask.Revert):
		return words.Refuse(api.CodeForbidden, "revert.person_only")
	case !actor.Person() && a.To != "" && a.To != actor.Name:
		return words.Refuse(api.CodeForbidden, "rights.others_question", "member", a.To)
	case !actor.Person() && a.To == "" && (a.ForPerson || actor.Kind != api.KindAgent || asker == nil || asker.Kind != api.KindAgent || a.From == actor.Name):
		return words.Refuse(api.CodeForbidden, "rights.persons_question")
	case !actor.Person():
		return actor.Need(api.LevelManager, "deed.answer_agent")
	case allowsSkips(a, answer):
		// A bridge is a manager, and lends no more than that. The tracker has worded this one change, so an owner may also make it from a chat.
		if actor.Level == api.LevelManager && team.Members[actor.Name].Level == api.LevelOwner {
			return nil
		}
		return actor.Need(api.LevelOwner, "deed.project_settings")
	case ask.Chooses(a, answer, ask.Revert):
		return actor.MayCall(api.TaskRevert.Spec)
	case a.Code == ask.BaseRed && ask.Settles(a, answer):
		return actor.Need(api.LevelManager, "deed.dismiss_red")
	case a.Code == ask.UnnamedCheck || ask.Chooses(a, answer, ask.Waive):
		return actor.Need(api.LevelManager, "deed.policy")
	case a.Code == ask.Login:
		return actor.Need(api.LevelManager, "deed.resume_agent")
	case ask.Chooses(a, answer, ask.Cancel):
		return actor.Need(api.LevelManager, "deed.cancel")
	case ask.Chooses(a, answer, ask.Continue):
		return actor.Need(api.LevelManager, "deed.drop_dependency")
	}
	return nil
}

func allowsSkips(a api.Ask, answer string) bool {
	return a.Code == ask.SkippedCI && ask.Chooses(a, answer, api.Allow)
}

// MayReviewWith refuses a verdict from anyone but a person that does not come
// from a review run of the task. The run proves that the agent was handed this revision to judge.
func MayReviewWith(actor call.Actor, run *call.Fence, task string) error {
	if actor.Human() || (run != nil && run.Kind == api.RunReview && run.Task == task) {
		return nil
	}
	return words.Refuse(api.CodeForbidden, "rights.review_run", "task", task)
}

// MayJudge judges a member's verdict on a task that authors have worked on.
func MayJudge(member api.Member, verdict api.Verdict, project, task string, authors []string) error {
	switch {
	case !roster.CanWork(member, project):
		return words.Refuse(api.CodeForbidden, "rights.review", "member", member.Name, "project", project)
	case verdict == api.Approve && !CanApprove(member, authors):
		return words.Refuse(api.CodeForbidden, "rights.own_work", "member", member.Name, "task", task)
	}
	return nil
}

// CanApprove reports whether a member's approval of these authors' work counts.
func CanApprove(member api.Member, authors []string) bool {
	return member.Level == api.LevelOwner || !slices.Contains(authors, member.Name)
}

// MayReportCheck keeps a model from reporting a check, since over MCP no member acts as a runner.
func MayReportCheck(actor call.Actor, run *call.Fence) error {
	if run.Kind != api.RunCheck || !actor.Runner {
		return words.Refuse(api.CodeForbidden, "rights.report_check")
	}
	return nil
}
