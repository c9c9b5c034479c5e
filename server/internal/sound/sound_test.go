package sound_test

import (
	"encoding/binary"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"uix.su/teamboard/internal/double/speech"
	"uix.su/teamboard/server/internal/sound"
)

func zeros(n int) string { return strings.Repeat("\x00", n) }

func box(name, content string) string {
	return numbers(uint32(8+len(content))) + name + content
}

func numbers(values ...uint32) string {
	var data []byte
	for _, value := range values {
		data = binary.BigEndian.AppendUint32(data, value)
	}
	return string(data)
}

// mp4 lasts 90 seconds.
func mp4(handlers ...string) string {
	movie := box("mvhd", zeros(12)+"\x00\x00\x03\xe8\x00\x01\x5f\x90")
	for _, handler := range handlers {
		movie += box("trak", box("hdlr", zeros(8)+handler))
	}
	return box("ftyp", "isom") + box("moov", movie)
}

// fragmented states no length, as Safari writes it. Its track 7 counts 1,000 units a second, and a sample lasts 20 unless a fragment says otherwise.
func fragmented(tables string, fragments ...string) string {
	media := box("mdhd", zeros(12)+numbers(1000, 0)) + box("hdlr", zeros(8)+"soun") + box("minf", box("stbl", tables))
	file := box("ftyp", "iso5") + box("moov", box("mvhd", zeros(12)+numbers(600, 0))+
		box("trak", box("tkhd", zeros(12)+numbers(7))+box("mdia", media))+box("mvex", box("trex", numbers(0, 7, 1, 20, 0, 0))))
	for _, fragment := range fragments {
		file += box("moof", box("traf", fragment)) + box("mdat", "sound")
	}
	return file
}

// Fragments of two, three and four seconds, by each of the ways to say how long a sample lasts.
var (
	byTrack    = box("tfhd", numbers(0, 7)) + box("trun", numbers(0, 100))
	byFragment = box("tfhd", numbers(0xB, 7, 0, 0, 1, 30)) + box("trun", numbers(0, 60)) + box("trun", numbers(0x200, 40)+zeros(160))
	bySample   = box("tfhd", numbers(0, 7)) + box("trun", numbers(0x305, 2, 99, 99, 1500, 99, 2500, 99))
)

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
	{"safari.mp4", fragmented("", byTrack, byFragment, bySample), ".mp4", "audio/mp4", 9 * time.Second},
	{"begun whole.mp4", fragmented(box("stts", numbers(0, 2, 10, 50, 25, 20)), byTrack), ".mp4", "audio/mp4", 3 * time.Second},
	{"cut off.mp4", strings.TrimSuffix(fragmented("", byTrack, bySample), "und"), ".mp4", "audio/mp4", 6 * time.Second},
	{"no such track.mp4", fragmented("", box("tfhd", numbers(0, 8))+box("trun", numbers(0, 100))), ".mp4", "audio/mp4", 0},
	{"false count.mp4", fragmented("", box("tfhd", numbers(0, 7))+box("trun", numbers(0x100, 1<<32-1, 1000))), ".mp4", "audio/mp4", time.Second},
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
		for end := range min(len(data), 1000) {
			sound.Type("a", data[:end:end])
			assert.GreaterOrEqual(t, sound.Length(data[:end:end]), time.Duration(0))
		}
	})
}
