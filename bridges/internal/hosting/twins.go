package hosting

import "strings"

// Twins is forge.JobNamer's for Actions, whose contexts end in the event. A pull request's head can get both of these.
func Twins(context string) []string {
	const push, pull = " (push)", " (pull_request)"
	if job, found := strings.CutSuffix(context, push); found {
		return []string{job + pull}
	}
	if job, found := strings.CutSuffix(context, pull); found {
		return []string{job + push}
	}
	return nil
}
