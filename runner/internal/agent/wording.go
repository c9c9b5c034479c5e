package agent

import (
	"regexp"
	"strings"

	"uix.su/teamboard/api"
)

// ACP has a code only for a missing login, so the rest is known by the words of the programs and their providers.
var (
	rateWords  = anyOf(`rate.?limit|quota|too many requests|resource.exhausted|throttl`)
	quotaWords = anyOf(
		rateWords.String(), `usage.?limit|\b(402|429)\b`,
		`credit balance|insufficient.(balance|credit|funds)|available balance|out of budget|billing|spend(ing)?.?(cap|limit)`,
		// Claude's subscriptions and seats, Codex's plans and workspaces, and Copilot's credits.
		`you.ve (hit|reached) your|out of (\w+ ){0,3}(usage|credits)|doesn.t include (extra )?usage|usage allocation|requires usage credits`,
		`(hour|daily|weekly|monthly|session) limit reached|usage is exhausted|disabled for your org|to use codex with your chatgpt plan`,
		// Gemini's and Qwen's plans.
		`exhausted your|reached (your monthly|today.s)|allowance reached|not available on the .{0,30}plan|free tier .{0,10}discontinued`,
	)
	loginWords = anyOf(`unauthori[sz]ed|unauthenticated|authenticat(e|ion)|api.?key|not logged in|/login`,
		`(log|sign) ?in again|token (has |is )?(expired|revoked)|\b401\b`)
	outageWords = anyOf(`overloaded|high demand|at capacity|unavailable|bad gateway|internal server error|server_(error|busy)|timed? ?out`,
		`ECONN|ENOTFOUND|EAI_AGAIN|(unable to|cannot) connect|connection (error|refused|reset)|fetch failed|network`,
		`stream disconnected|\b(50[0234]|529)\b`)
	fullWords = anyOf(
		`(prompt|input|conversation) (is )?too long|session too large|request_too_large|ContextOverflow|session token limit`,
		`context.(window|length|size|limit).{0,30}exceed|exceed.{0,50}context.(window|length|size|limit)|maximum (context|prompt) length`,
		`ran out of room|(greater|longer) than the .{0,10}context length|range of input length|reduce the length of the messages`,
		`token count.{0,30}exceeds|exceeded model token limit|exceeds .{0,20}(allowed input|max) length`,
	)
)

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile("(?i)" + strings.Join(patterns, "|"))
}

// classify puts a quota first, since its message may mention a key.
func classify(text string) api.Cause {
	switch {
	case quotaWords.MatchString(text):
		return api.CauseOutage
	case loginWords.MatchString(text):
		return api.CauseLogin
	case outageWords.MatchString(text):
		return api.CauseOutage
	default:
		return ""
	}
}
