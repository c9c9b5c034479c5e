package telegram

import (
	"cmp"
	"strings"

	"github.com/go-telegram/bot/models"

	"uix.su/teamboard/bridges/internal/mirror"
)

// sender is who has put a message into the chat.
func (m *message) sender() mirror.Person {
	switch chat := m.SenderChat; {
	case chat != nil:
		// Its From is an account that all who write in a chat's name share.
		return mirror.Person{ID: "chat" + room(*chat).ID, Name: chatName(*chat, m.AuthorSignature), Shared: true, Admin: chat.ID == m.Chat.ID}
	case m.From != nil:
		return person(*m.From)
	}
	return mirror.Person{}
}

// origin names who wrote a message, unless its sender did.
func (m *message) origin() string {
	switch {
	case m.has("forward_origin"), m.has("origin"), m.IsAutomaticForward:
		// One of a kind that the library does not know is still no order.
		return cmp.Or(originName(m.ForwardOrigin), "?")
	case m.ViaBot != nil:
		return userName(*m.ViaBot)
	case m.SenderBusinessBot != nil:
		return userName(*m.SenderBusinessBot)
	case m.Story != nil:
		return chatName(m.Story.Chat, "")
	case m.ChecklistTasksDone != nil: // anybody may have written what is ticked
		return checklistName(m.ticked())
	}
	return ""
}

func originName(origin *models.MessageOrigin) string {
	signed := func(chat models.Chat, signature *string) string {
		return chatName(chat, *cmp.Or(signature, new("")))
	}
	switch {
	case origin == nil:
	case origin.MessageOriginUser != nil:
		return userName(origin.MessageOriginUser.SenderUser)
	case origin.MessageOriginHiddenUser != nil:
		return origin.MessageOriginHiddenUser.SenderUserName
	case origin.MessageOriginChat != nil:
		return signed(origin.MessageOriginChat.SenderChat, origin.MessageOriginChat.AuthorSignature)
	case origin.MessageOriginChannel != nil:
		return signed(origin.MessageOriginChannel.Chat, origin.MessageOriginChannel.AuthorSignature)
	}
	return ""
}

// userName adds the handle, since anybody can take any name.
func userName(user models.User) string {
	if name := person(user).Name; name != user.Username {
		return named(name, user.Username)
	}
	return named(user.Username, "")
}

func chatName(chat models.Chat, signature string) string {
	return named(cmp.Or(chat.Title, strings.TrimSpace(chat.FirstName+" "+chat.LastName), chat.Username), signature)
}

func named(name, detail string) string {
	if name = cmp.Or(name, "?"); detail != "" {
		name += " (" + detail + ")"
	}
	return name
}
