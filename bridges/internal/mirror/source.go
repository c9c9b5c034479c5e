package mirror

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
	"uix.su/teamboard/internal/stranger"
	"uix.su/teamboard/internal/words"
)

// source is the message that a task is made of.
type source struct {
	text string
	// author is "" if the task's maker wrote it. A stranger is no member.
	author   string
	stranger bool
	stored   []api.File
	files    []File
	// spoken says that it holds a recording, and waiting that the words of one are still to come.
	spoken, waiting bool
}

// sourceOf reads the message that u answers. It prefers the board's copy at seq, which has a whole album, and knows its author.
func (s *session) sourceOf(ctx context.Context, u Update, seq int64, maker string) (from source, err error) {
	var event api.Event
	if seq != 0 {
		if event, err = s.withWords(ctx, u, seq); err != nil {
			return from, err
		}
	}
	switch replied := u.Replied; {
	case event.Type == api.EventMessage:
		from = source{author: cmp.Or(event.Data.Guest, event.Actor, s.name),
			stranger: event.Data.Guest != "", stored: event.Data.Attachments, waiting: awaitsWords(event),
			spoken: event.Data.Voice != nil || slices.ContainsFunc(event.Data.Attachments, func(f api.File) bool { return isSound(f.ContentType) })}
		if from.text, _ = unwrap(event); event.Data.Voice != nil && event.Data.Voice.Quiet {
			from.text = spokenWords(event) // its caption is an earlier command
		}
	case replied != nil:
		author := replied.byAuthor().From
		if from.author, err = s.memberOf(ctx, author); err != nil {
			return from, err
		}
		if author.Handle != "" && author.Handle == s.settings().Account {
			from.author = s.name
		}
		from.author, from.stranger, from.files = cmp.Or(from.author, author.Name, "?"), from.author == "", replied.Files
		from.text, err = s.markdown(ctx, replied.Text)
	default:
		return from, nil
	}
	if u.Replied != nil && u.Replied.hasRecording() {
		from.spoken = true
	}
	if from.author == maker && !from.stranger {
		from.author = ""
	}
	from.text = strings.TrimSpace(cmp.Or(u.Quote, from.text))
	return from, err
}

// wordTask makes a title and a description of what a person has typed, and of the message that they answer.
func (s *session) wordTask(typed string, from source) (title, description string) {
	if typed == "" && from.author == "" && from.text != "" {
		_, description = splitTitle(from.text)
		if title = from.title(); !strings.HasPrefix(from.text, title+"\n") && from.text != title {
			description = from.text // the title has lost its markup, such as a link
		}
		return title, description
	}
	title, description = splitTitle(typed)
	switch {
	case from.stranger:
		if title == "" && from.title() != "" {
			title = stranger.Heading(clip(stranger.Line(from.author), 100), from.title())
		}
		from.text = quote(s.say(words.New("room.stranger_wrote", "author", plainName(from.author))), from.text)
	case from.author != "" && from.text != "":
		title = cmp.Or(title, from.title())
		from.text = quote(s.say(words.New("room.member_wrote", "author", from.author)), from.text)
	default:
		title = cmp.Or(title, from.title())
	}
	return title, strings.TrimSpace(description + "\n\n" + from.text)
}

// title is the source's first line without its markup and the bridge's remarks, or else the name of its first file. That of a recording says nothing.
func (from source) title() string {
	line, _, _ := strings.Cut(strings.TrimSpace(richtext.FromMarkdown(remarks().ReplaceAllString(from.text, "")).String()), "\n")
	switch {
	case from.spoken:
	case line == "" && len(from.stored) > 0:
		line = path.Base(from.stored[0].Path)
	case line == "" && len(from.files) > 0:
		line = from.files[0].Name
	}
	return clip(line, maxTitle)
}

// adopt attaches those of the source's files that in's project can use as they are, and returns the rest, to be copied.
func (from source) adopt(in *api.ChatSendInput) []File {
	rest := from.files
	for _, file := range from.stored {
		if file.Project == "" || file.Project == in.Project {
			in.Attachments = append(in.Attachments, file.ID)
		} else {
			rest = append(rest, File{ID: file.ID, Name: path.Base(file.Path), ContentType: file.ContentType, onBoard: true})
		}
	}
	return rest
}
