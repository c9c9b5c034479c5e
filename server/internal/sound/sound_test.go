package sound_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"uix.su/teamboard/internal/double/speech"
	"uix.su/teamboard/server/internal/sound"
)

func zeros(n int) string { return strings.Repeat("\x00", n) }

func box(name, content string) string {
	return zeros(3) + string([]byte{byte(8 + len(content))}) + name + content
}

// mp4 lasts 90 seconds.
func mp4(handlers ...string) string {
	movie := box("mvhd", zeros(12)+"\x00\x00\x03\xe8\x00\x01\x5f\x90")
	for _, handler := range handlers {
		movie += box("trak", box("hdlr", zeros(8)+handler))
	}
	return box("ftyp", "isom") + box("moov", movie)
}

// webm is as a browser writes it, with no sizes. Its last block begins at 61 seconds.
func webm(codecs string) string {
	const unknown = "\x01\xff\xff\xff\xff\xff\xff\xff"
	return "\x1a\x45\xdf\xa3\x80\x18\x53\x80\x67" + unknown + "\x16\x54\xae\x6b" + string([]byte{0x80 + byte(len(codecs))}) + codecs +
		"\x1f\x43\xb6\x75" + unknown + "\xe7\x82\xea\x60\xa3\x84\x81\x03\xe8\x80"
}

var samples = []struct {
	name, data, extension, contentType string
	length                             time.Duration
}{
	{"file_7.oga", string(speech.Lasting(time.Minute, "Hello")), ".ogg", "audio/ogg", time.Minute},
	{"voice.webm", webm("A_OPUS"), ".webm", "audio/webm", 61 * time.Second},
	{"screen.webm", webm("V_VP9 A_OPUS"), ".webm", "", 61 * time.Second},
	{"voice.mp4", mp4("soun"), ".mp4", "audio/mp4", 90 * time.Second},
	{"film.mp4", mp4("soun", "vide"), ".mp4", "", 90 * time.Second},
	{"memo", box("ftyp", "M4A "), ".m4a", "audio/mp4", 0},
	{"a.wav", "RIFF" + zeros(4) + "WAVEfmt " + zeros(12) + "\x40\x1f\x00\x00" + zeros(4) + "data" + zeros(4+16000), ".wav", "", 2 * time.Second},
	{"a.flac", "fLaC" + zeros(14) + "\x0b\xb8\x00\x00\x00\x02\x32\x80", ".flac", "audio/flac", 3 * time.Second},
	{"song", strings.Repeat("\xff\xfb\x94\x00"+zeros(380), 5), ".mp3", "audio/mpeg", 120 * time.Millisecond},
	{"a.AMR", "#!AMR\n", ".amr", "", 0},
	{"a.\"x\"", "", "", "", 0},
}

func TestFormats(t *testing.T) {
	for _, s := range samples {
		data := []byte(s.data)
		assert.Equal(t, []any{s.extension, s.contentType, s.length}, []any{sound.Extension(s.name, data), sound.Type(s.name, data), sound.Length(data)}, s.name)
	}
}

func FuzzADamagedFileHasALength(f *testing.F) {
	for _, s := range samples {
		f.Add([]byte(s.data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for end := range min(len(data), 200) {
			sound.Type("a", data[:end:end])
			assert.GreaterOrEqual(t, sound.Length(data[:end:end]), time.Duration(0))
		}
	})
}
