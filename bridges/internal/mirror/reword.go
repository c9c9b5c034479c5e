package mirror

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// Version stands for what a message holds. Each half stays the same until its sender changes that, and has no spaces.
type Version struct{ Text, Files string }

// noteVersions remembers what new messages hold. The board's copy cannot tell, since it may be edited there.
func (s *session) noteVersions(ctx context.Context, updates []Update) error {
	for _, u := range updates {
		if !u.Edited && s.serves(u) {
			if err := s.noteVersion(ctx, u); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *session) noteVersion(ctx context.Context, u Update) error {
	if u.Version == (Version{}) {
		return nil
	}
	return s.saveMemo(ctx, memoVersion+u.Message, u.Version.Text+" "+u.Version.Files)
}

// storeEdit brings to the board what an edit in the room has changed, which may be nothing.
func (s *session) storeEdit(ctx context.Context, u Update) error {
	if isLast, err := s.editInTurn(u); !isLast {
		return err
	}
	noted, err := s.memo(ctx, memoVersion+u.Message)
	var before Version
	before.Text, before.Files, _ = strings.Cut(noted, " ")
	if err != nil || noted != "" && before == u.Version {
		return err
	}
	stored, err := s.find(ctx, api.BridgeFindInput{ID: u.Message})
	switch {
	case err != nil:
	case len(stored) > 0 && stored[0].Seq != 0 && !slices.ContainsFunc(stored, madeTask):
		err = s.applyEdit(ctx, u, stored[0], before)
	case noted != "":
		err = s.tell(ctx, u, words.New("room.edit_too_late"))
	default:
		return nil // it was written before the bridge came
	}
	if err != nil {
		return err
	}
	return s.noteVersion(ctx, u)
}

// applyEdit replaces a stored message's words. What an edit on the board cannot carry follows as a reply.
func (s *session) applyEdit(ctx context.Context, u Update, stored api.BridgeMessage, before Version) error {
	known := before != Version{}
	newWords := known && before.Text != u.Version.Text || !known && len(s.asWords(u)) > 0
	hasFiles := strings.HasPrefix(stored.Subject, subjectFile)
	if !known || before.Files == u.Version.Files {
		u.Files = nil
	}
	event, err := s.event(ctx, stored.Seq)
	if err != nil {
		return err
	}
	shownBy, err := s.find(ctx, api.BridgeFindInput{Seq: stored.Seq})
	if err != nil {
		return err
	}
	switch _, wasPassedOn := unwrap(event); {
	case !newWords:
		u.Text, u.Command = nil, ""
	case u.Album != "" && shownBy[0].ID != u.Message: // the words on the board are another part's
	case u.Origin != "" && event.Data.Guest == "": // others can write in this member's message
	case u.Origin == "" && wasPassedOn: // a forward has been given a comment
	default:
		if err := s.reword(ctx, u, event, hasFiles); err != nil {
			return err
		}
		u.Text, u.Command = nil, ""
	}
	if len(s.asWords(u)) == 0 && len(u.Files) == 0 {
		return nil
	}
	u.Key += ":rest" // the edit's own key may have gone to its words
	_, err = s.chat(ctx, u, stored)
	return err
}

func (s *session) reword(ctx context.Context, u Update, event api.Event, hasFiles bool) error {
	old := event.Data.Text
	switch {
	case event.Data.Ask != nil:
		old = event.Data.Ask.Answer
	case event.Data.Voice != nil:
		old = event.Data.Voice.Caption
	}
	text, err := s.textOf(ctx, u)
	if text = keepingRemarks(text, old, hasFiles && event.Data.Ask != nil); err != nil || text == old {
		return err
	}
	// The tracker takes no empty text, which is what a removed caption leaves.
	_, err = api.ChatEdit.Call(ctx, s.socket, api.ChatEditInput{Write: s.writeFor(u.byAuthor()), Seq: event.Seq, Text: cmp.Or(text, "…")})
	return err
}
