// Package release gives other machines their runner: the script that installs it, and the release's archives.
package release

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"uix.su/teamboard/api"
)

const sumsName = "SHA256SUMS"

// The names are those of scripts/dist.sh. They have no slash, so a line of SHA256SUMS cannot lead out of the folder.
var (
	unpacked = regexp.MustCompile(`^teamboard-.+-(linux|darwin)-\w+$`)
	sumLine  = regexp.MustCompile(`^([0-9a-fA-F]{64})\s+\*?(?:\./)?(teamboard-([\w.+~-]+)-((?:linux|darwin)-\w+)\.tar\.gz)$`)
)

var errAltered = errors.New("it does not have the checksum that SHA256SUMS gives")

// Folder holds the archives and their SHA256SUMS. It is read at each request, so they can be added with no restart.
// The empty Folder holds nothing.
type Folder string

// List checks every archive. The Problem names each one that cannot be read.
func (f Folder) List() api.Releases {
	list := api.Releases{Folder: f.path(), Archives: []api.ReleaseArchive{}}
	archives, err := f.present()
	if err != nil {
		list.Problem = err.Error()
	}
	for _, archive := range archives {
		if file, err := f.open(archive); err == nil {
			archive.Intact = true
			_ = file.Close()
		} else if !errors.Is(err, errAltered) {
			list.Problem = strings.TrimPrefix(list.Problem+"; "+err.Error(), "; ")
		}
		list.Archives = append(list.Archives, archive)
	}
	return list
}

// path goes up from an unpacked archive to where it was downloaded, unless that is a place such as /tmp,
// where any user could leave a program for other machines to run.
func (f Folder) path() string {
	own, above := string(f), filepath.Dir(string(f))
	if _, err := os.Stat(filepath.Join(own, sumsName)); err == nil || !unpacked.MatchString(filepath.Base(own)) {
		return own
	}
	if info, err := os.Stat(above); err != nil || info.Mode().Perm()&0o002 != 0 {
		return own
	}
	return above
}

// present returns the archives that are both listed and there, without reading them.
func (f Folder) present() (archives []api.ReleaseArchive, err error) {
	if f == "" {
		return nil, nil
	}
	dir := f.path()
	sums, err := os.ReadFile(filepath.Join(dir, sumsName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for line := range strings.Lines(strings.TrimPrefix(string(sums), "\ufeff")) {
		if m := sumLine.FindStringSubmatch(strings.TrimSpace(line)); m != nil {
			if info, err := os.Stat(filepath.Join(dir, m[2])); err == nil && info.Mode().IsRegular() {
				archives = append(archives, api.ReleaseArchive{Name: m[2], Version: m[3], Platform: m[4], SHA256: strings.ToLower(m[1])})
			}
		}
	}
	return archives, err
}

// open returns the very file that it has checked.
func (f Folder) open(archive api.ReleaseArchive) (*os.File, error) {
	file, err := os.Open(filepath.Join(f.path(), archive.Name))
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	if _, err = io.Copy(hash, file); err == nil && hex.EncodeToString(hash.Sum(nil)) != archive.SHA256 {
		err = errAltered
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
