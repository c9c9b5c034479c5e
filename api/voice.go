package api

import "strings"

// The limits of a recording that is transcribed. A larger one is kept, without words.
const (
	MaxRecordingBytes   = 25_000_000
	MaxRecordingMinutes = 15
)

// The states of a Recording.
const (
	RecordingWaiting = "waiting"
	RecordingDone    = "done"
	RecordingFailed  = "failed"
)

// Voice holds the parts of a message that has recordings. The message's own text is always their Text.
type Voice struct {
	Caption    string      `json:"caption,omitempty" doc:"What was typed beside the recordings"`
	Recordings []Recording `json:"recordings"`
	Held       bool        `json:"held,omitempty" doc:"It wakes its agents once it has words and no recording waits"`
	Ask        string      `json:"ask,omitempty" doc:"The Ask that it replies to"`
	Answer     int64       `json:"answer,omitempty" doc:"The seq of the answer that its words became"`
	Quiet      bool        `json:"quiet,omitempty" doc:"A bridge sent it with quiet, so its words wake nobody"`
	Overtaken  bool        `json:"overtaken,omitempty" doc:"Its sender answered its Ask in another way before it had words, so they wake nobody"`
}

// Recording is an attachment that its sender spoke.
type Recording struct {
	File      string  `json:"file" doc:"The attachment's id"`
	State     string  `json:"state" enum:"waiting,done,failed"`
	Text      string  `json:"text,omitempty" doc:"Its words"`
	Corrected bool    `json:"corrected,omitempty" doc:"Its sender has typed or corrected the words"`
	Reason    string  `json:"reason,omitempty" doc:"Why it failed"`
	Wording   Wording `json:"wording,omitzero"`
}

// Text is the caption and the words of each recording, a paragraph each.
func (v Voice) Text() string {
	text := v.Caption
	for _, recording := range v.Recordings {
		text = strings.TrimSpace(text + "\n\n" + recording.Text)
	}
	return text
}

// Has reports whether one of the recordings is in this state.
func (v Voice) Has(state string) bool {
	for _, recording := range v.Recordings {
		if recording.State == state {
			return true
		}
	}
	return false
}

// ChatTranscribeInput is the input of chat.transcribe.
type ChatTranscribeInput struct {
	Write
	Seq int64 `json:"seq" minimum:"1"`
}

// ChatTranscribe tries a message's failed recordings again.
var ChatTranscribe = declare[ChatTranscribeInput, Event](Spec{
	Name: "chat.transcribe", Summary: "Try again to transcribe the failed recordings of one's own message",
	Level: LevelWorker, Args: []string{"seq"}, HumanOnly: true})
