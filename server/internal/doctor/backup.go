package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"
)

// A daily backup may miss one night. After eight days even a weekly one has stopped.
const lateBackup, staleBackup = 48 * time.Hour, 8 * 24 * time.Hour

func (e *exam) backup(context.Context) {
	const remedy = "Run `teamboard backup FILE` now, and every day from a timer or cron."
	var last struct {
		At   time.Time `json:"at"`
		Path string    `json:"path"`
	}
	record := filepath.Join(e.DataDir, "last-backup")
	content, err := os.ReadFile(record)
	if errors.Is(err, fs.ErrNotExist) {
		e.Warn("none is recorded in this data directory", remedy)
		return
	}
	if err != nil || json.Unmarshal(content, &last) != nil || last.At.IsZero() {
		e.Warn(record+" cannot be read", "The next backup writes it again. "+remedy)
		return
	}
	what := "the last one was made " + humanize.Time(last.At)
	switch age := time.Since(last.At); {
	case age < -time.Hour:
		e.Warn("the last one is dated "+last.At.Local().Format(time.DateTime)+", which is yet to come", "Set this host's clock right. "+remedy)
	case age > staleBackup:
		e.Fail(what, remedy)
	case age > lateBackup:
		e.Warn(what, remedy)
	default:
		e.OK("%s", what)
	}
	if last.Path == "-" {
		e.Note("it went to standard output")
	} else if _, err := os.Stat(last.Path); errors.Is(err, fs.ErrNotExist) {
		e.Note("it is no longer at %s; see that you have it elsewhere", last.Path)
	} else if within, err := filepath.Rel(e.DataDir, last.Path); err == nil && filepath.IsLocal(within) {
		e.Warn("it lies in the data directory, at "+last.Path, "Copy it to another disk, or it will be lost with the board.")
	} else {
		e.Note("it is at %s", last.Path)
	}
}
