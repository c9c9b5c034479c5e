// Package sound tells the format and the length of a recording, without decoding it.
package sound

import (
	"bytes"
	"path"
	"regexp"
	"strings"
)

// Is reports the content type of a file that holds only sound.
func Is(contentType string) bool {
	return strings.HasPrefix(contentType, "audio/") || contentType == "application/ogg"
}

// MayHold also admits a video, of which the sound can be transcribed.
func MayHold(contentType string) bool {
	return Is(contentType) || strings.HasPrefix(contentType, "video/")
}

// container names a format by its first bytes, as the extension that speech services know it by. It is "" for any other.
func container(data []byte) string {
	has := func(at int, magic string) bool { return len(data) > at && bytes.HasPrefix(data[at:], []byte(magic)) }
	switch {
	case has(0, "OggS"):
		return ".ogg"
	case has(0, "\x1a\x45\xdf\xa3"):
		return ".webm"
	case has(4, "ftypM4A"):
		return ".m4a"
	case has(4, "ftyp"):
		return ".mp4"
	case has(0, "RIFF") && has(8, "WAVE"):
		return ".wav"
	case has(0, "fLaC"):
		return ".flac"
	case has(0, "ID3") || mp3Frame(data).size > 0:
		return ".mp3"
	}
	return ""
}

var plainExtension = regexp.MustCompile(`^\.[a-z0-9]{1,5}$`)

// Extension is the one to send a recording under. OpenAI goes by it alone, and
// refuses Ogg under the names .oga and .opus, which chat services give it.
func Extension(name string, data []byte) string {
	if known := container(data); known != "" {
		return known
	}
	return plainExtension.FindString(strings.ToLower(path.Ext(name)))
}

var (
	// A Matroska track's codec, and an MP4 track's handler.
	webmTrack = regexp.MustCompile(`([AV])_(?:OPUS|VORBIS|AAC|PCM|FLAC|MPEG|VP8|VP9|AV1|THEORA)`)
	mp4Track  = regexp.MustCompile(`(?s)hdlr\x00{8}(soun|vide)`)
)

// oggSound matches an Ogg file whose first stream is sound. In a video, the picture's comes first.
var oggSound = regexp.MustCompile(`(?s)^OggS.{1,24}(OpusHead|\x01vorbis)`)

// Type is the content type of a file that holds only sound, where net/http takes it for a video or for nothing. Otherwise it is "".
func Type(name string, head []byte) string {
	only := func(tracks *regexp.Regexp, kind string) bool {
		found := tracks.FindAllSubmatch(head, -1)
		for _, track := range found {
			if string(track[1]) != kind {
				return false
			}
		}
		return len(found) > 0
	}
	switch format, extension := container(head), strings.ToLower(path.Ext(name)); {
	case format == ".webm" && only(webmTrack, "A"):
		return "audio/webm"
	case format == ".m4a", format == ".mp4" && (extension == ".m4a" || listsTracks(head) && only(mp4Track, "soun")):
		return "audio/mp4"
	case format == ".ogg" && oggSound.Match(head):
		return "audio/ogg"
	case format == ".flac":
		return "audio/flac"
	case format == ".mp3" && (extension == ".mp3" || mp3Frame(head[min(mp3Frame(head).size, len(head)):]).size > 0):
		return "audio/mpeg"
	}
	return ""
}

// listsTracks reports an MP4 whose list of tracks lies wholly in its first bytes.
func listsTracks(head []byte) bool { return box(head, "moov") != nil }
