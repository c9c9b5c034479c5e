// Package mirror is a chat bridge without its chat service. It decides what to
// post and when, turns what people write into operations, and keeps its place
// in the tracker. A chat service adds an adapter that implements Service.
package mirror

import (
	"context"
	"errors"
	"fmt"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
)

// Service is a chat service. Its ids are opaque, and those of messages are
// unique across rooms. Its errors never hold a secret; any error other than the
// ones below is taken to be temporary.
type Service interface {
	// Inspect describes the bot and, unless it is "", its room.
	Inspect(ctx context.Context, room string) (Standing, error)
	// Poll waits a few seconds for updates. Passing it the cursor that it returned
	// confirms those updates; until then the service offers them again. The first cursor is "",
	// and so is the room until there is one.
	Poll(ctx context.Context, room, cursor string) (updates []Update, next string, err error)
	Send(ctx context.Context, post Post) (id string, err error)
	// Edit replaces a message's text, and removes its buttons.
	Edit(ctx context.Context, id string, text richtext.Text) error
	// Delete removes a message, whoever wrote it. One that is gone already is no error.
	Delete(ctx context.Context, id string) error
	// BlankFile puts an empty document in the place of a file that the bot has posted.
	BlankFile(ctx context.Context, id string) error
	// Acknowledge shows a short text to whoever pressed a button.
	Acknowledge(ctx context.Context, press, text string) error
	// DeleteTopic removes a topic with all its messages, or at least its name. One that is gone already is no error.
	DeleteTopic(ctx context.Context, room, id string) error
	Fetch(ctx context.Context, file string) ([]byte, error)
	// NewMark returns a Mark for a post that is about to be sent, so that it is not sent twice if the answer is lost.
	NewMark(ctx context.Context, post Post) (string, error)
	// Recover returns the post that bears a mark, or "" if it has not arrived. It does what Send had left to do.
	Recover(ctx context.Context, room, mark string) (id string, err error)
	// Bears reports whether a message to which a recent update refers is the post with a mark. It posts nothing.
	Bears(ctx context.Context, id, mark string) (bool, error)
}

// Counter is a Service whose posts bear no mark, and which finds one by the numbering of messages.
// It is asked only about the last post to a room, and never about two at once. Each attempt has a new Mark.
type Counter interface {
	Service
	// Count says how far the numbering has come. It is saved, and each session begins by passing it to ResumeCount.
	Count() string
	ResumeCount(count string)
}

// A Service gives up a call that has had no answer for CallTime, or for TransferTime if it carries a file.
const (
	CallTime     = 20 * time.Second
	TransferTime = 3 * time.Minute
)

// Limits are what a service allows.
type Limits struct {
	Message   richtext.Limits
	FileBytes int64
	// Posts are at least Gap apart, and beyond a burst of three, Interval apart.
	Gap, Interval time.Duration
}

// Standing is how the bot stands with its service.
type Standing struct {
	Account string
	Topics  bool
	// PrivacyMode says that the service hides ordinary messages from the bot.
	PrivacyMode bool
}

// Post is one outgoing message: a text, or a file.
type Post struct {
	Room, Topic string
	ReplyTo     string
	Text        richtext.Text
	Buttons     []Button
	File        *File
	Silent      bool
	// OpensTopic makes a topic that is named Text. Its id takes the place of the post's.
	OpensTopic bool
	// InThread says that ReplyTo starts a task's thread. If that is gone, the post is refused with ErrThreadGone.
	InThread bool
	// Mark, unless empty, is from NewMark. It stays the same for as long as the post is in doubt.
	Mark string
}

// Button is a choice under a message. Data is a few ASCII characters.
type Button struct{ Label, Data string }

// File is an attachment. An incoming one has an ID to fetch, and an outgoing one its Content.
type File struct {
	ID, Name, ContentType string
	Content               []byte
	// Spoken marks a video that is sent as a voice note is. Audio needs no mark.
	Spoken bool

	// onBoard says that ID is the tracker's, and not the service's.
	onBoard bool
}

// Person is an account on the service.
type Person struct {
	ID, Name, Handle string
	// Shared marks a name under which several people write, and which nobody may link. Admin says that they run the room.
	Shared, Admin bool
}

// Update is something that happened in a room: a message, an edit, a press or a move.
type Update struct {
	// Key is the same each time that the service offers this update.
	Key   string
	Room  api.BridgeRoom
	Topic string
	From  Person
	// Private says that Room is the chat of From with the bot, which nobody else reads.
	Private bool
	// Message is the message written, edited or pressed on.
	Message string
	Text    richtext.Text
	Files   []File
	Edited  bool
	// Reworded says that a new message was edited before the bridge could read it, so that its first words are not known.
	Reworded bool
	// Origin names whose Text and Files these are, if they are not From's own, as in a forward.
	Origin string
	// Unreadable says that the message holds something that Text and Files do not show.
	Unreadable bool
	// Album is shared by the messages that a person has sent as one.
	Album string
	// Version is for a service that reports edits which change nothing.
	Version Version
	// Replied is what the message answered holds. With an Origin and External, it stands elsewhere, where the board may not have it.
	Replied  *Update
	External bool
	// ReplyTo is the message answered, and Quote the part of it that the author picked.
	ReplyTo, Quote string
	// Thread is the first message of a flat thread, in which ReplyTo is only a guess.
	Thread string
	// Deleted says that Message is gone. From is empty unless its author deleted it.
	Deleted bool
	// Command, without its prefix, has Text as its argument.
	Command string
	// Press identifies the press of the button that holds Data.
	Press, Data string
	// MovedTo is the room's new id.
	MovedTo string

	// album lists the messages whose files were gathered into this update, which is one of them.
	album []Update
	// aside is set while the update is tried again in the background.
	aside *aside
}

// The refusals of a Service.
var (
	ErrRefused      = errors.New("the chat service will never accept this")
	ErrCannotPost   = errors.New("the bot may not post in its room")
	ErrTopicGone    = errors.New("the topic is closed or deleted")
	ErrThreadGone   = fmt.Errorf("%w: its thread is deleted", ErrRefused)
	ErrOtherPoller  = errors.New("another program reads this bot's updates")
	ErrUnauthorized = errors.New("the chat service does not know the bot's token")
)

// BusyError asks for a pause.
type BusyError struct{ Wait time.Duration }

func (e *BusyError) Error() string { return "the chat service asks to wait " + e.Wait.String() }

// UnsentError is a failure of Send after which the post is certain not to have arrived.
type UnsentError struct{ Err error }

func (e *UnsentError) Error() string { return e.Err.Error() }
func (e *UnsentError) Unwrap() error { return e.Err }

// MovedError says that the room has a new id.
type MovedError struct{ Room string }

func (e *MovedError) Error() string { return "the room has moved to " + e.Room }
