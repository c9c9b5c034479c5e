package api

import "github.com/danielgtaylor/huma/v2"

// The routes by which another machine joins.
const (
	// RouteJoin is the shell script that fetches the runner and installs it. It needs no token.
	RouteJoin = "/join.sh"
	// RouteReleases is followed by SHA256SUMS, or by the name of an archive that it lists.
	RouteReleases = "/api/v1/releases/"
)

// HeaderTrial marks an HTTP call, or the opening of a socket, that only tries a token. Its member does not come online by it.
// Any value will do.
const HeaderTrial = "Teamboard-Trial"

// Releases are the archives from which the tracker gives other machines their runner.
type Releases struct {
	Folder   string           `json:"folder" doc:"Where the server looks for SHA256SUMS and the archives"`
	Archives []ReleaseArchive `json:"archives" doc:"Those that SHA256SUMS lists and the folder holds"`
	Problem  string           `json:"problem,omitempty" doc:"Why SHA256SUMS or an archive cannot be read"`
}

// ReleaseArchive holds the programs for one platform.
type ReleaseArchive struct {
	Name     string `json:"name"`
	Version  string `json:"version"`
	Platform string `json:"platform" doc:"Such as linux-amd64 or darwin-arm64"`
	SHA256   string `json:"sha256" doc:"As SHA256SUMS has it"`
	Intact   bool   `json:"intact" doc:"It can be read and has that checksum; no other is served"`
}

// ReleaseList shows what the tracker can serve at RouteReleases.
var ReleaseList = declare[Empty, Releases](Spec{
	Name: "release.list", Summary: "Check the release archives from which other machines get the runner", Level: LevelOwner})

func releasePaths() map[string]*huma.PathItem {
	return map[string]*huma.PathItem{RouteReleases + "{name}": {Get: &huma.Operation{
		OperationID: "release.download", Summary: "Read a release archive, or the checksums of them all", Tags: []string{"release"},
		Parameters: []*huma.Param{{Name: "name", In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString},
			Description: "SHA256SUMS, or a name in it"}},
		Responses: responses(map[string]*huma.MediaType{"application/octet-stream": {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}}),
	}}}
}
