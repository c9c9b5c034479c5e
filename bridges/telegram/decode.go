package telegram

import (
	"encoding/json"
	"slices"

	"github.com/go-telegram/bot/models"
)

// update is what the bridge reads of the kinds of update that it asks for.
type update struct {
	ID            int64    `json:"update_id"`
	Message       *message `json:"message"`
	EditedMessage *message `json:"edited_message"`
	CallbackQuery *struct {
		ID      string      `json:"id"`
		From    models.User `json:"from"`
		Message *message    `json:"message"`
		Data    string      `json:"data"`
	} `json:"callback_query"`
}

// UnmarshalJSON lets no update hold up those behind it. Only a press can fail, and its sender sees that it has got no answer.
func (u *update) UnmarshalJSON(data []byte) error {
	type fields update
	if json.Unmarshal(data, (*fields)(u)) != nil {
		u.CallbackQuery = nil
	}
	return nil
}

func (u update) album() string {
	if u.Message == nil {
		return ""
	}
	return u.Message.MediaGroupID
}

// message is the library's, read field by field, so that one which the library cannot read costs only itself.
type message struct {
	models.Message
	fields map[string]json.RawMessage
	// damaged says that a field could not be read.
	damaged bool
	page    page
	// replied is the message answered in this chat, and external one elsewhere, which has the same fields for its content.
	replied, external *message
}

func (m *message) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &m.fields) != nil {
		m.damaged = true
	}
	for name, value := range m.fields {
		var err error
		switch name {
		case "rich_message":
			m.page, err = readPage(value)
		case "reply_to_message":
			err = json.Unmarshal(value, &m.replied)
		case "external_reply":
			err = json.Unmarshal(value, &m.external)
		case "origin":
			err = json.Unmarshal(value, &m.ForwardOrigin)
		default:
			field, _ := json.Marshal(map[string]json.RawMessage{name: value}) // it was JSON a moment ago
			err = json.Unmarshal(field, &m.Message)
		}
		m.damaged = m.damaged || err != nil
	}
	return nil
}

func (m *message) has(field string) bool { return m.fields[field] != nil }

// isService reports what Telegram itself says in a chat. A kind that is not listed is taken for a person's, who is then told.
func (m *message) isService() bool { return slices.ContainsFunc(serviceFields, m.has) }

var serviceFields = []string{
	// Members, and the chat's settings.
	"new_chat_members", "left_chat_member", "chat_owner_left", "chat_owner_changed", "new_chat_title", "new_chat_photo", "delete_chat_photo",
	"group_chat_created", "supergroup_chat_created", "channel_chat_created", "message_auto_delete_timer_changed", "pinned_message",
	"boost_added", "chat_background_set", "community_chat_added", "community_chat_joined", "community_chat_removed",
	"forum_topic_created", "forum_topic_edited", "forum_topic_closed", "forum_topic_reopened",
	"general_forum_topic_hidden", "general_forum_topic_unhidden",
	// Calls, and the housekeeping of a poll or a live location.
	"video_chat_scheduled", "video_chat_started", "video_chat_ended", "video_chat_participants_invited",
	"poll_option_deleted", "proximity_alert_triggered",
	// Money and gifts.
	"successful_payment", "refunded_payment", "gift", "unique_gift", "gift_upgrade_sent", "ton_wallet_transfer",
	"giveaway_created", "giveaway_completed", "direct_message_price_changed", "paid_message_price_changed", "paid_messages_waived",
	"suggested_post_approved", "suggested_post_approval_failed", "suggested_post_declined", "suggested_post_paid", "suggested_post_refunded",
	// Answers to what this bot never offers.
	"users_shared", "chat_shared", "connected_website", "write_access_allowed", "passport_data", "web_app_data", "managed_bot_created",
	"ephemeral_message_id",
}
