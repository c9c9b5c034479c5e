package mirror

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
)

var (
	handlePattern = regexp.MustCompile(`\B@[\w-]+`)
	// A service's handles may have dots, which a member's name has not.
	dottedHandle = regexp.MustCompile(`\B@[\w-]+(?:\.[\w-]+)*`)
)

// accounts returns the linked account of each member, if events mention anyone.
func (s *session) accounts(ctx context.Context, events []api.Event) (map[string]string, error) {
	if !slices.ContainsFunc(events, func(e api.Event) bool { return len(e.Data.Mentions) > 0 }) {
		return nil, nil
	}
	linked, err := s.linked(ctx)
	accounts := map[string]string{}
	for account, member := range linked {
		accounts[member.Name] = account
	}
	return accounts, err
}

// addressed lets a member's mentions notify people. A guest's become code, since the service would by itself notify whoever has that handle.
func addressed(e api.Event, text richtext.Text, accounts map[string]string) richtext.Text {
	if e.Data.Guest == "" || len(e.Data.Mentions) > 0 {
		return mention(text, accounts)
	}
	return restyleHandles(text, func(string) richtext.Format { return richtext.Format{Code: true} })
}

// mention makes each @member outside code and links notify that member's account.
func mention(text richtext.Text, accounts map[string]string) richtext.Text {
	return restyleHandles(text, func(name string) richtext.Format { return richtext.Format{Mention: accounts[name]} })
}

// restyleHandles gives each @name outside code and links the format that style has for the name in lower case, if it has any.
func restyleHandles(text richtext.Text, style func(name string) richtext.Format) richtext.Text {
	var out richtext.Text
	for _, run := range text {
		done := 0
		for _, at := range handlePattern.FindAllStringIndex(run.Text, -1) {
			format := style(strings.ToLower(run.Text[at[0]+1 : at[1]]))
			if format == (richtext.Format{}) || run.Code || run.Block || run.URL != "" {
				continue
			}
			out = append(out, richtext.Styled(run.Text[done:at[0]], run.Format)...)
			out = append(out, richtext.Styled(run.Text[at[0]:at[1]], format)...)
			done = at[1]
		}
		out = append(out, richtext.Styled(run.Text[done:], run.Format)...)
	}
	return out
}

// markdown writes an incoming text for the tracker, with linked people under their members' names.
func (s *session) markdown(ctx context.Context, text richtext.Text) (string, error) {
	text = slices.Clone(text)
	for i, run := range text {
		if run.Code || run.Block {
			continue
		}
		text[i].Text = dottedHandle.ReplaceAllStringFunc(run.Text, func(handle string) string {
			if member := s.saved(keyHandle + strings.ToLower(handle[1:])); member != "" {
				return "@" + member
			}
			return handle
		})
		if run.Mention == "" {
			continue
		}
		member, err := s.memberOf(ctx, Person{ID: run.Mention})
		if err != nil {
			return "", err
		}
		if member != "" {
			text[i].Text = "@" + member
		}
	}
	return richtext.MuteQuotes(strings.ReplaceAll(text.Markdown(), "\x00", ""), s.Dialect.Markdown), nil
}

// handleOf is the state that remembers which member goes by a person's handle.
func (s *session) handleOf(person Person, member string) map[string]string {
	key := keyHandle + strings.ToLower(person.Handle)
	if person.Handle == "" || s.saved(key) == member {
		return nil
	}
	return map[string]string{key: member}
}
