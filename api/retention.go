package api

import "time"

// CallbackResync is the type of the post that tells a receiver that events which it had yet to get were compacted.
const CallbackResync EventType = "resync"

// Retention says how long routine events are kept, and how far compaction has come.
type Retention struct {
	Days          int        `json:"days" doc:"Routine events older than this are removed; 0 keeps everything"`
	CompactedTo   *time.Time `json:"compacted_to,omitempty" doc:"No routine event is left up to this time"`
	RemovedEvents int64      `json:"removed_events"`
	OldestCursor  int64      `json:"oldest_cursor" doc:"Reading after a smaller seq gets resync"`
	DatabaseBytes int64      `json:"database_bytes" doc:"The size of the whole database"`
}

// RetentionUpdateInput is the input of retention.update.
type RetentionUpdateInput struct {
	Write
	Days int `json:"days" minimum:"0" maximum:"3650" doc:"7 or more; 0 keeps everything"`
}

// Operations on retention.
var (
	RetentionGet = declare[Empty, Retention](Spec{
		Name: "retention.get", Summary: "Show how long routine events are kept, and the size of the database",
		Level: LevelOwner, HumanOnly: true})
	RetentionUpdate = declare[RetentionUpdateInput, Retention](Spec{
		Name: "retention.update", Summary: "Remove routine events once they are so many days old; messages, verdicts and merges stay",
		Level: LevelOwner, HumanOnly: true})
)
