package speech

import (
	"bytes"
	"encoding/binary"
	"slices"
	"time"
)

const wordsTag = "WORDS="

// Recording is a voice note of three seconds, in which the stand-in hears these words.
func Recording(words string) []byte { return Lasting(3*time.Second, words) }

// Lasting is laid out as Telegram's voice notes are, as Opus in Ogg, with the words in a comment. It has no checksums, and does not play.
func Lasting(length time.Duration, words string) []byte {
	tags := binary.LittleEndian.AppendUint32([]byte("OpusTags\x00\x00\x00\x00\x01\x00\x00\x00"), uint32(len(wordsTag+words)))
	return slices.Concat(
		page(0, 0, []byte("OpusHead\x01\x01\x00\x00\x80\xbb\x00\x00\x00\x00\x00")),
		page(1, 0, append(tags, wordsTag+words+"\x00"...)),
		page(2, uint64(length.Seconds()*48_000), []byte("\xf8\xff\xfe")))
}

// Video is the start of an MP4 video, in which the stand-in hears these words.
func Video(words string) []byte {
	return []byte("\x00\x00\x00\x18ftypmp42\x00\x00\x00\x00mp42isom" + wordsTag + words + "\x00")
}

func page(number byte, samples uint64, packet []byte) []byte {
	segments := append(bytes.Repeat([]byte{255}, len(packet)/255), byte(len(packet)%255))
	header := binary.LittleEndian.AppendUint64([]byte("OggS\x00\x00"), samples)
	header = append(header, 1, 0, 0, 0, number, 0, 0, 0, 0, 0, 0, 0, byte(len(segments)))
	return slices.Concat(header, segments, packet)
}

func wordsIn(audio []byte) string {
	_, rest, _ := bytes.Cut(audio, []byte(wordsTag))
	words, _, _ := bytes.Cut(rest, []byte{0})
	return string(words)
}
