package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// writeBridges says of each chat bridge what is wrong with it, or else that it works.
func writeBridges(w *strings.Builder, list json.RawMessage) error {
	var bridges []api.Bridge
	if err := json.Unmarshal(list, &bridges); err != nil || len(bridges) == 0 {
		return err
	}
	fmt.Fprintf(w, "\n%s (%d)\n", words.New("health.bridges").In(language()), len(bridges))
	for _, bridge := range bridges {
		if len(bridge.Warnings) == 0 {
			fmt.Fprintf(w, "%s: %s\n", bridge.Member, bridgeState(bridge).In(language()))
		}
		for _, warning := range bridge.Warnings {
			fmt.Fprintf(w, "%s: %s\n", bridge.Member, words.OfBridgeWarning(bridge.Service, bridge.Member, warning).In(language()))
			if warning.Detail != "" {
				fmt.Fprintf(w, "  %s\n", warning.Detail)
			}
		}
	}
	return nil
}

func bridgeState(bridge api.Bridge) words.Phrase {
	switch {
	case !bridge.Online:
		return words.New("health.offline")
	case bridge.Room == nil:
		return words.New("health.not_set_up")
	}
	return words.New("health.connected", "room", cmp.Or(bridge.Room.Title, bridge.Room.ID))
}
