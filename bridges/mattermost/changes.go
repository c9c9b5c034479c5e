package mattermost

import (
	"fmt"

	"github.com/mattermost/mattermost/server/public/model"
)

type changeKind int

const (
	written changeKind = iota
	edited
	deleted
	reacted
)

// change is one thing that has happened to a post.
type change struct {
	kind     changeKind
	key      string
	at       int64
	post     *model.Post
	reaction *model.Reaction
}

// changesOf reads from a post's present state what others than the bot have ever done to it.
func changesOf(post *model.Post, bot string) (changes []change) {
	switch {
	case post.OriginalId != "": // an earlier text of an edited post
	case post.IsSystemMessage(), post.Type == model.PostTypeAddBotTeamsChannels:
	case post.DeleteAt != 0:
		changes = append(changes, change{kind: deleted, key: post.Id + ":deleted", at: post.DeleteAt, post: post})
	case post.UserId != bot:
		changes = append(changes, change{kind: written, key: post.Id, at: post.CreateAt, post: post})
		if post.EditAt != 0 {
			changes = append(changes, change{kind: edited, key: fmt.Sprint(post.Id, ":edit:", post.EditAt), at: post.EditAt, post: post})
		}
	case post.Metadata != nil:
		for _, r := range post.Metadata.Reactions {
			// A reaction that is taken back and given again keeps its first time.
			if at := max(r.CreateAt, r.UpdateAt); r.UserId != bot && r.DeleteAt == 0 {
				changes = append(changes, change{kind: reacted, key: fmt.Sprint(post.Id, ":", r.UserId, ":", at), at: at, post: post, reaction: r})
			}
		}
	}
	return changes
}
