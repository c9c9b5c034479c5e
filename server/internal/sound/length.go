package sound

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"time"
)

var (
	big    = binary.BigEndian
	little = binary.LittleEndian
)

// Length is how long a recording plays, or 0 if its format does not say.
func Length(data []byte) time.Duration {
	switch container(data) {
	case ".ogg":
		return oggLength(data)
	case ".webm":
		return webmLength(data)
	case ".mp4", ".m4a":
		return mp4Length(data)
	case ".wav":
		return wavLength(data)
	case ".flac":
		return flacLength(data)
	case ".mp3":
		return mp3Length(data)
	}
	return 0
}

// lasts is the time of so many units at a rate a second. A damaged file may claim any number.
func lasts(units, rate uint64) time.Duration {
	const most = 1e6
	if rate == 0 {
		return 0
	}
	return time.Duration(min(float64(units)/float64(rate), most) * float64(time.Second))
}

// from returns what follows a mark, if that is at least so long.
func from(data []byte, mark string, least int) []byte {
	if _, rest, found := bytes.Cut(data, []byte(mark)); found && len(rest) >= least {
		return rest
	}
	return nil
}

// oggLength reads the count of samples from the last page that ends a packet.
func oggLength(data []byte) time.Duration {
	const header = 27
	var rate, samples uint64
	if first := data[:min(len(data), 128)]; from(first, "OpusHead", 0) != nil {
		rate = 48_000
	} else if vorbis := from(first, "\x01vorbis", 9); vorbis != nil {
		rate = uint64(little.Uint32(vorbis[5:]))
	}
	for len(data) >= header && bytes.HasPrefix(data, []byte("OggS")) {
		if position := little.Uint64(data[6:]); position>>63 == 0 {
			samples = position
		}
		size := header + int(data[header-1])
		for _, segment := range data[header:min(size, len(data))] {
			size += int(segment)
		}
		data = data[min(size, len(data)):]
	}
	return lasts(samples, rate)
}

// webmLength is the time of the last block, since a browser writes neither the duration nor the sizes of what holds the blocks.
func webmLength(data []byte) time.Duration {
	const (
		segment, info, cluster  = 0x8538067, 0x549A966, 0xF43B675
		scale, timestamp, block = 0xAD7B1, 0x67, 0x23
	)
	var nanoseconds, start, last uint64 = 1e6, 0, 0
	for len(data) > 0 {
		var id, size uint64
		id, data = varint(data)
		if size, data = varint(data); id == segment || id == info || id == cluster {
			continue
		}
		body := data[:min(size, uint64(len(data)))]
		switch data = data[len(body):]; {
		case id == scale:
			nanoseconds = number(body)
		case id == timestamp:
			start, last = number(body), number(body)
		case id == block && len(body) >= 3 && body[1] < 0x80:
			last = start + number(body[1:3])
		}
	}
	return lasts(last*nanoseconds, 1e9)
}

// varint reads a number whose leading zeros tell its width.
func varint(data []byte) (uint64, []byte) {
	if len(data) == 0 || data[0] == 0 || bits.LeadingZeros8(data[0]) >= len(data) {
		return 0, nil
	}
	width := bits.LeadingZeros8(data[0]) + 1
	return number(data[:width]) &^ (1 << (7 * width)), data[width:]
}

func number(digits []byte) (n uint64) {
	for _, digit := range digits {
		n = n<<8 | uint64(digit)
	}
	return n
}

func wavLength(data []byte) time.Duration {
	format := from(data, "fmt ", 16)
	if format == nil {
		return 0
	}
	return lasts(uint64(max(len(from(format, "data", 4))-4, 0)), uint64(little.Uint32(format[12:])))
}

func flacLength(data []byte) time.Duration {
	if len(data) < 26 {
		return 0
	}
	packed := big.Uint64(data[18:]) // 20 bits of rate, 8 of channels and depth, and 36 of samples
	return lasts(packed&(1<<36-1), packed>>44)
}

func mp3Length(data []byte) (length time.Duration) {
	if len(data) >= 10 && bytes.HasPrefix(data, []byte("ID3")) {
		tag := 10 + (int(data[6])<<21 | int(data[7])<<14 | int(data[8])<<7 | int(data[9]))
		data = data[min(tag, len(data)):]
	}
	for f := mp3Frame(data); f.size > 0; f = mp3Frame(data) {
		length, data = length+f.length, data[min(f.size, len(data)):]
	}
	return length
}

type frame struct {
	size   int
	length time.Duration
}

// mp3Frame reads the header of a frame of layer III. It is the zero frame if there is none.
func mp3Frame(data []byte) frame {
	if len(data) < 4 || data[0] != 0xFF || data[1]&0xE6 != 0xE2 {
		return frame{}
	}
	version := data[1] >> 3 & 3
	samples, kilobits := 576, [16]int{0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160}
	if version == 3 {
		samples, kilobits = 1152, [16]int{0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320}
	}
	rate := [4]int{44_100, 48_000, 32_000}[data[2]>>2&3] * [4]int{1, 0, 2, 4}[version] / 4
	if rate == 0 || kilobits[data[2]>>4] == 0 {
		return frame{}
	}
	return frame{samples*125*kilobits[data[2]>>4]/rate + int(data[2]>>1&1), time.Duration(samples) * time.Second / time.Duration(rate)}
}
