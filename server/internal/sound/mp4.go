package sound

import (
	"bytes"
	"iter"
	"math/bits"
	"time"
)

// boxes yields the content of each whole MP4 box of a type.
func boxes(data []byte, name string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := data; len(rest) >= 8; {
			size, header := uint64(big.Uint32(rest)), uint64(8)
			if size == 1 && len(rest) >= 16 {
				size, header = big.Uint64(rest[8:]), 16
			}
			if size < header || size > uint64(len(rest)) || string(rest[4:8]) == name && !yield(rest[header:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

// box follows a path of types, through the first box of each.
func box(data []byte, path ...string) []byte {
	if len(path) == 0 {
		return data
	}
	for content := range boxes(data, path[0]) {
		return box(content, path[1:]...)
	}
	return nil
}

// field is the nth number of 32 bits in a box, or 0 past its end. The first holds the box's version and flags.
func field(content []byte, n int) uint64 {
	if len(content) < 4*n+4 {
		return 0
	}
	return uint64(big.Uint32(content[4*n:]))
}

// afterDates is what a header holds after its two dates, which are twice as wide in version 1.
func afterDates(header []byte) (rest []byte, wide bool) {
	if len(header) >= 20 && header[0] == 1 {
		return header[20:], true
	}
	return header[min(12, len(header)):], false
}

func mp4Length(data []byte) time.Duration {
	movie := box(data, "moov")
	if box(movie, "mvex") == nil {
		return statedLength(movie)
	}
	return max(statedLength(movie), fragmentedLength(data, movie))
}

func statedLength(movie []byte) time.Duration {
	header, wide := afterDates(box(movie, "mvhd"))
	end := 8
	if wide {
		end = 12
	}
	if len(header) < end || len(bytes.Trim(header[4:end], "\xff")) == 0 { // unknown
		return 0
	}
	return lasts(number(header[4:end]), field(header, 0))
}

// track counts in units of its own, at a rate a second. A sample lasts usual of them, unless its fragment says otherwise.
type track struct{ rate, usual, units uint64 }

// fragmentedLength adds up the samples of the longest track. Whoever writes a file while recording, as Safari does, cannot state its length.
func fragmentedLength(data, movie []byte) (length time.Duration) {
	tracks := tracksOf(movie)
	for fragment := range boxes(data, "moof") {
		for part := range boxes(fragment, "traf") {
			header := box(part, "tfhd")
			if t := tracks[field(header, 1)]; t != nil {
				for run := range boxes(part, "trun") {
					t.units += runUnits(run, usualUnits(header, t.usual))
				}
			}
		}
	}
	for _, t := range tracks {
		length = max(length, lasts(t.units, t.rate))
	}
	return length
}

// tracksOf returns the tracks by their ids, with the samples that come before the first fragment.
func tracksOf(movie []byte) map[uint64]*track {
	tracks := map[uint64]*track{}
	for content := range boxes(movie, "trak") {
		id, _ := afterDates(box(content, "tkhd"))
		rate, _ := afterDates(box(content, "mdia", "mdhd"))
		t, times := &track{rate: field(rate, 0)}, box(content, "mdia", "minf", "stbl", "stts")
		for n := 2; n < len(times)/4; n += 2 {
			t.units += field(times, n) * field(times, n+1)
		}
		tracks[field(id, 0)] = t
	}
	for defaults := range boxes(box(movie, "mvex"), "trex") {
		if t := tracks[field(defaults, 1)]; t != nil {
			t.usual = field(defaults, 3)
		}
	}
	return tracks
}

// usualUnits is how long a fragment's samples last. Its flags say which fields its header has.
func usualUnits(header []byte, ofTrack uint64) uint64 {
	const hasWideOffset, hasDescription, hasDuration = 0x1, 0x2, 0x8
	flags := field(header, 0)
	if flags&hasDuration == 0 {
		return ofTrack
	}
	return field(header, 2+2*bits.OnesCount64(flags&hasWideOffset)+bits.OnesCount64(flags&hasDescription))
}

// runUnits is how long a run of samples lasts. Its flags say which fields it has once, and which for each sample.
func runUnits(run []byte, usual uint64) (units uint64) {
	const once, forEach, hasDuration = 0x5, 0xF00, 0x100
	flags, count := field(run, 0), field(run, 1)
	if flags&hasDuration == 0 {
		return count * usual
	}
	for n := 2 + bits.OnesCount64(flags&once); count > 0 && n < len(run)/4; n += bits.OnesCount64(flags & forEach) {
		units, count = units+field(run, n), count-1
	}
	return units
}
