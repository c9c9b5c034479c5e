package patch

import "bytes"

// Sieve is a writer that keeps those whole files of a diff which fit, so that one large file hides no other.
// Generated files come last, in the room that the others leave.
type Sieve struct {
	// Limit bounds all that is kept, and FileLimit each file's part.
	Limit, FileLimit int

	kept, part []byte
	generated  []byte
	// line is the beginning of a line that may yet turn out to open a part, and midLine says that it did not.
	line              []byte
	midLine, tooLarge bool
}

func (s *Sieve) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		ends := piece[len(piece)-1] == '\n'
		if !s.midLine {
			if s.line = append(s.line, piece...); !ends && len(s.line) < len(opening) {
				continue
			}
			if bytes.HasPrefix(s.line, []byte(opening)) {
				s.endPart()
			}
			piece, s.line = s.line, s.line[:0]
		}
		if s.tooLarge = s.tooLarge || len(s.part)+len(piece) > min(s.FileLimit, s.Limit-len(s.kept)); !s.tooLarge {
			s.part = append(s.part, piece...)
		}
		s.midLine = !ends
	}
	return len(p), nil
}

func (s *Sieve) endPart() {
	switch {
	case s.tooLarge:
	case !Generated(read(string(s.part)).DiffFile):
		s.kept = append(s.kept, s.part...)
	case len(s.generated)+len(s.part) <= s.Limit:
		s.generated = append(s.generated, s.part...)
	}
	s.part, s.tooLarge = s.part[:0], false
}

// Kept returns the result, once the whole diff has been written.
func (s *Sieve) Kept() string {
	s.endPart()
	for _, part := range Split(string(s.generated)) {
		if len(s.kept)+len(part.Text) <= s.Limit {
			s.kept = append(s.kept, part.Text...)
		}
	}
	return string(s.kept)
}
