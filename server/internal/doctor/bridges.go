package doctor

import (
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

type bridge struct {
	Member, Service          string
	Disabled, Online, InRoom bool
	Warnings                 []api.BridgeWarning
}

// bridges goes by what each bridge has told the board, and so covers those that run on other hosts.
func (e *exam) bridges(ctx context.Context) {
	bridges, ok := rows[bridge](ctx, e, "bridges", `select member, service, disabled, lease_until > now(), coalesce(room, 'null') <> 'null', warnings
		from bridges join members on name = member order by member`)
	if !ok {
		return
	}
	unseen := slices.Clone(e.Bridges)
	for _, b := range bridges {
		unseen = slices.DeleteFunc(unseen, func(service string) bool { return service == b.Service })
		e.bridge(b)
	}
	for _, service := range unseen {
		if e.running {
			e.Fail(service+" has a bot's token, but its bridge has never started", "Restart the server with that token. Its log says what stops the bridge.")
		} else {
			e.Note("%s will start with the server", service)
		}
	}
	if len(bridges)+len(unseen) == 0 {
		e.Note("there is none")
	}
}

func (e *exam) bridge(b bridge) {
	if b.Disabled {
		e.Note("%s is retired", b.Member)
		return
	}
	// What it last reported stays when its settings are removed. The board cannot tell that from a bridge that runs apart and is down.
	if !b.Online && !slices.Contains(e.Bridges, b.Service) {
		e.absentBridge(b)
		return
	}
	broken := false
	for _, warning := range b.Warnings {
		what := strings.TrimSuffix(b.Member+" reports "+warning.Code+": "+warning.Detail, ": ")
		remedy := words.OfBridgeWarning(b.Service, b.Member, warning).String()
		if warning.Code == api.BridgeTokenRefused || warning.Code == api.BridgeUnreachable {
			broken = true
			e.Fail(what, remedy)
		} else if warning.Code != api.BridgeStopped {
			e.Warn(what, remedy)
		}
	}
	switch {
	case broken:
	case !e.running:
		e.Note("%s cannot run while the server is stopped", b.Member)
	case !b.Online:
		e.Fail(b.Member+" is stopped", words.OfBridgeWarning(b.Service, b.Member, api.BridgeWarning{Code: api.BridgeStopped}).String())
	case !b.InRoom:
		e.Warn(b.Member+" runs, but is connected to no chat", "Follow the steps for it in the board's settings.")
	default:
		e.OK("%s is connected to its chat", b.Member)
	}
}

func (e *exam) absentBridge(b bridge) {
	what := b.Member + " is stopped, and this server has no token for it"
	if !e.running {
		e.Note("%s", what)
		return
	}
	remedy := "If you no longer use it, run `teamboard member update " + b.Member + " --disabled`. Otherwise start it again; its log says why it stopped."
	for _, warning := range b.Warnings {
		if warning.Code != api.BridgeStopped {
			remedy += "\nIt last reported: " + words.OfBridgeWarning(b.Service, b.Member, warning).String()
		}
	}
	e.Fail(what, remedy)
}
