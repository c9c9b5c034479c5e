package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"uix.su/teamboard/bridges/git"
	"uix.su/teamboard/internal/checkup"
	"uix.su/teamboard/server/forge"
)

// checkFolders covers what the program knows and the tracker does not: its systemd unit, and where an upgrade saves the board.
func (s *serveSettings) checkFolders(r *checkup.Report, service unit) {
	backups := s.store.upgradeBackups
	if service == nil && backups == "" {
		return
	}
	r.Section("Folders")
	judge := func(what, remedy string) {
		if remedy == "" {
			r.OK("the server can use %s", what)
		} else {
			r.Fail("the server cannot use "+what, remedy)
		}
	}
	if service != nil {
		judge("its data directory, "+s.config.DataDir, service.shuts(s.config.DataDir))
		judge("the folder of release archives, "+s.config.Releases, service.hides(s.config.Releases))
	}
	if backups != "" {
		backups, _ = filepath.Abs(backups) // The data directory was made absolute in the same way.
		remedy := service.shuts(backups)
		if err := mayMake(backups); err != nil && remedy == "" {
			remedy = "Let the server's user write there, or name another folder (" + err.Error() + ")."
		}
		judge("the folder of --upgrade-backups, "+backups, remedy)
	}
}

// mayMake tries the folder, or else the one in which it would be made.
func mayMake(dir string) error {
	err := unix.Access(dir+string(os.PathSeparator), unix.W_OK|unix.X_OK)
	if above := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && above != dir {
		return mayMake(above)
	}
	return err
}

// confinedGit checks a repository on this host's disk as the service would find it.
type confinedGit struct {
	forge.Forge
	service unit
}

func (f confinedGit) Open(url string) (forge.Repository, error) {
	if remote, err := git.ParseURL(url); err == nil && remote.Host == "" {
		if remedy := f.service.shuts(remote.Path); remedy != "" {
			repo, err := f.Forge.Open(url)
			return shutRepository{repo, remedy}, err
		}
	}
	return f.Forge.Open(url)
}

type shutRepository struct {
	forge.Repository
	remedy string
}

func (r shutRepository) Check(context.Context, string) forge.Report {
	return forge.Report{Missing: []forge.Finding{{Code: "no_write", Text: r.remedy}}}
}
