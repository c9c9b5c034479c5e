package hosting

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"
)

// lineStamp is what Actions puts before each line of a log, on Gitea as on GitHub.
var lineStamp = regexp.MustCompile(`^\x{FEFF}?\d{4}-\d\d-\d\dT[\d:.]+Z ?`)

// LogTail returns at most the last limit bytes of a job's log, without its time stamps. It holds little more than that in memory.
func LogTail(log io.Reader, limit int) (string, error) {
	var tail []byte
	lines := bufio.NewReaderSize(log, 64<<10)
	for {
		line, err := lines.ReadSlice('\n')
		if tail = append(tail, line[len(lineStamp.Find(line)):]...); len(tail) > 2*limit {
			tail = append(tail[:0], tail[len(tail)-limit-1:]...)
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return "", err
		}
	}
	if len(tail) > limit {
		// It starts with a whole line if it can, since half of a secret would escape masking.
		tail = tail[len(tail)-limit-1:]
		tail = tail[max(bytes.IndexByte(tail[:limit], '\n'), 0)+1:]
	}
	return strings.ToValidUTF8(strings.ReplaceAll(string(tail), "\x00", ""), ""), nil
}
