package telegram_test

import (
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-telegram/bot/models"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/telegram/telegramtest"
)

// kind is a message as the Bot API writes it, and what must become of it. FILE stands for a file's id.
type kind struct {
	json string
	// text is stored under the sender's name, or if from is set, as a quotation of that.
	text, from string
	// files are the names of the attachments.
	files string
	// told says that the sender hears that the board cannot show it.
	told bool
}

const (
	fromMallory = `{"type": "user", "date": 1, "sender_user": {"id": 66, "first_name": "Mallory"}}`
	aChecklist  = `{"title": "Release", "tasks": [{"id": 1, "text": "Tag", "completion_date": 1}, {"id": 2, "text": "Ship"}]}`
	mark        = "(This message holds something that the board cannot show; open it in the chat app.)"
)

// kinds has, for each field of a message that carries or changes its content, a message with that field.
var kinds = map[string]kind{
	"text":             {json: `"text": "hello"`, text: "hello"},
	"entities":         {json: `"text": "a b", "entities": [{"type": "bold", "offset": 2, "length": 1}]`, text: "a **b**"},
	"caption":          {json: `"caption": "look", "photo": [{"file_id": FILE}]`, text: "look", files: "photo.jpg"},
	"caption_entities": {json: `"caption": "ls", "caption_entities": [{"type": "code", "length": 2}], "photo": [{"file_id": FILE}]`, text: "`ls`", files: "photo.jpg"},
	"rich_message":     {json: `"rich_message": {"blocks": [{"type": "heading", "size": 2, "text": "Plan"}, {"type": "photo", "photo": [{"file_id": FILE}]}]}`, text: "## Plan", files: "photo.jpg"},
	"media_group_id":   {json: `"media_group_id": "1", "photo": [{"file_id": FILE}]`, files: "photo.jpg"},

	"photo":      {json: `"photo": [{"file_id": "small"}, {"file_id": FILE}]`, files: "photo.jpg"},
	"live_photo": {json: `"live_photo": {"file_id": FILE, "photo": [{"file_id": FILE}]}`, files: "photo.jpg live-photo.mp4"},
	"animation":  {json: `"animation": {"file_id": FILE}, "document": {"file_id": FILE}`, files: "animation.mp4"},
	"audio":      {json: `"audio": {"file_id": FILE, "performer": "Ann", "title": "Call no. 2", "mime_type": "audio/mp4"}`, files: "Ann - Call no. 2.m4a"},
	"document":   {json: `"document": {"file_id": FILE, "file_name": "Makefile"}`, files: "Makefile"},
	"video":      {json: `"video": {"file_id": FILE, "mime_type": "video/quicktime"}`, files: "video.mov"},
	"video_note": {json: `"video_note": {"file_id": FILE}`, files: "video-note.mp4"},
	"voice":      {json: `"voice": {"file_id": FILE, "mime_type": "audio/mpeg"}`, files: "voice.mp3"},

	"sticker":  {json: `"sticker": {"file_id": FILE, "emoji": "👍"}`, text: "👍"},
	"dice":     {json: `"dice": {"emoji": "🎲", "value": 4}`, text: "🎲 4"},
	"contact":  {json: `"contact": {"first_name": "Ann", "phone_number": "+100"}`, text: "👤 Ann, +100"},
	"location": {json: `"location": {"latitude": 55.75, "longitude": 37.6}`, text: "📍 (55.750000, 37.600000)"},
	"venue":    {json: `"venue": {"title": "Office", "address": "1 Main St", "location": {"latitude": 1, "longitude": 2}}, "location": {}`, text: "📍 Office, 1 Main St (1.000000, 2.000000)"},
	"game":     {json: `"game": {"title": "Chess", "description": "Play"}`, text: "🎮 Chess\n\nPlay"},
	"invoice":  {json: `"invoice": {"title": "Hosting", "description": "May"}`, text: "🧾 Hosting\n\nMay"},
	"poll": {json: `"poll": {"question": "Colour?", "description": "For the logo", "options": [{"text": "Red", "media": {"photo": [{"file_id": FILE}]}}, {"text": "Blue"}]}`,
		text: "📊 Colour?\n\nFor the logo\n\n- Red\n- Blue", files: "photo.jpg"},
	"poll_option_added":     {json: `"poll_option_added": {"option_text": "Green"}`, text: "📊 ➕ Green"},
	"checklist":             {json: `"checklist": ` + aChecklist, text: "Release\n\n- [x] Tag\n- [ ] Ship"},
	"checklist_tasks_added": {json: `"checklist_tasks_added": {"tasks": [{"id": 3, "text": "Rest"}]}`, text: "- [ ] Rest"},
	"checklist_tasks_done": {json: `"checklist_tasks_done": {"checklist_message": {"checklist": ` + aChecklist + `}, "marked_as_done_task_ids": [2]}`,
		text: "> - [x] Ship", from: "☑ Release"},

	"forward_origin":       {json: `"text": "hi", "forward_origin": ` + fromMallory, text: "> hi", from: "Mallory"},
	"is_automatic_forward": {json: `"text": "hi", "is_automatic_forward": true`, text: "> hi", from: "?"},
	"via_bot":              {json: `"text": "hi", "via_bot": {"first_name": "Wiki"}`, text: "> hi", from: "Wiki"},
	"sender_business_bot":  {json: `"text": "hi", "sender_business_bot": {"first_name": "Clerk"}`, text: "> hi", from: "Clerk"},
	"external_reply":       {json: `"text": "so?", "external_reply": {"origin": ` + fromMallory + `, "dice": {"emoji": "🎲", "value": 1}}`, text: "> 🎲 1", from: "Mallory"},
	"quote":                {json: `"text": "so?", "quote": {"text": "hi"}, "external_reply": {"origin": ` + fromMallory + `}`, text: "> hi", from: "Mallory"},
	"reply_to_story":       {json: `"text": "so?", "reply_to_story": {"chat": {"title": "News"}}`, text: mark, from: "News"},
	"story":                {json: `"story": {"chat": {"title": "News"}}`, text: mark, from: "News", told: true},

	"widget":           {json: `"widget": {"html": "<b>hi</b>"}`, text: mark, told: true},
	"paid_media":       {json: `"caption": "mine", "paid_media": {"star_count": 1}`, text: "mine\n\n" + mark, told: true},
	"giveaway":         {json: `"giveaway": {"winner_count": 1}`, text: mark, told: true},
	"giveaway_winners": {json: `"giveaway_winners": {"winner_count": 1}`, text: mark, told: true},
}

// ignored are the kinds that leave no trace on purpose, by the reason.
var ignored = map[string]string{
	"Telegram's own news of the chat": `new_chat_members left_chat_member chat_owner_left chat_owner_changed new_chat_title new_chat_photo
		delete_chat_photo group_chat_created supergroup_chat_created channel_chat_created message_auto_delete_timer_changed pinned_message
		boost_added chat_background_set community_chat_added community_chat_joined community_chat_removed forum_topic_created forum_topic_edited
		forum_topic_closed forum_topic_reopened general_forum_topic_hidden general_forum_topic_unhidden video_chat_scheduled video_chat_started
		video_chat_ended video_chat_participants_invited poll_option_deleted proximity_alert_triggered`,
	"money and gifts": `successful_payment refunded_payment gift unique_gift gift_upgrade_sent ton_wallet_transfer giveaway_created giveaway_completed
		direct_message_price_changed paid_message_price_changed paid_messages_waived suggested_post_approved suggested_post_approval_failed
		suggested_post_declined suggested_post_paid suggested_post_refunded`,
	"answers to what this bot never offers": `users_shared chat_shared connected_website write_access_allowed passport_data web_app_data
		managed_bot_created ephemeral_message_id`,
}

// details only accompany a kind. A message with one is stored as it would be without.
const details = `direct_messages_topic sender_boost_count sender_tag receiver_user business_connection_id reply_to_checklist_task_id edit_date
	has_protected_content is_from_offline is_paid_post author_signature paid_star_count link_preview_options suggested_post_info effect_id
	show_caption_above_media has_media_spoiler guest_bot_caller_user guest_bot_caller_chat guest_query_id reply_to_poll_option_id reply_markup`

// envelope says who wrote where, which other tests vary.
const envelope = `message_id message_thread_id is_topic_message date chat from sender_chat reply_to_message migrate_to_chat_id migrate_from_chat_id`

// fieldsOf returns a type's fields by their names in JSON.
func fieldsOf[T any]() map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		fields[name] = field
	}
	return fields
}

func names[T any]() []string { return slices.Collect(maps.Keys(fieldsOf[T]())) }

// with returns m with something in one more field.
func with(m models.Message, name string) models.Message {
	value := reflect.ValueOf(&m).Elem().FieldByIndex(fieldsOf[models.Message]()[name].Index)
	switch value.Kind() {
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
	case reflect.Bool:
		value.SetBool(true)
	case reflect.String:
		value.SetString("x")
	default:
		value.SetInt(1)
	}
	if m.ChatBackgroundSet != nil {
		m.ChatBackgroundSet.Type = models.BackgroundType{Type: "chat_theme", Theme: &models.BackgroundTypeChatTheme{}}
	}
	return m
}

func TestTheTablesHoldEveryFieldThatTheLibraryKnows(t *testing.T) {
	listed := slices.Concat(slices.Collect(maps.Keys(kinds)), strings.Fields(details+" "+envelope))
	for _, fields := range ignored {
		listed = append(listed, strings.Fields(fields)...)
	}
	assert.ElementsMatch(t, names[models.Message](), listed, "decide what becomes of a message with the new field")
	for name, k := range kinds {
		assert.Contains(t, k.json, `"`+name+`":`)
	}
	// What is answered elsewhere is read as a message is, and a poll's media by name.
	assert.Subset(t, append(listed, "origin"), names[models.ExternalReplyInfo]())
	assert.ElementsMatch(t, strings.Fields("animation audio document live_photo location photo sticker venue video"), names[models.PollMedia]())
}

func TestEveryKindOfMessageIsStoredAnsweredOrIgnoredOnPurpose(t *testing.T) {
	w, _ := linkedWorld(t, false)
	me := w.phone(owner)
	for name, k := range kinds {
		var m models.Message
		require.NoError(t, json.Unmarshal([]byte("{"+strings.ReplaceAll(k.json, "FILE", `"`+w.tg.AddFile([]byte(name))+`"`)+"}"), &m), name)
		said := w.after(func() { m = me.Send(m) })
		require.NotEmpty(t, said, name)
		text, files := said[0].Data.Text, []string{}
		for _, file := range said[0].Data.Attachments {
			files = append(files, path.Base(file.Path))
		}
		if k.from != "" {
			_, text, _ = strings.Cut(text, "\n\n")
		} else {
			assert.Equal(t, "owner", said[0].Actor, name)
		}
		told := strings.Contains(strings.Join(w.answers(m), ""), "cannot show")
		assert.Equal(t, k, kind{k.json, text, said[0].Data.Guest, strings.Join(files, " "), told}, name)
	}

	var sent []models.Message
	assert.Empty(t, w.after(func() {
		for _, fields := range ignored {
			for _, name := range strings.Fields(fields) {
				sent = append(sent, me.Send(with(models.Message{}, name)))
			}
		}
		sent = append(sent, w.write(owner, "/task@another_bot Not ours"))
	}))
	for _, m := range sent {
		assert.Empty(t, w.answers(m))
	}

	detailed := models.Message{Text: "plain"}
	for _, name := range strings.Fields(details) {
		detailed = with(detailed, name)
	}
	said := w.only(func() { me.Send(detailed) })
	require.Equal(t, []string{"owner", "plain"}, []string{said.Actor, said.Data.Text})
}

func TestEveryKindOfUpdateIsAskedForOrLeftOutOnPurpose(t *testing.T) {
	leftOut := map[string]string{
		"nothing that a person writes to the group or the bot": `update_id channel_post edited_channel_post message_reaction message_reaction_count
			poll poll_answer my_chat_member chat_member chat_join_request chat_boost removed_chat_boost`,
		"modes that this bot does not have": `business_connection business_message edited_business_message deleted_business_messages inline_query
			chosen_inline_result widget_query shared_widget_query shipping_query pre_checkout_query purchased_paid_media managed_bot guest_message
			subscription stopped_message_generation`,
	}
	w, asked := newWorld(t, models.Chat{ID: group}), make(chan string, 1)
	w.tg.Fail(func(r telegramtest.Request) *telegramtest.Failure {
		if r.Method == "getUpdates" && len(asked) == 0 {
			asked <- r.FormValue("allowed_updates")
		}
		return nil
	})
	w.start(group)
	var listed []string
	require.NoError(t, json.Unmarshal([]byte(<-asked), &listed))
	for _, kinds := range leftOut {
		listed = append(listed, strings.Fields(kinds)...)
	}
	require.ElementsMatch(t, names[models.Update](), listed)
}

const oggHead = "OggS\x00\x02\x00\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01\x13OpusHead\x01\x01\x38\x01\x80\xbb\x00\x00\x00\x00\x00"
