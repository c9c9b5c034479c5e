package release

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/shellword"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/ranges"
)

//go:embed join.sh
var script string

// Source serves one folder.
type Source struct {
	pipeline *call.Pipeline
	folder   Folder
}

// Register adds release.list.
func Register(p *call.Pipeline, folder Folder) *Source {
	call.HandleSteps(p, api.ReleaseList, func(context.Context, *call.Call, api.Empty) (api.Releases, error) { return folder.List(), nil })
	return &Source{pipeline: p, folder: folder}
}

// Script serves api.RouteJoin. The address in it is the public URL, and never what a request claims.
func (s *Source) Script(w http.ResponseWriter, _ *http.Request) {
	text := strings.Replace(script, "@PUBLIC_URL@", shellword.Quote(s.pipeline.Settings.PublicURL), 1)
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, text) // The client may have gone.
}

// Download serves api.RouteReleases to any member.
func (s *Source) Download(w http.ResponseWriter, request *http.Request, req call.Request) error {
	ctx, name := request.Context(), request.PathValue("name")
	if _, err := s.pipeline.Authenticate(ctx, req.Token); err != nil {
		return err
	}
	archives, err := s.folder.present()
	if err != nil {
		return s.refuse(ctx, sumsName, err)
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	if name == sumsName {
		return ranges.Serve(w, request, strings.NewReader(s.sums(archives)))
	}
	at := slices.IndexFunc(archives, func(archive api.ReleaseArchive) bool { return archive.Name == name })
	if at < 0 {
		return words.Refuse(api.CodeNotFound, "release.absent")
	}
	file, err := s.folder.open(archives[at])
	if err != nil {
		return s.refuse(ctx, name, err)
	}
	defer func() { _ = file.Close() }()
	return ranges.Serve(w, request, file)
}

func (s *Source) refuse(ctx context.Context, name string, cause error) error {
	s.pipeline.Log.ErrorContext(ctx, "a file of the release is not served", "name", name, "error", cause)
	if errors.Is(cause, errAltered) {
		return words.Refuse(api.CodeConflict, "release.damaged", "name", name)
	}
	return words.Refuse(api.CodeConflict, "release.unreadable", "name", name)
}

// sums lists the server's own version first, since the script takes the first archive for its platform.
func (s *Source) sums(archives []api.ReleaseArchive) string {
	var own, others string
	for _, archive := range archives {
		line := fmt.Sprintf("%s  %s\n", archive.SHA256, archive.Name)
		if archive.Version == s.pipeline.Settings.Version {
			own += line
		} else {
			others += line
		}
	}
	return own + others
}
