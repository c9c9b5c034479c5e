package mattermost

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mattermost/mattermost/server/public/model"

	"uix.su/teamboard/bridges/internal/mirror"
	"uix.su/teamboard/bridges/internal/richtext"
)

// programAccount stands for every webhook, app and bot. An identity with a space cannot be linked, so they stay guests.
const programAccount = "some program"

// byProgram reports a post that its user did not write. A webhook posts under the id of whoever made it.
func byProgram(post *model.Post) bool {
	marks := []string{model.PostPropsFromWebhook, model.PostPropsFromBot, model.PostPropsFromOAuthApp, model.PostPropsFromPlugin}
	return slices.ContainsFunc(marks, func(mark string) bool { return fmt.Sprint(post.GetProp(mark)) == "true" })
}

// contentOf reads who wrote a post, and what it holds. Its text is Markdown already, and stays as typed.
func (s *service) contentOf(ctx context.Context, post *model.Post) (mirror.Update, error) {
	from, isBot, err := s.person(ctx, post.UserId)
	u := mirror.Update{Message: post.Id, From: from}
	switch name, _ := post.GetProp(model.PostPropsOverrideUsername).(string); {
	case isBot:
		u.From = mirror.Person{ID: programAccount, Name: cmp.Or(name, from.Name)}
	case byProgram(post):
		hook, _ := post.GetProp(model.PostPropsWebhookDisplayName).(string)
		u.From = mirror.Person{ID: programAccount, Name: cmp.Or(name, hook, "webhook")}
	}
	// Its author wants it gone once read, and the board would keep it.
	if u.Unreadable = post.Type == model.PostTypeBurnOnRead; u.Unreadable {
		return u, err
	}
	text := cmp.Or(post.MessageSource, post.Message)
	if u.From.ID == programAccount {
		text = strings.TrimSpace(text + "\n\n" + cardsOf(post))
	}
	u.Text, u.Files = richtext.Plain(text), filesOf(post)
	u.Unreadable = strings.TrimSpace(text) == "" && len(u.Files) == 0 || u.From.ID != programAccount && cardsOf(post) != ""
	u.Version = mirror.Version{Text: digest(text), Files: digest(strings.Join(post.FileIds, " "))}
	return u, err
}

func digest(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

// cardsOf returns the words of the message attachments, in which integrations put most of what they say.
func cardsOf(post *model.Post) string {
	var lines []string
	for _, card := range post.Attachments() {
		own := []string{card.Pretext, card.Title, card.TitleLink, card.Text}
		for _, field := range card.Fields {
			own = append(own, fmt.Sprint(field.Title, ": ", field.Value))
		}
		own = slices.DeleteFunc(own, func(line string) bool { return line == "" })
		lines = append(lines, cmp.Or(strings.Join(own, "\n"), card.Fallback))
	}
	return strings.Join(lines, "\n\n")
}

func filesOf(post *model.Post) (files []mirror.File) {
	for _, id := range post.FileIds {
		file := mirror.File{ID: id, Name: "file"}
		if post.Metadata != nil {
			for _, info := range post.Metadata.Files {
				if info.Id == id {
					file.Name, file.ContentType = mirror.FileName(info.Name, file.Name), info.MimeType
				}
			}
		}
		files = append(files, file)
	}
	return files
}

// previewIn returns the post that a permalink shows, which is also how one is forwarded. It leaves
// out a post of another private channel: the bot may see more than whoever pasted the link.
func (s *service) previewIn(ctx context.Context, post *model.Post) (*mirror.Update, error) {
	if post.Metadata == nil {
		return nil, nil
	}
	for _, embed := range post.Metadata.Embeds {
		var preview model.PreviewPost
		data, err := json.Marshal(embed.Data)
		if embed.Type != model.PostEmbedPermalink || err != nil || json.Unmarshal(data, &preview) != nil || preview.Post == nil ||
			preview.ChannelType != model.ChannelTypeOpen && preview.Post.ChannelId != post.ChannelId {
			continue
		}
		quoted, err := s.contentOf(ctx, preview.Post)
		quoted.Origin = strings.TrimSuffix(quoted.From.Name+", "+preview.ChannelDisplayName, ", ")
		return &quoted, err
	}
	return nil, nil
}

func (s *service) Fetch(ctx context.Context, id string) ([]byte, error) {
	info, response, err := s.client.GetFileInfo(ctx, id)
	if err != nil {
		return nil, deniedAs(mirror.ErrRefused, s.classify(response, err))
	}
	if info.Size > maxFileBytes {
		return nil, fmt.Errorf("%w: the file has %d bytes", mirror.ErrRefused, info.Size)
	}
	content, response, err := s.client.GetFile(ctx, id)
	return content, deniedAs(mirror.ErrRefused, s.classify(response, err))
}
