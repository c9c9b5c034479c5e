package words

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"uix.su/teamboard/api"
)

// noticeArea and a notice's code make the key of its wording.
const noticeArea = "notice."

// Code is the code of the notice that the phrase words.
func (p Phrase) Code() string { return strings.TrimPrefix(p.Key, noticeArea) }

// OfNotice returns what a notice says.
func OfNotice(notice api.EventData) Phrase {
	return Stored(noticeArea+notice.Code, notice.Args, notice.Text)
}

// OfAsk returns what an Ask says. One cause may hold up any number of tasks, and then the words follow their count.
func OfAsk(ask api.Ask) Phrase {
	args, count := ask.Args, ask.TaskCount
	switch ask.Code {
	case "attempts":
		return Attempts(args["attempts"], api.EndReason(args["end"]), args["reason"])
	case "dependency_cancelled":
		return cancelledDependency(args["dependency"], cmp.Or(args["cancelled"], args["dependency"]), count)
	case "no_capability":
		needs := []string{"@" + args["assignee"], args["needs"]}
		needs = slices.DeleteFunc(needs, func(need string) bool { return need == "" || need == "@" })
		if len(needs) == 0 {
			return counted("no_taker", count, nil)
		}
		return counted("no_capability", count, map[string]string{"needs": strings.Join(needs, ", ")})
	case "base_red":
		switch {
		case args["reverted"] != "" && args["reverted"] == args["task"]:
			return Stored("notice.base_still_red", args, ask.Text)
		case args["reverted"] != "":
			return Stored("notice.base_still_red_next", args, ask.Text)
		case args["others"] != "":
			return Stored("notice.base_red_among", args, ask.Text)
		}
	case "ci_silent":
		if args["forge"] == api.ForgeGit {
			return Stored("notice.no_ci", args, ask.Text)
		}
	case "no_check":
		return counted("no_check", count, args)
	case "no_reviewer":
		if args["kind"] == "agent" {
			return counted("no_agent", count, nil)
		}
		return counted("no_person", count, nil)
	}
	return Stored(noticeArea+ask.Code, args, ask.Text)
}

// counted chooses between a cause's wording for one task and that for several, which ends in _many.
func counted(cause string, count int, args map[string]string) Phrase {
	key := "shared." + cause
	if count < 2 {
		return Phrase{Key: key, Args: args}
	}
	many := New(key+"_many", "count", count)
	maps.Copy(many.Args, args)
	return many
}

func cancelledDependency(dependency, cancelled string, count int) Phrase {
	switch {
	case count > 1:
		return New("shared.cancelled_many", "cancelled", cancelled, "count", count)
	case cancelled == dependency:
		return New("shared.cancelled", "dependency", dependency)
	}
	return New("shared.cancelled_with", "dependency", dependency, "cancelled", cancelled)
}

// Attempts asks about work that has used its attempts, and says how the last one ended.
func Attempts(attempts string, end api.EndReason, reason string) Phrase {
	how := New("last_run." + string(end))
	if reason != "" {
		how = New("last_run.released_with", "reason", reason)
	} else if !how.Known() {
		how = Phrase{}
	}
	return Join(" ", New("shared.attempts", "count", attempts), how, New("shared.attempts_answer"))
}
