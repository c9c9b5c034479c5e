package mattermost

// User is an account.
type User struct {
	ID        string `json:"id"`
	Username  string `json:"username"`
	FirstName string `json:"first_name"`
	LastName  string `json:"last_name"`
	IsBot     bool   `json:"is_bot,omitempty"`
}

// The types of channel.
const (
	Open    = "O"
	Private = "P"
	Direct  = "D"
)

// Channel is a channel of any type.
type Channel struct {
	ID          string `json:"id"`
	Type        string `json:"type"`
	DisplayName string `json:"display_name"`
	DeleteAt    int64  `json:"delete_at"`

	hasBot bool
}

// Post is a message.
type Post struct {
	ID            string         `json:"id"`
	CreateAt      int64          `json:"create_at"`
	UpdateAt      int64          `json:"update_at"`
	EditAt        int64          `json:"edit_at"`
	DeleteAt      int64          `json:"delete_at"`
	UserID        string         `json:"user_id"`
	ChannelID     string         `json:"channel_id"`
	RootID        string         `json:"root_id"`
	OriginalID    string         `json:"original_id"`
	Message       string         `json:"message"`
	Type          string         `json:"type"`
	Props         map[string]any `json:"props"`
	FileIDs       []string       `json:"file_ids"`
	PendingPostID string         `json:"pending_post_id"`
	ReplyCount    int            `json:"reply_count"`
	Metadata      Metadata       `json:"metadata"`

	// Silent says that it was posted without notifications, and Mentions whom it would notify.
	Silent   bool     `json:"-"`
	Mentions []string `json:"-"`
}

// Metadata is what the server adds to a post for its reader.
type Metadata struct {
	Embeds    []map[string]any `json:"embeds,omitempty"`
	Files     []File           `json:"files,omitempty"`
	Reactions []Reaction       `json:"reactions,omitempty"`
}

// Reaction is one user's emoji on a post.
type Reaction struct {
	UserID    string `json:"user_id"`
	PostID    string `json:"post_id"`
	EmojiName string `json:"emoji_name"`
	CreateAt  int64  `json:"create_at"`
}

// File is an upload.
type File struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Size     int    `json:"size"`
	MimeType string `json:"mime_type"`
	Content  []byte `json:"-"`
}

type postList struct {
	Order []string        `json:"order"`
	Posts map[string]Post `json:"posts"`
}
