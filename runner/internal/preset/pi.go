package preset

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
)

// pi never asks, and its adapter drops MCP servers and the provider's errors. The extension supplies all three.
//
//go:embed pi.js
var piExtension string

// piWrapper adds what the adapter has no way to pass. A repository's own extensions would run unasked.
const piWrapper = `#!/bin/sh
exec "$TEAMBOARD_PI" --no-approve --extension "$TEAMBOARD_PI_EXTENSION" "$@"
`

var pi = Preset{
	Name:        "pi",
	Command:     []string{"pi-acp"},
	Install:     "npm install -g pi-acp @earendil-works/pi-coding-agent",
	Login:       "pi",
	Variables:   providerKeys,
	State:       []string{".pi/"},
	Guarded:     []string{".pi/agent/settings.json", ".pi/agent/mcp.json", ".pi/agent/extensions/"},
	ErrorPrefix: "Error: ",
	adjust: func(l Launch) (Settings, error) {
		servers, err := json.Marshal(l.Servers)
		return Settings{
			HasServers: true,
			Env:        map[string]string{"TEAMBOARD_PI": cmp.Or(l.Getenv("PI_ACP_PI_COMMAND"), "pi"), "TEAMBOARD_PI_SERVERS": string(servers)},
			Files: []File{
				{Variable: "PI_ACP_PI_COMMAND", Name: "pi", Content: piWrapper},
				{Variable: "TEAMBOARD_PI_EXTENSION", Name: "teamboard.js", Content: piExtension},
			},
		}, err
	},
	// Nothing in the protocol shows that an older adapter starts the wrapper and passes its questions on.
	examine: func(found Found) (string, bool) {
		version := make([]int, 3)
		_, _ = fmt.Sscanf(found.Version, "%d.%d.%d", &version[0], &version[1], &version[2]) // what is unreadable counts as old
		return "", slices.Compare(version, []int{0, 0, 34}) >= 0
	},
}
