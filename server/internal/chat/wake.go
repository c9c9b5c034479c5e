package chat

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/budget"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/chat/delivery"
	"uix.su/teamboard/server/internal/roster"
)

var (
	// A name after a letter, a dot or a slash is part of an address, and one before a slash is a package's scope.
	mentionPattern = regexp.MustCompile(`(?:^|[^\pL\pN@./])@([A-Za-z][A-Za-z0-9-]*)(/\w)?`)
	codePattern    = regexp.MustCompile("(?s)```.*?(?:```|$)|`[^`\n]*`")
)

// mentioned returns the names that text mentions outside code, in lower case.
func mentioned(text string) (names []string) {
	for _, match := range mentionPattern.FindAllStringSubmatch(codePattern.ReplaceAllString(text, " "), -1) {
		if match[2] == "" {
			names = append(names, strings.ToLower(match[1]))
		}
	}
	return names
}

// address returns the members that a message speaks to, and the agents that it wakes.
func address(tx *call.Tx, message api.Event, s setting) (mentions, wakes []string) {
	reaches := func(name string) bool {
		member := tx.Roster.Members[name]
		return member != nil && name != tx.Actor.Name && !member.Disabled && roster.Sees(member.Member, message.Project)
	}
	sleeps := func(name string) bool {
		member := tx.Roster.Members[name].Member
		return member.Kind != api.KindAgent || !roster.CanWork(member, message.Project)
	}
	for _, name := range slices.Concat(mentioned(message.Data.Text), called(message.Data.Voice), []string{s.repliedTo}) {
		if !reaches(name) {
			name = strings.TrimRight(name, "-")
		}
		// Only a reply calls somebody whom the author is not shown, so a mention cannot be used to guess at names.
		known := reaches(name) && (name == s.repliedTo || roster.Knows(tx.Actor.Member, tx.Roster.Members[name].Member))
		if known && !slices.Contains(mentions, name) {
			mentions = append(mentions, name)
		}
	}
	if tx.Actor.Kind == api.KindBridge {
		return mentions, nil // a guest, or the bridge itself
	}
	addressed := slices.Clone(mentions)
	if reaches(s.holder) && !slices.Contains(addressed, s.holder) {
		addressed = append(addressed, s.holder)
	}
	if len(addressed) == 0 && s.holder == "" && tx.Actor.Person() {
		responder := tx.Roster.Responder
		if message.Project != "" {
			responder = tx.Roster.Projects[message.Project].Responder
		}
		if last := cmp.Or(s.asker, s.author); reaches(last) && !sleeps(last) {
			addressed = append(addressed, last)
		} else if reaches(responder) {
			addressed = append(addressed, responder)
		}
	}
	return mentions, slices.DeleteFunc(addressed, sleeps)
}

// originOf returns what an agent's message counts against. Leaving out the run does not escape the count.
func originOf(ctx context.Context, tx *call.Tx) (string, error) {
	if tx.Run != nil {
		return tx.Run.Origin, nil
	}
	origin, err := delivery.LatestOrigin(ctx, tx)
	return cmp.Or(origin, budget.AgentOrigin+tx.Actor.Name+" "+tx.Now().Format("2006-01-02T15")), err
}

// countWakes returns how many of the wakes that an agent's message or edit asks for its origin has room for.
func countWakes(ctx context.Context, tx *call.Tx, message api.Event, wanted int) (origin string, allowed int, err error) {
	if origin, err = originOf(ctx, tx); err != nil {
		return "", 0, err
	}
	wakes, err := budget.CountWakes(ctx, tx, origin, message.Project, wanted)
	if wakes.FirstRefusal {
		tx.Notice(message.Project, message.Task, words.New("notice.wake_limit", "limit", wakes.Limit, "member", tx.Actor.Name))
	}
	return origin, wakes.Allowed, err
}
